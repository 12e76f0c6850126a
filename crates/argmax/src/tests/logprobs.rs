//! `score`, and the log-probabilities that come with a pick.

use std::vec::Vec;

use fastrand::Rng;
use fearless_simd::Level;

use super::cases::{Case, levels};
use super::model;
use super::requests::{Request, any};
use crate::{Error, LogprobMode, Logprobs, SamplerStep, Scratch};

/// A log-probability, a rank and the top tokens.
type Scored = (f32, u32, Vec<(u32, f32)>);

fn owned(logprobs: Logprobs<'_>) -> Scored {
    (logprobs.logprob, logprobs.rank, logprobs.top.iter().map(|top| (top.token, top.logprob)).collect())
}

/// The possible tokens and their log-probabilities, best first.
fn wanted(request: &Request, case: &Case) -> Result<Vec<(u32, f64)>, Error> {
    let settings = request.settings();
    let (entries, temperature) = match settings.logprob_mode {
        LogprobMode::Raw => (request.raw(case), 1.0),
        _ if settings.temperature == 0.0 => (request.adjust(case), 1.0),
        _ => {
            let steps = settings.samplers.iter().filter(|&&step| step == SamplerStep::Temperature);
            (request.adjust(case), steps.map(|_| settings.temperature).product())
        }
    };
    let ranked = model::possible(entries)?;
    let tokens = ranked.iter().map(|&(token, _)| token);
    if settings.logprob_mode != LogprobMode::Filtered {
        return Ok(tokens.zip(model::log_softmax(&ranked, temperature.into())).collect());
    }
    let mut scratch = Scratch::default();
    let survivors = request.sampler().distribution(case.logits(levels()[0]), &mut scratch)?;
    let find = |token: u32| survivors.binary_search_by_key(&token, |survivor| survivor.token).ok();
    let mut logs: Vec<(u32, f64)> =
        tokens.filter_map(|token| Some((token, f64::from(survivors[find(token)?].probability).ln()))).collect();
    logs.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(logs)
}

/// Checks the score of `token`. Under `Filtered`, tokens whose probabilities round alike may come in either order.
fn check_score((logprob, rank, top): &Scored, token: u32, want: &[(u32, f64)], request: &Request) {
    let settings = request.settings();
    let is_near = |found: f64, want: f64| {
        // A probability below 1e-38 is subnormal, and has few digits.
        let is_coarse = settings.logprob_mode == LogprobMode::Filtered && want < -87.0;
        (found.max(f32::MIN.into()) - want.max(f32::MIN.into())).abs()
            <= 2e-6 - want * if is_coarse { 1e-2 } else { 4e-7 }
    };
    let check = |token: u32, logprob: f32, rank: usize| {
        let Some(at) = want.iter().position(|&(wanted, _)| wanted == token) else {
            return assert_eq!((logprob, rank), (f32::NEG_INFINITY, want.len() + 1), "{token} under {settings:?}");
        };
        let log = want[at].1;
        assert!(logprob <= 0.0 && is_near(logprob.into(), log), "{token}: {logprob}, not {log}, under {settings:?}");
        let is_tie = settings.logprob_mode == LogprobMode::Filtered && is_near(want[rank - 1].1, log);
        assert!(rank == at + 1 || is_tie, "{token} has rank {rank}, not {}, under {settings:?}", at + 1);
    };
    check(token, *logprob, *rank as usize);
    assert_eq!(top.len(), settings.logprobs.unwrap_or(0).min(want.len()), "under {settings:?}");
    assert!(top.is_sorted_by(|a, b| a.1 >= b.1), "{top:?} under {settings:?}");
    (1..).zip(top).step_by(1 + top.len() / 20).for_each(|(rank, &(token, logprob))| check(token, logprob, rank));
    let listed = top.iter().position(|&(listed, _)| listed == token);
    let is_top = *rank as usize <= top.len();
    assert_eq!(listed.map(|at| (at + 1, top[at].1)), is_top.then_some((*rank as usize, *logprob)), "{settings:?}");
}

fn check(rng: &mut Rng, len: usize, scratch: &mut Scratch) {
    let (mut request, case) = Request::with_row(rng, len);
    let mode = any(rng, &[LogprobMode::Raw, LogprobMode::Tempered, LogprobMode::Filtered]);
    request.sampling = request.sampling.seed(rng.u64(..)).logprob_mode(mode);
    let quiet = request.sampler();
    if let Some(top) = any(rng, &[None, Some(0), Some(1), Some(5), Some(5), Some(20), Some(300), Some(usize::MAX)]) {
        request.sampling = request.sampling.logprobs(top);
    }
    let (sampler, settings, want) = (request.sampler(), request.settings(), wanted(&request, &case));

    let likely = want.as_ref().map_or(0, |want| want[rng.usize(..want.len().min(30))].0);
    let tokens = [likely, rng.u32(..len as u32)];
    let mut run = |level: Level| {
        let scores = tokens.map(|token| sampler.score(case.logits(level), token, scratch).map(owned));
        let picked = sampler.clone().pick(case.logits(level), scratch);
        (scores, picked.map(|picked| (picked.token, picked.logprobs.map(owned))))
    };
    let first = run(levels()[0]);
    for &level in &levels()[1..] {
        assert!(run(level) == first, "{level:?} gives other bits under {settings:?}");
    }
    let (scores, picked) = first;
    for (score, token) in scores.iter().zip(tokens) {
        assert_eq!(score.as_ref().err(), want.as_ref().err(), "under {settings:?}");
        score.iter().zip(&want).for_each(|(score, want)| check_score(score, token, want, &request));
    }

    // Neither the log-probabilities nor the scratch's past may change the token.
    let logits = case.logits(levels()[0]);
    let plain = quiet.clone().pick(logits, &mut Scratch::default()).map(|picked| picked.token);
    assert_eq!(plain.as_ref().err(), model::possible(request.adjust(&case)).as_ref().err(), "under {settings:?}");
    if let (Ok(want), Ok(token)) = (want, plain) {
        let (picked, logprobs) = picked.unwrap();
        assert_eq!((picked, logprobs.is_some()), (token, settings.logprobs.is_some()), "under {settings:?}");
        logprobs.iter().for_each(|logprobs| check_score(logprobs, token, &want, &request));
    }
}

#[test]
fn each_mode_agrees_with_a_sort_and_gives_the_same_bits_on_each_instruction_set() {
    let (mut rng, mut scratch) = (Rng::with_seed(7), Scratch::default());
    (0..1200).for_each(|i| check(&mut rng, 1 + i % 600, &mut scratch));
    for _ in 0..120 {
        let len = rng.usize(600..12_000);
        check(&mut rng, len, &mut scratch);
    }
}
