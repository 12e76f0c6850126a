//! What a gate costs a step that is not profiled, beside TensorRT-LLM's way: a set of starts and a set of stops.

use std::collections::HashSet;
use std::convert::Infallible;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use inferkit::iterranges::{Gate, IterRanges, Profiler};

/// The steps that are timed, from 0. Every window is later.
const STEPS: u64 = 1000;
/// The sets hold the edges up to here.
const HORIZON: u64 = 100_000;

/// Notes the calls, with `true` for a start.
#[derive(Default)]
struct Calls(Vec<bool>);

impl Profiler for Calls {
    type Error = Infallible;

    fn start(&mut self) -> Result<(), Infallible> {
        self.0.push(true);
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Infallible> {
        self.0.push(false);
        Ok(())
    }
}

struct Sets {
    starts: HashSet<u64>,
    stops: HashSet<u64>,
    calls: Calls,
}

impl Sets {
    fn step(&mut self, i: u64) {
        if self.starts.contains(&i) {
            let Ok(()) = self.calls.start();
        }
        if self.stops.contains(&i) {
            let Ok(()) = self.calls.stop();
        }
    }
}

fn step(gate: &mut Gate<&mut Calls>, i: u64) {
    // `black_box` stands for the model, after which the gate must be read from memory again.
    let Ok(()) = black_box(&mut *gate).begin(i);
    let Ok(()) = black_box(&mut *gate).end(i);
}

fn compare(criterion: &mut Criterion, name: &str, text: &str) {
    let ranges: IterRanges = text.parse().unwrap();
    let mut sets = Sets {
        starts: (0..HORIZON).filter(|&i| ranges.starts_at(i)).collect(),
        stops: (0..HORIZON).filter(|&i| ranges.stops_at(i)).collect(),
        calls: Calls::default(),
    };
    let mut calls = Calls::default();
    let mut gate = Gate::new(ranges.clone(), &mut calls);
    for i in 0..HORIZON {
        step(&mut gate, i);
        sets.step(i);
    }
    drop(gate);
    assert!(!calls.0.is_empty() && calls.0 == sets.calls.0 && !(0..STEPS).any(|i| ranges.contains(i)));

    let mut gate = Gate::new(ranges, &mut calls);
    let mut group = criterion.benchmark_group(format!("iterranges: a step outside {name}"));
    group.throughput(Throughput::Elements(STEPS));
    group.bench_function("inferkit", |b| b.iter(|| (0..STEPS).for_each(|i| step(&mut gate, black_box(i)))));
    group.bench_function("two HashSet look-ups", |b| b.iter(|| (0..STEPS).for_each(|i| sets.step(black_box(i)))));
    group.finish();
}

fn steps(criterion: &mut Criterion) {
    compare(criterion, "3 windows", "1000-1009,2000,5000-5099");
    let many: String = (0..1000).map(|n| format!("{}-{},", STEPS + 50 * n, STEPS + 50 * n + 4)).collect();
    compare(criterion, "1,000 windows", &many);
}

criterion_group!(benches, steps);
criterion_main!(benches);
