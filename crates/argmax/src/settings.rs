//! A request's settings: [`Sampling`] records what was set, and [`Settings`] holds the values in force.
//!
//! Start at `values.rs`, which declares them.

mod declare;
#[cfg(feature = "serde")]
mod json;
mod modes;
mod order;
mod range;
#[cfg(feature = "serde")]
mod read;
mod rules;
mod sampling;
mod setters;
mod sort;
mod values;
#[cfg(feature = "serde")]
mod write;

pub use modes::LogprobMode;
pub use order::{Order, SamplerStep};
pub(crate) use range::check_bias;
pub(crate) use sort::{into_set, sort_by_token};
pub use values::{Sampling, Settings};
