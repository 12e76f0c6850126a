//! Top-p over an unread row.
//!
//! A token is in the nucleus if the tokens that rank before it weigh less than `p` times the row's total. Summing the
//! total exactly takes as long as eight reads of the row, and is seldom needed. So the total is first bracketed, from
//! the rough weights of the heavier blocks and the bounds of the rest. It is summed exactly only if the two ends of the
//! bracket would give different answers, so rough weights never decide a result.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};

use super::list::TokenList;
use super::unread::{UnreadRow, for_blocks_reaching};
use crate::simd::exp::{Coarse, Rough};
use crate::simd::lanes::BLOCK;
use crate::simd::level::dispatch;
use crate::simd::search::count_equal;
use crate::simd::select::{Measure, TOLERANCE};
use crate::simd::softmax::{Softmax, widened};

/// For each attempt at a bracket, the weight that a block's best token needs for the block to be read.
const NEGLIGIBLE: [f64; 5] = [2e-4, 1e-5, 1e-6, 1e-7, 1e-9];

/// How much a bracket is widened for rounding. The bracket's test, `part < p * total`, and the exact test that it stands
/// for use six sums, each within 1e-6 after its 16 additions in `f32`. So the margin is 6e-6, plus top-p's tolerance.
const MARGIN: f64 = 6e-6 + TOLERANCE;

/// The weight that a token needs falls by this factor each time that the list turns out too light.
const STRIDE: f64 = 16.0;

/// The fewest best tokens that hold `p` of the row's weight under `softmax`.
#[derive(Clone, Copy)]
pub(crate) struct Nucleus {
    pub(crate) softmax: Softmax,
    pub(crate) p: f64,
}

impl Nucleus {
    /// Replaces `list` with the nucleus, less the tokens below `floor`.
    #[inline(never)]
    pub(super) fn collect(self, row: &mut UnreadRow<'_>, floor: f32, list: &mut TokenList<'_>, masses: &mut [f64]) {
        let Self { softmax, p } = self;
        let (len, blocks) = (row.logits.row.len(), row.logits.row.blocks());
        let floor = floor.max(softmax.floor(0.0));
        let mut search = Search { row, softmax, floor, list, least: (1.0 - p) / 8.0, mass: 0.0, complete: false };
        search.widen();
        let whole_row = search.list.len() == len;
        // With a longer list, a bracket would read nearly every block, and would seldom be narrow enough to decide
        // on the last token, which is then very light.
        let few = search.list.len() <= 32 + blocks / 8;
        if few && search.cut_by_bracket(p) {
            return;
        }
        let target = p * if whole_row { search.mass } else { search.row.block_masses(softmax, masses) };
        while search.mass <= target && !search.complete {
            search.widen();
        }
        search.list.keep_best(Measure::Mass(softmax), target);
    }

    /// Whether the token at `index` is in the nucleus. Its logit is `logit`, which is at least `floor`.
    #[inline(never)]
    pub(crate) fn contains(
        self,
        row: &mut UnreadRow<'_>,
        index: usize,
        logit: f32,
        floor: f32,
        list: &mut TokenList<'_>,
        masses: &mut [f64],
    ) -> bool {
        self.contains_by_bracket(row, index, logit).unwrap_or_else(|| {
            self.collect(row, floor, list, masses);
            list.get(index as u32) > f32::NEG_INFINITY
        })
    }

    /// The same, if coarse weights are enough to tell. It reads lighter and lighter blocks until they are.
    #[inline(always)]
    fn contains_by_bracket(self, row: &mut UnreadRow<'_>, index: usize, logit: f32) -> Option<bool> {
        let Split { above, mut read, own } = dispatch!(row.level(), simd => self.split(simd, row, index, logit));
        let (mut unread, mut unread_below) = (f64::INFINITY, logit);
        let mut bands = [0.1, 1e-2, 1e-3, 0.0].into_iter();
        loop {
            if self.surely_keeps(above, read) {
                return Some(true);
            } else if self.surely_drops(above, read + unread) {
                return Some(false);
            }
            let band = self.softmax.floor(own * bands.next()?).min(unread_below)..unread_below;
            unread_below = band.start;
            let more;
            (more, unread) = row.rough_mass(self.softmax.using::<Coarse>(), band);
            read += more;
        }
    }

    /// Whether a token is sure to be in the nucleus. `better` is the coarse weight of the tokens before it, and `some` is
    /// a lower bound on the coarse total.
    ///
    /// The test `better < p total` is made as `better (1 - p) < p worse`. An error in the weights is then a share of the
    /// worse tokens, not of the total, and leaves about `2 × 0.063 p (1 - p)` of the draws in doubt.
    #[inline]
    pub(crate) fn surely_keeps(self, better: f64, some: f64) -> bool {
        let p = self.p - 2.0 * MARGIN;
        better * (1.0 - p) * Coarse::SPREAD < p * (some - better)
    }

    /// Whether a token is sure to be outside the nucleus. `all` is an upper bound on the coarse total.
    fn surely_drops(self, better: f64, all: f64) -> bool {
        let p = self.p + 2.0 * MARGIN;
        better * (1.0 - p) > p * (all - better) * Coarse::SPREAD
    }

    /// Reads the blocks that may hold a token which ranks before the one at `index`, and sums their coarse weights.
    #[inline(always)]
    fn split<S: Simd>(self, simd: S, row: &mut UnreadRow<'_>, index: usize, logit: f32) -> Split {
        let coarse = self.softmax.using::<Coarse>();
        let (mut better, mut read, mut ties) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0), 0);
        for_blocks_reaching!(row, simd, logit, block => {
            let logits = row.logits.block(block);
            let floor = if block < index / BLOCK { logit } else { logit.next_up() };
            let (reaching, all): (f32x16<S>, f32x16<S>) = coarse.split_sums(simd, logits, floor);
            better += widened(reaching);
            read += widened(all);
            if block == index / BLOCK {
                ties = count_equal(logits, logit, index % BLOCK);
            }
        });
        let own = coarse.weight(simd, logit);
        Split { above: better.reduce_sum() + ties as f64 * own, read: read.reduce_sum(), own }
    }
}

/// Coarse weights that place one token in its row.
struct Split {
    /// Of the tokens that rank before it.
    above: f64,
    /// Of every token in the blocks that were read to find those.
    read: f64,
    /// Of the token itself.
    own: f64,
}

/// A list of the best tokens, which grows until it holds the nucleus.
struct Search<'s, 'a, 'b> {
    row: &'s mut UnreadRow<'a>,
    softmax: Softmax,
    floor: f32,
    list: &'s mut TokenList<'b>,
    /// The weight that a token needs for the next list.
    least: f64,
    /// The weight of the list.
    mass: f64,
    /// Whether the list has every token that reaches `floor`.
    complete: bool,
}

impl Search<'_, '_, '_> {
    fn widen(&mut self) {
        let floor = self.softmax.floor(self.least).max(self.floor);
        self.row.collect(floor, self.list);
        self.mass = self.list.mass(self.softmax);
        self.complete = floor == self.floor || self.list.len() == self.row.logits.row.len();
        self.least /= STRIDE;
    }

    /// Cuts the list and returns true, if a bracket is enough to tell where.
    fn cut_by_bracket(&mut self, p: f64) -> bool {
        let rough = self.softmax.using::<Rough>();
        let (mut read, mut unread_below) = (0.0, f32::INFINITY);
        for negligible in NEGLIGIBLE {
            let band = self.softmax.floor(negligible)..unread_below;
            unread_below = band.start;
            let (more, unread) = self.row.rough_mass(rough, band);
            read += more;
            let (low, high) = loop {
                // The list's own weight is known exactly, so only the rest is in doubt.
                let rest = read - self.list.mass(rough);
                let low = p * (self.mass + rest.max(0.0) * (1.0 - Rough::ERROR)) * (1.0 - MARGIN);
                let high = p * (self.mass + (rest + unread) * (1.0 + Rough::ERROR)) * (1.0 + MARGIN);
                // The list grows only when the exact total would grow it too, so rough weights leave no trace in it.
                if self.mass > low || self.complete {
                    break (low, high);
                }
                self.widen();
            };
            if (self.mass >= high || self.complete)
                && let Some(cut) = self.list.find_cut(Measure::Mass(self.softmax), high)
                && cut.before_last < low
            {
                self.list.keep(cut.logit, cut.ties);
                return true;
            }
        }
        false
    }
}
