//! The exact walk, which works on any pool and also gives probabilities.
//!
//! ```text
//! make the cuts that are not yet made, and sum the weight of each block of survivors
//! find the block at which the running total exceeds uniform × total
//! weigh that block again, and find the token in it the same way
//! ```

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, f64x8};

use super::candidate::{Candidate, extend};
use crate::sample::pool::{AdjustedRow, Candidates, Cuts, Pool};
use crate::sample::random::locate;
use crate::simd::lanes::{BLOCK, Buffer, DEPTH, Vector};
use crate::simd::level::dispatch;
use crate::simd::softmax::{Softmax, widened};

/// What the survivors are wanted for, which decides how a whole row is summed.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// A draw, with its exact probability.
    Draw,
    /// Probabilities that may differ in their last bits, so that the quicker fused weights will do.
    Compare,
    /// Every probability, so that each weight is worth keeping.
    List,
}

enum Survivors<'a> {
    /// Whatever has any weight in the whole row.
    Row(AdjustedRow<'a>),
    /// The same, as the weight of every token.
    Weights(&'a [Vector]),
    /// In the order of the tokens.
    List { tokens: &'a [u32], logits: &'a [Vector] },
}

/// The survivors of a pool, each with the probability `weight / total`.
pub(crate) struct Walk<'a> {
    level: Level,
    survivors: Survivors<'a>,
    softmax: Softmax,
    /// The weight of each block of survivors.
    masses: &'a [f64],
    /// Their sum, which is at least 1.
    total: f64,
}

/// The first token of `pool` that passes `cuts` and whose running probability exceeds `uniform`.
#[inline(never)]
pub(super) fn draw(pool: Pool<'_>, cuts: &Cuts, uniform: f64) -> u32 {
    Walk::new(pool, cuts, Goal::Draw).draw(uniform).token
}

impl<'a> Walk<'a> {
    #[inline]
    pub(crate) fn new(mut pool: Pool<'a>, cuts: &Cuts, goal: Goal) -> Self {
        if !cuts.is_empty() || matches!(pool.candidates, Candidates::List(_)) {
            // This floor drops the tokens that are too light to have any weight.
            pool.cut(cuts.with_floor(pool.softmax.floor(0.0)));
        }
        let Pool { candidates, softmax, level, masses, .. } = pool;
        let (blocks, total, survivors) = match (candidates, goal) {
            (Candidates::List(list), _) => {
                let (tokens, logits) = list.into_parts();
                let blocks = logits.chunks(DEPTH).zip(&mut *masses);
                let total = blocks.map(|(logits, mass)| {
                    *mass = softmax.total_at(level, logits);
                    *mass
                });
                (tokens.len().div_ceil(BLOCK), total.sum(), Survivors::List { tokens, logits })
            }
            (Candidates::Row(mut row, list), Goal::List) if row.logits.adjustments.is_empty() => {
                let weights = list.into_room(row.logits.row.len());
                (row.columns().len(), row.block_weights(softmax, masses, weights), Survivors::Weights(weights))
            }
            (Candidates::Row(mut row, _), _) => {
                let fused = if let Goal::Compare = goal { row.fused_total(softmax, masses) } else { None };
                let total = fused.unwrap_or_else(|| row.block_masses(softmax, masses));
                (row.columns().len(), total, Survivors::Row(row.logits))
            }
        };
        debug_assert!(total >= 1.0);
        Self { level, survivors, softmax, masses: &masses[..blocks], total }
    }

    /// The first survivor whose running probability exceeds `uniform`.
    #[inline(never)]
    pub(crate) fn draw(&mut self, uniform: f64) -> Candidate {
        let (block, into_block) = locate(self.masses.iter().copied(), uniform * self.total);
        let mut buffer = Buffer::new();
        let (weights, sum) = dispatch!(self.level, simd => {
            let weights = self.weights(simd, block, &mut buffer);
            let mut sum = f64x8::splat(simd, 0.0);
            for weights in weights {
                sum += widened(f32x16::load_array_ref(simd, weights));
            }
            (weights.as_flattened(), sum.reduce_sum())
        });
        // The block's mass was summed in f32. Scaling to the finer sum leaves every token, however light, its share.
        let (at, _) = locate(weights.iter().map(|&weight| weight.into()), into_block * (sum / self.masses[block]));
        let token = match self.survivors {
            Survivors::Row(_) | Survivors::Weights(_) => (block * BLOCK + at) as u32,
            Survivors::List { tokens, .. } => tokens[block * BLOCK + at],
        };
        Candidate::new(token, f64::from(weights[at]) * self.scale())
    }

    /// A token's probability, as [`Self::list`] gives it, or 0.
    pub(crate) fn probability(&self, token: u32) -> f32 {
        let weigh = |logit: f32| dispatch!(self.level, simd => self.softmax.weight(simd, logit));
        let weight = match &self.survivors {
            Survivors::Row(row) => weigh(row.get(token as usize)),
            Survivors::Weights(weights) => weights.as_flattened().get(token as usize).map_or(0.0, |&own| own.into()),
            Survivors::List { tokens, logits } => {
                tokens.binary_search(&token).map_or(0.0, |at| weigh(logits.as_flattened()[at]))
            }
        };
        if weight > 0.0 { Candidate::new(token, weight * self.scale()).probability } else { 0.0 }
    }

    /// Adds every survivor to `out`.
    pub(crate) fn list(&mut self, out: &mut Vec<Candidate>) {
        let (mut buffer, masses, scale) = (Buffer::new(), self.masses, self.scale());
        dispatch!(self.level, simd => for block in (0..masses.len()).filter(|&block| masses[block] > 0.0) {
            let (weights, first) = (self.weights(simd, block, &mut buffer).as_flattened(), block * BLOCK);
            match self.survivors {
                Survivors::List { tokens, .. } => extend(out, tokens[first..].iter().copied(), weights, scale),
                _ => extend(out, (0..BLOCK as u32).map(|at| first as u32 + at), weights, scale),
            }
        });
    }

    /// The probability of a weight of 1. Dividing each weight by the total makes `distribution` about 10% slower.
    #[inline(always)]
    fn scale(&self) -> f64 {
        self.total.recip()
    }

    #[inline(always)]
    fn weights<'b, S: Simd>(&mut self, simd: S, block: usize, buffer: &'b mut Buffer) -> &'b [Vector]
    where
        'a: 'b,
    {
        let part = |vectors: &'a [Vector]| &vectors[block * DEPTH..vectors.len().min((block + 1) * DEPTH)];
        let logits = match &mut self.survivors {
            Survivors::Row(row) => row.block(block),
            Survivors::Weights(weights) => return part(weights),
            Survivors::List { logits, .. } => part(logits),
        };
        self.softmax.fill(simd, logits, &mut buffer.0);
        &buffer.0[..logits.len()]
    }
}
