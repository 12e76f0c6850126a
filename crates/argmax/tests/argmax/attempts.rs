//! `draw`'s attempts are independent of each other and of `verify`, and what follows a rewind of what it forgot.

use inferkit_argmax::{Logits, Order, Sampler, Sampling, Scratch};

const DRAWS: u64 = 4000;

/// Four tokens that matter, in three blocks.
fn row() -> Vec<f32> {
    let mut row = vec![f32::NEG_INFINITY; 700];
    [(3, 0.4f32), (20, 0.3), (300, 0.2), (699, 0.1)].into_iter().for_each(|(token, p)| row[token] = p.ln());
    row
}

/// One for each way of drawing.
fn requests() -> [Sampling; 5] {
    let off = || Sampling::default().seed(1);
    let ahead = off().order(Order::LlamaCpp).top_k(40).top_p(0.8).min_p(0.05);
    [off(), off().top_p(0.8), ahead, off().typical_p(0.8), off().xtc_probability(0.5).allow_only(&[3, 20, 300])]
}

/// A chi-squared test that both tokens of each pair follow the sampler's distribution, and are independent.
#[track_caller]
fn assert_independent(sampler: &Sampler, row: &[f32], pairs: impl Iterator<Item = [u32; 2]>) {
    let (pairs, mut scratch) = (Vec::from_iter(pairs), Scratch::default());
    let survivors = sampler.distribution(Logits::new(row), &mut scratch).unwrap();
    let cells = survivors.iter().flat_map(|a| survivors.iter().map(move |b| (a, b))).map(|(a, b)| {
        let expected = pairs.len() as f64 * f64::from(a.probability * b.probability);
        (pairs.iter().filter(|&&pair| pair == [a.token, b.token]).count() as f64 - expected).powi(2) / expected
    });
    let (chi_squared, freedom) = (cells.sum::<f64>(), (survivors.len().pow(2) - 1) as f64);
    // Six standard deviations above the mean.
    assert!(freedom > 0.0 && chi_squared < freedom + 6.0 * (2.0 * freedom).sqrt(), "{chi_squared} for {survivors:?}");
}

#[test]
fn attempts_pass_a_chi_squared_test_of_independence() {
    let (row, mut scratch) = (row(), Scratch::default());
    for sampling in requests() {
        let sampler = Sampler::new(sampling).unwrap();
        for attempts in [[0, 1], [1, 2], [0, u32::MAX]] {
            let mut draw =
                |fork: &Sampler, attempt: u32| fork.draw(Logits::new(&row), attempt, &mut scratch).unwrap().token;
            let pairs = (0..DRAWS).map(|i| attempts.map(|attempt| draw(&sampler.fork(i), attempt)));
            assert_independent(&sampler, &row, pairs);
        }
    }
}

#[test]
fn an_attempt_and_verify_or_the_next_token_pass_a_chi_squared_test_of_independence() {
    let (row, mut scratch) = (row(), Scratch::default());
    let logits = Logits::new(&row);
    for (sampling, attempt) in
        requests().iter().flat_map(|sampling| [1, 2, u32::MAX].map(|attempt| (sampling, attempt)))
    {
        let sampler = Sampler::new(sampling.clone()).unwrap();
        let (verified, next): (Vec<_>, Vec<_>) = Iterator::unzip((0..DRAWS).map(|i| {
            let mut fork = sampler.fork(i);
            let drawn = fork.draw(logits, attempt, &mut scratch).unwrap().token;
            let verified = fork.verify(logits, 0, logits, &mut scratch).unwrap().token;
            ([drawn, verified], [drawn, fork.pick(logits, &mut scratch).unwrap().token])
        }));
        assert_independent(&sampler, &row, verified.into_iter());
        assert_independent(&sampler, &row, next.into_iter());
    }
}

#[test]
fn tokens_before_and_after_a_rewind_pass_a_chi_squared_test_of_independence() {
    type Call = fn(&mut Sampler, Logits<'_>, &mut Scratch) -> u32;
    let pick: Call = |sampler, logits, scratch| sampler.pick(logits, scratch).unwrap().token;
    let verify: Call = |sampler, logits, scratch| sampler.verify(logits, 3, logits, scratch).unwrap().token;
    let speculate: Call = |sampler, logits, scratch| {
        let draft = sampler.pick(logits, scratch).unwrap().token;
        sampler.rewind(1);
        sampler.verify(logits, draft, logits, scratch).unwrap().token
    };
    let (row, mut scratch) = (row(), Scratch::default());
    for sampling in requests() {
        let mut sampler = Sampler::new(sampling).unwrap();
        for calls in [[pick, pick], [verify, pick], [verify, verify], [speculate, speculate], [speculate, verify]] {
            // Each call makes two tokens, so both the position that is rewound to and a later one are tested.
            let mut twice = |call: Call| {
                let tokens = [(); 2].map(|()| call(&mut sampler, Logits::new(&row), &mut scratch));
                sampler.rewind(2);
                tokens
            };
            let rounds = Vec::from_iter((0..DRAWS).map(|_| calls.map(&mut twice)));
            (0..2).for_each(|at| assert_independent(&sampler, &row, rounds.iter().map(|[a, b]| [a[at], b[at]])));
        }
    }
}

#[test]
fn checking_first_and_masking_on_a_refusal_is_unbiased() {
    let (row, mut scratch) = ([0.5f32, 0.25, 0.25].map(f32::ln), Scratch::default());
    let mut sampler = Sampler::new(Sampling::default().seed(2)).unwrap();
    let ones = (0..DRAWS).filter(|_| {
        let mut token = sampler.draw(Logits::new(&row), 0, &mut scratch).unwrap().token;
        if token == 0 {
            token = sampler.draw(Logits::new(&row).allow(&[0b110]), 1, &mut scratch).unwrap().token;
        }
        sampler.observe(token);
        token == 1
    });
    // Five standard deviations.
    assert!((ones.count() as f64 / DRAWS as f64 - 0.5).abs() < 0.04);
}

#[test]
fn attempt_zero_is_pick_without_observing() {
    let (row, mut scratch, mut other) = (row(), Scratch::default(), Scratch::default());
    for sampling in requests() {
        let mut sampler =
            Sampler::new(sampling.presence_penalty(0.3).end_tokens(&[3]).min_tokens(9).logprobs(2)).unwrap();
        for _ in 0..50 {
            sampler.draw(Logits::new(&row), 1, &mut scratch).unwrap();
            let drawn = sampler.draw(Logits::new(&row), 0, &mut scratch);
            assert_eq!(drawn, sampler.pick(Logits::new(&row), &mut other));
        }
    }
}
