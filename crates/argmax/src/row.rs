//! A row as the kernels see it: bytes, one mask, and blocks that are read as `f32` one at a time.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::DType;
use crate::format::{Format, LANES, with_format};
use crate::mask::{BlockMask, masked};

/// The entries in a block, which is the unit that is skipped or read.
pub(crate) const BLOCK: usize = 256;

/// The mask words in a block.
pub(crate) const WORDS: usize = BLOCK / 32;

/// Room for one block as `f32`.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Buffer(pub(crate) [f32; BLOCK]);

impl Buffer {
    #[inline]
    pub(crate) fn new() -> Self {
        Self([0.0; BLOCK])
    }
}

/// What turns an integer entry into a logit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantization {
    pub(crate) zero_point: f32,
    pub(crate) scale: f32,
}

impl Quantization {
    pub(crate) const NONE: Self = Self { zero_point: 0.0, scale: 1.0 };

    #[inline(always)]
    pub(crate) fn apply<V: core::ops::Sub<f32, Output = V> + core::ops::Mul<f32, Output = V>>(self, entries: V) -> V {
        (entries - self.zero_point) * self.scale
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) level: Level,
    pub(crate) dtype: DType,
    /// At least `len` entries.
    pub(crate) bytes: &'a [u8],
    pub(crate) len: usize,
    /// At least `len` bits.
    pub(crate) mask: Option<&'a [u32]>,
    pub(crate) skip_nan: bool,
    pub(crate) quantization: Quantization,
}

impl<'a> Row<'a> {
    #[inline]
    pub(crate) fn new(level: Level, dtype: DType, bytes: &'a [u8]) -> Self {
        let len = bytes.len() / dtype.width();
        Self { level, dtype, bytes, len, mask: None, skip_nan: false, quantization: Quantization::NONE }
    }

    /// The entries in `range`, which starts on a mask word, numbered from 0.
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        let bytes = &self.bytes[range.start * self.dtype.width()..];
        Self { bytes, len: range.len(), mask: self.mask.map(|mask| &mask[range.start / 32..]), ..self }
    }

    /// The row as it is stored, for ranking: dequantizing keeps the order, but its rounding could make ties.
    #[inline]
    pub(crate) fn raw(self) -> Self {
        Self { quantization: Quantization::NONE, ..self }
    }

    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    /// One logit, if it is in the row, allowed and not skipped.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<f32> {
        let allowed = index < self.len && self.mask.is_none_or(|mask| mask[index / 32] >> (index % 32) & 1 == 1);
        allowed.then(|| self.read(index)).filter(|logit| !(self.skip_nan && logit.is_nan()))
    }

    /// One logit, whatever the mask says.
    #[inline]
    pub(crate) fn read(&self, index: usize) -> f32 {
        let entry = with_format!(self.dtype, F => F::read(&self.bytes[index * F::WIDTH..][..F::WIDTH]));
        self.quantization.apply(entry)
    }

    /// A block's logits, with `-inf` for those that do not exist, in whole vectors.
    #[inline(always)]
    pub(crate) fn block<'b>(&'b self, block: usize, buffer: &'b mut Buffer) -> &'b [f32] {
        self.stored(block).filter(|_| self.mask.is_none()).unwrap_or_else(|| self.decode(block, buffer))
    }

    /// A whole block where it lies in the row, if it needs nothing done to it but masking.
    #[inline(always)]
    pub(crate) fn stored(&self, block: usize) -> Option<&'a [f32]> {
        let plain = self.dtype == DType::F32 && !self.skip_nan && block < self.len / BLOCK;
        if plain { bytemuck::try_cast_slice(&self.bytes[block * BLOCK * 4..][..BLOCK * 4]).ok() } else { None }
    }

    /// As [`Self::block`], but always in `buffer`.
    pub(crate) fn decode<'b>(&self, block: usize, buffer: &'b mut Buffer) -> &'b mut [f32] {
        dispatch!(self.level, simd => with_format!(self.dtype, F => self.decode_as::<_, F>(simd, block, buffer)));
        &mut buffer.0[..(self.len - block * BLOCK).min(BLOCK).next_multiple_of(LANES)]
    }

    #[inline(always)]
    fn decode_as<S: Simd, F: Format>(&self, simd: S, block: usize, buffer: &mut Buffer) {
        let start = block * BLOCK;
        let bytes = &self.bytes[start * F::WIDTH..self.len * F::WIDTH];
        // Spelt out, so that each case gets a loop with no test in it.
        match (bytes.get(..BLOCK * F::WIDTH), self.mask) {
            (Some(bytes), None) => self.convert::<S, F>(simd, bytes, None, buffer),
            (Some(bytes), Some(mask)) => self.convert::<S, F>(simd, bytes, Some(&mask.as_chunks().0[block]), buffer),
            (None, mask) => {
                let len = self.len - start;
                let mut words = [0; WORDS];
                for (i, word) in words[..len.div_ceil(32)].iter_mut().enumerate() {
                    *word = mask.map_or(u32::MAX, |mask| mask[block * WORDS + i]);
                }
                self.convert::<S, F>(simd, bytes, Some(&words), buffer);
                for i in len / LANES * LANES..len.next_multiple_of(LANES) {
                    buffer.0[i] = self.get(start + i).unwrap_or(f32::NEG_INFINITY);
                }
            }
        }
        if self.skip_nan {
            for logits in buffer.0.as_chunks_mut::<LANES>().0 {
                let vector = f32x16::load_array_ref(simd, logits);
                vector.is_nan().select(f32x16::splat(simd, f32::NEG_INFINITY), vector).store_array(logits);
            }
        }
    }

    /// Converts the whole vectors in `bytes`.
    #[inline(always)]
    fn convert<S: Simd, F: Format>(&self, simd: S, bytes: &[u8], mask: Option<&BlockMask>, buffer: &mut Buffer) {
        let quantization = self.quantization;
        for i in 0..(bytes.len() / (LANES * F::WIDTH)).min(BLOCK / LANES) {
            let mut logits = F::load(simd, &bytes[i * LANES * F::WIDTH..][..LANES * F::WIDTH]);
            if F::DTYPE.is_integer() {
                logits = quantization.apply(logits);
            }
            masked(logits, mask, i).store_slice(&mut buffer.0[i * LANES..][..LANES]);
        }
    }
}
