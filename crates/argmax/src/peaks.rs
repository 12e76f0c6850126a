//! The one pass that reads a whole row: the maximum of each column of each group of blocks.
//!
//! Its inner loop keeps no index and makes no decision, so it runs at the speed of the cache. Everything else uses
//! these maxima to choose the few blocks that are worth a second look.

use crate::Error;
use crate::format::{Format, LANES, STEP, with_format};
use crate::mask::step_bits;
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
    /// Cuts the row into groups of `group` blocks, writes each one's peaks to `out`, and returns the part written.
    pub(crate) fn peaks<'o>(&self, group: usize, out: &'o mut [Peaks]) -> Result<&'o mut [Peaks], Error> {
        let out = &mut out[..self.blocks().div_ceil(group)];
        with_format!(self.dtype, F => dispatch!(self.level, simd => self.scan::<_, F>(simd, group, out)))?;
        // A short last block goes the careful way.
        let whole = self.len / BLOCK;
        if let Some(last) = out.last_mut().filter(|_| whole < self.blocks()) {
            let before = if whole.is_multiple_of(group) { NO_PEAKS } else { *last };
            *last = self.careful_peaks(whole..whole + 1, before)?;
        }
        Ok(out)
    }

    #[inline(always)]
    fn scan<S: Simd, F: Format>(&self, simd: S, group: usize, out: &mut [Peaks]) -> Result<(), Error> {
        let whole = self.len / BLOCK;
        let mut blocks = self.bytes[..whole * BLOCK * F::WIDTH].chunks_exact(BLOCK * F::WIDTH);
        let mut masks = self.mask.map(|mask| mask.as_chunks::<WORDS>().0.iter());
        let quantization = self.quantization;
        for (i, out) in out[..whole.div_ceil(group)].iter_mut().enumerate() {
            let mut peaks = F::start(simd);
            let blocks = blocks.by_ref().take(group);
            match &mut masks {
                None => {
                    for block in blocks {
                        absorb::<S, F>(simd, &mut peaks, block, None);
                    }
                }
                Some(masks) => {
                    for (block, words) in blocks.zip(masks) {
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
                None => *out = self.careful_peaks(i * group..whole.min((i + 1) * group), NO_PEAKS)?,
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
        let allowed = words.map(|words| step_bits(words, step));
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
