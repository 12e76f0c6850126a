//! A value that is computed at first use, and again after a reset.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::thread::{self, ThreadId};

/// A value for a `static`: computed at first use, and again after a [`reset`](Self::reset).
///
/// Where nothing needs to reset it, the standard library's [`LazyLock`](std::sync::LazyLock) is enough.
/// `Debug` does not show the value, which may hold secrets.
///
/// ```
/// use inferkit_envcfg::{Cached, Env, Error, Options};
///
/// static ALLOCATOR: Cached<Result<Options, Error>> = Cached::new(|| {
///     let (options, report) = Env::process().load(|env| env.var("APP_ALLOC_CONF").or(Options::default()))?;
///     eprintln!("{report}");
///     Ok(options)
/// });
///
/// let pooled = match &*ALLOCATOR.get() {
///     Ok(options) => options.value("pool")?.unwrap_or(true),
///     Err(error) => return Err(error.clone()),
/// };
/// ALLOCATOR.reset(); // The next `get` reads the environment again.
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
pub struct Cached<T> {
    init: fn() -> T,
    /// A reset replaces the whole cell, so it never waits for `init`. A running `init` fills the old cell.
    cell: RwLock<Option<Arc<OnceLock<Arc<T>>>>>,
    /// The threads that are running `init` or waiting for it.
    busy: Mutex<Vec<ThreadId>>,
}

impl<T> Cached<T> {
    /// A cache that `init` will fill. Nothing runs yet.
    pub const fn new(init: fn() -> T) -> Self {
        Self { init, cell: RwLock::new(None), busy: Mutex::new(Vec::new()) }
    }

    /// The value. Of the threads that find the cache empty, one runs `init` and the others wait for it.
    ///
    /// `init` may use other caches. Two caches whose `init` functions use each other can deadlock.
    ///
    /// # Panics
    ///
    /// If `init` panics, or if it calls `get` on this same cache, which could never finish.
    /// The cache then stays empty, and the next call tries again.
    pub fn get(&self) -> Arc<T> {
        if let Some(value) = self.peek() {
            return value;
        }
        let _busy = Busy::enter(&self.busy);
        let cell = Arc::clone(self.cell.write().unwrap_or_else(PoisonError::into_inner).get_or_insert_default());
        Arc::clone(cell.get_or_init(|| Arc::new((self.init)())))
    }

    /// Empties the cache. Any `get` that starts afterwards returns a value that was computed afterwards.
    /// Values already handed out stay as they are.
    pub fn reset(&self) {
        let old = self.cell.write().unwrap_or_else(PoisonError::into_inner).take();
        // The lock is free by now, so the value's destructor may use this cache.
        drop(old);
    }

    fn peek(&self) -> Option<Arc<T>> {
        self.cell.read().unwrap_or_else(PoisonError::into_inner).as_ref()?.get().cloned()
    }
}

impl<T> fmt::Debug for Cached<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cached").field("filled", &self.peek().is_some()).finish_non_exhaustive()
    }
}

/// Lists this thread as busy until it is dropped, so that a recursive `get` panics instead of deadlocking.
struct Busy<'a> {
    threads: &'a Mutex<Vec<ThreadId>>,
    id: ThreadId,
}

impl<'a> Busy<'a> {
    fn enter(threads: &'a Mutex<Vec<ThreadId>>) -> Self {
        let id = thread::current().id();
        let mut list = threads.lock().unwrap_or_else(PoisonError::into_inner);
        assert!(!list.contains(&id), "a Cached value's init function asked for that same value");
        list.push(id);
        Self { threads, id }
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner).retain(|&id| id != self.id);
    }
}
