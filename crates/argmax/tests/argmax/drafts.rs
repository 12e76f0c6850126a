//! Speculative decoding over several tokens, with drafts from anywhere.

use inferkit_argmax::{Logits, Order, Sampler, Sampling, Scratch};

const ROUNDS: u64 = 4000;
const DRAFTS: usize = 3;

/// The target's and the draft model's probabilities, after each token.
const TARGET: [[f32; 3]; 3] = [[0.5, 0.3, 0.2], [0.2, 0.2, 0.6], [0.3, 0.45, 0.25]];
const SMALL: [[f32; 3]; 3] = [[0.3, 0.6, 0.1], [0.4, 0.1, 0.5], [0.6, 0.25, 0.15]];

/// The logits after `text`.
fn row(model: [[f32; 3]; 3], text: &[u32]) -> [f32; 3] {
    model[text.last().map_or(0, |&token| token as usize)].map(f32::ln)
}

/// Adds `count` of the draft model's picks to `text`.
fn picked(sampler: &mut Sampler, mut text: Vec<u32>, count: usize, scratch: &mut Scratch) -> Vec<u32> {
    for _ in 0..count {
        text.push(sampler.pick(Logits::new(&row(SMALL, &text)), scratch).unwrap().token);
    }
    text
}

/// Adds `DRAFTS` tokens to a text, and leaves the sampler's history as it was.
type Drafter = fn(&mut Sampler, Vec<u32>, &mut Scratch) -> Vec<u32>;

/// The ways in which a sampler makes its own drafts.
const OWN: [Drafter; 5] = [
    |sampler, text, scratch| {
        let text = picked(sampler, text, DRAFTS, scratch);
        sampler.rewind(DRAFTS);
        text
    },
    |sampler, text, scratch| picked(&mut sampler.clone(), text, DRAFTS, scratch),
    |sampler, text, scratch| {
        let text = picked(sampler, text, DRAFTS, scratch);
        (0..DRAFTS).for_each(|_| sampler.rewind(1));
        text
    },
    |sampler, text, scratch| {
        let text = picked(sampler, text, 1, scratch);
        picked(sampler, text.clone(), 1, scratch);
        sampler.rewind(1);
        let text = picked(sampler, text, DRAFTS - 1, scratch);
        sampler.rewind(DRAFTS);
        text
    },
    |sampler, mut text, scratch| {
        for _ in 0..DRAFTS {
            text.push(sampler.draw(Logits::new(&row(SMALL, &text)), 0, scratch).unwrap().token);
            sampler.observe(text[text.len() - 1]);
        }
        sampler.rewind(DRAFTS);
        text
    },
];

const FOREIGN: [Drafter; 7] = [
    |_, text, _| [text, vec![1, 2, 0]].concat(),
    |_, text, _| [text, vec![u32::MAX; DRAFTS]].concat(),
    |_, text, scratch| picked(&mut Sampler::new(Sampling::transformers()).unwrap(), text, DRAFTS, scratch),
    |sampler, text, scratch| picked(&mut sampler.fork(1), text, DRAFTS, scratch),
    // The same random numbers, under other settings.
    |sampler, text, scratch| {
        let mut colder = sampler.clone();
        colder.set(Sampling::default().temperature(0.3)).unwrap();
        picked(&mut colder, text, DRAFTS, scratch)
    },
    // Its own picks are rewound, and others are verified in their place.
    |sampler, text, scratch| {
        OWN[0](sampler, text.clone(), scratch);
        [text, vec![0; DRAFTS]].concat()
    },
    |sampler, text, scratch| {
        let text = OWN[0](sampler, text, scratch);
        *sampler = sampler.fork(1);
        text
    },
];

fn probabilities(sampler: &Sampler, row: [f32; 3]) -> [f64; 3] {
    let (mut all, mut scratch) = ([0.0; 3], Scratch::default());
    for candidate in sampler.distribution(Logits::new(&row), &mut scratch).unwrap() {
        all[candidate.token as usize] = candidate.probability.into();
    }
    all
}

/// Checks the distribution of the first four tokens, and returns how many drafts were accepted, and how many could be
/// at best.
fn speculate(sampling: &Sampling, drafter: Drafter) -> (f64, f64) {
    let (start, mut scratch) = (Sampler::new(sampling.clone().seed(0)).unwrap(), Scratch::default());
    let [p, q] = [TARGET, SMALL].map(|model| [0, 1, 2].map(|last| probabilities(&start, row(model, &[last]))));
    let (mut counts, mut accepted, mut most) = ([0.0; 81], 0.0, 0.0);
    for seed in 0..ROUNDS {
        let (mut sampler, mut text) = (Sampler::new(sampling.clone().seed(seed)).unwrap(), vec![0]);
        'rounds: while text.len() < 5 {
            for draft in drafter(&mut sampler, text.clone(), &mut scratch).split_off(text.len()) {
                let (large, small, last) = (row(TARGET, &text), row(SMALL, &text), text[text.len() - 1] as usize);
                let token =
                    sampler.verify(Logits::new(&large), draft, Logits::new(&small), &mut scratch).unwrap().token;
                text.push(token);
                most += (0..3).map(|token| p[last][token].min(q[last][token])).sum::<f64>();
                if token != draft {
                    continue 'rounds;
                }
                accepted += 1.0;
            }
            text.push(sampler.pick(Logits::new(&row(TARGET, &text)), &mut scratch).unwrap().token);
        }
        counts[text[1..5].iter().fold(0, |cell, &token| 3 * cell + token as usize)] += 1.0;
    }
    let (mut chi_squared, mut freedom) = (0.0, -1.0_f64);
    for (cell, count) in counts.into_iter().enumerate() {
        let text = [0, cell / 27, cell / 9 % 3, cell / 3 % 3, cell % 3];
        let expected = text.windows(2).map(|pair| p[pair[0]][pair[1]]).product::<f64>() * ROUNDS as f64;
        if expected > 0.0 || count > 0.0 {
            (chi_squared, freedom) = (chi_squared + (count - expected).powi(2) / expected, freedom + 1.0);
        }
    }
    // Five standard deviations above the mean.
    assert!(chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt(), "{chi_squared} under {sampling:?}");
    (accepted, most)
}

/// One for each way of drawing at random.
fn requests() -> [Sampling; 4] {
    let off = Sampling::default;
    let ahead = off().order(Order::LlamaCpp).top_k(2).top_p(0.95).min_p(0.05);
    [off(), ahead, off().top_k(2), off().xtc_probability(0.3).xtc_threshold(0.22)]
}

#[test]
fn its_own_drafts_pass_a_chi_squared_test_and_are_accepted_as_often_as_they_can_be() {
    for (way, drafter) in OWN.into_iter().enumerate() {
        for sampling in requests() {
            let (accepted, most) = speculate(&sampling, drafter);
            assert!((accepted / most - 1.0).abs() < 0.03, "way {way}: {accepted} of {most} under {sampling:?}");
        }
    }
}

#[test]
fn any_other_drafts_pass_a_chi_squared_test() {
    for drafter in FOREIGN {
        requests().iter().for_each(|sampling| _ = speculate(sampling, drafter));
    }
}

#[test]
fn forks_of_a_sampler_that_has_drafted_verify_independently() {
    let (mut sampler, mut scratch) = (Sampler::new(Sampling::default().seed(1)).unwrap(), Scratch::default());
    let (draft, logits) = (OWN[0](&mut sampler, Vec::new(), &mut scratch)[0], row(SMALL, &[]));
    let logits = Logits::new(&logits);
    let tokens =
        (0..ROUNDS).map(|branch| sampler.fork(branch).verify(logits, draft, logits, &mut scratch).unwrap().token);
    // Five standard deviations.
    assert!((tokens.filter(|&token| token == 1).count() as f64 / ROUNDS as f64 - 0.6).abs() < 0.04);
}
