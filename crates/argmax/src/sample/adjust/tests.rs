//! The entries, held to a walk over the whole history.

use std::vec::Vec;

use fastrand::Rng;

use super::{Adjustments, Entry, History, Overlay};
use crate::Sampling;
use crate::settings::Settings;
use crate::simd::lanes::BLOCK;
use crate::tests::model::adjustments::{Observed, adjustments, last};
use crate::tests::requests::any;

const LEN: usize = 1000;

/// Tokens that share a block, lie in other blocks, and lie past the row and past the table's direct index.
const TOKENS: [u32; 10] = [0, 7, 300, 255, 999, 8, 1000, 4096 * 256 + 7, 3 * 4096 * 256, u32::MAX];

fn settings(sampling: Sampling) -> Settings {
    sampling.settings().unwrap()
}

fn check(history: &History, settings: &Settings, log: &[Observed], overlay: &mut Overlay) {
    let mut want = adjustments(settings, log);
    want.retain(|&token, _| token < LEN as u32);
    let adjustments = history.adjustments(LEN, history.early_ends(), overlay);
    let blocks = 0..LEN.div_ceil(BLOCK);
    let found = blocks.clone().flat_map(|block| adjustments.entries(block)).filter(|entry| entry.token < LEN as u32);
    assert!(found.clone().map(|entry| entry.token).eq(want.keys().copied()), "{want:?}: {settings:?} after {log:?}");
    for (entry, want) in found.zip(want.values()) {
        for logit in [2.0, -2.0, f32::MIN, f32::INFINITY] {
            assert_eq!(adjustments.apply(entry.token, logit), want.apply(logit), "{settings:?} after {log:?}");
        }
        assert_eq!([entry.forbids(), entry.apply(f32::NAN) < 0.0], [want.apply(0.0) == f32::NEG_INFINITY; 2]);
        assert!(entry.may_rise() || [-9.0, 0.0, 9.0].iter().all(|&logit| entry.apply(logit) <= logit));
    }
    let mut rising: Vec<usize> = adjustments.rising().collect();
    rising.sort_unstable();
    assert!(blocks.filter(|&block| adjustments.entries(block).iter().any(Entry::may_rise)).eq(rising));
    assert!(want.is_empty() || !adjustments.is_empty());
}

/// Text over a few tokens that is random, or periodic with a few slips, or copies its own earlier passages.
fn text(rng: &mut Rng, len: usize) -> Vec<u32> {
    let alphabet = &TOKENS[..any(rng, &[2, 2, 3, 5, 10])];
    let (mut distance, slips, jumps) = (rng.usize(1..9), any(rng, &[1, 4, 30, 300]), rng.bool());
    let mut text = Vec::new();
    for at in 0..len {
        let slip = at < distance || rng.usize(..slips) == 0;
        text.push(if slip { any(rng, alphabet) } else { text[at - distance] });
        distance = if slip && jumps { rng.usize(1..at + 2) } else { distance };
    }
    text
}

fn random_settings(rng: &mut Rng, text: &[u32]) -> Settings {
    let window = |rng: &mut Rng| {
        let part = rng.usize(..text.len());
        any(rng, &[0, 1, 3, 12, part, part, part, usize::MAX, usize::MAX])
    };
    let mut sampling = Sampling::default()
        .repetition_penalty(any(rng, &[1.0, 1.0, 1.3, 0.8]))
        .frequency_penalty(any(rng, &[0.0, 0.0, 0.3, -0.2]))
        .presence_penalty(any(rng, &[0.0, 0.0, 1.0, -1.0]))
        .penalty_window(window(rng))
        .dry_multiplier(any(rng, &[0.0, 0.8, 0.8, 1e30]))
        .dry_base(any(rng, &[1.0, 1.001, 1.05, 1.75, 1e10]))
        .dry_allowed_length(any(rng, &[1, 2, 2, 3, 9, usize::MAX]))
        .dry_window(window(rng))
        .dry_breakers(&TOKENS[any(rng, &[0..0, 0..0, 1..2, 4..7].each_ref()).clone()])
        .no_repeat_ngram(any(rng, &[0, 0, 0, 1, 2, 3, 7, 40, usize::MAX]))
        .ngram_window(window(rng))
        .min_tokens(any(rng, &[0, 0, 10]))
        .min_length(any(rng, &[0, 0, 20]))
        .ban_first(&TOKENS[2..rng.usize(2..5)])
        .end_tokens(&TOKENS[5..7]);
    for _ in 0..any(rng, &[0, 0, 3]) {
        sampling = sampling.bias(any(rng, &TOKENS), any(rng, &[0.0, -3.0, 0.5, f32::NEG_INFINITY]));
    }
    for _ in 0..any(rng, &[0, 0, 2, 9]) {
        let passage = last(&text[..rng.usize(..text.len())], any(rng, &[0, 1, 2, 5, 33, 70]));
        sampling = sampling.ban(&[passage, &[any(rng, &TOKENS)]].concat());
    }
    settings(sampling)
}

#[test]
fn entries_agree_with_a_walk_over_the_history_however_it_was_reached() {
    let (mut rng, mut overlay) = (Rng::with_seed(1), Overlay::default());
    for round in 0..400 {
        let text = text(&mut rng, if round % 20 == 0 { 400 } else { 90 });
        let mut settings = random_settings(&mut rng, &text);
        let (mut history, mut log) = (History::new(&settings), Vec::new());
        let prompt = rng.usize(..30);
        for (at, &token) in text.iter().enumerate() {
            let is_generated = at >= prompt && rng.u8(..20) > 0;
            if is_generated {
                history.observe(token)
            } else {
                history.observe_prompt(token)
            }
            log.push((token, is_generated));
            match rng.u8(..60) {
                0 => {
                    settings = random_settings(&mut rng, &text);
                    history.set(&settings);
                }
                1 => history.set(&settings),
                2 => {
                    let (token, bias) = (any(&mut rng, &TOKENS), any(&mut rng, &[0.0, 0.0, 1.0, f32::NEG_INFINITY]));
                    history.set_bias(token, bias);
                    settings.biases.retain(|&(biased, _)| biased != token);
                    settings.biases.extend((bias != 0.0).then_some((token, bias)));
                }
                3 | 4 => {
                    let n = rng.usize(..9);
                    history.rewind(n);
                    (0..n).for_each(|_| _ = log.iter().rposition(|entry| entry.1).map(|at| log.remove(at)));
                }
                5..15 => {
                    let n = rng.usize(..20);
                    (0..n).for_each(|_| history.observe(any(&mut rng, &TOKENS)));
                    history.rewind(n);
                }
                _ => {}
            }
            assert_eq!(history.generated(), log.iter().filter(|entry| entry.1).count());
            check(&history, &settings, &log, &mut overlay);
        }
    }
}

#[test]
fn a_token_that_no_rule_names_any_longer_leaves_no_entry() {
    let (mut history, mut overlay) =
        (History::new(&settings(Sampling::default().presence_penalty(-1.0))), Overlay::default());
    for token in TOKENS {
        history.observe(token);
        history.set_bias(token, 2.0);
    }
    for token in TOKENS {
        assert_eq!(history.adjustments(LEN, history.early_ends(), &mut overlay).apply(token, 1.0), 4.0);
        history.set_bias(token, 0.0);
    }
    history.rewind(usize::MAX);
    for adjustments in [history.adjustments(LEN, history.early_ends(), &mut overlay), Adjustments::NONE] {
        assert!(adjustments.is_empty() && adjustments.rising().count() == 0 && adjustments.entries(0).is_empty());
    }
}

#[test]
fn a_block_can_hold_every_one_of_its_tokens() {
    let settings = settings(Sampling::default().repetition_penalty(0.5).penalty_window(900).dry_multiplier(1.0));
    let mut tokens: Vec<u32> = (0..LEN as u32).collect();
    Rng::with_seed(2).shuffle(&mut tokens);
    let log: Vec<Observed> = tokens.iter().flat_map(|&token| [token, 5, 6]).map(|token| (token, true)).collect();
    let mut history = History::new(&settings);
    log.iter().for_each(|&(token, _)| history.observe(token));
    check(&history, &settings, &log, &mut Overlay::default());
}

#[test]
fn every_short_text_of_two_tokens_has_the_matches_of_a_plain_comparison() {
    let mut overlay = Overlay::default();
    for (allowed, window) in [(1, usize::MAX), (2, usize::MAX), (2, 9), (3, 11)] {
        let dry = Sampling::default().dry_multiplier(1.0).dry_base(2.0);
        let settings = settings(dry.dry_allowed_length(allowed).dry_window(window));
        let mut history = History::new(&settings);
        for bits in 0..1 << 13 {
            let log: Vec<Observed> = (0..13).map(|at| (bits >> at & 1, true)).collect();
            log.iter().for_each(|&(token, _)| history.observe(token));
            check(&history, &settings, &log, &mut overlay);
            history.rewind(log.len());
        }
    }
}

#[test]
fn long_repeats_are_measured_in_full() {
    let (mut rng, mut overlay) = (Rng::with_seed(3), Overlay::default());
    for round in 0..60 {
        // A few slips end the matches at different lengths, and put different tokens after them.
        let (period, window) = (any(&mut rng, &[1, 7, 300, 700]), any(&mut rng, &[540, 1500, usize::MAX]));
        let mut text: Vec<u32> = (0..2500).map(|at| TOKENS[at % period % 3]).collect();
        (0..3).for_each(|slip| text[rng.usize(..1975)] = TOKENS[3 + slip]);
        let dry = Sampling::default().dry_multiplier(0.8).dry_base(1.001).dry_breakers(&TOKENS[5..5 + round % 2]);
        let dry = dry.dry_allowed_length(any(&mut rng, &[2, 8, 9, 300, 900])).dry_window(window);
        let ngrams = Sampling::default().no_repeat_ngram(any(&mut rng, &[9, 10, 33, 900])).ngram_window(window);
        let settings = settings(if round % 3 == 0 { ngrams } else { dry });
        let (mut history, mut log) = (History::new(&settings), Vec::from_iter(text.iter().map(|&token| (token, true))));
        text.iter().for_each(|&token| history.observe(token));
        for _ in 0..3 {
            check(&history, &settings, &log, &mut overlay);
            let n = rng.usize(..500);
            history.rewind(n);
            log.truncate(log.len() - n);
        }
    }
}
