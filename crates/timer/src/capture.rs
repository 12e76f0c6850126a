//! Which spans are kept for a trace.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError, RwLock};
use std::thread::Thread;
use std::time::{Duration, Instant};

/// A captured span.
#[derive(Clone)]
pub(crate) struct Event {
    pub(crate) name: Arc<str>,
    pub(crate) id: Option<u64>,
    pub(crate) thread: Thread,
    pub(crate) start: Instant,
    pub(crate) duration: Duration,
}

/// How many of the latest captures a span that was timed elsewhere is compared with.
const REMEMBERED: usize = 1024;

/// Decides which spans a trace keeps: the first `capacity` during which capture was on.
pub(crate) struct Capture {
    /// How often it has been switched, which is odd while it is on.
    switches: AtomicU64,
    /// When the latest switches were: on, off, on and so forth.
    times: RwLock<VecDeque<Instant>>,
    capacity: u64,
    offered: AtomicU64,
}

impl Default for Capture {
    fn default() -> Self {
        Self::new(1_000_000)
    }
}

impl Capture {
    pub(crate) fn new(capacity: usize) -> Self {
        let (switches, times, offered) = Default::default();
        Self { switches, times, capacity: capacity as u64, offered }
    }

    pub(crate) fn switch(&self, on: bool) {
        let mut times = self.times.write().unwrap_or_else(PoisonError::into_inner);
        if is_on(self.switches()) != on {
            if times.len() == 2 * REMEMBERED {
                times.drain(..2);
            }
            times.push_back(Instant::now());
            self.switches.fetch_add(1, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn switches(&self) -> u64 {
        self.switches.load(Relaxed)
    }

    /// Whether it has been on at any time since [`switches`](Self::switches) gave `then`. Unlike a comparison of times,
    /// this is exact however coarse the clock is.
    #[inline]
    pub(crate) fn was_on_since(&self, then: u64) -> bool {
        is_on(then) || self.switches() != then
    }

    /// Whether it is on, or was at any time during a span that was timed elsewhere.
    pub(crate) fn covers(&self, start: Instant, duration: Duration) -> bool {
        let switches = self.switches();
        if switches == 0 || is_on(switches) {
            return is_on(switches);
        }
        let times = self.times.read().unwrap_or_else(PoisonError::into_inner);
        let before = times.partition_point(|&time| time <= start);
        is_on(before as u64) || times.get(before).is_some_and(|&time| time - start <= duration)
    }

    /// Whether the trace has room for one more span. If not, that span counts as dropped.
    #[inline]
    pub(crate) fn admits(&self) -> bool {
        self.offered.fetch_add(1, Relaxed) < self.capacity
    }

    /// Starts counting for an empty trace, and returns how many spans the last one dropped.
    pub(crate) fn restart(&self) -> u64 {
        self.offered.swap(0, Relaxed).saturating_sub(self.capacity)
    }
}

#[inline]
fn is_on(switches: u64) -> bool {
    switches % 2 == 1
}
