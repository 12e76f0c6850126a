#![no_main]

#[path = "../../crates/iterranges/tests/properties/ranges.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|data: &[u8]| property::check(data));
