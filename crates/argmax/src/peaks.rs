//! The one pass that reads a whole row: the maximum of each column of each group of blocks.
//!
//! Its inner loop keeps no index and makes no decision, so it runs at the speed of the cache. Everything else uses
//! these maxima to choose the few blocks that are worth a second look.

use core::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::Error;
use crate::format::{Format, LANES, STEP, with_format};
use crate::mask::BlockMask;
use crate::row::{BLOCK, Buffer, Row, WORDS};
use crate::search::{columns, first_nan};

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
fn absorb<S: Simd, F: Format>(simd: S, peaks: &mut F::Peaks<S>, block: &[u8], words: Option<&BlockMask>) {
    for step in 0..BLOCK / STEP {
        let allowed = words.map(|words| &words.as_chunks().0[step]);
        F::absorb(simd, peaks, &block[step * STEP * F::WIDTH..][..STEP * F::WIDTH], allowed);
    }
}
