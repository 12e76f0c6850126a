//! A token's log-probability and rank, and the likeliest tokens beside it.

use alloc::vec::Vec;

use super::distribution::{Distribution, Lists};
use super::draw::{Candidate, Goal};
use super::plan::Plan;
use super::pool::{Pool, SPARSE_TO_SUM, Source, emptied, grow};
use crate::error::Error;
use crate::reduce::{Scored, Selection, argmax};
use crate::row::clear;
use crate::settings::{LogprobMode, Settings};
use crate::simd::ln::ln;

/// How likely one token was, and which were likeliest. [`LogprobMode`] says under what distribution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Logprobs<'s> {
    /// The natural logarithm of the token's probability, or `-inf` if the token is impossible.
    pub logprob: f32,
    /// 1 plus the number of likelier tokens, the lower token counting as likelier at a tie. Impossible tokens share the
    /// rank after the possible ones.
    pub rank: u32,
    /// As many of the likeliest tokens as [`Sampling::logprobs`](crate::Sampling::logprobs) asks for, best first. There
    /// are fewer if fewer are possible.
    pub top: &'s [Logprob],
}

/// One of the likeliest tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Logprob {
    /// The token's index in the row.
    pub token: u32,
    /// The natural logarithm of its probability. It is finite.
    pub logprob: f32,
}

/// The last log-probabilities that were worked out, and the memory for that.
#[derive(Clone, Default)]
pub(super) struct Top {
    logprob: f32,
    /// The number of likelier tokens.
    better: usize,
    entries: Vec<Logprob>,
    /// The entries while they are ranked, by logit or by probability: taking the logarithm first could make ties.
    ranked: Vec<Scored>,
    /// A mask that leaves out `+inf`.
    finite: Vec<u32>,
}

impl Top {
    #[inline]
    pub(super) fn logprobs(&self) -> Logprobs<'_> {
        Logprobs { logprob: self.logprob, rank: (self.better as u32).saturating_add(1), top: &self.entries }
    }

    /// Keeps the best `count`, which is not 0, of `values`, which are by token. `logprob` converts a value.
    #[inline]
    fn rank(&mut self, count: usize, values: impl Iterator<Item = (u32, f32)>, logprob: impl Fn(f32) -> f32) {
        let mut selection = Selection::new(count, count.saturating_mul(2).max(128), &mut self.ranked);
        for (token, value) in values.filter(|&(_, value)| value > f32::NEG_INFINITY) {
            selection.offer(token as usize, value);
        }
        let best = selection.finish().iter().map(|best| Logprob { token: best.token, logprob: logprob(best.logit) });
        emptied(&mut self.entries, count).extend(best);
    }
}

/// Which log-probabilities a request wants.
#[derive(Clone, Debug)]
pub(super) struct Scoring {
    pub(super) top: Option<usize>,
    mode: LogprobMode,
}

impl Scoring {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { top: settings.logprobs, mode: settings.logprob_mode }
    }

    /// Leaves the log-probabilities of `token` in `top`.
    #[inline(never)]
    pub(super) fn score(
        &self,
        plan: &Plan,
        source: &mut Source<'_>,
        token: u32,
        (listed, lists, top): (&mut Vec<Candidate>, &mut Lists, &mut Top),
    ) -> Result<(), Error> {
        let capacity = source.input().capacity;
        let count = self.top.unwrap_or(0).min(capacity);
        top.entries.clear();
        match self.mode {
            LogprobMode::Raw => of_raw_logits(source, token, count, top),
            LogprobMode::Tempered => of_softmax(source, plan.temperature, token, count, top),
            LogprobMode::Filtered => {
                let mut distribution = Distribution::new(plan, source, Goal::List, listed, lists)?;
                distribution.list(emptied(&mut lists[0], capacity));
                of_candidates(&lists[0], token, count, top);
                Ok(())
            }
        }
    }
}

/// Under the softmax of the row as the caller gave it, less any NaN or `+inf` that the settings forbid.
#[inline]
fn of_raw_logits(source: &mut Source<'_>, token: u32, count: usize, top: &mut Top) -> Result<(), Error> {
    match source.with_raw(|raw| of_softmax(raw, 1.0, token, count, top)) {
        Err(Error::Nan { .. } | Error::Infinite { .. }) => {}
        result => return result,
    }
    // This fails as `pick` would, unless the settings forbid every such entry.
    of_softmax(source, 1.0, token, 0, top)?;
    let mut raw = source.input().raw();
    raw.row.skip_nan = true;
    let (row, mut finite) = (raw.row, core::mem::take(&mut top.finite));
    if row.read(argmax(row, raw.forbidden)?) == f32::INFINITY {
        grow(&mut finite, raw.capacity.div_ceil(32), 0);
        let infinite = (0..row.len()).filter(|&index| row.read(index) == f32::INFINITY);
        raw.row = row.restricted(None, |words| clear(words, infinite), &mut finite);
    }
    let result = of_softmax(&mut Source::new(&raw, source.memory()), 1.0, token, count, top);
    top.finite = finite;
    result
}

/// Under the softmax of the source's row at `temperature`: `(logit - max) / temperature - ln(total weight)`.
#[inline(never)]
fn of_softmax(source: &mut Source<'_>, temperature: f32, token: u32, count: usize, top: &mut Top) -> Result<(), Error> {
    let mut pool = Pool::new(source, SPARSE_TO_SUM, temperature)?;
    let (max, ln_total) = (f64::from(pool.softmax.max()), ln(pool.total()));
    let of = |logit: f32| (((f64::from(logit) - max) / f64::from(temperature) - ln_total) as f32).max(f32::MIN);
    if count > 0 {
        top.rank(count, pool.peek_best(count).iter(), of);
    }
    let logit = pool.get(token);
    top.logprob = if logit.is_finite() { of(logit) } else { logit };
    top.better =
        top.entries.iter().position(|best| best.token == token).unwrap_or_else(|| pool.count_better(token, logit));
    Ok(())
}

/// Under a distribution that is listed.
fn of_candidates(candidates: &[Candidate], token: u32, count: usize, top: &mut Top) {
    let of = |probability: f32| if probability > 0.0 { ln(probability.into()) as f32 } else { f32::NEG_INFINITY };
    let at = candidates.partition_point(|candidate| candidate.token < token);
    let own = candidates.get(at).filter(|candidate| candidate.token == token).map_or(0.0, |own| own.probability);
    top.logprob = of(own);
    top.better = candidates[..at].iter().filter(|other| other.probability >= own).count()
        + candidates[at..].iter().filter(|other| other.probability > own).count();
    if count > 0 {
        top.rank(count, candidates.iter().map(|candidate| (candidate.token, candidate.probability)), of);
    }
}
