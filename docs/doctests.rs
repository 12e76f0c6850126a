//! Runs the Rust examples in the README and the manual as doctests.
