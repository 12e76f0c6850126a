//! A list of candidates and their logits, in the order of their tokens.

use core::mem;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::adjusted::AdjustedRow;
use crate::simd::exp::Exp;
use crate::simd::lanes::{LANES, Ones, Vector, padded};
use crate::simd::level::dispatch;
use crate::simd::search::{column_maxima, count_equal, count_reaching};
use crate::simd::select::{Cut, Measure, cut};
use crate::simd::softmax::Softmax;

/// One entry of the list, as [`TokenList::retain`] shows it.
pub(crate) struct Listed<'w> {
    pub(crate) token: u32,
    pub(crate) logit: f32,
    /// Its position, and the two arrays that [`TokenList::with_notes`] lent.
    pub(crate) at: usize,
    pub(crate) notes: [&'w [f32]; 2],
}

/// `tokens` and `logits` have room for every token of the row and two vectors more, and `work` for twice that.
pub(crate) struct TokenList<'a> {
    level: Level,
    tokens: &'a mut [u32],
    logits: &'a mut [f32],
    work: &'a mut [f32],
    len: usize,
}

impl<'a> TokenList<'a> {
    /// The list of the first `len` of `tokens` and `logits`.
    #[inline]
    pub(super) fn new(
        level: Level,
        tokens: &'a mut [u32],
        logits: &'a mut [f32],
        work: &'a mut [f32],
        len: usize,
    ) -> Self {
        Self { level, tokens, logits, work, len }
    }

    /// Moves the list out, and leaves one with no room.
    #[inline]
    pub(super) fn take(&mut self) -> Self {
        let (tokens, logits, work) =
            (mem::take(&mut self.tokens), mem::take(&mut self.logits), mem::take(&mut self.work));
        Self { tokens, logits, work, ..*self }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Each token and its logit.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.tokens[..self.len].iter().copied().zip(self.logits[..self.len].iter().copied())
    }

    #[inline]
    pub(crate) fn token(&self, at: usize) -> u32 {
        self.tokens[..self.len][at]
    }

    /// A token's logit, or `-inf` if it is not listed.
    pub(crate) fn get(&self, token: u32) -> f32 {
        self.tokens[..self.len].binary_search(&token).map_or(f32::NEG_INFINITY, |at| self.logits[at])
    }

    #[inline(always)]
    pub(super) fn vectors(&mut self) -> &[Vector] {
        padded(self.logits, self.len)
    }

    /// The logits, and two arrays of the same length in which a filter can note something about each.
    #[inline(always)]
    pub(crate) fn with_notes(&mut self) -> (&[Vector], [&mut [Vector]; 2]) {
        let logits = padded(self.logits, self.len);
        let (first, second) = self.work.split_at_mut(logits.len() * LANES);
        (logits, [first, second].map(|notes| &mut notes.as_chunks_mut().0[..logits.len()]))
    }

    #[inline]
    pub(crate) fn into_parts(self) -> (&'a [u32], &'a [Vector]) {
        (&self.tokens[..self.len], padded(self.logits, self.len))
    }

    /// Gives up the list, and returns its memory as room for `len` values.
    pub(crate) fn into_room(self, len: usize) -> &'a mut [Vector] {
        padded(self.logits, len)
    }

    /// Empties the list, and lends out the room for its logits and the `work` that [`cut`] needs for them.
    #[inline]
    pub(super) fn working_memory(&mut self) -> (&mut [f32], &mut [f32]) {
        self.clear();
        (self.logits, self.work)
    }

    #[inline]
    pub(super) fn push(&mut self, token: u32, logit: f32) {
        (self.tokens[self.len], self.logits[self.len]) = (token, logit);
        self.len += 1;
    }

    /// Adds those of a block's logits that are at least `floor`. The block starts at token `first`.
    #[inline(always)]
    pub(super) fn extend<S: Simd>(&mut self, simd: S, first: usize, logits: &[Vector], floor: f32) {
        let (words, rest) = logits.as_flattened().as_chunks::<64>();
        for (i, word) in words.iter().enumerate() {
            self.extend_by_word(simd, first + i * 64, word, floor);
        }
        if !rest.is_empty() {
            self.extend_by_word(simd, first + words.len() * 64, rest, floor);
        }
    }

    /// The same for 16 to 64 logits.
    #[inline(always)]
    fn extend_by_word<S: Simd>(&mut self, simd: S, first: usize, logits: &[f32], floor: f32) {
        let width = S::f32s::LEN;
        let mut chosen = 0;
        for (i, vector) in logits.chunks_exact(width).enumerate() {
            chosen |= S::f32s::from_slice(simd, vector).simd_ge(floor).to_bitmask() << (i * width);
        }
        // A few are quicker to copy one by one. Most words have none or one, which takes no branch.
        if chosen.count_ones() <= 8 {
            let at = chosen.trailing_zeros() as usize % 64;
            (self.tokens[self.len], self.logits[self.len]) = ((first + at) as u32, logits[at]);
            self.len += usize::from(chosen != 0);
            return Ones(chosen & chosen.wrapping_sub(1)).for_each(|at| self.push((first + at) as u32, logits[at]));
        }
        let lanes = S::u32s::from_fn(simd, |lane| lane as u32);
        for (i, vector) in logits.chunks_exact(width).enumerate() {
            let logits = S::f32s::from_slice(simd, vector);
            self.len = self.store::<S>(self.len, lanes + (first + i * width) as u32, logits, logits.simd_ge(floor));
        }
    }

    /// Applies the adjustments of `row`, and drops the tokens that fall below `floor`.
    #[inline(always)]
    pub(super) fn adjust(&mut self, row: &AdjustedRow<'_>, floor: f32) {
        let (tokens, logits) = (&mut self.tokens[..self.len], &mut self.logits[..self.len]);
        for (&token, logit) in tokens.iter().zip(logits) {
            *logit = row.adjust(token as usize, *logit);
        }
        self.keep(floor, usize::MAX);
    }

    /// Writes the chosen lanes from position `at` on, and returns the position after them.
    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, tokens: S::u32s, logits: S::f32s, chosen: S::mask32s) -> usize {
        tokens.compress(chosen).store_slice(&mut self.tokens[at..at + S::u32s::LEN]);
        logits.compress(chosen).store_slice(&mut self.logits[at..at + S::f32s::LEN]);
        at + chosen.to_bitmask().count_ones() as usize
    }

    pub(super) fn max(&mut self) -> f32 {
        dispatch!(self.level, simd => column_maxima(simd, self.vectors()).reduce_max())
    }

    /// The total weight.
    #[inline]
    pub(super) fn mass<E: Exp>(&mut self, softmax: Softmax<E>) -> f64 {
        softmax.total_at(self.level, self.vectors())
    }

    /// How many tokens are above `logit`, or equal to it and before `token`.
    pub(super) fn count_better(&mut self, token: u32, logit: f32) -> usize {
        let before = self.tokens[..self.len].partition_point(|&other| other < token);
        let (level, logits) = (self.level, self.vectors());
        dispatch!(level, simd => count_reaching(simd, logits, logit.next_up()) + count_equal(logits, logit, before))
    }

    /// Keeps the entries for which `keep` is true.
    #[inline]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(Listed<'_>) -> bool) {
        let (first, second) = self.work.split_at(self.len.next_multiple_of(LANES));
        let mut kept = 0;
        for at in 0..self.len {
            let (token, logit) = (self.tokens[at], self.logits[at]);
            (self.tokens[kept], self.logits[kept]) = (token, logit);
            kept += usize::from(keep(Listed { token, logit, at, notes: [first, second] }));
        }
        self.len = kept;
    }

    /// Where to cut so that the fewest best tokens reach `target`.
    #[inline]
    pub(super) fn find_cut(&mut self, measure: Measure, target: f64) -> Option<Cut> {
        cut(self.level, &self.logits[..self.len], measure, target, self.work)
    }

    /// Keeps the fewest best tokens that reach `target`.
    #[inline]
    pub(super) fn keep_best(&mut self, measure: Measure, target: f64) {
        if let Some(cut) = self.find_cut(measure, target) {
            self.keep(cut.logit, cut.ties);
        }
    }

    /// Keeps the tokens above `floor`, which is above `-inf`, and the first `ties` that equal it.
    pub(super) fn keep(&mut self, floor: f32, ties: usize) {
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
