//! The tests of inferkit-retry, but for those that count allocations.

#[cfg(feature = "std")]
mod blocking;
mod budget;
#[cfg(feature = "std")]
mod cancel;
mod executors;
#[cfg(feature = "http")]
mod http;
mod outage;
mod schedule;
mod stalls;
mod traits;
