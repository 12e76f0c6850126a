//! The policy as a sequence of delays, with no clock.

use core::iter::FusedIterator;
use core::time::Duration;

use fastrand::Rng;

use crate::backoff::LONGEST;
use crate::{Backoff, Jitter, Stop};

/// The longest hint that any policy waits for. A longer one is often a mistake, such as a Unix time or milliseconds.
const PLAUSIBLE_HINT: Duration = Duration::from_secs(300);

/// The state of one retry under a [`Backoff`]. It computes each delay, and leaves the clock and the sleeping to you.
///
/// Use it where the loop has to be your own: an async operation that borrows mutably, or a long download that
/// resets its delays whenever it makes progress.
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
    /// server's hint: the wait is at least that long, even above `max_delay`, up to 10^7 s.
    ///
    /// With jitter, clients that were given the same hint do not all return at that moment. Each waits a random time
    /// longer, which is at most the delay that it would have had with no hint, and never passes the deadline.
    ///
    /// # Errors
    ///
    /// [`Stop::Attempts`] after the last attempt, and [`Stop::Deadline`] if the next would begin after the deadline.
    /// With no deadline, [`Stop::RetryAfter`] if the hint is longer than all of five minutes, the policy's own delay
    /// before jitter, and `max_delay` if that is set.
    pub fn next_delay(&mut self, elapsed: Duration, retry_after: Option<Duration>) -> Result<Duration, Stop> {
        self.failures = self.failures.saturating_add(1);
        if self.failures >= self.policy.max_attempts {
            return Err(Stop::Attempts);
        }
        let ((own, most), hint) = (self.draw(), retry_after.unwrap_or_default());
        if self.policy.deadline.is_none() && hint > self.policy.max_delay.unwrap_or(most).max(PLAUSIBLE_HINT) {
            return Err(Stop::RetryAfter);
        }
        let hint = hint.min(LONGEST);
        let limit = self.policy.deadline.map_or(Some(LONGEST), |deadline| deadline.checked_sub(elapsed));
        let slack = limit.and_then(|limit| limit.min(LONGEST).checked_sub(own.max(hint))).ok_or(Stop::Deadline)?;
        Ok(if own > hint { own } else { hint + self.spread(own, slack) })
    }

    /// Goes back to the initial delay and the full number of attempts. The deadline does not move.
    pub fn reset(&mut self) {
        self.failures = 0;
        self.uncapped = self.policy.initial.as_nanos() as f64;
        self.previous = self.capped(self.policy.initial);
    }

    /// The policy's next delay, with the cap and the jitter, and the most that the jitter could have made it.
    fn draw(&mut self) -> (Duration, Duration) {
        let cap = self.capped(LONGEST);
        // The cast saturates, and adding 0.5 makes it round to the nearest nanosecond.
        let plain = ((self.uncapped + 0.5) as u64).min(cap);
        // Zero times an infinite factor would be NaN.
        if self.uncapped > 0.0 {
            self.uncapped *= self.policy.factor;
        }
        let most = if self.policy.jitter == Jitter::Decorrelated { 3 * self.previous } else { plain };
        self.previous = match self.policy.jitter {
            Jitter::None => most,
            Jitter::Full => self.rng.u64(0..=most),
            Jitter::Equal => self.rng.u64(most.div_ceil(2)..=most),
            Jitter::Decorrelated => self.rng.u64(self.capped(self.policy.initial)..=most).min(cap),
        };
        (Duration::from_nanos(self.previous), Duration::from_nanos(most.min(cap)))
    }

    /// The jitter to add to a server's hint: at most the policy's `own` delay, and at most `slack`, which is the time
    /// from the hint's end to the deadline.
    fn spread(&self, own: Duration, slack: Duration) -> Duration {
        match self.policy.jitter {
            Jitter::None => Duration::ZERO,
            Jitter::Full | Jitter::Equal if own <= slack => own,
            // Draw a new uniform value. Clamping `own` to `slack` would send many clients back together at the
            // deadline, and a decorrelated `own` is often exactly the cap. Drawing from a copy of the generator keeps a
            // hint from changing a seeded schedule's later delays.
            _ => Duration::from_nanos(self.rng.clone().fork().u64(0..=own.min(slack).as_nanos() as u64)),
        }
    }

    /// `delay` after the cap, in nanoseconds. That is at most 10^16, so three times it still fits a `u64`.
    fn capped(&self, delay: Duration) -> u64 {
        delay.min(self.policy.max_delay.unwrap_or(LONGEST)).as_nanos() as u64
    }
}

/// A seed from the system. fastrand's thread-local generator will not do: a program that seeds it for repeatable
/// sampling would jitter alike on every machine, and each retry would change that program's random numbers.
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
