//! The integration tests, in one binary. Those that count allocations are in `tests/allocation.rs`.

mod cached;
mod choices;
mod common;
mod defaults;
mod files;
mod lists;
mod not_unicode;
mod options;
mod rank;
mod reading;
mod report;
mod secrets;
mod traits;
mod unknown;
mod urls;
mod values;
