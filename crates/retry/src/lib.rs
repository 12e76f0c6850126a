// The README's examples sleep, which takes `std`.
#![cfg_attr(feature = "std", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "std"), doc = "Retries with backoff. Start at [`Backoff`].")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod alarm;
mod backoff;
mod budget;
#[cfg(feature = "std")]
mod cancel;
mod clock;
mod error;
#[cfg(feature = "http")]
mod http;
mod retry;
mod schedule;

pub use backoff::{Backoff, InvalidBackoff, Jitter};
pub use budget::{Budget, InvalidBudget};
#[cfg(feature = "std")]
pub use cancel::{Cancel, Cancelled};
pub use error::{Error, Stop};
#[cfg(feature = "http")]
pub use http::parse_retry_after;
pub use retry::{Attempt, Retry, Verdict};
pub use schedule::{Delays, Schedule};
