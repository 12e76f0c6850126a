//! A row as the kernels see it: bytes, one mask, and blocks that are read as `f32` one at a time.

use core::ops::{Mul, Range, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use super::format::{F32, Format, STEP, joined, with_format};
use crate::dtype::DType;
use crate::simd::blend::{BlockMask, WORDS, masked};
use crate::simd::lanes::{BLOCK, Block, Buffer, DEPTH, LANES, Vector};
use crate::simd::level::dispatch;

#[cfg(test)]
std::thread_local! {
    /// How often a block was read after the pass of column maxima. Tests use it to see that fast paths are taken.
    pub(crate) static BLOCKS_READ: core::cell::Cell<usize> = const { core::cell::Cell::new(0) };
}

#[inline(always)]
pub(crate) fn count_read() {
    #[cfg(test)]
    BLOCKS_READ.set(BLOCKS_READ.get() + 1);
}

/// What turns an integer entry into a logit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantization {
    pub(crate) zero_point: f32,
    pub(crate) scale: f32,
}

impl Quantization {
    pub(crate) const NONE: Self = Self { zero_point: 0.0, scale: 1.0 };

    /// The logits that entries of the format `F` stand for.
    #[inline(always)]
    pub(super) fn apply<F: Format, V: Sub<f32, Output = V> + Mul<f32, Output = V>>(self, entries: V) -> V {
        if F::DTYPE.is_integer() { (entries - self.zero_point) * self.scale } else { entries }
    }
}

/// The bytes and the mask always cover `len` entries: those three fields are set only here, together.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) level: Level,
    pub(crate) skip_nan: bool,
    pub(crate) quantization: Quantization,
    dtype: DType,
    bytes: &'a [u8],
    len: usize,
    mask: Option<&'a [u32]>,
}

impl<'a> Row<'a> {
    #[inline]
    pub(crate) fn new(level: Level, dtype: DType, bytes: &'a [u8]) -> Self {
        let len = bytes.len() / dtype.width();
        Self { level, dtype, bytes, len, mask: None, skip_nan: false, quantization: Quantization::NONE }
    }

    /// A row that claims `len` entries, for testing the limit on the length without the memory.
    #[cfg(all(test, target_pointer_width = "64"))]
    pub(crate) fn claiming(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// The first `len` entries, or all if there are fewer.
    #[inline]
    pub(crate) fn truncated(self, len: usize) -> Self {
        Self { len: self.len.min(len), ..self }
    }

    /// The row under `mask` instead of its own, ending where the mask does.
    #[inline]
    pub(crate) fn with_mask(self, mask: &'a [u32]) -> Self {
        Self { mask: Some(mask), ..self.truncated(mask.len().saturating_mul(32)) }
    }

    /// The entries in `range`, which starts on a block, numbered from 0.
    pub(super) fn slice(self, range: Range<usize>) -> Self {
        debug_assert!(range.start.is_multiple_of(BLOCK) && range.end <= self.len);
        let bytes = &self.bytes[range.start * self.dtype.width()..];
        Self { bytes, len: range.len(), mask: self.mask.map(|mask| &mask[range.start / 32..]), ..self }
    }

    /// The row as it is stored, for ranking: dequantizing keeps the order, but its rounding could make ties.
    #[inline]
    pub(crate) fn raw(self) -> Self {
        Self { quantization: Quantization::NONE, ..self }
    }

    #[inline]
    pub(crate) fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    pub(super) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub(crate) fn mask(&self) -> Option<&'a [u32]> {
        self.mask
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    /// One logit, if it is in the row, allowed and not skipped.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<f32> {
        let allowed = index < self.len && self.mask.is_none_or(|mask| mask[index / 32] >> (index % 32) & 1 == 1);
        if !allowed {
            return None;
        }
        let logit = if self.dtype == DType::F32 { self.read(index) } else { self.read_any(index) };
        (!(self.skip_nan && logit.is_nan())).then_some(logit)
    }

    #[inline(never)]
    fn read_any(&self, index: usize) -> f32 {
        self.read(index)
    }

    /// One logit, whatever the mask says.
    #[inline(always)]
    pub(crate) fn read(&self, index: usize) -> f32 {
        with_format!(self.dtype, F => self.quantization.apply::<F, _>(F::read(&self.bytes[index * F::WIDTH..][..F::WIDTH])))
    }

    /// The first entry of a [`raw`](Self::raw) row, from the block `block` on, that exists and equals `value`.
    #[inline(always)]
    pub(crate) fn find<S: Simd>(&self, simd: S, block: usize, value: f32) -> Option<usize> {
        debug_assert!(self.quantization == Quantization::NONE);
        if self.dtype == DType::F32 { self.find_as::<S, F32>(simd, block, value) } else { self.find_any(block, value) }
    }

    #[inline(never)]
    fn find_any(&self, block: usize, value: f32) -> Option<usize> {
        dispatch!(self.level, simd => with_format!(self.dtype, F => self.find_as::<_, F>(simd, block, value)))
    }

    #[inline(always)]
    fn find_as<S: Simd, F: Format>(&self, simd: S, block: usize, value: f32) -> Option<usize> {
        let mut at = block * BLOCK;
        for step in self.bytes[at * F::WIDTH..self.len * F::WIDTH].chunks_exact(STEP * F::WIDTH) {
            if at.is_multiple_of(BLOCK) {
                count_read();
            }
            let mut found = F::equal(simd, step, value);
            if found != 0 {
                found &= self.mask.map_or(u64::MAX, |mask| joined(mask.as_chunks().0[at / STEP]));
                if found != 0 {
                    return Some(at + found.trailing_zeros() as usize);
                }
            }
            at += STEP;
        }
        (at..self.len).find(|&index| self.get(index) == Some(value))
    }

    /// A block's logits, with `-inf` for those that do not exist.
    #[inline(always)]
    pub(crate) fn block<'b>(&'b self, block: usize, buffer: &'b mut Buffer) -> &'b [Vector] {
        match self.mask.is_none().then(|| self.stored(block)) {
            Some(Some((logits, _))) => logits,
            _ => self.decode(block, buffer),
        }
    }

    /// A whole block where it lies in the row, and its part of the mask, if it needs nothing done to it but masking.
    #[inline(always)]
    pub(crate) fn stored(&self, block: usize) -> Option<(&'a [Vector], Option<&'a BlockMask>)> {
        if self.dtype != DType::F32 || self.skip_nan || block >= self.len / BLOCK {
            return None;
        }
        let logits: &[f32] = bytemuck::try_cast_slice(&self.bytes[block * BLOCK * 4..][..BLOCK * 4]).ok()?;
        count_read();
        Some((logits.as_chunks().0, self.mask.map(|mask| &mask.as_chunks().0[block])))
    }

    /// The whole blocks where they lie, if they need nothing done to them. Otherwise none.
    #[inline(always)]
    pub(crate) fn plain_blocks(&self) -> &'a [Block] {
        let len = if self.is_plain() && !self.skip_nan { self.len / BLOCK } else { 0 };
        bytemuck::try_cast_slice(&self.bytes[..len * size_of::<Block>()]).unwrap_or(&[])
    }

    /// As [`Self::block`], but always in `buffer`.
    #[inline(always)]
    pub(crate) fn copy<'b>(&self, block: usize, buffer: &'b mut Buffer) -> &'b mut [Vector] {
        let Some(Some((logits, _))) = self.mask.is_none().then(|| self.stored(block)) else {
            return self.decode(block, buffer);
        };
        buffer.0.copy_from_slice(logits);
        &mut buffer.0
    }

    /// As [`Self::copy`], with no shortcut for `f32`.
    #[inline(never)]
    pub(crate) fn decode<'b>(&self, block: usize, buffer: &'b mut Buffer) -> &'b mut [Vector] {
        count_read();
        let (start, width) = (block * BLOCK, self.dtype.width());
        let len = (self.len - start).min(BLOCK);
        let bytes = &self.bytes[start * width..][..len * width];
        let mut words = [u32::MAX; WORDS];
        let mask = match self.mask {
            None if len == BLOCK => None,
            Some(mask) if len == BLOCK => Some(&mask.as_chunks().0[block]),
            mask => {
                words
                    .iter_mut()
                    .zip(mask.map_or(&[][..], |mask| &mask[block * WORDS..]))
                    .for_each(|(to, from)| *to = *from);
                Some(&words)
            }
        };
        // Spelt out, so that each case gets a loop with no test in it.
        with_format!(self.dtype, F => dispatch!(self.level, simd => match mask {
            None => self.convert::<_, F>(simd, &bytes[..BLOCK * F::WIDTH], None, buffer),
            Some(mask) => self.convert::<_, F>(simd, bytes, Some(mask), buffer),
        }));
        let vectors = &mut buffer.0[..len.div_ceil(LANES)];
        for (i, logit) in vectors.as_flattened_mut().iter_mut().enumerate().skip(len / LANES * LANES) {
            *logit = self.get(start + i).unwrap_or(f32::NEG_INFINITY);
        }
        if self.skip_nan {
            dispatch!(self.level, simd => for logits in &mut *vectors {
                let vector = f32x16::load_array_ref(simd, logits);
                vector.is_nan().select(f32x16::splat(simd, f32::NEG_INFINITY), vector).store_array(logits);
            });
        }
        vectors
    }

    /// Converts the whole vectors in `bytes`.
    #[inline(always)]
    fn convert<S: Simd, F: Format>(&self, simd: S, bytes: &[u8], mask: Option<&BlockMask>, buffer: &mut Buffer) {
        let quantization = self.quantization;
        for i in 0..(bytes.len() / (LANES * F::WIDTH)).min(DEPTH) {
            let entries = F::load(simd, &bytes[i * LANES * F::WIDTH..][..LANES * F::WIDTH]);
            // The word is shifted here, since `masked` is slow with an index that is not a constant.
            let word = mask.map(|mask| [mask[i / 2] >> (i % 2 * LANES)]);
            masked(quantization.apply::<F, _>(entries), word.as_ref(), 0).store_array(&mut buffer.0[i]);
        }
    }
}
