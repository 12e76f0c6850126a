//! The tokens that are still in the running, in the order of their ids.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::cut::{Cut, Measure, cut, padded};
use crate::mask::Ones;
use crate::search::columns;
use crate::weights::Weights;

/// Its slices have room for every token of the row and two vectors more, and `work` for twice that.
pub(crate) struct Shortlist<'a> {
    pub(crate) level: Level,
    tokens: &'a mut [u32],
    logits: &'a mut [f32],
    work: &'a mut [f32],
    len: usize,
}

impl<'a> Shortlist<'a> {
    pub(crate) fn new(level: Level, tokens: &'a mut [u32], logits: &'a mut [f32], work: &'a mut [f32]) -> Self {
        Self { level, tokens, logits, work, len: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn tokens(&self) -> &[u32] {
        &self.tokens[..self.len]
    }

    /// The logits, in whole vectors.
    #[inline(always)]
    pub(crate) fn logits(&mut self) -> &[f32] {
        padded(self.logits, self.len)
    }

    /// The tokens, and their logits in whole vectors.
    pub(crate) fn entries(&mut self) -> (&[u32], &[f32]) {
        (&self.tokens[..self.len], padded(self.logits, self.len))
    }

    /// Empties the list, and lends out the room for its logits and the `work` that [`cut`] needs for them.
    pub(crate) fn working_memory(&mut self) -> (&mut [f32], &mut [f32]) {
        self.clear();
        (self.logits, self.work)
    }

    #[inline]
    pub(crate) fn push(&mut self, token: u32, logit: f32) {
        (self.tokens[self.len], self.logits[self.len]) = (token, logit);
        self.len += 1;
    }

    /// Adds those of a block's logits that are at least `floor`. The block starts at token `first`.
    #[inline(always)]
    pub(crate) fn extend<S: Simd>(&mut self, simd: S, first: usize, logits: &[f32], floor: f32) {
        let (words, rest) = logits.as_chunks::<64>();
        for (i, word) in words.iter().enumerate() {
            self.extend_by_word(simd, first + i * 64, word, floor);
        }
        self.extend_by_word(simd, first + words.len() * 64, rest, floor);
    }

    /// The same for up to 64 logits.
    #[inline(always)]
    fn extend_by_word<S: Simd>(&mut self, simd: S, first: usize, logits: &[f32], floor: f32) {
        let width = S::f32s::LEN;
        let mut chosen = 0;
        for (i, vector) in logits.chunks_exact(width).enumerate() {
            chosen |= S::f32s::from_slice(simd, vector).simd_ge(floor).to_bitmask() << (i * width);
        }
        if chosen == 0 {
            return;
        }
        // A few are quicker to copy one by one.
        if chosen.count_ones() <= 8 {
            return Ones(chosen).for_each(|at| self.push((first + at) as u32, logits[at]));
        }
        let lanes = S::u32s::from_fn(simd, |lane| lane as u32);
        for (i, vector) in logits.chunks_exact(width).enumerate() {
            let logits = S::f32s::from_slice(simd, vector);
            self.len = self.store::<S>(self.len, lanes + (first + i * width) as u32, logits, logits.simd_ge(floor));
        }
    }

    /// Writes the chosen lanes from position `at` on, and returns the position after them.
    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, tokens: S::u32s, logits: S::f32s, chosen: S::mask32s) -> usize {
        tokens.compress(chosen).store_slice(&mut self.tokens[at..at + S::u32s::LEN]);
        logits.compress(chosen).store_slice(&mut self.logits[at..at + S::f32s::LEN]);
        at + chosen.to_bitmask().count_ones() as usize
    }

    pub(crate) fn max(&mut self) -> f32 {
        dispatch!(self.level, simd => columns(simd, self.logits()).reduce_max())
    }

    pub(crate) fn mass<const ROUGH: bool>(&mut self, weights: Weights<ROUGH>) -> f64 {
        dispatch!(self.level, simd => weights.total(simd, self.logits()))
    }

    /// Where to cut so that the fewest best tokens reach `target`.
    pub(crate) fn find_cut(&mut self, measure: Measure, target: f64) -> Option<Cut> {
        cut(self.level, &self.logits[..self.len], measure, target, self.work)
    }

    /// Keeps the fewest best tokens that reach `target`.
    pub(crate) fn keep_best(&mut self, measure: Measure, target: f64) {
        if let Some(cut) = self.find_cut(measure, target) {
            self.keep(cut.logit, cut.ties);
        }
    }

    /// Keeps the tokens above `floor`, which is above `-inf`, and the first `ties` that equal it.
    pub(crate) fn keep(&mut self, floor: f32, ties: usize) {
        dispatch!(self.level, simd => self.keep_with(simd, floor, ties));
    }

    #[inline(always)]
    fn keep_with<S: Simd>(&mut self, simd: S, floor: f32, mut ties: usize) {
        let width = S::f32s::LEN;
        padded(self.logits, self.len);
        let mut kept = 0;
        for at in (0..self.len).step_by(width) {
            let logits = S::f32s::from_slice(simd, &self.logits[at..at + width]);
            let equal = logits.simd_eq(floor).to_bitmask();
            let count = equal.count_ones() as usize;
            let chosen = if count <= ties {
                logits.simd_ge(floor)
            } else {
                let first = Ones(equal).take(ties).fold(0, |bits, lane| bits | 1 << lane);
                logits.simd_gt(floor) | S::mask32s::from_bitmask(simd, first)
            };
            ties = ties.saturating_sub(count);
            if kept == at && chosen.all_true() {
                kept += width;
                continue;
            }
            kept = self.store::<S>(kept, S::u32s::from_slice(simd, &self.tokens[at..at + width]), logits, chosen);
        }
        self.len = kept;
    }
}
