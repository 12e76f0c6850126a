//! The filters. Each sees the candidates that the one before it left, and leaves at least one.
//!
//! A new filter is a file here with a function like [`typical::apply`], and a [`Stage::Other`] in [`stages`].

mod top_n_sigma;
mod typical;
mod xtc;

use alloc::vec::Vec;
use core::f64::consts::LOG2_E;

use super::pool::{Cuts, Nucleus, Pool};
use crate::settings::{SamplerStep, Settings};
use crate::simd::ln::ln;
use crate::simd::softmax::Softmax;

#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// The temperature that later filters see: the product of all the temperature steps so far.
    Temperature(f32),
    TopNSigma(f32),
    TopK(usize),
    TopP(f32),
    /// With the base 2 logarithm of `p`.
    MinP(f64),
    /// With its threshold. It applies only to some tokens, by chance.
    Xtc(f32),
    /// A filter that the plan need know nothing of, and its setting.
    Other(fn(&mut Pool<'_>, f32), f32),
}

/// The steps that are on, in order, and the temperature after them. A temperature of 0 is a top-k of 1.
pub(super) fn stages(settings: &Settings) -> (Vec<Stage>, f32) {
    let Settings { top_n_sigma, top_k, top_p, min_p, typical_p, xtc_probability, xtc_threshold, .. } = *settings;
    let mut temperature = 1.0_f32;
    let stage = |step: &SamplerStep| match step {
        SamplerStep::Penalties | SamplerStep::Dry => None,
        SamplerStep::Temperature if settings.temperature == 0.0 => Some(Stage::TopK(1)),
        SamplerStep::Temperature => (settings.temperature != 1.0).then(|| {
            temperature = (temperature * settings.temperature).clamp(0.0_f32.next_up(), f32::MAX);
            Stage::Temperature(temperature)
        }),
        SamplerStep::TopNSigma => (top_n_sigma > 0.0).then_some(Stage::TopNSigma(top_n_sigma)),
        SamplerStep::TopK => (top_k > 0).then_some(Stage::TopK(top_k)),
        SamplerStep::TopP => (top_p < 1.0).then_some(Stage::TopP(top_p)),
        SamplerStep::MinP => (min_p > 0.0).then(|| Stage::MinP(ln(min_p.into()) * LOG2_E)),
        SamplerStep::Typical => (typical_p < 1.0).then_some(Stage::Other(typical::apply, typical_p)),
        SamplerStep::Xtc => (xtc_probability > 0.0).then_some(Stage::Xtc(xtc_threshold)),
    };
    (settings.samplers.iter().filter_map(stage).collect(), temperature)
}

impl Stage {
    /// Adds the filter to `cuts` if it is one of those that keep the best tokens, and otherwise applies it to `pool`.
    #[inline(always)]
    pub(super) fn apply(self, pool: &mut Pool<'_>, cuts: &mut Cuts) {
        match self {
            Self::Temperature(temperature) => pool.softmax = Softmax::new(pool.softmax.max(), temperature),
            Self::TopK(k) => cuts.top_k = Some(k),
            Self::TopP(p) => cuts.top_p = Some(Nucleus { softmax: pool.softmax, p: p.into() }),
            // A token is at least `p` times as likely as the best one if `logit >= max + temperature ln p`.
            Self::MinP(power) => *cuts = cuts.with_floor(pool.softmax.floor_of_power(power)),
            Self::TopNSigma(n) => *cuts = cuts.with_floor(top_n_sigma::floor(pool, n)),
            Self::Xtc(threshold) => xtc::apply(pool, threshold),
            Self::Other(apply, setting) => apply(pool, setting),
        }
    }

    /// Whether the best token is sure to survive it.
    pub(super) fn keeps_best(self) -> bool {
        !matches!(self, Self::Xtc(_) | Self::Other(..))
    }
}
