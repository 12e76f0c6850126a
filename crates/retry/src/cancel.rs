//! Ending a retry from another thread or task.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};
use core::time::Duration;
use core::{fmt, mem};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A signal that ends retries, as at shutdown or when a client has gone. Needs the `std` feature.
///
/// It wakes blocking and async sleeps at once, and drops an async attempt that is pending. It cannot interrupt a
/// blocking attempt. A first attempt is always made. Clones share the signal, and it cannot be reset.
///
/// ```
/// use inferkit_retry::{Backoff, Cancel, Stop};
/// use std::time::Duration;
///
/// let shutdown = Cancel::new();
/// let signal = shutdown.clone();
/// std::thread::spawn(move || signal.cancel());
///
/// let hourly = Backoff::new(Duration::from_secs(3600), 1.0, 24)?;
/// let result = hourly.retry().cancel(&shutdown).run(|_| Err::<(), _>("busy"));
/// assert_eq!(result.unwrap_err().stop(), Stop::Cancelled);
/// # Ok::<(), inferkit_retry::InvalidBackoff>(())
/// ```
#[derive(Clone, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    threads: Condvar,
}

#[derive(Default)]
struct State {
    cancelled: bool,
    /// The futures that are waiting. Cloning, waking or dropping a waker runs an executor's code, which may come back
    /// here, so none of that happens under the lock.
    tasks: BTreeMap<u64, Waker>,
    last_key: u64,
}

impl Cancel {
    /// A signal that is not cancelled yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends every retry that watches this signal, now or later, with [`Stop::Cancelled`](crate::Stop::Cancelled).
    pub fn cancel(&self) {
        let tasks = {
            let mut state = self.state();
            state.cancelled = true;
            mem::take(&mut state.tasks)
        };
        self.0.threads.notify_all();
        tasks.into_values().for_each(Waker::wake);
    }

    /// Whether [`cancel`](Self::cancel) has been called. A long blocking attempt can poll this, and end early.
    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }

    /// Blocks the thread until the signal is cancelled, for at most `timeout`. Returns whether it is cancelled.
    ///
    /// ```
    /// use inferkit_retry::Cancel;
    /// use std::time::Duration;
    ///
    /// let shutdown = Cancel::new();
    /// assert!(!shutdown.wait(Duration::from_millis(1)));
    /// shutdown.cancel();
    /// assert!(shutdown.wait(Duration::MAX));
    /// ```
    pub fn wait(&self, timeout: Duration) -> bool {
        let woken = self.0.threads.wait_timeout_while(self.state(), timeout, |state| !state.cancelled);
        woken.unwrap_or_else(PoisonError::into_inner).0.cancelled
    }

    /// A future that is ready once the signal is cancelled, on any runtime.
    ///
    /// In a loop of your own, race it with the attempt and with the sleep of a [`Schedule`](crate::Schedule):
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let shutdown = inferkit_retry::Cancel::new();
    /// shutdown.cancel();
    /// tokio::select! {
    ///     () = shutdown.cancelled() => {}
    ///     () = tokio::time::sleep(std::time::Duration::from_secs(3600)) => unreachable!(),
    /// }
    /// # }
    /// ```
    pub fn cancelled(&self) -> Cancelled<'_> {
        Cancelled { cancel: self, key: None }
    }

    /// Waits for `sleep`, or until cancelled.
    pub(crate) async fn race(&self, sleep: impl Future<Output = ()>) {
        let (mut cancelled, mut sleep) = (pin!(self.cancelled()), pin!(sleep));
        poll_fn(|context| match cancelled.as_mut().poll(context) {
            Poll::Ready(()) => Poll::Ready(()),
            Poll::Pending => sleep.as_mut().poll(context),
        })
        .await;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cancel").field("cancelled", &self.is_cancelled()).finish()
    }
}

/// The future that [`Cancel::cancelled`] returns. Dropping it leaves nothing behind in the signal.
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Cancelled<'a> {
    cancel: &'a Cancel,
    /// Its entry in `State::tasks`, from its first poll on.
    key: Option<u64>,
}

impl Future for Cancelled<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let waker = context.waker().clone();
        let mut state = self.cancel.state();
        if state.cancelled {
            return Poll::Ready(());
        }
        let key = *self.key.get_or_insert_with(|| {
            state.last_key += 1;
            state.last_key
        });
        let _previous = state.tasks.insert(key, waker);
        drop(state);
        Poll::Pending
    }
}

impl Drop for Cancelled<'_> {
    fn drop(&mut self) {
        let _waker = self.key.and_then(|key| self.cancel.state().tasks.remove(&key));
    }
}
