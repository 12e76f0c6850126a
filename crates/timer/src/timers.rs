//! Named spans from any thread.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::hash::thread_number;
use crate::names::{Index, Names, cut};
use crate::{Latencies, table};
#[cfg(feature = "trace")]
use crate::{
    Trace,
    capture::{Capture, Event},
};

const SHARDS: usize = 64;
/// How many spans a shard gathers before it takes the lock that all threads share.
const BATCH: usize = 256;

/// Named spans from any thread, in bounded memory. `Display` gives a table, the largest total first.
///
/// Share it by reference, in an `Arc`, or in a `static` with `LazyLock`. The first 1,024 names get a row each, and
/// later ones share one. A name is cut to 256 bytes.
pub struct Timers {
    /// A thread's id picks its shard, so threads seldom share a lock, and those that end leave nothing behind.
    shards: Box<[Padded; SHARDS]>,
    /// Locked after a shard, never before one. Histograms are large, so the shards have none of their own.
    names: Mutex<Names>,
    #[cfg(feature = "trace")]
    capture: Capture,
}

/// Keeps neighbouring shards off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Padded(Mutex<Shard>);

#[derive(Default)]
struct Shard {
    /// The names that this shard has seen.
    index: Index,
    batch: Vec<(usize, Duration)>,
    #[cfg(feature = "trace")]
    events: Vec<Event>,
}

impl Default for Timers {
    fn default() -> Self {
        Self {
            shards: Box::new(std::array::from_fn(|_| Padded::default())),
            names: Mutex::default(),
            #[cfg(feature = "trace")]
            capture: Capture::new(1_000_000),
        }
    }
}

impl Timers {
    /// Timers with no spans yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a span, which is recorded when it is dropped. It may be held across an `await` and end on any thread.
    #[inline]
    pub fn span<'a>(&'a self, name: impl Into<Cow<'a, str>>) -> Span<'a> {
        Span { timers: self, name: name.into(), start: Instant::now() }
    }

    /// Records a span that was timed elsewhere, such as a wait in a queue or a kernel on a GPU.
    ///
    /// `start` only places it in a trace.
    pub fn record(&self, name: &str, start: Instant, duration: Duration) {
        let name = cut(name);
        let shard = &mut *lock(&self.shards[thread_number() % SHARDS].0);
        if let Some(&row) = shard.index.get(name) {
            shard.batch.push((row, duration));
            if shard.batch.len().is_multiple_of(BATCH) {
                self.hand_over(&mut shard.batch);
            }
        } else {
            shard.index.extend(lock(&self.names).record(name, duration));
        }
        #[cfg(feature = "trace")]
        if self.capture.admits() {
            let name = shard.index.get_key_value(name).map_or_else(|| name.into(), |(name, _)| name.clone());
            shard.events.push(Event { name, thread: std::thread::current(), start, duration });
        }
        #[cfg(not(feature = "trace"))]
        let _ = start;
    }

    /// The names that have a row, in the order of their first spans.
    pub fn names(&self) -> Vec<String> {
        lock(&self.names).rows.iter().map(|(name, _)| name.to_string()).collect()
    }

    /// A copy of the durations recorded under `name` so far, or `None` if it has no row.
    pub fn latencies(&self, name: &str) -> Option<Latencies> {
        self.flushed().get(cut(name)).cloned()
    }

    /// Waiting for another thread's batch would put this one to sleep, so it waits only once it has several of its own.
    #[cold]
    fn hand_over(&self, batch: &mut Vec<(usize, Duration)>) {
        match self.names.try_lock() {
            Ok(mut names) => names.record_batch(batch),
            Err(_) if batch.len() < 4 * BATCH => {}
            Err(_) => lock(&self.names).record_batch(batch),
        }
    }

    fn flushed(&self) -> MutexGuard<'_, Names> {
        for shard in self.shards.iter() {
            let mut shard = lock(&shard.0);
            lock(&self.names).record_batch(&mut shard.batch);
        }
        lock(&self.names)
    }
}

#[cfg(feature = "trace")]
impl Timers {
    /// Timers whose trace holds up to `spans`, instead of a million. Needs the `trace` feature.
    ///
    /// Memory is taken only as spans are captured.
    #[must_use]
    pub fn with_trace_capacity(spans: usize) -> Self {
        Self { capture: Capture::new(spans), ..Self::default() }
    }

    /// Keeps each span that ends from now on for the trace, as well as counting it. Needs the `trace` feature.
    pub fn start_capture(&self) {
        self.capture.switch(true);
    }

    /// Keeps no more spans for the trace. A later capture adds to the same trace. Needs the `trace` feature.
    pub fn stop_capture(&self) {
        self.capture.switch(false);
    }

    /// Takes the spans captured so far, which makes room for as many again. Needs the `trace` feature.
    ///
    /// Capture stays on or off as it was, and the table does not change.
    pub fn take_trace(&self) -> Trace {
        // With every shard locked, no span is between being counted and being stored.
        let mut shards: Vec<_> = self.shards.iter().map(|shard| lock(&shard.0)).collect();
        let events: Vec<_> = shards.iter_mut().map(|shard| std::mem::take(&mut shard.events)).collect();
        let dropped = self.capture.restart();
        drop(shards);
        Trace::new(events.into_iter().flatten().collect(), dropped)
    }
}

impl fmt::Display for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |name: String, latencies: &Latencies| {
            let [mean, p50, p99] = table::mean_p50_p99(latencies);
            [latencies.count().to_string(), format!("{:.2?}", latencies.total()), mean, p50, p99, name]
        };
        // The lock is gone before the first write, which may block or record a span of its own.
        let rows: Vec<_> = {
            let names = self.flushed();
            let mut named: Vec<_> = names.rows.iter().collect();
            named.sort_by_key(|(_, latencies)| Reverse(latencies.total()));
            let named = named.into_iter().map(|(name, latencies)| row(table::escaped(name), latencies));
            named.chain(names.others.iter().map(|others| row("(all further names)".to_owned(), others))).collect()
        };
        table::write(f, ["count", "total", "mean", "p50", "p99", "span"], &rows)
    }
}

impl fmt::Debug for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers").field("names", &self.names()).finish_non_exhaustive()
    }
}

/// A span is recorded in a destructor, perhaps during a panic, where a second panic would abort.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running span, which is recorded when it is dropped. Made by [`Timers::span`].
#[derive(Debug)]
#[must_use = "a span ends as soon as it is dropped, so bind it: `let _span = …`"]
pub struct Span<'a> {
    timers: &'a Timers,
    name: Cow<'a, str>,
    start: Instant,
}

impl Drop for Span<'_> {
    #[inline]
    fn drop(&mut self) {
        self.timers.record(&self.name, self.start, self.start.elapsed());
    }
}
