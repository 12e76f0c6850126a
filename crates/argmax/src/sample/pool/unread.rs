//! The unread row: all that is known of it after one pass is an upper bound on each column of each block.
//!
//! The pass ignores the adjustments, since most only lower a logit and most lie in blocks that are never read again. An
//! adjustment that may raise a logit raises its column's bound. Then blocks are *tightened*, which is to say read again
//! with their adjustments, until no bound is above the true maximum.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use super::adjusted::AdjustedRow;
use super::input::check_max;
use super::list::TokenList;
use crate::error::Error;
use crate::simd::lanes::{BLOCK, LANES, Ones, Vector};
use crate::simd::level::dispatch;
use crate::simd::search::{column_maxima, count_equal, count_reaching, first_reaching, vectors_reaching};

pub(crate) struct UnreadRow<'a> {
    pub(crate) logits: AdjustedRow<'a>,
    bounds: &'a mut [Vector],
    /// The highest adjusted logit. No bound is above it.
    pub(crate) max: f32,
}

/// Runs `$body` for each block that may have a logit of at least `$floor`, in order. It is a macro so that the body is
/// compiled with the features of `$simd`, and can borrow `$row`.
macro_rules! for_blocks_reaching {
    ($row:expr, $simd:expr, $floor:expr, $block:ident => $body:expr) => {
        for first in (0..$row.columns().len()).step_by(64) {
            for at in $row.blocks_reaching($simd, first, $floor) {
                let $block = first + at;
                $body;
            }
        }
    };
}
pub(super) use for_blocks_reaching;

impl<'a> UnreadRow<'a> {
    /// `bounds` and `max` are from an earlier [`Self::scan`] of the same logits, or else mean nothing until the next.
    #[inline(always)]
    pub(crate) fn new(logits: AdjustedRow<'a>, bounds: &'a mut [Vector], max: f32) -> Self {
        Self { bounds: &mut bounds[..logits.row.blocks()], logits, max }
    }

    /// Makes the pass, and finds `max`. If no logit is above `to_beat`,
    /// it stops early, and `max` may be anything up to `to_beat`.
    #[inline(never)]
    pub(crate) fn scan(&mut self, to_beat: f32) -> Result<(), Error> {
        dispatch!(self.level(), simd => {
            self.logits.row.maxima(simd, &|index| self.logits.forbids(index), 1, self.bounds)?;
            if self.logits.adjustments.may_rise() {
                self.raise_bounds();
            }
            self.find_max(simd, to_beat);
            Ok(())
        })
    }

    /// Makes the pass, and returns `max` if it is finite.
    #[inline(always)]
    pub(super) fn checked_max(&mut self) -> Result<f32, Error> {
        self.scan(f32::NEG_INFINITY)?;
        check_max(self.max, || self.argmax())?;
        Ok(self.max)
    }

    /// Raises the bound of each column in which an adjustment lifts a logit above it.
    #[inline(never)]
    fn raise_bounds(&mut self) {
        for block in self.logits.rising() {
            for entry in self.logits.entries(block).iter().filter(|entry| entry.may_rise()) {
                let at = entry.token as usize % BLOCK;
                if let Some(logit) = self.logits.row.get(block * BLOCK + at) {
                    let bound = &mut self.bounds[block][at % LANES];
                    *bound = bound.max(entry.apply(logit));
                }
            }
        }
    }

    /// Tightens the block with the highest bound, and then any other whose bound is still above the best logit so far.
    #[inline(always)]
    fn find_max<S: Simd>(&mut self, simd: S, to_beat: f32) {
        let bound = column_maxima(simd, self.bounds).reduce_max();
        // In a masked integer row, a column with no allowed entry has the type's lowest value as its bound.
        let is_exact = self.logits.adjustments.is_empty() && !self.logits.row.dtype().is_integer();
        if is_exact || bound <= to_beat {
            self.max = bound;
            return;
        }
        let highest = first_reaching(simd, self.bounds, bound).unwrap_or(0) / LANES;
        self.max = self.tighten(simd, highest);
        if self.max < bound {
            for_blocks_reaching!(self, simd, self.max.next_up(), block => {
                if f32x16::load_array(simd, self.bounds[block]).simd_gt(self.max).any_true() {
                    self.max = self.max.max(self.tighten(simd, block));
                }
            });
        }
    }

    /// Makes a block's bounds exact, and returns the highest.
    #[inline(always)]
    fn tighten<S: Simd>(&mut self, simd: S, block: usize) -> f32 {
        let maxima = column_maxima(simd, self.logits.block(block));
        maxima.store_array(&mut self.bounds[block]);
        maxima.reduce_max()
    }

    /// Makes exact every bound of at least `floor`.
    #[inline(never)]
    pub(crate) fn tighten_from(&mut self, floor: f32) {
        dispatch!(self.level(), simd => for_blocks_reaching!(self, simd, floor, block => {
            if !self.logits.entries(block).is_empty() || self.logits.ceiling.is_some() {
                self.tighten(simd, block);
            }
        }));
    }

    /// Drops the tokens that rank before `token`, whose logit is `logit`.
    pub(super) fn drop_better(&mut self, token: u32, logit: f32) {
        self.logits.ceiling = Some((token as usize, logit));
        self.tighten_from(logit);
        self.max = logit;
    }

    #[inline(always)]
    pub(super) fn level(&self) -> Level {
        self.logits.row.level
    }

    /// The bounds of each block's columns.
    #[inline(always)]
    pub(crate) fn columns(&self) -> &[Vector] {
        self.bounds
    }

    /// An upper bound on the adjusted logit at `index`, and not above `max`. It is the unadjusted logit where that will do.
    #[inline(always)]
    pub(crate) fn upper_bound(&self, index: usize) -> f32 {
        if self.logits.adjustments.may_rise() {
            return self.logits.get(index);
        }
        self.logits.row.get(index).map_or(f32::NEG_INFINITY, |logit| logit.min(self.max))
    }

    /// Which of the 64 blocks from `first` on may have a logit that is at least `floor`.
    #[inline(always)]
    pub(super) fn blocks_reaching<S: Simd>(&self, simd: S, first: usize, floor: f32) -> Ones {
        Ones(vectors_reaching(simd, &self.bounds[first..self.bounds.len().min(first + 64)], floor))
    }

    /// Replaces `list` with the tokens whose logit is at least `floor`.
    #[inline(never)]
    pub(super) fn collect(&mut self, floor: f32, list: &mut TokenList<'_>) {
        dispatch!(self.level(), simd => self.collect_with(simd, true, floor, list));
    }

    /// As [`Self::collect`], with the logits `adjusted` or not.
    #[inline(always)]
    pub(super) fn collect_with<S: Simd>(&mut self, simd: S, adjusted: bool, floor: f32, list: &mut TokenList<'_>) {
        debug_assert!(floor > f32::NEG_INFINITY);
        list.clear();
        for_blocks_reaching!(self, simd, floor, block => {
            let logits = if adjusted { self.logits.block(block) } else { self.logits.unadjusted(block) };
            list.extend(simd, block * BLOCK, logits, floor)
        });
    }

    /// The first token whose logit is the maximum, which is above `-inf`.
    #[inline(never)]
    pub(crate) fn argmax(&mut self) -> usize {
        dispatch!(self.level(), simd => {
            for_blocks_reaching!(self, simd, self.max, block => {
                if let Some(at) = first_reaching(simd, self.logits.block(block), self.max) {
                    return block * BLOCK + at;
                }
            });
            unreachable!("the maximum is one of the logits")
        })
    }

    /// How many tokens are above `logit`, or equal to it and before `index`.
    pub(super) fn count_better(&mut self, index: usize, logit: f32) -> usize {
        let (mut count, above) = (0, logit.next_up());
        dispatch!(self.level(), simd => for_blocks_reaching!(self, simd, logit, block => {
            count += count_reaching(simd, self.logits.block(block), if block < index / BLOCK { logit } else { above })
        }));
        let own = (index / BLOCK < self.bounds.len()).then(|| self.logits.block(index / BLOCK));
        count + own.map_or(0, |logits| count_equal(logits, logit, index % BLOCK))
    }
}
