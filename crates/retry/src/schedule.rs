//! The policy as a sequence of delays, with no clock.

use core::iter::FusedIterator;
use core::time::Duration;

use fastrand::Rng;

use crate::backoff::LONGEST;
use crate::{Backoff, Jitter, Stop};

/// One retry's progress through a [`Backoff`]: the whole policy, with no clock and no sleeping.
///
/// Use it where the loop has to be your own: an async operation that borrows mutably, or a long download that
/// starts its delays over whenever it gets further.
///
/// ```
/// use inferkit_retry::Backoff;
/// use std::time::Duration;
///
/// let second = Duration::from_secs(1);
/// let mut schedule = Backoff::new(second, 2.0, 5)?.start();
/// assert_eq!(schedule.next_delay(Duration::ZERO, None)?, second);
/// assert_eq!(schedule.next_delay(second, None)?, 2 * second);
/// schedule.reset();
/// assert_eq!(schedule.next_delay(3 * second, None)?, second);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    policy: Backoff,
    failures: u32,
    /// The next delay in nanoseconds, before the cap and the jitter. It may be infinite, and is never NaN.
    uncapped: f64,
    /// The policy's own previous delay in nanoseconds, which decorrelated jitter builds on.
    previous: u64,
    rng: Rng,
}

impl Eq for Schedule {}

impl Schedule {
    pub(crate) fn new(policy: Backoff) -> Self {
        let rng = Rng::with_seed(match policy.jitter {
            Jitter::None => 0,
            _ => policy.seed.unwrap_or_else(fresh_seed),
        });
        let mut schedule = Self { policy, failures: 0, uncapped: 0.0, previous: 0, rng };
        schedule.reset();
        schedule
    }

    /// Counts a failure, and says how long to wait before the next attempt.
    ///
    /// `elapsed` is the time since the first attempt began, and matters only to a deadline. `retry_after` is the
    /// server's hint: the wait is at least that, even above the cap, up to 10^7 s.
    ///
    /// # Errors
    ///
    /// [`Stop::Attempts`] after the last attempt, and [`Stop::Deadline`] if the next would begin after the deadline.
    pub fn next_delay(&mut self, elapsed: Duration, retry_after: Option<Duration>) -> Result<Duration, Stop> {
        self.failures = self.failures.saturating_add(1);
        if self.failures >= self.policy.max_attempts {
            return Err(Stop::Attempts);
        }
        let delay = self.draw().max(retry_after.unwrap_or_default().min(LONGEST));
        match self.policy.deadline {
            Some(deadline) if elapsed.checked_add(delay).is_none_or(|begin| begin > deadline) => Err(Stop::Deadline),
            _ => Ok(delay),
        }
    }

    /// Starts the delay and the count of attempts over, as after progress. The deadline stays where it was.
    pub fn reset(&mut self) {
        self.failures = 0;
        self.uncapped = self.policy.initial.as_nanos() as f64;
        self.previous = self.capped(self.policy.initial);
    }

    fn draw(&mut self) -> Duration {
        let cap = self.capped(LONGEST);
        // The cast saturates, and the half makes it round to the nearest.
        let plain = ((self.uncapped + 0.5) as u64).min(cap);
        // Zero times an infinite factor would be NaN.
        if self.uncapped > 0.0 {
            self.uncapped *= self.policy.factor;
        }
        self.previous = match self.policy.jitter {
            Jitter::None => plain,
            Jitter::Full => self.rng.u64(0..=plain),
            Jitter::Equal => self.rng.u64(plain.div_ceil(2)..=plain),
            Jitter::Decorrelated => self.rng.u64(self.capped(self.policy.initial)..=3 * self.previous).min(cap),
        };
        Duration::from_nanos(self.previous)
    }

    /// In nanoseconds. The cap is at most 10^16 of them, so even three times it fits.
    fn capped(&self, delay: Duration) -> u64 {
        delay.min(self.policy.max_delay).as_nanos() as u64
    }
}

/// Not fastrand's thread-local generator: a program that seeds it for repeatable sampling would jitter alike on
/// every machine, and each retry would shift its samples.
#[cfg(feature = "std")]
fn fresh_seed() -> u64 {
    core::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}

#[cfg(not(feature = "std"))]
fn fresh_seed() -> u64 {
    0
}

/// The sleeps of a [`Backoff`], as if every attempt failed and took no time. Made by [`Backoff::delays`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "iterators are lazy and do nothing unless consumed"]
pub struct Delays {
    /// `None` once it has stopped, since a later and shorter draw might fit the deadline again.
    schedule: Option<Schedule>,
    elapsed: Duration,
}

impl Delays {
    pub(crate) fn new(schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), elapsed: Duration::ZERO }
    }
}

impl Iterator for Delays {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        let delay = self.schedule.as_mut()?.next_delay(self.elapsed, None).ok();
        match delay {
            Some(delay) => self.elapsed = self.elapsed.saturating_add(delay),
            None => self.schedule = None,
        }
        delay
    }
}

impl FusedIterator for Delays {}
