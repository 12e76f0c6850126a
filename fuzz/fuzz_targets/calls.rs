#![no_main]

#[path = "../../crates/toolcall/tests/properties/parser.rs"]
mod property;

libfuzzer_sys::fuzz_target!(|data: &[u8]| property::check(data));
