//! Grammar masks and lists of forbidden tokens.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, mask16x32, mask32x16, u16x16, u16x32, u32x16};

use crate::Error;
use crate::format::LANES;
use crate::row::{Row, WORDS};

/// The positions of the bits that are set, lowest first.
pub(crate) struct Ones(pub(crate) u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

/// One block's part of a mask.
pub(crate) type BlockMask = [u32; WORDS];

/// The `index`th vector under `mask`, with `-inf` for each logit that is not allowed.
#[inline(always)]
pub(crate) fn masked<S: Simd, const N: usize>(logits: f32x16<S>, mask: Option<&[u32; N]>, index: usize) -> f32x16<S> {
    let Some(mask) = mask else { return logits };
    let (simd, word, shift) = (logits.token(), mask[index / 2 % N], index % 2 * LANES);
    let lowest = f32x16::splat(simd, f32::NEG_INFINITY);
    if S::f32s::LEN == LANES {
        return mask32x16::from_bitmask(simd, (word >> shift).into()).select(logits, lowest);
    }
    // Without mask registers it is quicker to spread a word once, and test other bits of it for each vector.
    let bits = u32x16::from_fn(simd, |lane| 1 << (shift + lane));
    (u32x16::splat(simd, word) & bits).simd_eq(0).select(lowest, logits)
}

/// As [`masked`], for 16-bit entries, with `lowest` in the place of `-inf`.
#[inline(always)]
pub(crate) fn masked_16<S: Simd>(entries: u16x32<S>, mask: Option<&[u32; 2]>, index: usize, lowest: u16) -> u16x32<S> {
    let Some(mask) = mask else { return entries };
    let (simd, lowest) = (entries.token(), u16x32::splat(entries.token(), lowest));
    if S::f32s::LEN == LANES {
        return mask16x32::from_bitmask(simd, mask[index].into()).select(entries, lowest);
    }
    // Each half of the word is spread straight from memory.
    let halves: &[u16; 2] = bytemuck::cast_ref(&mask[index]);
    let low = usize::from(cfg!(target_endian = "big"));
    let spread = u16x16::splat(simd, halves[low]).combine(u16x16::splat(simd, halves[1 - low]));
    (spread & u16x32::from_fn(simd, |lane| 1 << (lane % 16))).simd_eq(0).select(lowest, entries)
}

/// Two neighbouring words of a mask as one.
#[inline(always)]
pub(crate) fn joined([low, high]: [u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// A mask that allows so few tokens that reading them one by one beats reading the row.
#[derive(Clone, Copy)]
pub(crate) struct Few<'a> {
    row: Row<'a>,
    words: &'a [u32],
}

impl Few<'_> {
    /// Calls `visit` with each token that exists and its logit, in order.
    #[inline]
    pub(crate) fn for_each(self, mut visit: impl FnMut(usize, f32)) -> Result<(), Error> {
        let row = self.row;
        for (chunk, words) in self.words.chunks(64).enumerate() {
            for word in Ones(dispatch!(row.level, simd => nonzero(simd, words))) {
                let start = (chunk * 64 + word) * 32;
                for index in Ones(words[word].into()).map(|bit| start + bit).take_while(|&index| index < row.len) {
                    let logit = row.read(index);
                    if !logit.is_nan() {
                        visit(index, logit);
                    } else if !row.skip_nan {
                        return Err(Error::Nan { index });
                    }
                }
            }
        }
        Ok(())
    }
}

/// One bit for each of up to 64 words, set where the word is not zero.
#[inline(always)]
fn nonzero<S: Simd>(simd: S, words: &[u32]) -> u64 {
    let (vectors, rest) = words.as_chunks::<16>();
    let mut bits = rest.iter().rev().fold(0, |bits, &word| bits << 1 | u64::from(word != 0));
    for vector in vectors.iter().rev() {
        bits = bits << 16 | u32x16::load_array_ref(simd, vector).simd_ne(0).to_bitmask();
    }
    bits
}

#[inline(always)]
fn at_most(words: &[u32], limit: usize) -> bool {
    let mut count = 0;
    for chunk in words.chunks(128) {
        count += chunk.iter().map(|word| word.count_ones()).sum::<u32>() as usize;
        if count > limit {
            return false;
        }
    }
    true
}

impl<'a> Row<'a> {
    /// The allowed tokens, if they are no more than one in `one_in`.
    #[inline]
    pub(crate) fn few(self, one_in: usize) -> Option<Few<'a>> {
        let words = &self.mask?[..self.len.div_ceil(32)];
        dispatch!(self.level, _ => at_most(words, self.len / one_in)).then_some(Few { row: self, words })
    }

    /// The row under a new mask, kept in `words`, that also leaves out `tokens`. The row's first entry is token `first`.
    pub(crate) fn without(self, tokens: &[u32], first: usize, words: &'a mut [u32]) -> Self {
        let words = &mut words[..self.len.div_ceil(32)];
        match self.mask {
            Some(mask) => words.copy_from_slice(&mask[..words.len()]),
            None => words.fill(u32::MAX),
        }
        for &token in tokens {
            if let Some(index) = (token as usize).checked_sub(first).filter(|&index| index < self.len) {
                words[index / 32] &= !(1 << (index % 32));
            }
        }
        Self { mask: Some(words), ..self }
    }

    /// Calls `visit` with consecutive parts of the row that leave out `tokens`, and each part's first token.
    ///
    /// This is how a list becomes a mask where there is nowhere to keep a whole one.
    #[inline]
    pub(crate) fn for_each_part(
        self,
        tokens: &[u32],
        mut visit: impl FnMut(Row<'_>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const PART: usize = 1 << 15;
        if tokens.is_empty() {
            return visit(self, 0);
        }
        let mut words = [0; PART / 32];
        for first in (0..self.len).step_by(PART) {
            let part = self.slice(first..first + PART.min(self.len - first));
            visit(part.without(tokens, first, &mut words), first).map_err(|error| match error {
                Error::Nan { index } => Error::Nan { index: first + index },
                other => other,
            })?;
        }
        Ok(())
    }
}
