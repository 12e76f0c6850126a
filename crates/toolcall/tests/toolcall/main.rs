//! toolcall's tests, but for those that count allocations.

mod formats;
mod generated;
#[path = "../properties/parser.rs"]
mod property;
mod rules;
mod tools;
mod writer;
