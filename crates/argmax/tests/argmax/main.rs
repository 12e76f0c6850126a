//! The public API, tested from outside the crate.

mod attempts;
#[path = "../digest.rs"]
mod digest;
mod drafts;
mod draws;
mod errors;
mod extremes;
mod limits;
mod long_histories;
#[cfg(feature = "serde")]
mod merging;
#[cfg(feature = "serde")]
mod models;
mod replay;
#[cfg(feature = "serde")]
mod request;
#[cfg(feature = "serde")]
mod rules;
mod settings;
#[cfg(feature = "serde")]
mod stored;
mod traits;
