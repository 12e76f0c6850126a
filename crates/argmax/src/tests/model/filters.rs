//! The filters and their orders, on a sorted list.
//!
//! Where a token lies within rounding of a threshold, either result is right. So a filter gives each list that it could
//! leave, and a sampler's distribution has to match one of those that come out at the end.

use std::collections::BTreeMap;
use std::vec;
use std::vec::Vec;

use super::log_softmax;
use crate::settings::Settings;
use crate::{Candidate, SamplerStep as Stage, Sampling};

/// Tokens and their logits, best first.
type Ranked = Vec<(u32, f32)>;

/// The share of a target by which a mass may miss it.
const TOLERANCE: f64 = 1e-6;

/// Each token's probability, and the error that is allowed in it.
type Expected = BTreeMap<u32, (f64, f64)>;

/// Checks a sampler's distribution of the `ranked` logits. It returns false, having proved nothing, if the distribution
/// matches none that was tried and rounding leaves too many others to try.
#[track_caller]
pub(crate) fn check(found: &[Candidate], ranked: &[(u32, f32)], settings: &Settings) -> bool {
    assert!(found.is_sorted_by(|a, b| a.token < b.token));
    let mut model = Model { settings, found: found.len(), is_complete: true };
    let outcomes = model.run(&settings.samplers, ranked.to_vec(), 1.0);
    let fault = |want: &Expected| {
        let probability = |token: &u32| match found.binary_search_by_key(token, |candidate| candidate.token) {
            Ok(at) => f64::from(found[at].probability),
            Err(_) => 0.0,
        };
        let wrong = want.iter().find(|&(token, (p, error))| (probability(token) - p).abs() > *error);
        let extra = found.iter().find(|candidate| !want.contains_key(&candidate.token));
        let token = wrong.map(|(&token, _)| token).or(extra.map(|candidate| candidate.token))?;
        Some((want.len(), token, probability(&token), want.get(&token).map(|&(p, _)| p)))
    };
    let Some(faults) = outcomes.iter().map(fault).collect::<Option<Vec<_>>>() else { return true };
    assert!(
        !model.is_complete,
        "{} of {} survive, but (survivors, token, found, wanted) are {faults:?} under {settings:?}",
        found.len(),
        ranked.len()
    );
    false
}

struct Model<'a> {
    settings: &'a Settings,
    /// How many tokens the sampler kept: the number to try where rounding allows many.
    found: usize,
    is_complete: bool,
}

impl Model<'_> {
    /// The distributions that `stages` could make of `list`, whose logits are to be divided by `temperature`.
    fn run(&mut self, stages: &[Stage], list: Ranked, mut temperature: f64) -> Vec<Expected> {
        let Some((&stage, rest)) = stages.split_first() else { return vec![expected(&list, temperature)] };
        let settings = self.settings;
        let logs = || log_softmax(&list, temperature);
        let mut prefixes = |leeway: f64, count: &dyn Fn(f64) -> usize| -> Vec<Ranked> {
            self.counts(count(1.0 - leeway), count(1.0 + leeway)).into_iter().map(|n| list[..n].to_vec()).collect()
        };
        let lists = match stage {
            Stage::Temperature if settings.temperature == 0.0 => vec![list[..1].to_vec()],
            Stage::Temperature => {
                temperature *= f64::from(settings.temperature);
                vec![list]
            }
            Stage::TopNSigma if settings.top_n_sigma > 0.0 => {
                let gaps: Vec<f64> = list.iter().map(|&(_, logit)| f64::from(list[0].1) - f64::from(logit)).collect();
                let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
                let sigma = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / gaps.len() as f64).sqrt();
                let widest = f64::from(settings.top_n_sigma) * sigma;
                prefixes(1e-5, &|leeway| gaps.partition_point(|&gap| gap <= widest * leeway))
            }
            Stage::TopK if settings.top_k > 0 => vec![list[..settings.top_k.min(list.len())].to_vec()],
            Stage::TopP if settings.top_p < 1.0 => {
                let logs = logs();
                prefixes(1e-6, &|leeway| reach(logs.iter().copied(), f64::from(settings.top_p) * leeway, 1.0 / 256.0))
            }
            Stage::MinP if settings.min_p > 0.0 => {
                let (logs, least) = (logs(), |leeway: f64| (f64::from(settings.min_p) / leeway).min(1.0).ln());
                prefixes(1e-6, &|leeway| logs.partition_point(|log| log - logs[0] >= least(leeway)))
            }
            Stage::Typical if settings.typical_p < 1.0 => self.typical(&list, &logs()),
            Stage::Xtc if settings.xtc_probability > 0.0 => return self.xtc(rest, list, temperature),
            _ => vec![list],
        };
        lists.into_iter().flat_map(|list| self.run(rest, list, temperature)).collect()
    }

    fn typical(&mut self, list: &[(u32, f32)], logs: &[f64]) -> Vec<Ranked> {
        let (entropy, p) = (-logs.iter().map(|log| log * log.exp()).sum::<f64>(), f64::from(self.settings.typical_p));
        let [lists, others] = [-1e-5, 1e-5].map(|error: f64| -> Vec<Ranked> {
            let distance = |at: usize| (logs[at] + entropy + error).abs();
            let mut order: Vec<usize> = (0..list.len()).collect();
            order.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let count = |leeway: f64| reach(order.iter().map(|&at| logs[at]), p * leeway, f64::INFINITY);
            let nearest = |n: usize| {
                let mut kept = order[..n].to_vec();
                kept.sort_unstable();
                kept.into_iter().map(|at| list[at]).collect()
            };
            self.counts(count(1.0 - 1e-6), count(1.0 + 1e-6)).into_iter().map(nearest).collect()
        });
        // An entropy between the two may rank the tokens in a third way.
        self.is_complete &= lists == others;
        if lists == others { lists } else { [lists, others].concat() }
    }

    fn xtc(&mut self, rest: &[Stage], list: Ranked, temperature: f64) -> Vec<Expected> {
        let (logs, chance) = (log_softmax(&list, temperature), f64::from(self.settings.xtc_probability));
        let threshold = f64::from(self.settings.xtc_threshold);
        let dropped = |leeway: f64| logs.partition_point(|&log| log >= (threshold * leeway).ln()).saturating_sub(1);
        let mix = |whole: &Expected, cut: &Expected| {
            let mut mixture = Expected::new();
            for (share, side) in [(1.0 - chance, whole), (chance, cut)].into_iter().filter(|&(share, _)| share > 0.0) {
                for (&token, (p, error)) in side {
                    let sum = mixture.entry(token).or_default();
                    *sum = (sum.0 + share * p, sum.1 + share * error + 1e-44);
                }
            }
            mixture
        };
        let wholes = self.run(rest, list.clone(), temperature);
        let cuts = dropped(1.0 + 2e-6)..=dropped(1.0 - 2e-6);
        let cuts: Vec<Expected> = cuts.flat_map(|from| self.run(rest, list[from..].to_vec(), temperature)).collect();
        wholes.iter().flat_map(|whole| cuts.iter().map(|cut| mix(whole, cut))).collect()
    }

    /// The numbers of survivors to try, out of `fewest..=most`.
    fn counts(&mut self, fewest: usize, most: usize) -> Vec<usize> {
        if most - fewest < 4 {
            return (fewest..=most).collect();
        }
        // Unless typical or XTC follows, a cut that changes the result is the last one, and so is at `found`.
        self.is_complete &= self.settings.typical_p == 1.0
            && self.settings.xtc_probability == 0.0
            && self.settings.top_n_sigma == 0.0
            && self.settings.samplers == Sampling::default().settings().unwrap().samplers;
        vec![fewest, self.found.clamp(fewest, most), most]
    }
}

/// The fewest of the log-probabilities, and at least one, whose mass reaches `target`. A miss counts only if it is under
/// `share` of the next probability.
fn reach(logs: impl Iterator<Item = f64>, target: f64, share: f64) -> usize {
    let mut mass = 0.0;
    let is_needed = |log: &f64| {
        let is_short = mass + (TOLERANCE * target).min(share * log.exp()) < target;
        mass += log.exp();
        is_short
    };
    logs.take_while(is_needed).count().max(1)
}

fn expected(list: &[(u32, f32)], temperature: f64) -> Expected {
    let logs = log_softmax(list, temperature);
    let entry = |(&(token, _), &log): (&(u32, f32), &f64)| {
        // The second term is the rounding of the exponent. A token under about 1e-38 of the best is left out.
        let (p, below_best) = (log.exp(), logs[0] - log);
        let error = if below_best > 86.4 { p * 1.001 } else { p * (1e-6 + below_best * 2e-7) };
        (below_best < 87.5).then_some((token, (p, error + 1e-44)))
    };
    list.iter().zip(&logs).filter_map(entry).collect()
}
