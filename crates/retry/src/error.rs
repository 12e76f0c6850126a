//! Why a retry gave up.

use core::fmt;

/// Why a retry gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The last attempt that the policy allows has failed.
    #[error("no attempts are left")]
    Attempts,
    /// The next attempt would begin after the deadline, or an async one was still pending at it.
    #[error("the next attempt would begin after the deadline")]
    Deadline,
    /// The error was classified as [`Verdict::GiveUp`](crate::Verdict::GiveUp).
    #[error("the error is permanent")]
    Permanent,
    /// The shared [`Budget`](crate::Budget) allows no retry.
    #[error("the retry budget is spent")]
    Budget,
    /// The retry was cancelled.
    #[error("the retry was cancelled")]
    Cancelled,
    /// The server asked for a longer wait than a policy with no deadline accepts: see
    /// [`Schedule::next_delay`](crate::Schedule::next_delay).
    #[error("the server's Retry-After asks for too long a wait")]
    RetryAfter,
}

/// The last error of an operation, with the number of attempts and the reason for giving up.
///
/// It implements `std::error::Error` for any `E: Debug + Display`, so `?` also works when `E` is a boxed error or
/// anyhow's, which do not implement that trait. For that reason it has no `source`. Its message ends with the last
/// error, formatted with `{:#}` so that anyhow includes the causes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error<E> {
    pub(crate) attempts: u32,
    pub(crate) stop: Stop,
    pub(crate) last: Option<E>,
    /// Whether the last attempt was dropped while it was pending, so that `last` is from the one before.
    pub(crate) interrupted: bool,
}

impl<E> Error<E> {
    /// How many times the operation was called: at least once.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// Why it was not called again.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The error of the last call that failed.
    ///
    /// It is `None` only where the deadline or a cancellation ended the first attempt of
    /// [`run_async`](crate::Retry::run_async).
    pub fn inner(&self) -> Option<&E> {
        self.last.as_ref()
    }

    /// Takes the error that [`inner`](Self::inner) gives.
    pub fn into_inner(self) -> Option<E> {
        self.last
    }

    /// Converts the last error, and keeps the number of attempts and the reason.
    ///
    /// Most errors leave their causes out of their message. Convert one to anyhow's, and this message lists them.
    ///
    /// ```
    /// # #[cfg(feature = "std")] {
    /// use inferkit_retry::Backoff;
    /// use std::time::Duration;
    ///
    /// let error = Backoff::new(Duration::ZERO, 1.0, 2).unwrap().run(|| "x".parse::<u8>()).unwrap_err();
    /// assert_eq!(
    ///     error.map(|error| anyhow::Error::new(error).context("bad reply")).to_string(),
    ///     "gave up after 2 attempts because no attempts are left: bad reply: invalid digit found in string"
    /// );
    /// # }
    /// ```
    pub fn map<F>(self, f: impl FnOnce(E) -> F) -> Error<F> {
        Error { attempts: self.attempts, stop: self.stop, last: self.last.map(f), interrupted: self.interrupted }
    }
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gave up after {} attempt{} because ", self.attempts, if self.attempts == 1 { "" } else { "s" })?;
        match self.stop {
            Stop::Deadline if self.interrupted => f.write_str("the deadline passed")?,
            stop => write!(f, "{stop}")?,
        }
        match (&self.last, self.interrupted) {
            (None, _) => f.write_str(" while the attempt was running"),
            (Some(last), true) => write!(f, " while the last was running; the one before it failed: {last:#}"),
            (Some(last), false) => write!(f, ": {last:#}"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for Error<E> {}
