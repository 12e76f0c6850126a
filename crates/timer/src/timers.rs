//! Named spans from any thread.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fmt, mem};

use crate::names::{Names, cut};
use crate::shards::{Shards, lock};
use crate::{Latencies, table};
#[cfg(feature = "trace")]
use crate::{
    Trace,
    capture::{Capture, Event},
};

/// How many spans a shard gathers before it takes the lock that all threads share.
const BATCH: usize = 256;
/// How many spans a reader adds to the histograms each time it takes that lock. Any span may make a histogram
/// reallocate, so a small number keeps recording threads from waiting long.
const READER_BATCH: usize = 4;

/// Named spans from any thread, in bounded memory. `Display` gives a table, the largest total first.
///
/// Share it by reference, in an `Arc`, or in a `static` with `LazyLock`. The first 1,024 names get a row each, and
/// later ones share one. A name is cut to 256 bytes.
///
/// Threads go on recording while the table is printed, so its rows may be read some milliseconds apart. For rows that
/// all end at the same moment, print what [`take`](Self::take) returns. A thread that records a name while its row is
/// being read pays for one copy of that row's histogram.
///
/// ```
/// let timers = inferkit_timer::Timers::new();
/// for _ in 0..3 {
///     let _span = timers.span("forward");
/// }
/// assert_eq!(timers.latencies("forward").unwrap().count(), 3);
/// println!("{timers}");
/// ```
#[derive(Default)]
pub struct Timers {
    // Locks are taken in the order of these fields.
    /// Held while reading or taking the histograms, so that no other reader misses a batch that this one is moving,
    /// and row numbers stay valid. Recording never takes it.
    reader: Mutex<()>,
    shards: Shards,
    /// Held while waiting for `names`. Mutexes are not fair, and without this a reader that locks `names` over and over
    /// could keep a waiting thread out until it had finished.
    queue: Mutex<()>,
    /// Histograms are large, so all shards share one for each name.
    names: Mutex<Names>,
    #[cfg(feature = "trace")]
    capture: Capture,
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
        Span {
            timers: self,
            name: name.into(),
            id: None,
            #[cfg(feature = "trace")]
            switches: self.capture.switches(),
            start: Instant::now(),
        }
    }

    /// Records a span that was timed elsewhere, such as a wait in a queue or a kernel on a GPU.
    ///
    /// `start` matters only to a trace. That keeps the span if capture is on now, or if the span overlaps one of the
    /// latest 1,024 captures, so a device's times may be read after the capture has stopped.
    pub fn record(&self, name: &str, start: Instant, duration: Duration) {
        #[cfg(feature = "trace")]
        let captured = self.capture.covers(start, duration);
        #[cfg(not(feature = "trace"))]
        let captured = false;
        self.add(name, None, start, duration, captured);
    }

    fn add(&self, name: &str, id: Option<u64>, start: Instant, duration: Duration, captured: bool) {
        let name = cut(name);
        let shard = &mut *self.shards.lock_own();
        if let Some(&row) = shard.index.get(name) {
            shard.batch.push((row, duration));
            if shard.batch.len().is_multiple_of(BATCH) {
                self.hand_over(&mut shard.batch);
            }
        } else {
            shard.index.extend(self.lock_names().record(name, duration));
        }
        #[cfg(feature = "trace")]
        if captured && self.capture.admits() {
            let name = shard.index.get_key_value(name).map_or_else(|| name.into(), |(name, _)| name.clone());
            shard.events.push(Event { name, id, thread: std::thread::current(), start, duration });
        }
        #[cfg(not(feature = "trace"))]
        let _ = (id, start, captured);
    }

    /// The names that have a row, in the order of their first spans.
    pub fn names(&self) -> Vec<String> {
        let names: Vec<_> = self.lock_names().rows.iter().map(|(name, _)| name.clone()).collect();
        names.iter().map(|name| name.to_string()).collect()
    }

    /// A copy of the durations recorded under `name` so far, or `None` if it has no row.
    pub fn latencies(&self, name: &str) -> Option<Latencies> {
        let _reader = self.flush();
        let number = *self.lock_names().index.get(cut(name))?;
        let (_, latencies) = self.lock_names().snapshot(number)?;
        Some(Arc::unwrap_or_clone(latencies))
    }

    /// Moves out all names and durations recorded so far, so that a report covers one interval.
    ///
    /// Other threads may go on recording. Each span is counted exactly once, in the interval in which it ends. The
    /// limit of 1,024 names starts over. Captured spans stay here for `take_trace`, and capture stays on or off.
    ///
    /// ```
    /// use inferkit_timer::Timers;
    ///
    /// let timers = Timers::new();
    /// drop(timers.span("forward"));
    /// let last_minute = timers.take();
    /// assert_eq!(last_minute.names(), ["forward"]);
    /// assert!(timers.names().is_empty());
    /// ```
    pub fn take(&self) -> Timers {
        let reader = lock(&self.reader);
        // Shards refer to rows by number, so all of them must be emptied together with `names`.
        let mut shards: Vec<_> = self.shards.lock_each().collect();
        let mut names = mem::take(&mut *self.lock_names());
        let emptied: Vec<_> =
            shards.iter_mut().map(|shard| (mem::take(&mut shard.index), mem::take(&mut shard.batch))).collect();
        drop((shards, reader));
        emptied.iter().for_each(|(_, batch)| names.record_batch(batch));
        Self { names: Mutex::new(names), ..Self::default() }
    }

    /// Adds a shard's batch to the histograms. If they are locked, it leaves the batch to grow rather than put this
    /// thread to sleep, up to four times the usual size.
    #[cold]
    fn hand_over(&self, batch: &mut Vec<(usize, Duration)>) {
        match self.names.try_lock() {
            Ok(mut names) => names.record_batch(batch),
            Err(_) if batch.len() < 4 * BATCH => return,
            Err(_) => self.lock_names().record_batch(batch),
        }
        batch.clear();
        // Free any growth, or in time every shard of a busy server would keep a buffer of the largest size.
        batch.shrink_to(BATCH);
    }

    /// Takes the reader's lock, and adds every shard's batch to the histograms.
    fn flush(&self) -> MutexGuard<'_, ()> {
        let reader = lock(&self.reader);
        let mut spans = Vec::new();
        self.shards.lock_each().for_each(|mut shard| spans.append(&mut shard.batch));
        spans.chunks(READER_BATCH).for_each(|batch| self.lock_names().record_batch(batch));
        reader
    }

    fn lock_names(&self) -> MutexGuard<'_, Names> {
        let _next_in_line = lock(&self.queue);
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

    /// Keeps spans for the trace, as well as counting them. Needs the `trace` feature.
    ///
    /// A span is kept, whole, if capture was on at any time while it ran.
    pub fn start_capture(&self) {
        self.capture.switch(true);
    }

    /// Stops keeping spans for the trace, but for those that are running. Needs the `trace` feature.
    ///
    /// A later capture adds to the same trace.
    pub fn stop_capture(&self) {
        self.capture.switch(false);
    }

    /// Takes the spans captured so far, and leaves the trace empty. Needs the `trace` feature.
    ///
    /// Capture stays on or off as it was, and the table does not change. A span that is still running will be in the
    /// next trace.
    pub fn take_trace(&self) -> Trace {
        // With every shard locked, no span is between being counted and being stored.
        let mut shards: Vec<_> = self.shards.lock_each().collect();
        let events: Vec<_> = shards.iter_mut().map(|shard| mem::take(&mut shard.events)).collect();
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
        let reader = self.flush();
        // One snapshot at a time, because a thread that records into a row must copy it while its snapshot is held.
        let snapshots = (0..).map_while(|number| self.lock_names().snapshot(number));
        let mut named: Vec<_> =
            snapshots.map(|(name, latencies)| (latencies.total(), row(table::escaped(&name), &latencies))).collect();
        let others = self.lock_names().others.snapshot();
        let others = others.map(|latencies| row("(all further names)".to_owned(), &latencies));
        // No lock is held while writing, since the writer may block, or use these timers itself.
        drop(reader);
        named.sort_by_key(|&(total, _)| Reverse(total));
        let rows: Vec<_> = named.into_iter().map(|(_, row)| row).chain(others).collect();
        table::write(f, ["count", "total", "mean", "p50", "p99", "span"], &rows)
    }
}

impl fmt::Debug for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers").field("names", &self.names()).finish_non_exhaustive()
    }
}

/// A running span, which is recorded when it is dropped. Made by [`Timers::span`].
#[derive(Debug)]
#[must_use = "a span ends as soon as it is dropped, so bind it: `let _span = …`"]
pub struct Span<'a> {
    timers: &'a Timers,
    name: Cow<'a, str>,
    id: Option<u64>,
    /// The capture's count of switches at the start.
    #[cfg(feature = "trace")]
    switches: u64,
    start: Instant,
}

impl Span<'_> {
    /// Says which request, or other unit of work, the span belongs to.
    ///
    /// A trace has it as `args.id`, and shows each id's spans on a track of their own, whichever threads ran them. The
    /// table ignores it, so all spans of one name still share a row.
    ///
    /// ```
    /// let timers = inferkit_timer::Timers::new();
    /// for request in 0..3 {
    ///     let _span = timers.span("prefill").id(request);
    /// }
    /// assert_eq!(timers.names(), ["prefill"]);
    /// ```
    #[inline]
    pub fn id(mut self, id: u64) -> Self {
        self.id = Some(id);
        self
    }
}

impl Drop for Span<'_> {
    #[inline]
    fn drop(&mut self) {
        let duration = self.start.elapsed();
        #[cfg(feature = "trace")]
        let captured = self.timers.capture.was_on_since(self.switches);
        #[cfg(not(feature = "trace"))]
        let captured = false;
        self.timers.add(&self.name, self.id, self.start, duration, captured);
    }
}
