//! What a seed replays, and what `fork`, `set` and `set_bias` keep.

use std::collections::BTreeSet;

use fastrand::Rng;
use inferkit_argmax::{Candidate, Error, Logits, LogprobMode, Order, Sampler, Sampling, Scratch};

fn row(seed: u64, len: usize) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| -(1.0 - rng.f32()).ln()).collect()
}

/// The next 30 picks, which leave `sampler` as it is.
fn text(sampler: &Sampler) -> Vec<u32> {
    let (mut sampler, mut scratch, row) = (sampler.clone(), Scratch::default(), row(1, 1500));
    (0..30).map(|_| sampler.pick(Logits::new(&row), &mut scratch).unwrap().token).collect()
}

fn listed(sampler: &Sampler) -> Vec<Candidate> {
    sampler.distribution(Logits::new(&row(1, 1500)), &mut Scratch::default()).unwrap().to_vec()
}

/// Unseeded settings that between them use every rule.
fn requests() -> [Sampling; 4] {
    let off = Sampling::default;
    [
        off(),
        off()
            .top_p(0.9)
            .repetition_penalty(1.3)
            .penalty_window(8)
            .dry_multiplier(0.8)
            .dry_allowed_length(1)
            .bias(3, 2.0),
        off().order(Order::LlamaCpp).top_k(40).xtc_probability(0.5).xtc_threshold(0.03).no_repeat_ngram(2).ban(&[3, 4]),
        off().order(Order::Vllm).typical_p(0.9).frequency_penalty(-0.1).end_tokens(&[5]).min_tokens(9),
    ]
}

/// A sampler with a prompt and four generated tokens.
fn started(sampling: Sampling) -> Sampler {
    let mut sampler = Sampler::new(sampling).unwrap();
    [3, 4, 700, 3, 4, 9].into_iter().for_each(|token| sampler.observe_prompt(token));
    [1200, 3, 4, 3].into_iter().for_each(|token| sampler.observe(token));
    sampler
}

#[test]
fn each_rewind_gives_a_new_text_and_the_same_calls_give_the_same_texts() {
    let (row, mut scratch) = (row(1, 1500), Scratch::default());
    for sampling in requests() {
        let [first, second] = [(); 2].map(|()| {
            let mut sampler = started(sampling.clone().seed(1));
            let regenerate = |_: usize| {
                let want = text(&sampler);
                want.iter()
                    .for_each(|&token| assert_eq!(sampler.pick(Logits::new(&row), &mut scratch).unwrap().token, token));
                sampler.rewind(want.len());
                want
            };
            Vec::from_iter((0..5).map(regenerate))
        });
        assert_eq!((&first, BTreeSet::from_iter(&first).len()), (&second, 5));
    }
}

#[test]
fn a_rewind_that_forgets_no_token_changes_nothing() {
    let mut sampler = Sampler::new(Sampling::default().seed(1)).unwrap();
    sampler.observe_prompt(3);
    for n in [9, 0] {
        let before = text(&sampler);
        sampler.rewind(n);
        assert_eq!(text(&sampler), before);
        sampler.observe(4);
    }
}

#[test]
fn observing_a_token_is_the_same_as_picking_or_verifying_it() {
    let (row, drafted, mut scratch) = (row(1, 1500), row(2, 1400), Scratch::default());
    for sampling in requests() {
        let [mut picker, mut observer] = [(); 2].map(|()| started(sampling.clone().seed(1)));
        for _ in 0..5 {
            let draft = picker.clone().pick(Logits::new(&drafted), &mut scratch).unwrap().token;
            observer
                .observe(picker.verify(Logits::new(&row), draft, Logits::new(&drafted), &mut scratch).unwrap().token);
            observer.observe(picker.pick(Logits::new(&row), &mut scratch).unwrap().token);
        }
        assert_eq!((text(&picker), listed(&picker)), (text(&observer), listed(&observer)));
    }
}

#[test]
fn no_two_seeds_or_branches_share_a_run_of_tokens() {
    let seeded = |seed: u64| Sampler::new(Sampling::default().temperature(50.0).seed(seed)).unwrap();
    let mut samplers = Vec::new();
    for seed in [0, 1, 2, 1 << 32, u64::MAX] {
        samplers.push(seeded(seed));
        for branch in [0, 1, 2, u64::MAX] {
            let fork = seeded(seed).fork(branch);
            assert_eq!(text(&fork), text(&seeded(seed).fork(branch)));
            samplers.extend([fork.fork(0), fork.fork(1), fork]);
        }
    }
    let texts: Vec<Vec<u32>> = samplers.iter().map(text).collect();
    let runs = texts.iter().flat_map(|text| text.windows(4));
    assert_eq!(runs.clone().collect::<BTreeSet<_>>().len(), runs.count());
}

#[test]
fn a_fork_keeps_the_history_and_the_biases() {
    for sampling in requests() {
        let mut sampler = started(sampling.seed(1));
        sampler.set_bias(8, 4.0).unwrap();
        assert_eq!(listed(&sampler.fork(7)), listed(&sampler));
    }
}

#[test]
#[cfg(feature = "std")]
fn with_no_seed_each_sampler_takes_a_fresh_one_and_keeps_it() {
    let [mut first, second] = [(); 2].map(|()| Sampler::new(Sampling::default()).unwrap());
    let before = text(&first);
    first.set(Sampling::default()).unwrap();
    assert_eq!(text(&first), before);
    assert_ne!(text(&second), before);
}

#[test]
#[cfg(not(feature = "std"))]
fn with_no_seed_and_no_std_picking_fails_and_names_the_seed() {
    let (mut sampler, logits) = (Sampler::new(Sampling::default()).unwrap(), Logits::new(&[1.0f32, 2.0]));
    assert!(sampler.pick(logits, &mut Scratch::default()).unwrap_err().to_string().contains("seed"));
    assert!(sampler.verify(logits, 0, logits, &mut Scratch::default()).unwrap_err().to_string().contains("seed"));
}

#[test]
fn set_keeps_the_history_the_forks_and_the_seed_and_undoes_set_bias() {
    for (old, new) in requests().into_iter().flat_map(|old| requests().map(|new| (old.clone(), new))) {
        let mut sampler = started(old.seed(1)).fork(5);
        sampler.set_bias(3, 9.0).unwrap();
        for (given, seed) in [(new.clone(), 1), (new.clone().seed(2), 2), (new.clone(), 2)] {
            sampler.set(given).unwrap();
            let want = started(new.clone().seed(seed)).fork(5);
            assert_eq!((text(&sampler), listed(&sampler)), (text(&want), listed(&want)));
        }
        let mut want = started(new);
        [&mut sampler, &mut want].into_iter().for_each(|sampler| sampler.rewind(99));
        assert_eq!(listed(&sampler), listed(&want));
    }
}

#[test]
fn set_bias_replaces_a_bias_and_zero_removes_it() {
    for sampling in requests().map(|sampling| sampling.seed(1)) {
        let mut sampler = started(sampling.clone().bias(4, 1.0).bias(4, 2.0));
        for bias in [f32::NEG_INFINITY, 6.0, -1.0, 0.0] {
            sampler.set_bias(4, bias).unwrap();
            let want = started(if bias == 0.0 { sampling.clone() } else { sampling.clone().bias(4, bias) });
            assert_eq!((text(&sampler), listed(&sampler)), (text(&want), listed(&want)));
        }
    }
}

#[test]
fn an_error_changes_nothing() {
    let (good, mut scratch) = (row(1, 1500), Scratch::default());
    let spoilt = |logit: f32| [&good[..900], &[logit]].concat();
    for sampling in requests() {
        let mut sampler = started(sampling.seed(1).logprobs(2));
        sampler.set_bias(8, 4.0).unwrap();
        let before = (text(&sampler), listed(&sampler));
        for bad in [spoilt(f32::NAN), spoilt(f32::INFINITY), vec![f32::NEG_INFINITY; 300], Vec::new()] {
            let (good, bad) = (Logits::new(&good), Logits::new(&bad));
            let want = sampler.distribution(bad, &mut scratch).unwrap_err();
            assert_eq!(sampler.pick(bad, &mut scratch).unwrap_err(), want);
            assert_eq!(sampler.verify(bad, 8, good, &mut scratch).unwrap_err(), want);
            assert_eq!(sampler.verify(good, 8, bad, &mut scratch).unwrap_err(), want);
        }
        assert!(matches!(sampler.set(Sampling::default().seed(2).top_p(7.0)), Err(Error::OutOfRange { .. })));
        for bias in [f32::NAN, f32::INFINITY] {
            assert!(matches!(sampler.set_bias(8, bias), Err(Error::OutOfRange { name: "bias", .. })));
        }
        assert_eq!((text(&sampler), listed(&sampler)), before);
    }
}

#[test]
fn a_nan_that_a_ban_hides_gives_the_same_token_or_an_error_that_changes_nothing() {
    let (row, mut scratch) = ([1.0, f32::NAN, 2.0], Scratch::default());
    let sampling = Sampling::default().seed(1).ban(&[1]).presence_penalty(1.0);
    let want = Sampler::new(sampling.clone()).unwrap().pick(Logits::new(&row), &mut scratch).unwrap().token;
    for mode in [LogprobMode::Raw, LogprobMode::Tempered, LogprobMode::Filtered] {
        let mut sampler = Sampler::new(sampling.clone().logprobs(1).logprob_mode(mode)).unwrap();
        let before = text(&sampler);
        match sampler.pick(Logits::new(&row), &mut scratch) {
            Ok(picked) => assert_eq!(picked.token, want),
            // The raw log-softmax reads the banned entry too.
            Err(error) => {
                assert_eq!((error, mode, text(&sampler)), (Error::Nan { index: 1 }, LogprobMode::Raw, before))
            }
        }
    }
}

#[test]
fn a_pick_says_whether_it_ends_the_text() {
    let (logits, mut scratch) = (Logits::new(&[1.0f32, 3.0, 2.0]), Scratch::default());
    let mut sampler =
        Sampler::new(Sampling::default().seed(1).temperature(0.0).end_tokens(&[1]).min_tokens(2)).unwrap();
    (0..5).for_each(|_| sampler.observe_prompt(0));
    for want in [(2, false), (2, false), (1, true)] {
        let verified = sampler.clone().verify(logits, want.0, logits, &mut scratch).unwrap();
        assert_eq!((verified.token, verified.is_end), want);
        let picked = sampler.pick(logits, &mut scratch).unwrap();
        assert_eq!((picked.token, picked.is_end), want);
    }
}
