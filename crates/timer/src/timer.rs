//! A stopwatch with a callback.

use std::fmt;
use std::time::{Duration, Instant};

/// A stopwatch that hands each time to a callback.
///
/// ```
/// use inferkit_timer::Timer;
///
/// let mut times = Vec::new();
/// let mut timer = Timer::new(|elapsed| times.push(elapsed));
/// timer.start();
/// timer.end();
/// {
///     let _guard = timer.scope();
/// }
/// assert_eq!(times.len(), 2);
/// ```
#[derive(Clone)]
pub struct Timer<F> {
    callback: F,
    started: Option<Instant>,
}

impl<F: FnMut(Duration)> Timer<F> {
    /// A timer that is not running yet.
    pub fn new(callback: F) -> Self {
        Self { callback, started: None }
    }

    /// Starts the timer. If it is running already, it starts over and calls nothing.
    pub fn start(&mut self) {
        self.started = Some(Instant::now());
    }

    /// Stops the timer, hands the time since [`start`](Self::start) to the callback, and returns it.
    ///
    /// If the timer is not running, it returns `None` and calls nothing.
    pub fn end(&mut self) -> Option<Duration> {
        let elapsed = self.started.take()?.elapsed();
        (self.callback)(elapsed);
        Some(elapsed)
    }

    /// Starts the timer, and ends it when the guard is dropped: also by `return`, `?` or a panic.
    pub fn scope(&mut self) -> TimerGuard<'_, F> {
        self.start();
        TimerGuard(self)
    }
}

impl<F> fmt::Debug for Timer<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timer").field("started", &self.started).finish_non_exhaustive()
    }
}

/// Ends a [`Timer`] when it is dropped. Made by [`Timer::scope`].
#[must_use = "the timer ends as soon as the guard is dropped, so bind it: `let _guard = …`"]
pub struct TimerGuard<'a, F: FnMut(Duration)>(&'a mut Timer<F>);

impl<F: FnMut(Duration)> Drop for TimerGuard<'_, F> {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl<F: FnMut(Duration)> fmt::Debug for TimerGuard<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TimerGuard").field(&self.0).finish()
    }
}
