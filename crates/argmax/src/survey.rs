//! What the sampler knows of a row after one pass: an upper bound on each column of each block.
//!
//! The pass ignores biases and penalties, since most only lower a logit and most lie in blocks that are never read
//! again. A block in which a logit may rise gets its bounds from the adjusted logits instead.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, f64x8};

use crate::Error;
use crate::adjusted::{Adjusted, Terms};
use crate::cut::{Measure, cut};
use crate::format::LANES;
use crate::mask::Ones;
use crate::peaks::Peaks;
use crate::row::BLOCK;
use crate::search::{columns, first_reaching, highest, vectors_reaching};
use crate::shortlist::Shortlist;
use crate::weights::{Rough, Weights};

pub(crate) struct Survey<'a> {
    pub(crate) logits: Adjusted<'a>,
    bounds: &'a mut [Peaks],
    /// The highest adjusted logit.
    pub(crate) max: f32,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(logits: Adjusted<'a>, bounds: &'a mut [Peaks]) -> Result<Self, Error> {
        let (level, blocks) = (logits.row.level, logits.row.blocks());
        let bounds = logits.row.peaks(1, bounds)?;
        let mut survey = Self { logits, bounds, max: f32::NEG_INFINITY };
        match survey.logits.history.rising() {
            Some(rising) => rising.iter().take_while(|&&block| block < blocks).for_each(|&block| survey.tighten(block)),
            None => (0..blocks).for_each(|block| survey.tighten(block)),
        }
        let (block, bound) = dispatch!(level, simd => highest(simd, survey.bounds));
        if survey.max < bound {
            survey.tighten(block);
        }
        if survey.max < bound {
            dispatch!(level, simd => survey.find_max(simd));
        }
        Ok(survey)
    }

    /// Makes a block's bounds exact.
    fn tighten(&mut self, block: usize) {
        let level = self.logits.row.level;
        let (logits, bounds) = (self.logits.block(block), &mut self.bounds[block]);
        self.max = self.max.max(dispatch!(level, simd => {
            let peaks = columns(simd, logits);
            peaks.store_array(bounds);
            peaks.reduce_max()
        }));
    }

    #[inline(always)]
    fn find_max<S: Simd>(&mut self, simd: S) {
        for block in 0..self.bounds.len() {
            if f32x16::load_array(simd, self.bounds[block]).simd_gt(self.max).any_true() {
                self.tighten(block);
            }
        }
    }

    /// Which of the 64 blocks from `first` on may have a logit that is at least `floor`.
    #[inline(always)]
    fn blocks_reaching<S: Simd>(&self, simd: S, first: usize, floor: f32) -> Ones {
        Ones(vectors_reaching(simd, self.bounds[first..self.bounds.len().min(first + 64)].as_flattened(), floor))
    }

    /// Replaces `list` with the tokens whose logit is at least `floor`, which is above `-inf`.
    pub(crate) fn collect(&mut self, floor: f32, list: &mut Shortlist<'_>) {
        list.clear();
        dispatch!(self.logits.row.level, simd => {
            for first in (0..self.bounds.len()).step_by(64) {
                for block in self.blocks_reaching(simd, first, floor) {
                    list.extend(simd, (first + block) * BLOCK, self.logits.block(first + block), floor);
                }
            }
        });
    }

    /// The first token whose logit is the maximum.
    pub(crate) fn best(&mut self) -> usize {
        dispatch!(self.logits.row.level, simd => {
            for first in (0..self.bounds.len()).step_by(64) {
                for block in self.blocks_reaching(simd, first, self.max) {
                    if let Some(at) = first_reaching(simd, self.logits.block(first + block), self.max) {
                        return (first + block) * BLOCK + at;
                    }
                }
            }
            unreachable!("the maximum is one of the logits")
        })
    }

    /// Replaces `list` with tokens that include the best `k` of those whose logit is at least `floor`.
    pub(crate) fn collect_best(&mut self, k: usize, floor: f32, list: &mut Shortlist<'_>) {
        // Unless penalties have lowered them, k tokens reach the k-th highest bound. If they have, look further.
        let mut rank = k;
        loop {
            let guess = self.bound_of_rank(rank, list).max(floor);
            self.collect(guess, list);
            if list.len() >= k || guess == floor {
                return;
            }
            rank = rank.saturating_add(k - list.len()).saturating_mul(3) / 2;
        }
    }

    /// A logit that at least `rank` bounds reach, and not many more. This uses `list` as working memory.
    fn bound_of_rank(&self, rank: usize, list: &mut Shortlist<'_>) -> f32 {
        if rank > self.bounds.len() * LANES {
            return f32::NEG_INFINITY;
        }
        // Selecting among all the bounds would cost more than the few extra tokens that merging them lets through.
        // Blocks that are far apart are merged, since the best tokens of a real row tend to be neighbours.
        let merged = (rank / 2).clamp(1, self.bounds.len());
        let (room, work) = list.working_memory();
        let room = &mut room.as_chunks_mut::<LANES>().0[..merged];
        room.copy_from_slice(&self.bounds[..merged]);
        let level = self.logits.row.level;
        dispatch!(level, simd => {
            for bounds in self.bounds[merged..].chunks(merged) {
                for (max, bounds) in room.iter_mut().zip(bounds) {
                    f32x16::load_array_ref(simd, bounds).max(*max).store_array(max);
                }
            }
        });
        let found = cut(level, room.as_flattened(), Measure::Count, rank as f64, work);
        found.filter(|cut| cut.short + 1.0 >= rank as f64).map_or(f32::NEG_INFINITY, |cut| cut.logit)
    }

    /// Writes the weight of each block to `masses`, and returns their total.
    pub(crate) fn weigh(&mut self, weights: Weights, masses: &mut [f64]) -> f64 {
        // Well below the lowest logit that has any weight.
        let floor = weights.floor(0.0).next_down();
        let floor = (floor - (self.max - floor)).max(f32::MIN);
        masses[..self.bounds.len()].fill(0.0);
        let mut total = 0.0;
        dispatch!(self.logits.row.level, simd => {
            for first in (0..self.bounds.len()).step_by(64) {
                for block in self.blocks_reaching(simd, first, floor) {
                    masses[first + block] = self.weigh_block(simd, weights, first + block).reduce_sum();
                    total += masses[first + block];
                }
            }
        });
        total
    }

    /// The rough weight of the blocks whose highest bound is in `band`, and an upper bound on that of lower ones.
    pub(crate) fn weigh_roughly(&mut self, rough: Rough, band: Range<f32>) -> (f64, f64) {
        dispatch!(self.logits.row.level, simd => {
            let (mut read, mut lower) = (f64x8::splat(simd, 0.0), 0.0);
            for first in (0..self.bounds.len()).step_by(64) {
                let all = u64::MAX >> (first + 64).saturating_sub(self.bounds.len());
                let reaching = self.blocks_reaching(simd, first, band.start).0;
                let above = if band.end.is_finite() { self.blocks_reaching(simd, first, band.end).0 } else { 0 };
                for block in Ones(reaching & !above) {
                    read += self.weigh_block(simd, rough, first + block);
                }
                let mut sum = f32x16::splat(simd, 0.0);
                for block in Ones(all & !reaching) {
                    sum += rough.ceiling(f32x16::load_array(simd, self.bounds[first + block]));
                }
                lower += f64::from(sum.reduce_sum());
            }
            (read.reduce_sum(), lower * (BLOCK / LANES) as f64)
        })
    }

    /// A block's weight, in eight parts.
    #[inline(always)]
    fn weigh_block<S: Simd, const ROUGH: bool>(&mut self, simd: S, weights: Weights<ROUGH>, block: usize) -> f64x8<S> {
        let Terms { stored, mask, adjusted } = self.logits.terms(block);
        let (low, high) = match mask {
            None => weights.columns(simd, stored, None),
            Some(mask) => weights.columns(simd, stored, Some(mask)) + weights.columns(simd, adjusted, None),
        }
        .widen();
        low + high
    }
}
