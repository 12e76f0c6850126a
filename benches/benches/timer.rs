//! What a span and a token cost, beside the clock reads that they cannot do without.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use inferkit::timer::{Timers, TokenMeter, TokenSummary};

const NAMES: [&str; 4] = ["step", "forward", "sample", "detokenise"];

/// Runs `work` `iterations` times on each thread at once, and gives a thread's mean time.
fn on_threads(threads: usize, iterations: u64, work: impl Fn(&str) + Sync) -> Duration {
    let barrier = Barrier::new(threads);
    let run = || {
        barrier.wait();
        let start = Instant::now();
        (0..iterations).for_each(|i| work(black_box(NAMES[i as usize % NAMES.len()])));
        start.elapsed()
    };
    thread::scope(|scope| {
        let handles: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        handles.into_iter().map(|handle| handle.join().unwrap()).sum::<Duration>() / threads as u32
    })
}

fn two_clock_reads(_: &str) {
    black_box(Instant::now().elapsed());
}

fn spans(c: &mut Criterion) {
    let cores = thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8));
    for (threads, work) in [(1, "a span".to_owned()), (cores, format!("a span, on {cores} threads at once"))] {
        let timers = Timers::new();
        on_threads(threads, 4000, |name| drop(timers.span(name)));
        assert!(NAMES.iter().all(|name| timers.latencies(name).unwrap().count() == 1000 * threads as u64));

        let mut group = c.benchmark_group(format!("timer: {work}"));
        group.bench_function("inferkit", |b| b.iter_custom(|n| on_threads(threads, n, |name| drop(timers.span(name)))));
        group.bench_function("two clock reads", |b| b.iter_custom(|n| on_threads(threads, n, two_clock_reads)));
        group.finish();
    }
}

fn captured_spans(c: &mut Criterion) {
    // Taken before it is full, since a span that is dropped costs less than one that is kept.
    const SPANS_IN_A_TRACE: u64 = 100_000;
    let timers = Timers::new();
    timers.start_capture();
    let capture = |spans: u64| {
        let elapsed = on_threads(1, spans, |name| drop(timers.span(name)));
        assert_eq!(timers.take_trace().len() as u64, spans);
        elapsed
    };
    let mut group = c.benchmark_group("timer: a span, captured for a trace");
    group.bench_function("inferkit", |b| {
        b.iter_custom(|n| {
            (0..n).step_by(SPANS_IN_A_TRACE as usize).map(|i| capture(SPANS_IN_A_TRACE.min(n - i))).sum()
        });
    });
    group.bench_function("two clock reads", |b| b.iter_custom(|n| on_threads(1, n, two_clock_reads)));
    group.finish();
}

fn tokens(c: &mut Criterion) {
    let token = |meter: &mut TokenMeter, summary: &mut TokenSummary| {
        if let Some(gap) = meter.tokens(black_box(1)) {
            summary.record_gap(gap);
        }
    };
    let (mut meter, mut summary) = (TokenMeter::start(), TokenSummary::default());
    (0..10).for_each(|_| token(&mut meter, &mut summary));
    assert_eq!((meter.token_count(), summary.gaps().count()), (10, 9));

    let start = Instant::now();
    let mut group = c.benchmark_group("timer: a token, metered and pooled");
    group.bench_function("inferkit", |b| b.iter(|| token(&mut meter, &mut summary)));
    group.bench_function("one clock read", |b| b.iter(|| start.elapsed()));
    group.finish();
}

criterion_group!(benches, spans, captured_spans, tokens);
criterion_main!(benches);
