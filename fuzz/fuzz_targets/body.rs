#![no_main]

#[path = "../../crates/generate/tests/properties/body.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|data: &[u8]| property::check(data));
