//! `pick` and `verify` draw from exactly `distribution`.

use std::vec::Vec;

use fastrand::Rng;
use fearless_simd::Level;

use super::cases::{Case, DTYPES, levels};
use super::requests::{ORDERS, Request, any};
use crate::simd::level;
use crate::{Candidate, DType, Logits, Sampler, Sampling, Scratch};

/// A chi-squared test, five standard deviations wide. Light tokens are pooled in three ways, so that a bias shows whether
/// it follows the probability, the place in the row, or the column.
#[track_caller]
fn assert_follows(want: &[Candidate], draws: &[u32], sampling: &Sampling) {
    let mut cells: Vec<(Candidate, f64)> = want.iter().map(|&candidate| (candidate, 0.0)).collect();
    for token in draws {
        let at = want.binary_search_by_key(token, |candidate| candidate.token);
        cells[at.unwrap_or_else(|_| panic!("{token} is impossible under {sampling:?}"))].1 += 1.0;
    }
    let keys: [fn(Candidate) -> u32; 3] = [|c| c.token, |c| c.token % 16, |c| c.probability.to_bits()];
    for (pooling, key) in keys.into_iter().enumerate() {
        cells.sort_by_key(|&(candidate, _)| key(candidate));
        let (mut bins, total) = (Vec::from([(0.0, 0.0)]), draws.len() as f64);
        let mut left = total;
        for &(candidate, count) in &cells {
            if bins[bins.len() - 1].1 >= total / 50.0 && left >= total / 50.0 {
                bins.push((0.0, 0.0));
            }
            let (bin, expected) = (bins.last_mut().unwrap(), total * f64::from(candidate.probability));
            (*bin, left) = ((bin.0 + count, bin.1 + expected), left - expected);
        }
        let chi_squared: f64 = bins.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
        // Wilson and Hilferty: the cube root of chi-squared over its degrees of freedom is nearly normal.
        let freedom = (bins.len() - 1).max(1) as f64;
        let variance = 2.0 / (9.0 * freedom);
        let deviations = ((chi_squared / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
        assert!(deviations < 5.0, "pooling {pooling} gives (seen, expected) {bins:.0?} under {sampling:?}");
    }
}

/// A peaked, a flat and a tied row.
fn rows(rng: &mut Rng, len: usize) -> [Vec<f32>; 3] {
    let shapes: [fn(&mut Rng) -> f32; 3] =
        [|rng| -1.3 * (1.0 - rng.f32()).ln(), |rng| rng.f32() * 2.0 - 100.0, |rng| f32::from(rng.u8(..40) / 13)];
    shapes.map(|shape| (0..len).map(|_| shape(rng)).collect())
}

/// No filter, each filter alone, and several together.
fn filters() -> [Sampling; 12] {
    let off = Sampling::default;
    [
        off(),
        off().top_k(40),
        off().top_p(0.9),
        off().top_p(0.35),
        off().min_p(0.02),
        off().top_n_sigma(2.5),
        off().typical_p(0.7),
        off().xtc_probability(0.4).xtc_threshold(0.02),
        off().top_p(0.8).min_p(0.003),
        off().top_k(40).top_p(0.7).min_p(0.05),
        off().top_k(10).top_p(0.9).min_p(0.2),
        off().top_n_sigma(6.0).top_k(300).top_p(0.95).min_p(0.001).typical_p(0.9).xtc_probability(0.5),
    ]
}

/// Calls `test` for each of `filters()` in each order on each of `rows()`. The rows are short or long, and about half
/// have another type, a mask or adjustments.
fn for_each_request(rng: &mut Rng, mut test: impl FnMut(&mut Rng, &Request, &[f32], &Case)) {
    for (sampling, order) in filters().iter().flat_map(|sampling| ORDERS.map(|order| (sampling, order))) {
        for shape in 0..3 {
            let len = if rng.bool() { rng.usize(20..300) } else { rng.usize(2000..5000) };
            let values = &rows(rng, len)[shape];
            let sampling = sampling.clone().order(order).temperature(any(rng, &[0.7, 1.0, 1.5])).seed(rng.u64(..));
            let request = match rng.bool() {
                true => Request::adjusted(rng, sampling, values),
                false => Request { sampling, history: Vec::new() },
            };
            let case = loop {
                let dtype = DTYPES[rng.usize(..10).saturating_sub(3)];
                let case =
                    if rng.bool() { Case::random(rng, dtype, values) } else { Case::plain(DType::F32, values, 0) };
                if request.adjust(&case).iter().any(|&(_, logit)| logit.is_finite()) {
                    break case;
                }
            };
            test(rng, &request, values, &case);
        }
    }
}

fn distribution(sampler: &Sampler, logits: Logits<'_>) -> Vec<Candidate> {
    sampler.distribution(logits, &mut Scratch::default()).unwrap().to_vec()
}

/// Picks a draft, takes it back, and verifies it. It returns the draft and the result.
fn speculate(mut sampler: Sampler, target: Logits<'_>, drafted: Logits<'_>, scratch: &mut Scratch) -> (u32, u32) {
    let draft = sampler.pick(drafted, scratch).unwrap().token;
    sampler.rewind(1);
    (draft, sampler.verify(target, draft, drafted, scratch).unwrap().token)
}

const PICKS: u64 = 2500;
const DRAFTS: u64 = 1000;

#[test]
fn picks_follow_the_distribution() {
    let mut scratch = Scratch::default();
    for_each_request(&mut Rng::with_seed(8), |_, request, _, case| {
        let (sampler, logits) = (request.sampler(), case.logits(level::detect()));
        let picks: Vec<u32> = (0..PICKS).map(|i| sampler.fork(i).pick(logits, &mut scratch).unwrap().token).collect();
        assert_follows(&distribution(&sampler, logits), &picks, &request.sampling);
    });
}

#[test]
fn verified_drafts_follow_the_distribution_and_are_accepted_as_often_as_they_can_be() {
    let mut scratch = Scratch::default();
    for_each_request(&mut Rng::with_seed(9), |rng, request, values, case| {
        // The draft model is near the target or far from it, and its row is shorter, as long, or longer.
        let (noise, len) = (any(rng, &[0.5, 3.0]), values.len() + any(rng, &[0, 5, 5, 40]) - 5);
        let drafted: Vec<f32> = values.iter().cycle().take(len).map(|value| value + noise * rng.f32()).collect();
        let (sampler, target, drafted) = (request.sampler(), case.logits(level::detect()), Logits::new(&drafted));
        let (p, q) = (distribution(&sampler, target), distribution(&sampler, drafted));

        let (drafts, tokens): (Vec<u32>, Vec<u32>) =
            (0..DRAFTS).map(|i| speculate(sampler.fork(i), target, drafted, &mut scratch)).unzip();
        assert_follows(&p, &tokens, &request.sampling);
        let find = |token: u32| q.binary_search_by_key(&token, |q| q.token).map_or(0.0, |at| q[at].probability);
        let overlap: f64 = p.iter().map(|p| f64::from(p.probability.min(find(p.token)))).sum();
        let accepted = drafts.iter().zip(&tokens).filter(|(draft, token)| draft == token).count() as f64;
        let (mean, deviation) = (DRAFTS as f64 * overlap, (DRAFTS as f64 * overlap * (1.0 - overlap).abs()).sqrt());
        assert!((accepted - mean).abs() < 5.0 * deviation + 3.0, "{accepted}, not {mean}: {:?}", request.sampling);
    });
}

#[test]
fn the_picks_of_one_sampler_follow_the_distribution() {
    let (mut rng, mut scratch) = (Rng::with_seed(10), Scratch::default());
    for (values, sampling) in rows(&mut rng, 2100).iter().zip([0.9, 1.0, 0.5].map(|p| Sampling::default().top_p(p))) {
        let (mut sampler, logits) = (Sampler::new(sampling.clone().seed(0)).unwrap(), Logits::new(values));
        let picks: Vec<u32> = (0..10 * PICKS).map(|_| sampler.pick(logits, &mut scratch).unwrap().token).collect();
        assert_follows(&distribution(&sampler, logits), &picks, &sampling);
    }
}

#[test]
fn a_draft_that_was_not_picked_is_verified_to_a_token_that_follows_the_distribution() {
    let (sampling, mut scratch) = (Sampling::default().seed(1).top_k(3), Scratch::default());
    let (target, drafted) = (Logits::new(&[2.0f32, 1.5, 1.0, 0.5, 0.0]), Logits::new(&[0.0f32, 1.0, 2.0, 3.0]));
    let sampler = Sampler::new(sampling.clone()).unwrap();
    for draft in [0, 1, 2, 3, 4, u32::MAX] {
        let verify = |i: u64| sampler.fork(i).verify(target, draft, drafted, &mut scratch).unwrap().token;
        assert_follows(&distribution(&sampler, target), &(0..PICKS).map(verify).collect::<Vec<_>>(), &sampling);
    }
}

#[test]
fn a_residual_too_light_for_rejection_is_listed() {
    // The draft's row has one more token, so the residual is a five-hundredth of `p`, in the same proportions.
    let (sampling, row, mut scratch) = (Sampling::default().seed(1), [2.0f32, 1.0, 0.0, -3.8], Scratch::default());
    let (sampler, target, drafted) =
        (Sampler::new(sampling.clone()).unwrap(), Logits::new(&row[..3]), Logits::new(&row));
    let rounds = (0..100 * DRAFTS).map(|i| speculate(sampler.fork(i), target, drafted, &mut scratch));
    let replacements = Vec::from_iter(rounds.filter(|&(draft, _)| draft == 3).map(|(_, token)| token));
    assert!(replacements.len() > 100);
    assert_follows(&distribution(&sampler, target), &replacements, &sampling);
}

#[test]
fn any_request_picks_and_verifies_survivors_and_the_same_ones_on_each_instruction_set() {
    let (mut rng, mut scratch) = (Rng::with_seed(11), Scratch::default());
    for round in 0..600 {
        let len = if round % 4 == 0 { rng.usize(600..9000) } else { 1 + round };
        let ((mut request, target), (_, drafted)) =
            (Request::with_row(&mut rng, len), Request::with_row(&mut rng, len));
        request.sampling = request.sampling.seed(rng.u64(..));
        let sampler = request.sampler();
        let [p, q] = [&target, &drafted]
            .map(|case| sampler.distribution(case.logits(levels()[0]), &mut scratch).map(<[Candidate]>::to_vec));
        let (Ok(p), Ok(q)) = (p, q) else { continue };

        let mut run = |level: Level| {
            let [target, drafted] = [target.logits(level), drafted.logits(level)];
            [target, drafted].map(|target| speculate(sampler.clone(), target, drafted, &mut scratch))
        };
        let first = run(levels()[0]);
        assert!(levels()[1..].iter().all(|&level| run(level) == first), "under {:?}", request.sampling);
        let [(draft, token), against_itself] = first;
        assert!(q.iter().any(|q| q.token == draft) && p.iter().any(|p| p.token == token), "{:?}", request.sampling);
        assert_eq!(against_itself, (draft, draft), "under {:?}", request.sampling);
    }
}
