//! Allowed tokens, first bans, and the minimums that yield.

use inferkit_argmax::{Error, Logits, LogprobMode, Sampler, Sampling, Scratch};

const END: u32 = 300;

fn row() -> Vec<f32> {
    (0..600).map(|token| (token as f32).sin() * 3.0).collect()
}

fn mask(tokens: &[u32]) -> Vec<u32> {
    let mut mask = vec![0; 19];
    tokens.iter().for_each(|token| mask[*token as usize / 32] |= 1 << (token % 32));
    mask
}

fn requests() -> impl Iterator<Item = Sampling> {
    let filters = [Sampling::vllm(), Sampling::transformers(), Sampling::llama_cpp(), Sampling::vllm().top_p(0.9)];
    let modes = [LogprobMode::Raw, LogprobMode::Tempered, LogprobMode::Filtered];
    let scored = move |sampling: Sampling| modes.map(|mode| sampling.clone().logprobs(3).logprob_mode(mode));
    filters.into_iter().flat_map(scored).map(|sampling| sampling.seed(3).end_tokens(&[7, END]))
}

/// The results of every call that takes a row.
fn results(sampling: Sampling, logits: Logits<'_>) -> String {
    let (mut sampler, mut scratch) = (Sampler::new(sampling).unwrap(), Scratch::default());
    let mut all = format!("{:?}", sampler.distribution(logits, &mut scratch));
    all += &format!("{:?}", sampler.sample(logits, 0.6, &mut scratch));
    all += &format!("{:?}", sampler.score(logits, END, &mut scratch));
    all += &format!("{:?}", sampler.draw(logits, 1, &mut scratch));
    all += &format!("{:?}", sampler.pick(logits, &mut scratch));
    all + &format!("{:?}", sampler.verify(logits, END, logits, &mut scratch))
}

#[test]
fn a_minimum_that_alone_leaves_no_token_yields_in_every_call() {
    let (row, ends, three) = (row(), mask(&[7, END]), mask(&[7, END, 9]));
    let ruled_out = Vec::from_iter((0..600).map(|token| if token == END { 0.0 } else { f32::NEG_INFINITY }));
    for sampling in requests() {
        for (sampling, logits) in [
            (sampling.clone(), Logits::new(&row).allow(&ends)),
            (sampling.clone(), Logits::new(&ruled_out)),
            (sampling.clone().allow_only(&[7, END]), Logits::new(&row)),
            (sampling.clone().ban(&[9]).ban_first(&[7]), Logits::new(&row).allow(&three)),
        ] {
            let want = results(sampling.clone(), logits);
            assert!(!want.contains("Err"), "{want}");
            assert_eq!(results(sampling.clone().min_tokens(5), logits), want);
            assert_eq!(results(sampling.min_length(5), logits), want);
        }
    }
}

#[test]
fn other_bans_of_an_end_token_do_not_yield() {
    let early = || Sampling::default().seed(1).end_tokens(&[0]).min_tokens(5);
    for sampling in
        [early().ban(&[0]), early().ban_first(&[0]), early().bias(0, f32::NEG_INFINITY), early().allow_only(&[1])]
    {
        let mut scratch = Scratch::default();
        assert_eq!(Sampler::new(sampling).unwrap().pick(Logits::new(&[1.0f32]), &mut scratch), Err(Error::Empty));
    }
}

#[test]
fn each_of_verifys_rows_yields_on_its_own() {
    let (row, mut scratch) = ([0.0f32, 9.0], Scratch::default());
    let (open, finished) = (Logits::new(&row), Logits::new(&row).allow(&[0b10]));
    for seed in 0..20 {
        let sampler = Sampler::new(Sampling::default().seed(seed).end_tokens(&[1]).min_tokens(5)).unwrap();
        assert_eq!(sampler.clone().verify(open, 1, finished, &mut scratch).unwrap().token, 0);
        let picked = sampler.clone().verify(finished, 0, open, &mut scratch).unwrap();
        assert_eq!((picked.token, picked.is_end), (1, true));
    }
}

#[test]
fn allowed_tokens_act_as_a_mask_that_raw_log_probabilities_ignore() {
    let (row, mut scratch, mut other) = (row(), Scratch::default(), Scratch::default());
    for allowed in [vec![5, END, 599], Vec::from_iter((0..600).step_by(3))] {
        for sampling in requests() {
            let (listed, masked) = (sampling.clone().allow_only(&allowed), mask(&allowed));
            if sampling.settings().unwrap().logprob_mode == LogprobMode::Raw {
                let [listed, plain] = [listed, sampling].map(|sampling| Sampler::new(sampling).unwrap());
                let picked = listed.draw(Logits::new(&row), 0, &mut scratch).unwrap();
                assert!(allowed.contains(&picked.token));
                assert_eq!(picked.logprobs, plain.score(Logits::new(&row), picked.token, &mut other).ok());
            } else {
                assert_eq!(results(listed, Logits::new(&row)), results(sampling, Logits::new(&row).allow(&masked)));
            }
        }
    }
}

#[test]
fn first_bans_and_min_length_follow_the_history_both_ways() {
    let sampling = Sampling::default().ban_first(&[0]).end_tokens(&[1]).min_length(4);
    let (mut sampler, mut scratch) = (Sampler::new(sampling).unwrap(), Scratch::default());
    let mut possible = |sampler: &Sampler| {
        Vec::from_iter(sampler.distribution(Logits::new(&[0u8; 3]), &mut scratch).unwrap().iter().map(|c| c.token))
    };
    (0..2).for_each(|_| sampler.observe_prompt(2));
    assert_eq!(possible(&sampler), [2]);
    sampler.observe(2);
    assert_eq!(possible(&sampler), [0, 2]);
    sampler.observe(2);
    assert_eq!(possible(&sampler), [0, 1, 2]);
    sampler.rewind(2);
    assert_eq!(possible(&sampler), [2]);
}
