//! One decode loop that uses all six crates.

fn main() {}
