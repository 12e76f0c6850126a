//! The blocking and the async driver.

use core::fmt;
use core::future::poll_fn;
use core::marker::PhantomData;
use core::pin::{Pin, pin};
use core::task::Poll;
use core::time::Duration;

#[cfg(feature = "std")]
use crate::Cancel;
use crate::alarm::Alarm;
use crate::clock::Clock;
use crate::{Backoff, Budget, Error, Schedule, Stop};

/// What to do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Try again after the policy's delay.
    Retry,
    /// Try again after the policy's delay or this hint from the server, whichever is longer. Jitter adds a random
    /// time to the hint, and a hint that is too long ends the retry: see [`Schedule::next_delay`].
    RetryAfter(Duration),
    /// The error is permanent, so another attempt would not help.
    GiveUp,
}

/// What an operation is told about the call that it is about to make.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// 1 for the first call.
    pub number: u32,
    /// The time until the deadline, if there is one. It can be zero.
    ///
    /// Give a blocking call the lesser of this and its own timeout. With this alone, one call that hangs would use up
    /// the whole deadline.
    pub remaining: Option<Duration>,
}

/// One retry with its options, ready to run. Made by [`Backoff::retry`].
///
/// `E` is the operation's error. `C` and `N` are the closures given to [`classify`](Self::classify) and
/// [`on_retry`](Self::on_retry).
///
/// ```
/// use inferkit_retry::{Backoff, Verdict};
/// use std::time::Duration;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let calls = Backoff::new(Duration::from_millis(1), 2.0, 5)?
///     .retry()
///     .classify(|&status: &u16| if status >= 500 { Verdict::Retry } else { Verdict::GiveUp })
///     .run_async(tokio::time::sleep, async |attempt| if attempt.number < 3 { Err(503) } else { Ok(attempt.number) })
///     .await?;
/// assert_eq!(calls, 3);
/// # Ok(())
/// # }
/// ```
#[must_use = "a retry does nothing until it is run"]
pub struct Retry<'a, E, C = fn(&E) -> Verdict, N = fn(&E, Duration)> {
    limits: Limits<'a>,
    classify: C,
    on_retry: N,
    error: PhantomData<fn(&E)>,
}

/// What can end a retry, apart from a permanent error.
#[derive(Clone, Debug)]
struct Limits<'a> {
    policy: Backoff,
    budget: Option<&'a Budget>,
    #[cfg(feature = "std")]
    cancel: Option<&'a Cancel>,
}

/// The state of a running retry. To keep a first success cheap, the schedule is made at the first failure, and the
/// clock is read only if there is a deadline.
struct Progress {
    attempt: Attempt,
    schedule: Option<Schedule>,
    clock: Option<Clock>,
}

impl<E> Retry<'static, E> {
    pub(crate) fn new(policy: Backoff) -> Self {
        let limits = Limits {
            policy,
            budget: None,
            #[cfg(feature = "std")]
            cancel: None,
        };
        Self { limits, classify: |_| Verdict::Retry, on_retry: |_, _| {}, error: PhantomData }
    }
}

impl<'a, E, C, N> Retry<'a, E, C, N> {
    /// Decides which errors are worth another attempt. Without it, all are.
    pub fn classify<F: FnMut(&E) -> Verdict>(self, classify: F) -> Retry<'a, E, F, N> {
        Retry { limits: self.limits, classify, on_retry: self.on_retry, error: PhantomData }
    }

    /// Calls `on_retry` with the error and the delay before each sleep, for a log or a metric.
    ///
    /// It is not called for an error that ends the retry at once, since that error is returned.
    pub fn on_retry<F: FnMut(&E, Duration)>(self, on_retry: F) -> Retry<'a, E, C, F> {
        Retry { limits: self.limits, classify: self.classify, on_retry, error: PhantomData }
    }

    /// Reports each success and each failure that is not permanent to `budget`, and retries only while it allows.
    /// An attempt that the deadline ends is a failure.
    pub fn budget(mut self, budget: &'a Budget) -> Self {
        self.limits.budget = Some(budget);
        self
    }

    /// Stops when [`Cancel::cancel`] is called, even in the middle of a sleep or of an async attempt. Needs the `std`
    /// feature.
    #[cfg(feature = "std")]
    pub fn cancel(mut self, cancel: &'a Cancel) -> Self {
        self.limits.cancel = Some(cancel);
        self
    }
}

impl<E, C: FnMut(&E) -> Verdict, N: FnMut(&E, Duration)> Retry<'_, E, C, N> {
    /// Calls `op` until it succeeds, and blocks the thread in between. Needs the `std` feature.
    ///
    /// # Errors
    ///
    /// The last error of `op`, with the reason for giving up.
    #[cfg(feature = "std")]
    #[inline]
    pub fn run<T>(mut self, mut op: impl FnMut(Attempt) -> Result<T, E>) -> Result<T, Error<E>> {
        let mut progress = self.limits.begin();
        loop {
            let error = match op(progress.attempt.clone()) {
                Ok(value) => return Ok(self.limits.succeeded(value)),
                Err(error) => error,
            };
            let (error, delay) = self.before_sleep(&mut progress, error)?;
            match self.limits.cancel {
                Some(cancel) => _ = cancel.wait(delay),
                None => std::thread::sleep(delay),
            }
            self.after_sleep(&mut progress, error, delay)?;
        }
    }

    /// Awaits `op` until it succeeds, and awaits `sleep` in between, so it works under any runtime.
    ///
    /// `sleep` is the runtime's own, such as `tokio::time::sleep`. The future is `Send` where the closures, their
    /// futures and `E` are. `op` cannot lend a mutable borrow to its future: use a [`Schedule`] for that.
    ///
    /// The deadline and a cancellation end an attempt that is pending, by dropping its future. The attempt is polled
    /// first, so a result that is ready always counts. Only once an attempt is pending is `sleep` called to wait for
    /// the deadline, for at most 10^7 s at a time.
    ///
    /// Between attempts, the time used is that of the real clock, or the sum of the delays if that is more. So under
    /// tokio's paused clock, and without the `std` feature, only the delays count towards [`Attempt::remaining`].
    ///
    /// # Errors
    ///
    /// The last error of `op`, with the reason for giving up.
    pub async fn run_async<T, S, O>(
        mut self,
        mut sleep: impl FnMut(Duration) -> S,
        mut op: impl FnMut(Attempt) -> O,
    ) -> Result<T, Error<E>>
    where
        S: Future<Output = ()>,
        O: Future<Output = Result<T, E>>,
    {
        let (mut progress, mut last) = (self.limits.begin(), None);
        let sleeping = pin!(None);
        let mut alarm = Alarm::new(sleeping);
        loop {
            let error = {
                let attempt = pin!(op(progress.attempt.clone()));
                let outcome = if self.limits.can_interrupt() {
                    self.limits.watch(attempt, &progress, &mut alarm, &mut sleep).await
                } else {
                    Ok(attempt.await)
                };
                match outcome {
                    Ok(Ok(value)) => return Ok(self.limits.succeeded(value)),
                    Ok(Err(error)) => error,
                    Err(stop) => return Err(self.limits.interrupted(&progress, stop, last)),
                }
            };
            drop(last);
            let (error, delay) = self.before_sleep(&mut progress, error)?;
            #[cfg(feature = "std")]
            match self.limits.cancel {
                Some(cancel) => cancel.race(sleep(delay)).await,
                None => sleep(delay).await,
            }
            #[cfg(not(feature = "std"))]
            sleep(delay).await;
            // An error may hold a connection or a permit, so it is kept only if it might be needed.
            last = Some(self.after_sleep(&mut progress, error, delay)?).filter(|_| self.limits.can_interrupt());
        }
    }

    fn before_sleep(&mut self, progress: &mut Progress, error: E) -> Result<(E, Duration), Error<E>> {
        match self.limits.delay(progress, (self.classify)(&error)) {
            Ok(delay) => {
                (self.on_retry)(&error, delay);
                Ok((error, delay))
            }
            Err(stop) => Err(progress.gave_up(stop, error)),
        }
    }

    fn after_sleep(&self, progress: &mut Progress, error: E, delay: Duration) -> Result<E, Error<E>> {
        match self.limits.advance(progress, delay) {
            Ok(()) => Ok(error),
            Err(stop) => Err(progress.gave_up(stop, error)),
        }
    }
}

impl Progress {
    fn gave_up<E>(&self, stop: Stop, last: E) -> Error<E> {
        Error { attempts: self.attempt.number, stop, last: Some(last), interrupted: false }
    }
}

impl Limits<'_> {
    #[inline]
    fn begin(&self) -> Progress {
        let deadline = self.policy.deadline;
        Progress {
            attempt: Attempt { number: 1, remaining: deadline },
            schedule: None,
            clock: deadline.map(|_| Clock::start()),
        }
    }

    fn succeeded<T>(&self, value: T) -> T {
        if let Some(budget) = self.budget {
            budget.record_success();
        }
        value
    }

    /// Awaits `attempt`, unless a cancellation or the deadline comes while it is pending.
    async fn watch<O: Future, S: Future<Output = ()>>(
        &self,
        mut attempt: Pin<&mut O>,
        progress: &Progress,
        alarm: &mut Alarm<'_, S>,
        mut sleep: impl FnMut(Duration) -> S,
    ) -> Result<O::Output, Stop> {
        #[cfg(feature = "std")]
        let mut cancelled = self.cancel.map(Cancel::cancelled);
        poll_fn(|context| {
            if let Poll::Ready(result) = attempt.as_mut().poll(context) {
                return Poll::Ready(Ok(result));
            }
            #[cfg(feature = "std")]
            if cancelled.as_mut().is_some_and(|signal| Pin::new(signal).poll(context).is_ready()) {
                return Poll::Ready(Err(Stop::Cancelled));
            }
            let (Some(deadline), Some(clock)) = (self.policy.deadline, &progress.clock) else { return Poll::Pending };
            alarm.poll(context, deadline.saturating_sub(clock.elapsed()), &mut sleep).map(|()| Err(Stop::Deadline))
        })
        .await
    }

    fn interrupted<E>(&self, progress: &Progress, stop: Stop, last: Option<E>) -> Error<E> {
        if let (Some(budget), Stop::Deadline) = (self.budget, stop) {
            _ = budget.record_failure();
        }
        Error { attempts: progress.attempt.number, stop, last, interrupted: true }
    }

    #[inline]
    fn can_interrupt(&self) -> bool {
        #[cfg(feature = "std")]
        if self.cancel.is_some() {
            return true;
        }
        self.policy.deadline.is_some()
    }

    fn delay(&self, progress: &mut Progress, verdict: Verdict) -> Result<Duration, Stop> {
        let hint = match verdict {
            Verdict::Retry => None,
            Verdict::RetryAfter(hint) => Some(hint),
            Verdict::GiveUp => return Err(Stop::Permanent),
        };
        // The budget is charged for the failure even if something else ends the retry.
        let allowed = self.budget.is_none_or(Budget::record_failure);
        self.check_cancel()?;
        let elapsed = progress.clock.as_ref().map_or(Duration::ZERO, Clock::elapsed);
        let delay = progress.schedule.get_or_insert_with(|| self.policy.start()).next_delay(elapsed, hint)?;
        if allowed { Ok(delay) } else { Err(Stop::Budget) }
    }

    fn advance(&self, progress: &mut Progress, slept: Duration) -> Result<(), Stop> {
        self.check_cancel()?;
        if let (Some(deadline), Some(clock)) = (self.policy.deadline, &mut progress.clock) {
            clock.add_sleep(slept);
            // A sleep can overrun, and `on_retry` takes time of its own.
            progress.attempt.remaining = Some(deadline.checked_sub(clock.elapsed()).ok_or(Stop::Deadline)?);
        }
        progress.attempt.number += 1;
        Ok(())
    }

    fn check_cancel(&self) -> Result<(), Stop> {
        #[cfg(feature = "std")]
        if self.cancel.is_some_and(Cancel::is_cancelled) {
            return Err(Stop::Cancelled);
        }
        Ok(())
    }
}

// By hand, since a derive would require `E: Clone`.
impl<E, C: Clone, N: Clone> Clone for Retry<'_, E, C, N> {
    fn clone(&self) -> Self {
        let (classify, on_retry) = (self.classify.clone(), self.on_retry.clone());
        Self { limits: self.limits.clone(), classify, on_retry, error: PhantomData }
    }
}

impl<E, C, N> fmt::Debug for Retry<'_, E, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Retry").field("limits", &self.limits).finish_non_exhaustive()
    }
}
