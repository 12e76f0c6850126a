//! Argmax: the best of a few groups of blocks, then a search of that group alone.

use fearless_simd::{Simd, dispatch};

use crate::Error;
use crate::format::{Format, STEP, with_format};
use crate::mask::joined;
use crate::peaks::NO_PEAKS;
use crate::row::{BLOCK, Row};
use crate::search::highest;

const GROUPS: usize = 24;

impl Row<'_> {
    /// The first maximum and its logit, among the entries that exist and are not in `forbidden`.
    pub(crate) fn best(self, forbidden: &[u32]) -> Result<(usize, f32), Error> {
        let mut best: Option<(usize, f32)> = None;
        let mut offer = |index: usize, entry: f32| {
            if best.is_none_or(|(_, max)| entry > max) {
                best = Some((index, entry));
            }
        };
        self.raw().for_each_part(forbidden, |part, first| {
            if let Some(few) = part.few(512 / part.dtype.width()) {
                return few.for_each(|index, entry| offer(first + index, entry));
            }
            let group = part.blocks().div_ceil(GROUPS).max(1);
            let mut peaks = [NO_PEAKS; GROUPS];
            let peaks = part.peaks(group, &mut peaks)?;
            let found = dispatch!(part.level, simd => {
                let (winner, max) = highest(simd, peaks);
                with_format!(part.dtype, F => part.find::<_, F>(simd, winner * group * BLOCK, max)).map(|index| (index, max))
            });
            found.into_iter().for_each(|(index, entry)| offer(first + index, entry));
            Ok(())
        })?;
        best.map(|(index, entry)| (index, self.quantization.apply(entry))).ok_or(Error::Empty)
    }

    /// The first entry from `start` on that exists and equals `max`.
    ///
    /// This looks past the winning group only if `max` is the type's lowest value, standing for a masked entry.
    #[inline(always)]
    fn find<S: Simd, F: Format>(&self, simd: S, start: usize, max: f32) -> Option<usize> {
        let steps = self.bytes[start * F::WIDTH..self.len * F::WIDTH].chunks_exact(STEP * F::WIDTH);
        let mut at = start;
        for step in steps {
            let mut found = F::equal(simd, step, max);
            if found != 0 {
                found &= self.mask.map_or(u64::MAX, |mask| joined(mask.as_chunks().0[at / STEP]));
                if found != 0 {
                    return Some(at + found.trailing_zeros() as usize);
                }
            }
            at += STEP;
        }
        (at..self.len).find(|&index| self.get(index) == Some(max))
    }
}
