//! The policy's settings.

use core::time::Duration;

use crate::{Delays, Retry, Schedule};

/// The longest sleep, about 116 days. Any runtime can add that to its clock without overflow.
pub(crate) const LONGEST: Duration = Duration::from_secs(10_000_000);

/// A retry policy: how long to wait after each failure, and when to give up.
///
/// It holds no state, so any number of calls and threads can share one.
///
/// ```
/// use inferkit_retry::Backoff;
/// use std::time::Duration;
///
/// let backoff = Backoff::new(Duration::from_secs(1), 2.0, 5)?.max_delay(Duration::from_secs(5));
/// assert!(backoff.delays().map(|delay| delay.as_secs()).eq([1, 2, 4, 5]));
/// # Ok::<(), inferkit_retry::InvalidBackoff>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Backoff {
    pub(crate) initial: Duration,
    pub(crate) factor: f64,
    pub(crate) max_attempts: u32,
    pub(crate) max_delay: Option<Duration>,
    pub(crate) jitter: Jitter,
    pub(crate) seed: Option<u64>,
    pub(crate) deadline: Option<Duration>,
}

// The factor is never NaN.
impl Eq for Backoff {}

impl Backoff {
    /// Waits `initial * factor^(n - 1)` after the n-th failure, and makes at most `max_attempts` calls, the first
    /// included.
    ///
    /// By default there is no jitter and no deadline, and each delay is capped at 10^7 s.
    ///
    /// # Errors
    ///
    /// `factor` is negative or NaN, or `max_attempts` is 0.
    pub fn new(initial: Duration, factor: f64, max_attempts: u32) -> Result<Self, InvalidBackoff> {
        if factor.is_nan() || factor < 0.0 {
            return Err(InvalidBackoff(Fault::Factor { bits: factor.to_bits() }));
        }
        if max_attempts == 0 {
            return Err(InvalidBackoff(Fault::NoAttempts));
        }
        Ok(Self { initial, factor, max_attempts, max_delay: None, jitter: Jitter::None, seed: None, deadline: None })
    }

    /// Caps each delay, jitter included. Only a server's `Retry-After` hint can make a wait longer.
    ///
    /// With no deadline, a cap above five minutes is also the longest hint that is waited for.
    /// A cap above 10^7 s counts as 10^7 s.
    #[must_use]
    pub fn max_delay(self, max_delay: Duration) -> Self {
        Self { max_delay: Some(max_delay.min(LONGEST)), ..self }
    }

    /// Spreads the delays at random, so that clients which failed together do not return together.
    #[must_use]
    pub fn jitter(self, jitter: Jitter) -> Self {
        Self { jitter, ..self }
    }

    /// Gives every schedule of this policy the same jitter, as a test or a simulation needs.
    ///
    /// With no seed each schedule jitters differently. That needs the `std` feature. Without it the seed is 0, so
    /// give each device a seed of its own.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Limits the whole retry, from the start of the first attempt, which is always made.
    ///
    /// If a sleep would end after the deadline, the retry stops without sleeping. An async attempt that is still
    /// pending at the deadline is dropped. A blocking one cannot be interrupted, so give it the lesser of its own
    /// timeout and [`Attempt::remaining`](crate::Attempt::remaining).
    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// The sleeps between attempts, if all of them failed and took no time.
    pub fn delays(&self) -> Delays {
        Delays::new(self.start())
    }

    /// Starts a [`Schedule`], for a retry loop of your own.
    #[must_use]
    pub fn start(&self) -> Schedule {
        Schedule::new(self.clone())
    }

    /// Calls `op` until it succeeds, and blocks the thread in between. Needs the `std` feature.
    ///
    /// # Errors
    ///
    /// The last error of `op`, once the attempts are used up or the deadline is too near.
    #[cfg(feature = "std")]
    pub fn run<T, E>(&self, mut op: impl FnMut() -> Result<T, E>) -> Result<T, crate::Error<E>> {
        self.retry().run(|_| op())
    }

    /// A builder for the other options: async, classifying errors, a callback, a shared budget and cancellation.
    pub fn retry<E>(&self) -> Retry<'static, E> {
        Retry::new(self.clone())
    }
}

/// How a delay is spread. Below, *d* is the delay without jitter, after the cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Jitter {
    /// Exactly *d*.
    #[default]
    None,
    /// Uniform from 0 to *d*. Take this one if in doubt.
    Full,
    /// Uniform from *d* / 2 to *d*.
    Equal,
    /// Uniform from the initial delay to three times the previous delay, then capped. The factor plays no part.
    Decorrelated,
}

/// An argument of [`Backoff::new`] is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct InvalidBackoff(Fault);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    // The float is kept as bits, so that an error about NaN equals itself.
    #[error("the backoff's factor is {:?}, but must be a number from 0 up", f64::from_bits(*bits))]
    Factor { bits: u64 },
    #[error("the backoff's max_attempts is 0, but must be at least 1, since it counts the first call")]
    NoAttempts,
}
