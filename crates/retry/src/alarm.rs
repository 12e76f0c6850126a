//! The sleep that ends a pending attempt at the deadline.

use core::pin::Pin;
use core::task::{Context, Poll, ready};
use core::time::Duration;

use crate::backoff::LONGEST;

/// Started when an attempt is first pending, and kept for the later attempts. So it keeps the runtime's time even where
/// [`Clock`](crate::clock::Clock) cannot: under a paused clock, and without `std`.
pub(crate) struct Alarm<'a, S> {
    sleeping: Pin<&'a mut Option<S>>,
    /// The time from the end of that sleep to the deadline, which may be further off than one sleep can last.
    beyond: Duration,
}

impl<'a, S: Future<Output = ()>> Alarm<'a, S> {
    pub(crate) fn new(sleeping: Pin<&'a mut Option<S>>) -> Self {
        Self { sleeping, beyond: Duration::MAX }
    }

    /// Ready at the deadline, which by the retry's own clock is `remaining` from now.
    pub(crate) fn poll(
        &mut self,
        context: &mut Context<'_>,
        remaining: Duration,
        sleep: impl FnOnce(Duration) -> S,
    ) -> Poll<()> {
        // The sleep alone will not do: tokio keeps it pending while a busy attempt uses up the task's budget.
        if remaining.is_zero() {
            return Poll::Ready(());
        }
        if self.sleeping.is_none() {
            let left = remaining.min(self.beyond);
            self.beyond = left.saturating_sub(LONGEST);
            self.sleeping.set(Some(sleep(left.min(LONGEST))));
        }
        if let Some(sleeping) = self.sleeping.as_mut().as_pin_mut() {
            ready!(sleeping.poll(context));
        }
        if self.beyond.is_zero() {
            return Poll::Ready(());
        }
        // The next sleep waits for the next poll, or a test's sleep that is always ready would starve the attempt.
        self.sleeping.set(None);
        context.waker().wake_by_ref();
        Poll::Pending
    }
}
