//! Masks that allow few tokens, and masks made from lists of tokens.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x16};

use super::forbidden::Forbidden;
use super::view::Row;
use crate::error::Error;
use crate::simd::lanes::Ones;
use crate::simd::level::dispatch;

/// The entries in each part of [`Row::for_each_part`].
pub(crate) const PART: usize = 1 << 15;

/// One word of a mask. A list of those that are not zero takes no memory in proportion to the highest token.
#[derive(Clone, Copy)]
pub(crate) struct MaskWord {
    at: u32,
    bits: u32,
}

impl MaskWord {
    /// The words that allow `tokens`, which are sorted.
    pub(crate) fn list(tokens: &[u32]) -> Vec<Self> {
        let bits = |tokens: &[u32]| tokens.iter().fold(0, |bits, token| bits | 1 << (token % 32));
        tokens.chunk_by(|a, b| a / 32 == b / 32).map(|same| Self { at: same[0] / 32, bits: bits(same) }).collect()
    }
}

/// A mask that allows so few tokens that gathering them one by one beats reading the row.
#[derive(Clone, Copy)]
pub(crate) struct SparseMask<'a> {
    row: Row<'a>,
    words: &'a [u32],
}

impl SparseMask<'_> {
    /// Calls `visit` with each token that exists and its logit, in order.
    #[inline]
    pub(crate) fn for_each(self, visit: impl FnMut(usize, f32)) -> Result<(), Error> {
        self.for_each_hiding(|_| false, visit)
    }

    /// As [`Self::for_each`], but a NaN is no error at a token for which `hidden` is true.
    #[inline]
    pub(crate) fn for_each_hiding(
        self,
        hidden: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, f32),
    ) -> Result<(), Error> {
        let row = self.row;
        let mut found = [0; RUNS];
        for run in 0..self.words.len().div_ceil(64) {
            if run % RUNS == 0 {
                nonzero(row.level, &self.words[run * 64..], &mut found);
            }
            for word in Ones(found[run % RUNS]).map(|at| run * 64 + at) {
                let indices = Ones(self.words[word].into()).map(|bit| word * 32 + bit);
                for index in indices.take_while(|&index| index < row.len()) {
                    let logit = row.read(index);
                    if !logit.is_nan() {
                        visit(index, logit);
                    } else if !row.skip_nan && !hidden(index) {
                        return Err(Error::Nan { index });
                    }
                }
            }
        }
        Ok(())
    }
}

/// How many runs of 64 words [`nonzero`] takes at once. With a call for each run, argmax takes a quarter longer.
const RUNS: usize = 32;

/// Writes one bit to `found` for each of `words` that it has room for, set where the word is not zero.
#[inline(never)]
fn nonzero(level: Level, words: &[u32], found: &mut [u64; RUNS]) {
    dispatch!(level, simd => for (run, found) in words.chunks(64).zip(found) {
        let (vectors, rest) = run.as_chunks::<16>();
        let mut bits = rest.iter().rev().fold(0, |bits, &word| bits << 1 | u64::from(word != 0));
        for vector in vectors.iter().rev() {
            bits = bits << 16 | u32x16::load_array_ref(simd, vector).simd_ne(0).to_bitmask();
        }
        *found = bits;
    });
}

/// Whether `words` have at most `limit` bits set.
#[inline(never)]
fn at_most(level: Level, words: &[u32], limit: usize) -> bool {
    let mut count = 0;
    dispatch!(level, _ => {
        for chunk in words.chunks(128) {
            count += chunk.iter().map(|word| word.count_ones()).sum::<u32>() as usize;
            if count > limit {
                return false;
            }
        }
        true
    })
}

impl<'a> Row<'a> {
    /// The allowed tokens, if they are no more than one in `one_in`.
    #[inline]
    pub(crate) fn sparse(self, one_in: usize) -> Option<SparseMask<'a>> {
        let words = &self.mask()?[..self.len().div_ceil(32)];
        at_most(self.level, words, self.len() / one_in).then_some(SparseMask { row: self, words })
    }

    /// The row under a new mask, kept in `words`, that also leaves out any token that is not `allowed`, and those whose
    /// bits `forbid` clears.
    #[inline(never)]
    pub(crate) fn restricted(
        self,
        allowed: Option<&[MaskWord]>,
        forbid: impl FnOnce(&mut [u32]),
        words: &'a mut [u32],
    ) -> Self {
        let len = self.len().div_ceil(32);
        let words = &mut words[..len];
        match (allowed, self.mask()) {
            (None, None) => words.fill(u32::MAX),
            (None, Some(mask)) => words.copy_from_slice(&mask[..len]),
            (Some(allowed), mask) => {
                words.fill(0);
                for &MaskWord { at, bits } in allowed.iter().take_while(|word| (word.at as usize) < len) {
                    words[at as usize] = mask.map_or(bits, |mask| bits & mask[at as usize]);
                }
            }
        }
        forbid(words);
        self.with_mask(words)
    }

    /// Calls `visit` with consecutive parts of [`PART`] entries that leave out `forbidden`, and each part's first token.
    ///
    /// This is how a list becomes a mask where there is nowhere to keep a whole one.
    #[inline]
    pub(crate) fn for_each_part(
        self,
        forbidden: &Forbidden<'_>,
        mut visit: impl FnMut(Row<'_>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut words = None;
        for first in (0..self.len()).step_by(PART) {
            let mut part = self.slice(first..first + PART.min(self.len() - first));
            if !forbidden.is_empty() {
                let words = words.get_or_insert([0; PART / 32]);
                part = part.restricted(None, |words| forbidden.apply(first, words), words);
            }
            visit(part, first).map_err(|error| match error {
                Error::Nan { index } => Error::Nan { index: first + index },
                other => other,
            })?;
        }
        Ok(())
    }

    /// As [`Self::for_each_part`], but with nothing forbidden the whole row is one part.
    #[inline]
    pub(crate) fn in_parts_if_needed(
        self,
        forbidden: &Forbidden<'_>,
        mut visit: impl FnMut(Row<'_>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if forbidden.is_empty() { visit(self, 0) } else { self.for_each_part(forbidden, visit) }
    }
}
