//! From the survivors' weights to one token, or to all their probabilities.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch};

use crate::adjusted::Adjusted;
use crate::row::{BLOCK, Buffer};
use crate::weights::Weights;

/// A token and its probability among the tokens that survived.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The token's index in the row.
    pub token: u32,
    /// Above 0, and at most 1.
    pub probability: f32,
}

pub(crate) enum Survivors<'a> {
    /// Whatever has any weight in the whole row.
    Row(Adjusted<'a>),
    /// `logits` is in whole vectors.
    List { tokens: &'a [u32], logits: &'a [f32] },
}

impl Survivors<'_> {
    fn block(&mut self, block: usize) -> &[f32] {
        match self {
            Self::Row(logits) => logits.block(block),
            Self::List { logits, .. } => &logits[block * BLOCK..logits.len().min((block + 1) * BLOCK)],
        }
    }

    #[inline]
    fn token(&self, index: usize) -> u32 {
        match self {
            Self::Row(_) => index as u32,
            Self::List { tokens, .. } => tokens[index],
        }
    }
}

pub(crate) struct Weighed<'a> {
    pub(crate) level: Level,
    pub(crate) survivors: Survivors<'a>,
    pub(crate) weights: Weights,
    /// The weight of each block of survivors.
    pub(crate) masses: &'a [f64],
    /// Their sum, which is at least 1.
    pub(crate) total: f64,
}

impl Weighed<'_> {
    /// The first survivor whose running probability exceeds `uniform`.
    pub(crate) fn draw(mut self, uniform: f64) -> Candidate {
        let (block, into_block) = locate(self.masses.iter().copied(), uniform * self.total);
        let mut buffer = Buffer::new();
        let (weights, sum) = self.weights_of(block, &mut buffer);
        // The block's mass was summed in f32. Scaling to the finer sum leaves every token, however light, its share.
        let (at, _) = locate(weights.iter().map(|&weight| weight.into()), into_block * (sum / self.masses[block]));
        self.candidate(block * BLOCK + at, weights[at])
    }

    /// Adds every survivor to `out`.
    pub(crate) fn list(mut self, out: &mut Vec<Candidate>) {
        let mut buffer = Buffer::new();
        for block in (0..self.masses.len()).filter(|&block| self.masses[block] > 0.0) {
            let weights = self.weights_of(block, &mut buffer).0.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
            out.extend(weights.map(|(at, &weight)| self.candidate(block * BLOCK + at, weight)));
        }
    }

    fn weights_of<'b>(&mut self, block: usize, buffer: &'b mut Buffer) -> (&'b [f32], f64) {
        let logits = self.survivors.block(block);
        let sum = dispatch!(self.level, simd => self.weights.fill(simd, logits, &mut buffer.0));
        (&buffer.0[..logits.len()], sum)
    }

    #[inline]
    fn candidate(&self, index: usize, weight: f32) -> Candidate {
        let probability = ((f64::from(weight) / self.total) as f32).max(0.0f32.next_up());
        Candidate { token: self.survivors.token(index), probability }
    }
}

/// The first of `weights` at which their running total exceeds `target`, and how far into that one the target lies.
/// If rounding leaves the total short, it is the last that has any weight.
#[inline]
fn locate(weights: impl Iterator<Item = f64>, target: f64) -> (usize, f64) {
    let (mut before, mut last) = (0.0, 0);
    for (at, weight) in weights.enumerate() {
        if before + weight > target {
            return (at, target - before);
        }
        before += weight;
        last = if weight > 0.0 { at } else { last };
    }
    (last, f64::INFINITY)
}
