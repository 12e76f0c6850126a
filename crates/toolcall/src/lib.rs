#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod delta;
mod error;
mod format;
mod input;
mod json;
mod parser;
mod read;
mod row;
mod schema;
mod tools;

pub use delta::{Call, Calls, Delta};
pub use error::Error;
pub use format::{Format, Openings};
pub use parser::Parser;
pub use tools::Tools;
