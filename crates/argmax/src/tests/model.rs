//! What each operation means, by sorting and summing in `f64`.

#[cfg(feature = "sampler")]
pub(crate) mod adjustments;
#[cfg(feature = "sampler")]
pub(super) mod filters;

use std::vec::Vec;

use crate::Error;

/// `entries`, best first.
pub(super) fn ranked(mut entries: Vec<(u32, f32)>) -> Result<Vec<(u32, f32)>, Error> {
    if let Some(&(token, _)) = entries.iter().find(|(_, logit)| logit.is_nan()) {
        return Err(Error::Nan { index: token as usize });
    }
    entries.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
    if entries.is_empty() { Err(Error::Empty) } else { Ok(entries) }
}

pub(super) fn log_sum_exp(ranked: &[(u32, f32)]) -> f64 {
    let max = f64::from(ranked[0].1);
    let sum: f64 = ranked.iter().map(|&(_, logit)| (f64::from(logit) - max).exp()).sum();
    if max.is_infinite() { max } else { max + sum.ln() }
}

/// The `entries` that are not `-inf`, best first, or the error that a sampler gives for them.
pub(super) fn possible(entries: Vec<(u32, f32)>) -> Result<Vec<(u32, f32)>, Error> {
    let mut ranked = ranked(entries)?;
    ranked.retain(|&(_, logit)| logit > f32::NEG_INFINITY);
    match *ranked.first().ok_or(Error::Empty)? {
        (token, f32::INFINITY) => Err(Error::Infinite { index: token as usize }),
        _ => Ok(ranked),
    }
}

/// The log-softmax of `ranked` at a temperature.
pub(super) fn log_softmax(ranked: &[(u32, f32)], temperature: f64) -> Vec<f64> {
    let scaled = ranked.iter().map(|&(_, logit)| (f64::from(logit) - f64::from(ranked[0].1)) / temperature);
    let log_total = scaled.clone().map(f64::exp).sum::<f64>().ln();
    scaled.map(|logit| logit - log_total).collect()
}
