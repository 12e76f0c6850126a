//! How a row's work is timed.

use std::hint::black_box;
use std::time::Instant;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};

/// One comparison, reported per row.
#[expect(missing_debug_implementations, reason = "criterion's group has none")]
pub struct Comparison<'c> {
    group: BenchmarkGroup<'c, WallTime>,
    rows: usize,
}

impl<'c> Comparison<'c> {
    /// Starts the comparison `name`, over `rows` rows.
    pub fn new(criterion: &'c mut Criterion, name: &str, rows: usize) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(rows as u64)).sampling_mode(SamplingMode::Flat);
        Self { group, rows }
    }

    /// Times `work` on each row's index. A row is repeated before the next is begun, so it is in the cache.
    pub fn warm<T>(&mut self, name: &str, mut work: impl FnMut(usize) -> T) {
        let rows = self.rows;
        self.group.bench_function(name, |bencher| {
            bencher.iter_custom(|repeats| {
                let start = Instant::now();
                for row in 0..rows {
                    for _ in 0..repeats {
                        black_box(work(black_box(row)));
                    }
                }
                start.elapsed()
            });
        });
    }

    /// Times `work`, which goes through all the rows once.
    pub fn batch<T>(&mut self, name: &str, mut work: impl FnMut() -> T) {
        self.group.bench_function(name, |bencher| bencher.iter(&mut work));
    }
}

/// A number with commas between its thousands.
pub fn thousands(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", thousands(n / 1000), n % 1000) }
}
