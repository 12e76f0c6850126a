//! Drawing a token from real rows, and from hard ones.

use std::sync::Mutex;

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use half::{bf16, f16};
use inferkit::argmax::{Logit, Logits, Sampler, Sampling, Scratch};
use inferkit_benches::llama::{Chain, Link};
use inferkit_benches::plain;
use inferkit_benches::rows::{self, LARGE, VOCAB};
use inferkit_benches::timing::{Comparison, thousands};
use rayon::prelude::*;

const WARM: Link = Link::Temperature(0.7);
const TOP_P: &[Link] = &[WARM, Link::TopP(0.95)];
const WORK: [(&str, &[Link]); 4] = [
    ("temperature alone", &[WARM]),
    ("top-p 0.95", TOP_P),
    ("top-k 50 then top-p", &[Link::TopK(50), WARM, Link::TopP(0.95)]),
    ("min-p 0.05", &[WARM, Link::MinP(0.05)]),
];

fn sampling(links: &[Link]) -> Sampling {
    links.iter().fold(Sampling::default(), |sampling, link| match *link {
        Link::TopK(k) => sampling.top_k(k as usize),
        Link::Temperature(temperature) => sampling.temperature(temperature),
        Link::TopP(p) => sampling.top_p(p),
        Link::MinP(p) => sampling.min_p(p),
    })
}

/// Draws as a server's worker does: with one scratch, and a new random number each time.
fn worker() -> impl FnMut(&Sampler, Logits<'_>) -> u32 {
    let (mut scratch, mut rng) = (Scratch::default(), Rng::with_seed(1));
    move |sampler, logits| sampler.sample(logits, rng.f64(), &mut scratch).unwrap().token
}

fn time<T: Logit>(comparison: &mut Comparison<'_>, name: &str, sampler: &Sampler, rows: &[Vec<T>]) {
    let mut draw = worker();
    comparison.warm(name, |i| draw(sampler, Logits::new(&rows[i])));
}

/// Our probability of a token that a peer drew, which must be a survivor.
fn probability(sampler: &Sampler, row: &[f32], token: u32) -> f32 {
    let mut scratch = Scratch::default();
    let survivors = sampler.distribution(Logits::new(row), &mut scratch).unwrap();
    survivors.iter().find(|survivor| survivor.token == token).expect("the peer drew a survivor").probability
}

fn beside_peers(criterion: &mut Criterion, name: &str, links: &[Link], rows: &[Vec<f32>]) {
    let sampler = Sampler::new(sampling(links)).unwrap();
    let mut chain = Chain::new(links);
    for (row, chain) in rows.iter().filter_map(|row| Some((row, chain.as_mut()?.sample(row)))) {
        assert!((probability(&sampler, row, chain.0) / chain.1 - 1.0).abs() < 1e-2, "{name}");
    }
    let mut comparison = Comparison::new(criterion, name, rows.len());
    time(&mut comparison, "inferkit", &sampler, rows);
    if let Some(chain) = &mut chain {
        comparison.warm("llama.cpp", |i| chain.sample(&rows[i]));
    }
    #[cfg(feature = "candle")]
    if let Some(mut processor) = inferkit_benches::candle::processor(links) {
        let tensors: Vec<_> = rows.iter().map(|row| inferkit_benches::candle::tensor(row)).collect();
        // candle does not renormalise between top-k and top-p, so it keeps a little more.
        let loose = Sampler::new(sampling(links).top_p(1.0)).unwrap();
        for (row, tensor) in rows.iter().zip(&tensors) {
            assert!(probability(&loose, row, processor.sample(tensor).unwrap()) > 1e-7, "{name}");
        }
        comparison.warm("candle", |i| processor.sample(&tensors[i]));
    }
}

fn real_rows(criterion: &mut Criterion) {
    for rows in [rows::real(VOCAB, 12), rows::real(LARGE, 6)] {
        for (work, links) in WORK {
            beside_peers(criterion, &format!("sampler: {work}, {}", thousands(rows[0].len())), links, &rows);
        }
    }
}

fn other_rows(criterion: &mut Criterion) {
    let mut rows = rows::real(50_257, 12);
    rows.iter_mut().flatten().for_each(|logit| *logit -= 110.0);
    beside_peers(criterion, "sampler: top-p 0.95, 50,257 near -100", TOP_P, &rows);
    let hot = [Link::Temperature(1.5), Link::TopP(0.95)];
    beside_peers(criterion, "sampler: top-p 0.95, 49,152, temperature 1.5", &hot, &rows::real(VOCAB, 12));
}

fn constraints(criterion: &mut Criterion) {
    let rows = rows::real(VOCAB, 12);
    let (halves, brains) = (rows::convert::<f16>(&rows), rows::convert::<bf16>(&rows));
    let masks = [("half allowed", rows::mask(VOCAB, VOCAB / 2)), ("100 allowed", rows::mask(VOCAB, 100))];
    for (work, links) in [("greedy", &[Link::Temperature(0.0)][..])].into_iter().chain(WORK) {
        let sampler = Sampler::new(sampling(links)).unwrap();
        let mut draw = worker();
        let mut comparison = Comparison::new(criterion, &format!("constraints: {work}"), rows.len());
        time(&mut comparison, "inferkit", &sampler, &rows);
        for (name, mask) in &masks {
            let token = draw(&sampler, Logits::new(&rows[0]).allow(mask));
            assert_eq!(mask[token as usize / 32] >> (token % 32) & 1, 1);
            comparison.warm(name, |i| draw(&sampler, Logits::new(&rows[i]).allow(mask)));
        }
        for (name, best) in [("1,000 seen", 0), ("1,000 seen, 50 among the best", 100)] {
            let samplers: Vec<Sampler> = rows.iter().map(|row| penalised(links, row, best)).collect();
            comparison.warm(name, |i| draw(&samplers[i], Logits::new(&rows[i])));
        }
        time(&mut comparison, "f16", &sampler, &halves);
        time(&mut comparison, "bf16", &sampler, &brains);
    }
}

/// A sampler that has generated every other one of the row's `best` tokens, and random ones up to 1,000.
fn penalised(links: &[Link], row: &[f32], best: usize) -> Sampler {
    let mut sampler = Sampler::new(sampling(links).repetition_penalty(1.1).frequency_penalty(0.1)).unwrap();
    let mut top = Vec::new();
    Logits::new(row).top_k(best, &mut top).unwrap();
    let seen = top.iter().step_by(2).map(|scored| scored.token).chain(rows::tokens(row.len(), 1000));
    seen.take(1000).for_each(|token| sampler.observe(token));
    sampler
}

fn hard_rows(criterion: &mut Criterion) {
    let mut rng = Rng::with_seed(1);
    let flat = (0..VOCAB).map(|_| rng.f32()).collect();
    let ascending = (0..VOCAB).map(|i| i as f32 / VOCAB as f32).collect();
    for (shape, row) in [("flat", flat), ("ascending", ascending), ("all equal", vec![1.0; VOCAB])] {
        let (rows, mut pairs, mut best) = ([row], Vec::new(), Vec::new());
        plain::sort(&rows[0], &mut pairs);
        Logits::new(&rows[0]).top_k(50, &mut best).unwrap();
        assert!(best.iter().zip(&pairs).all(|(scored, pair)| scored.token == pair.0));
        let (sampler, mut scratch) = (Sampler::new(sampling(TOP_P)).unwrap(), Scratch::default());
        let kept = sampler.distribution(Logits::new(&rows[0]), &mut scratch).unwrap().len();
        assert!(kept.abs_diff(plain::sorted_nucleus(&rows[0], 0.7, 0.95, &mut pairs)) <= 1);
        let mut comparison = Comparison::new(criterion, &format!("hard rows: {shape}"), 1);
        comparison.warm("top-p by sorting", |i| plain::sorted_nucleus(&rows[i], 0.7, 0.95, &mut pairs));
        comparison.warm("the sort alone", |i| plain::sort(&rows[i], &mut pairs));
        comparison.warm("top_k(50)", |i| Logits::new(&rows[i]).top_k(50, &mut best));
        for (work, links) in WORK {
            time(&mut comparison, work, &Sampler::new(sampling(links)).unwrap(), &rows);
        }
    }
}

fn growth(criterion: &mut Criterion) {
    for len in [262_144, 2_621_440] {
        let rows = rows::real(len, 2);
        let mut comparison = Comparison::new(criterion, &format!("growth: {}", thousands(len)), rows.len());
        comparison.warm("bare read", |i| plain::read(bytemuck::cast_slice(&rows[i])));
        for (work, links) in WORK {
            time(&mut comparison, work, &Sampler::new(sampling(links)).unwrap(), &rows);
        }
    }
}

fn batch(criterion: &mut Criterion) {
    let rows = rows::real(LARGE, 256);
    let sampler = Sampler::new(sampling(TOP_P)).unwrap();
    let draw = |row: &[f32], scratch: &mut Scratch| sampler.sample(Logits::new(row), 0.5, scratch).unwrap().token;
    // `map_init` would make a scratch for each piece of work. These last as long as the workers.
    let scratches: Vec<Mutex<Scratch>> = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
    let own = || scratches[rayon::current_thread_index().unwrap_or(0)].lock().unwrap();
    let serial = || rows.iter().map(|row| draw(row, &mut own())).collect::<Vec<u32>>();
    let parallel = || rows.par_iter().map(|row| draw(row, &mut own())).collect::<Vec<u32>>();
    assert_eq!(serial(), parallel());

    let mut comparison =
        Comparison::new(criterion, &format!("batch: top-p 0.95, 256 rows of {}", thousands(LARGE)), 256);
    comparison.batch("inferkit", serial);
    comparison.batch("inferkit with rayon", parallel);
    comparison.batch("bare read", || rows.iter().map(|row| plain::read(bytemuck::cast_slice(row))).max());
    if let Some(mut chain) = Chain::new(TOP_P) {
        comparison.batch("llama.cpp", || rows.iter().map(|row| chain.sample(row).0).max());
    }
}

criterion_group!(benches, real_rows, other_rows, constraints, hard_rows, growth, batch);
criterion_main!(benches);
