//! What a retry costs around a call, beside backon. The delays are zero, so no sleep is timed.

use std::future::ready;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder, Retryable};
use criterion::{Criterion, criterion_group, criterion_main};
use inferkit::retry::{Backoff, Jitter};

/// A call that fails `failures` times, and then gives the number of calls made.
fn flaky(failures: u32) -> impl FnMut() -> Result<u32, u32> {
    let mut calls = 0;
    move || {
        calls += 1;
        if black_box(calls > failures) { Ok(calls) } else { Err(calls) }
    }
}

fn poll_once<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("neither the call nor the sleep waits"),
    }
}

fn compare(c: &mut Criterion, work: &str, calls: u32, ours: impl Fn() -> Option<u32>, peer: impl Fn() -> Option<u32>) {
    assert_eq!((ours(), peer()), (Some(calls), Some(calls)));
    let mut group = c.benchmark_group(format!("retry: {work}"));
    group.bench_function("inferkit", |b| b.iter(&ours));
    group.bench_function("backon", |b| b.iter(&peer));
    group.finish();
}

fn retries(c: &mut Criterion) {
    // Five calls at most, doubling, with jitter that differs each time. backon counts the retries, not the calls.
    let ours = Backoff::new(Duration::ZERO, 2.0, 5).unwrap().jitter(Jitter::Full);
    let peer = ExponentialBuilder::new().with_min_delay(Duration::ZERO).with_max_times(4).with_jitter();

    for (work, failures) in [("a first call that succeeds", 0), ("three failures, then a success", 3)] {
        compare(
            c,
            &format!("{work}, blocking"),
            failures + 1,
            || black_box(&ours).run(flaky(failures)).ok(),
            || flaky(failures).retry(*black_box(&peer)).call().ok(),
        );
        let op = || {
            let mut call = flaky(failures);
            move || ready(call())
        };
        compare(
            c,
            &format!("{work}, async"),
            failures + 1,
            || {
                let mut op = op();
                poll_once(black_box(&ours).retry().run_async(|_| ready(()), |_| op())).ok()
            },
            || poll_once(op().retry(*black_box(&peer)).sleep(|_| ready(()))).ok(),
        );
    }
}

criterion_group!(benches, retries);
criterion_main!(benches);
