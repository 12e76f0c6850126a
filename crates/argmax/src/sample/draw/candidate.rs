//! From weights to probabilities.

use alloc::vec::Vec;

/// A token and its probability among the tokens that survived.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The token's index in the row.
    pub token: u32,
    /// Above 0, and at most 1.
    pub probability: f32,
}

impl Candidate {
    /// `probability` is above 0. If it would round to 0, it becomes the least positive `f32`.
    #[inline(always)]
    pub(crate) fn new(token: u32, probability: f64) -> Self {
        let probability = probability as f32;
        Self { token, probability: if probability > 0.0 { probability } else { 0.0f32.next_up() } }
    }
}

/// Adds the tokens that have any weight to `out`, each with the probability `weight * scale`.
#[inline(always)]
pub(super) fn extend(out: &mut Vec<Candidate>, tokens: impl Iterator<Item = u32>, weights: &[f32], scale: f64) {
    let entries = tokens.zip(weights);
    let candidate = |(token, &weight): (u32, &f32)| Candidate::new(token, f64::from(weight) * scale);
    // With no filter in it, the loop is vectorised.
    if weights.iter().fold(true, |all, &weight| all & (weight > 0.0)) {
        out.extend(entries.map(candidate));
    } else {
        out.extend(entries.filter(|&(_, &weight)| weight > 0.0).map(candidate));
    }
}
