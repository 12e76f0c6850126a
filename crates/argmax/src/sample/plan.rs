//! What a request's settings come to, worked out once. For llama.cpp's defaults it is:
//!
//! ```text
//! lazy: top-k 40, top-p 0.95, min-p 0.05    later: nothing    way: ahead of top-p, at temperature 0.8
//! ```
//!
//! A *lazy* filter is only noted, in [`Cuts`], without copying the row. The row is then read once for all of them, or by
//! some ways of drawing not at all. Only two things are decided for each token: whether XTC applies, and what a mask
//! leaves of the row.

use alloc::vec::Vec;
use core::mem;

use super::filter::{Stage, stages};
use super::pool::{Cuts, Pool};
use crate::settings::Settings;
use crate::simd::lanes::BLOCK;
use crate::simd::softmax::Softmax;

/// How `pick` finds its token. Each has a file in `draw/`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    Greedy,
    Rejection,
    Ahead,
    Walk,
}

/// The first filters of the order, as far as they can be applied lazily.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Lazy {
    top_n_sigma: Option<f32>,
    top_k: Option<usize>,
    top_p: Option<f32>,
    min_p: Option<f64>,
}

impl Lazy {
    /// Takes `stage` as the next filter, if applying them all in the order of [`Cuts`] would keep the same tokens.
    fn take(&mut self, stage: Stage) -> bool {
        match stage {
            // It measures the whole row.
            Stage::TopNSigma(n) if *self == Self::default() => self.top_n_sigma = Some(n),
            // A floor and top-k keep the same tokens in either order. A floor and top-p do not.
            Stage::TopK(k) if self.top_p.is_none() => self.top_k = Some(k),
            Stage::TopP(p) if !self.has_floor() && self.top_p.is_none() => self.top_p = Some(p),
            Stage::MinP(p) => self.min_p = Some(p),
            _ => return false,
        }
        true
    }

    fn has_floor(self) -> bool {
        self.top_n_sigma.is_some() || self.min_p.is_some()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    lazy: Lazy,
    /// The other filters, in order. Each needs the cuts before it to have been made.
    later: Vec<Stage>,
    /// The temperature that the first filter sees.
    pub(super) filter_temperature: f32,
    /// The temperature of the draw, and of tempered log-probabilities. It is 1 where the setting is 0.
    pub(super) temperature: f32,
    /// The probability that XTC applies to a token: 0 if it is not among the filters.
    pub(super) xtc_probability: f64,
    way: Way,
    /// The way for a row so short that top-k keeps all of it.
    short_row_way: Way,
    /// Whether the token depends on the random numbers.
    pub(super) is_random: bool,
}

impl Plan {
    pub(super) fn new(settings: &Settings) -> Self {
        let (mut later, temperature) = stages(settings);

        // A temperature is a stage only between two filters.
        let mut filter_temperature = 1.0;
        while let Some(&Stage::Temperature(first)) = later.first() {
            filter_temperature = first;
            later.remove(0);
        }
        while later.pop_if(|stage| matches!(stage, Stage::Temperature(_))).is_some() {}

        // Top-k 1 and top-p 0 leave one token. Filters after that do nothing, and nor do those just before it that keep
        // the best token.
        let greedy_at = later.iter().position(|stage| matches!(*stage, Stage::TopK(1) | Stage::TopP(0.0)));
        if let Some(at) = greedy_at {
            later.truncate(later[..at].iter().rposition(|stage| !stage.keeps_best()).map_or(0, |last| last + 1));
        }
        let is_greedy = greedy_at.is_some() && later.is_empty();

        let mut lazy = Lazy::default();
        later.drain(..later.iter().take_while(|&&stage| lazy.take(stage)).count());
        later.extend(greedy_at.filter(|_| !is_greedy).map(|_| Stage::TopK(1)));

        let is_xtc = |stage: &Stage| matches!(stage, Stage::Xtc(_));
        let xtc_probability = if later.iter().any(is_xtc) { settings.xtc_probability.into() } else { 0.0 };
        let way = |top_k: Option<usize>| match (top_k, lazy.top_p) {
            _ if is_greedy => Way::Greedy,
            _ if !later.iter().all(is_xtc) => Way::Walk,
            // The next two ways draw first and ask top-p afterwards, so it must keep at least half of their draws. It may
            // not if `p` is under 0.5, or if the draw's temperature is higher than the one that top-p saw.
            (_, Some(p)) if p < 0.5 || temperature > filter_temperature => Way::Walk,
            (None, _) => Way::Rejection,
            (Some(..=BLOCK), Some(_)) if lazy.has_floor() => Way::Ahead,
            _ => Way::Walk,
        };
        let (way, short_row_way) = (way(lazy.top_k), way(None));
        let is_random = greedy_at.is_none() || (xtc_probability > 0.0 && xtc_probability < 1.0);
        Self { lazy, later, filter_temperature, temperature, xtc_probability, way, short_row_way, is_random }
    }

    /// Top-k, unless it keeps all of a row of `len` entries.
    #[inline(always)]
    fn top_k(&self, len: usize) -> Option<usize> {
        self.lazy.top_k.filter(|&k| k < len)
    }

    #[inline(always)]
    pub(super) fn way(&self, len: usize) -> Way {
        if self.top_k(len).is_some() { self.way } else { self.short_row_way }
    }

    /// Whether every token of a row of `len` entries survives.
    pub(super) fn keeps_all(&self, len: usize, xtc: bool) -> bool {
        Lazy { top_k: self.top_k(len), ..self.lazy } == Lazy::default() && self.later(xtc).next().is_none()
    }

    /// Filters the pool of a row of `len` entries, sets the draw's temperature, and returns the cuts that are not yet made.
    #[inline(always)]
    pub(super) fn filter(&self, pool: &mut Pool<'_>, len: usize, xtc: bool) -> Cuts {
        let mut cuts = Cuts { top_k: self.top_k(len), ..Cuts::default() };
        self.lazy.top_n_sigma.inspect(|&n| Stage::TopNSigma(n).apply(pool, &mut cuts));
        self.lazy.top_p.inspect(|&p| Stage::TopP(p).apply(pool, &mut cuts));
        self.lazy.min_p.inspect(|&p| Stage::MinP(p).apply(pool, &mut cuts));
        if !self.later.is_empty() {
            cuts = self.filter_later(pool, cuts, xtc);
        }
        pool.softmax = Softmax::new(pool.softmax.max(), self.temperature);
        cuts
    }

    #[inline(never)]
    fn filter_later(&self, pool: &mut Pool<'_>, mut cuts: Cuts, xtc: bool) -> Cuts {
        for stage in self.later(xtc) {
            if !cuts.is_empty() {
                pool.cut(mem::take(&mut cuts));
            }
            stage.apply(pool, &mut cuts);
        }
        cuts
    }

    fn later(&self, xtc: bool) -> impl Iterator<Item = Stage> {
        self.later.iter().copied().filter(move |stage| xtc || !matches!(stage, Stage::Xtc(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sampling;

    #[test]
    fn each_request_has_the_fastest_way_that_fits_it() {
        let (off, llama, vllm) = (Sampling::default, Sampling::llama_cpp, Sampling::vllm);
        for (sampling, way, later) in [
            (off(), Way::Rejection, 0),
            (off().top_p(0.9).min_p(0.1).xtc_probability(0.5), Way::Rejection, 1),
            (off().top_p(0.4), Way::Walk, 0),
            (off().top_k(50).top_p(0.9), Way::Walk, 0),
            (off().top_k(1).typical_p(0.5), Way::Greedy, 0),
            (vllm().top_p(0.9).min_p(0.1), Way::Walk, 1),
            (llama(), Way::Ahead, 0),
            (llama().top_k(1000), Way::Rejection, 0),
            (llama().temperature(1.5), Way::Walk, 0),
            (llama().temperature(0.0), Way::Greedy, 0),
            (llama().temperature(0.0).typical_p(0.5), Way::Walk, 2),
        ] {
            let plan = Plan::new(&sampling.settings().unwrap());
            assert_eq!((plan.way(1000), plan.later.len()), (way, later), "{sampling:?}");
        }
    }
}
