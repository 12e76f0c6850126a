//! A histogram of durations.

use std::fmt;
use std::time::Duration;

use hdrhistogram::Histogram;

/// Any number of durations in bounded memory, with their percentiles.
///
/// The count, total, mean, minimum and maximum are exact. A percentile is within 0.1 % from 1 ns to 584 years, and
/// longer durations still count. Memory depends only on the longest duration: 16 KiB up to 2 µs, and 8 KiB more for
/// each doubling, in a vector that may reserve as much again.
///
/// ```
/// use inferkit_timer::Latencies;
/// use std::time::Duration;
///
/// let mut latencies = Latencies::default();
/// (1..=100).for_each(|n| latencies.record(Duration::from_millis(n)));
/// assert_eq!(latencies.mean(), Some(Duration::from_micros(50_500)));
/// assert_eq!(format!("{:.0?}", latencies.percentile(99.0).unwrap()), "99ms");
/// ```
#[derive(Clone, PartialEq)]
pub struct Latencies {
    nanos: Histogram<u64>,
    total_nanos: u128,
    min: Duration,
    max: Duration,
}

impl Eq for Latencies {}

impl Default for Latencies {
    fn default() -> Self {
        let nanos = Histogram::new(3).expect("three significant digits are within hdrhistogram's range");
        Self { nanos, total_nanos: 0, min: Duration::MAX, max: Duration::ZERO }
    }
}

impl Latencies {
    /// Adds one duration.
    #[inline]
    pub fn record(&mut self, d: Duration) {
        if self.count() == u64::MAX {
            return;
        }
        // Not `saturating_record`, which clamps to the histogram's present size instead of growing it.
        self.nanos.record(u64::try_from(d.as_nanos()).unwrap_or(u64::MAX)).expect("the histogram grows to any u64");
        self.total_nanos = self.total_nanos.saturating_add(d.as_nanos());
        self.min = self.min.min(d);
        self.max = self.max.max(d);
    }

    /// Adds all of `other`'s durations, as from another thread. It does nothing if the count would pass `u64::MAX`.
    pub fn merge(&mut self, other: &Self) {
        if self.count().checked_add(other.count()).is_none() {
            return;
        }
        self.nanos.add(&other.nanos).expect("the histogram grows to any u64");
        self.total_nanos = self.total_nanos.saturating_add(other.total_nanos);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }

    /// How many durations there are.
    #[inline]
    pub fn count(&self) -> u64 {
        self.nanos.len()
    }

    /// Their sum, or `Duration::MAX` if that is less.
    pub fn total(&self) -> Duration {
        from_nanos(self.total_nanos)
    }

    /// Their mean, or `None` if there are none.
    pub fn mean(&self) -> Option<Duration> {
        self.total_nanos.checked_div(self.count().into()).map(from_nanos)
    }

    /// The shortest duration that at least `p` per cent of them do not exceed: the nearest rank.
    ///
    /// 0 gives the exact minimum, and 100 the exact maximum. It is `None` if there are no durations, or if `p` is not
    /// from 0 to 100.
    pub fn percentile(&self, p: f64) -> Option<Duration> {
        nearest_rank(p, self.count()).map(|rank| self.at_rank(rank))
    }

    /// The shortest is at rank 1, and the longest at the count.
    pub(crate) fn at_rank(&self, rank: u64) -> Duration {
        if rank == 1 {
            return self.min;
        }
        if rank == self.count() {
            return self.max;
        }
        // hdrhistogram multiplies by the count and rounds up, so a quantile of exactly rank / count can overshoot.
        let bucket = self.nanos.value_at_quantile((rank as f64 - 0.5) / self.count() as f64);
        Duration::from_nanos(self.nanos.median_equivalent(bucket)).clamp(self.min, self.max)
    }
}

impl fmt::Debug for Latencies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Latencies")
            .field("count", &self.count())
            .field("mean", &self.mean())
            .field("p50", &self.percentile(50.0))
            .field("p99", &self.percentile(99.0))
            .finish_non_exhaustive()
    }
}

/// The rank, from 1 to `count`, of the `p`th percentile.
pub(crate) fn nearest_rank(p: f64, count: u64) -> Option<u64> {
    if count == 0 || !(0.0..=100.0).contains(&p) {
        return None;
    }
    // A decimal such as 99.9 has no exact float, and that rounding error must not lift a whole rank to the next.
    let rank = (p * count as f64 / 100.0 * (1.0 - 4.0 * f64::EPSILON)).ceil() as u64;
    Some(if p == 100.0 { count } else { rank.clamp(1, count) })
}

/// Saturates at `Duration::MAX`.
pub(crate) fn from_nanos(nanos: u128) -> Duration {
    const SECOND: u128 = 1_000_000_000;
    u64::try_from(nanos / SECOND).map_or(Duration::MAX, |seconds| Duration::new(seconds, (nanos % SECOND) as u32))
}
