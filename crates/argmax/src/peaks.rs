//! The one pass that reads a whole row: the maximum of each column of each group of blocks.
//!
//! Its inner loop keeps no index and makes no decision, so it runs at the speed of the cache. Everything else uses
//! these maxima to choose the few blocks that are worth a second look.

use crate::Error;
use crate::format::{Format, LANES, STEP, with_format};
use crate::row::{BLOCK, Buffer, Row, WORDS};
use core::ops::Range;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

/// The maximum of each column.
///
/// Where a column of an integer row has nothing allowed, this may be the type's lowest value instead of `-inf`. So it
/// is an upper bound, and exact whenever it is above that value.
pub(crate) type Peaks = [f32; LANES];

pub(crate) const NO_PEAKS: Peaks = [f32::NEG_INFINITY; LANES];

impl Row<'_> {
    /// Cuts `blocks` into groups of `group`, writes each one's peaks to `out`, and returns the part that it wrote.
    pub(crate) fn peaks<'o>(
        &self,
        blocks: Range<usize>,
        group: usize,
        out: &'o mut [Peaks],
    ) -> Result<&'o mut [Peaks], Error> {
        let out = &mut out[..blocks.len().div_ceil(group)];
        // The short last block of a row goes the careful way.
        let whole = blocks.start..blocks.end.min(self.len / BLOCK).max(blocks.start);
        with_format!(self.dtype, F => match group {
            1 => dispatch!(self.level, simd => self.scan::<_, F>(simd, whole.clone(), 1, out)),
            _ => dispatch!(self.level, simd => self.scan::<_, F>(simd, whole.clone(), group, out)),
        })?;
        if whole.end < blocks.end {
            let last = &mut out[whole.len() / group];
            let before = if whole.len().is_multiple_of(group) { NO_PEAKS } else { *last };
            *last = self.careful_peaks(whole.end..blocks.end, before)?;
        }
        Ok(out)
    }

    #[inline(always)]
    fn scan<S: Simd, F: Format>(
        &self,
        simd: S,
        blocks: Range<usize>,
        group: usize,
        out: &mut [Peaks],
    ) -> Result<(), Error> {
        let Self { bytes, mask, quantization, .. } = *self;
        for (first, out) in blocks.clone().step_by(group).zip(out) {
            let blocks = first..if group == 1 { first + 1 } else { (first + group).min(blocks.end) };
            let bytes =
                bytes[first * BLOCK * F::WIDTH..][..blocks.len() * BLOCK * F::WIDTH].chunks_exact(BLOCK * F::WIDTH);
            let mut peaks = F::start(simd);
            match mask {
                None => {
                    for block in bytes {
                        absorb::<S, F>(simd, &mut peaks, block, None);
                    }
                }
                Some(mask) => {
                    for (block, words) in bytes.zip(mask[first * WORDS..].as_chunks::<WORDS>().0) {
                        if *words == [u32::MAX; WORDS] {
                            absorb::<S, F>(simd, &mut peaks, block, None);
                        } else if *words != [0; WORDS] {
                            absorb::<S, F>(simd, &mut peaks, block, Some(words));
                        }
                    }
                }
            }
            match F::finish(simd, peaks) {
                Some(peaks) if F::DTYPE.is_integer() => quantization.apply(peaks).store_array(out),
                Some(peaks) => peaks.store_array(out),
                None => *out = self.careful_peaks(blocks, NO_PEAKS)?,
            }
        }
        Ok(())
    }

    /// Raises `peaks` by blocks that may be short or hold NaN.
    #[inline(never)]
    fn careful_peaks(&self, blocks: Range<usize>, mut peaks: Peaks) -> Result<Peaks, Error> {
        let mut buffer = Buffer::new();
        for block in blocks {
            let logits = self.block(block, &mut buffer);
            if let Some(at) = dispatch!(self.level, simd => first_nan(simd, logits)) {
                return Err(Error::Nan { index: block * BLOCK + at });
            }
            dispatch!(self.level, simd => columns(simd, logits).max(peaks).store_array(&mut peaks));
        }
        Ok(peaks)
    }
}

#[inline(always)]
fn absorb<S: Simd, F: Format>(simd: S, peaks: &mut F::Peaks<S>, block: &[u8], words: Option<&[u32; WORDS]>) {
    for step in 0..BLOCK / STEP {
        let allowed = words.map(|words| u64::from(words[2 * step]) | u64::from(words[2 * step + 1]) << 32);
        F::absorb(simd, peaks, &block[step * STEP * F::WIDTH..][..STEP * F::WIDTH], allowed);
    }
}

#[inline(always)]
fn first_nan<S: Simd>(simd: S, logits: &[f32]) -> Option<usize> {
    for (i, vector) in logits.as_chunks::<LANES>().0.iter().enumerate() {
        let nan = f32x16::load_array_ref(simd, vector).is_nan();
        if nan.any_true() {
            return Some(i * LANES + nan.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}

/// The maximum of each column of `logits`, which are whole vectors with no NaN.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, logits: &[f32]) -> f32x16<S> {
    let mut max = [f32x16::load_array(simd, NO_PEAKS); 4];
    let (fours, rest) = logits.as_chunks::<LANES>().0.as_chunks::<4>();
    for four in fours {
        for i in 0..4 {
            max[i] = max[i].max(four[i]);
        }
    }
    for vector in rest {
        max[0] = max[0].max(*vector);
    }
    max[0].max(max[1]).max(max[2].max(max[3]))
}

/// The first of `logits`, which are whole vectors, that is at least `floor`.
#[inline(always)]
pub(crate) fn first_reaching<S: Simd>(simd: S, logits: &[f32], floor: f32) -> Option<usize> {
    for (i, vector) in logits.as_chunks::<LANES>().0.iter().enumerate() {
        let reached = f32x16::load_array_ref(simd, vector).simd_ge(floor);
        if reached.any_true() {
            return Some(i * LANES + reached.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}

/// The first of `peaks` that holds their maximum, and that maximum.
#[inline(always)]
pub(crate) fn highest<S: Simd>(simd: S, peaks: &[Peaks]) -> (usize, f32) {
    let max = columns(simd, peaks.as_flattened()).reduce_max();
    (first_reaching(simd, peaks.as_flattened(), max).unwrap_or(0) / LANES, max)
}
