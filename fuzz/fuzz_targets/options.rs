#![no_main]

#[path = "../../crates/envcfg/tests/properties/options.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|data: &[u8]| property::check(data));
