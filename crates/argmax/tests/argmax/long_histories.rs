//! Histories and settings so long that a method that is quadratic in either would never finish.

use fastrand::Rng;
use inferkit_argmax::{Logits, LogprobMode, Sampler, Sampling, Scratch};

const MILLION: usize = 1_000_000;

fn after(sampling: Sampling, history: &[u32]) -> Sampler {
    let mut sampler = Sampler::new(sampling.logprob_mode(LogprobMode::Tempered)).unwrap();
    history.iter().for_each(|&token| sampler.observe(token));
    sampler
}

/// What `token`, which is below 9, loses from its logit.
fn loss(sampler: &Sampler, token: u32, scratch: &mut Scratch) -> f32 {
    let mut score = |token: u32| sampler.score(Logits::new(&[0.0f32; 10]), token, scratch).unwrap().logprob;
    score(9) - score(token)
}

/// The longest run before a `token` in `history` that equals the history's end.
fn longest_repeat(history: &[u32], token: u32) -> usize {
    let length = |at: usize| history[..at].iter().rev().zip(history.iter().rev()).take_while(|(a, b)| a == b).count();
    (0..history.len()).filter(|&at| history[at] == token).map(length).max().unwrap_or(0)
}

#[track_caller]
fn assert_near(found: f32, want: f64) {
    assert!((f64::from(found) / want - 1.0).abs() < 1e-5, "{found} is not {want}");
}

#[test]
fn one_token_a_million_times_and_drafts_that_break_the_run() {
    let sampling = Sampling::default().dry_multiplier(0.5).dry_base(1.0).dry_allowed_length(3).frequency_penalty(1e-5);
    let (mut sampler, mut scratch) = (after(sampling, &vec![0; MILLION]), Scratch::default());
    for _ in 0..20 {
        sampler.observe(1);
        assert_near(loss(&sampler, 0, &mut scratch), 10.0);
        sampler.rewind(1);
        assert_near(loss(&sampler, 0, &mut scratch), 10.5);
    }
}

#[test]
fn dry_finds_the_longest_repeat_in_a_million_random_tokens() {
    let (mut rng, mut scratch) = (Rng::with_seed(1), Scratch::default());
    let history: Vec<u32> = (0..MILLION).map(|_| rng.u32(..5)).collect();
    let sampler = after(Sampling::default().dry_multiplier(1.0).dry_base(1.25).dry_allowed_length(5), &history);
    for token in 0..5 {
        let excess = longest_repeat(&history, token) - 5;
        assert_near(loss(&sampler, token, &mut scratch), 1.25f64.powi(excess as i32));
    }
}

#[test]
fn dry_measures_a_repeat_as_long_as_its_window() {
    const WINDOW: usize = 70_000;
    let (history, base) = ([0, 1, 0, 1, 2].repeat(20_000), 1.00005f32);
    let sampling = Sampling::default().dry_multiplier(1.0).dry_base(base).dry_window(WINDOW);
    let (mut sampler, mut scratch) = (after(sampling, &history), Scratch::default());
    for _ in 0..3 {
        // The match is one period back, and reaches the window's start.
        assert_near(loss(&sampler, 0, &mut scratch), f64::from(base).powi(WINDOW as i32 - 5 - 2));
        sampler.rewind(1000);
    }
}

#[test]
fn a_dry_base_near_one_measures_a_repeat_of_the_whole_history() {
    let (history, base) = ([0, 1, 0, 1, 2].repeat(40_000), 1.000_000_1_f32);
    let sampler = after(Sampling::default().dry_multiplier(1.0).dry_base(base), &history);
    assert_near(loss(&sampler, 0, &mut Scratch::default()), f64::from(base).powi(history.len() as i32 - 5 - 2));
}

#[test]
fn an_n_gram_or_a_ban_may_be_fifty_thousand_tokens_long() {
    const N: usize = 50_000;
    let ban = [&[1; N][..], &[2]].concat();
    let history = [&[1; N - 1][..], &[3, 0], &[1; N - 2]].concat();
    let (mut sampler, mut scratch) =
        (after(Sampling::default().no_repeat_ngram(N).ban(&ban), &history), Scratch::default());
    let mut forbidden = |sampler: &Sampler| [1, 2, 3].map(|token| loss(sampler, token, &mut scratch) == f32::INFINITY);
    for _ in 0..20 {
        assert_eq!(forbidden(&sampler), [false, false, false]);
        sampler.observe(1);
        assert_eq!(forbidden(&sampler), [false, false, true]);
        sampler.observe(1);
        assert_eq!(forbidden(&sampler), [true, true, true]);
        sampler.rewind(2);
    }
}

#[test]
fn most_of_a_vocabulary_may_have_followed_the_last_tokens() {
    const LEN: usize = 50_000;
    let (mut rng, mut scratch) = (Rng::with_seed(2), Scratch::default());
    let history: Vec<u32> = (0..33_333).flat_map(|_| [rng.u32(10..LEN as u32 + 500), 7, 7]).collect();
    // Each token's longest match.
    let mut lengths = vec![0; LEN + 500];
    for at in (3..history.len()).step_by(3) {
        let length = history[..at].iter().rev().zip(history.iter().rev()).take_while(|(a, b)| a == b).count();
        lengths[history[at] as usize] = length.max(lengths[history[at] as usize]);
    }
    let dry = |length: usize| if length < 2 { 1.0 } else { (-0.1 * 1.75f32.powi(length as i32 - 2)).exp() };
    let ngram = |length: usize| f32::from(length < 2);
    let rules: [(Sampling, &dyn Fn(usize) -> f32); 2] =
        [(Sampling::default().dry_multiplier(0.1), &dry), (Sampling::default().no_repeat_ngram(3), &ngram)];
    for (sampling, weight) in rules {
        let listed = after(sampling, &history).distribution(Logits::new(&[0u8; LEN]), &mut scratch).unwrap();
        assert_eq!(listed.len(), lengths[..LEN].iter().filter(|&&length| weight(length) > 0.0).count());
        for candidate in listed {
            assert_near(
                candidate.probability / listed[0].probability,
                weight(lengths[candidate.token as usize]).into(),
            );
        }
    }
}

#[test]
fn a_hundred_thousand_bans_forbid_only_what_follows_their_own_tokens() {
    let sampling = (0..100_000).fold(Sampling::default(), |sampling, i| sampling.ban(&[i / 7, i, i % 9]));
    let (mut sampler, mut scratch) = (after(sampling, &[]), Scratch::default());
    for i in (0..100_000).step_by(97) {
        [i / 7, i].into_iter().for_each(|token| sampler.observe(token));
        assert_eq!([i % 9, (i + 1) % 9].map(|token| loss(&sampler, token, &mut scratch)), [f32::INFINITY, 0.0]);
    }
}
