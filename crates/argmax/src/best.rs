//! Argmax.

use crate::Error;
use crate::peaks::{NO_PEAKS, first_reaching, highest};
use crate::row::{BLOCK, Buffer, Row};
use fearless_simd::dispatch;

/// How many groups one round chooses between.
const GROUPS: usize = 16;

impl Row<'_> {
    /// The first maximum and its value, among the entries that exist and are not in `forbidden`.
    pub(crate) fn best(self, forbidden: &[u32]) -> Result<(usize, f32), Error> {
        let mut best: Option<(usize, f32)> = None;
        let mut offer = |index: usize, logit: f32| {
            if best.is_none_or(|(_, max)| logit > max) {
                best = Some((index, logit));
            }
        };
        self.for_each_part(forbidden, |part, first| match part.few(512 / part.dtype.width()) {
            Some(few) => few.for_each(|index, logit| offer(first + index, logit)),
            None => part.narrow_down().map(|found| found.into_iter().for_each(|(i, logit)| offer(first + i, logit))),
        })?;
        best.ok_or(Error::Empty)
    }

    /// Finds the best of a few groups, then the best of a few groups within that one, down to a single block.
    fn narrow_down(&self) -> Result<Option<(usize, f32)>, Error> {
        if self.len == 0 {
            return Ok(None);
        }
        let mut peaks = [NO_PEAKS; GROUPS];
        let mut blocks = 0..self.blocks();
        let max = loop {
            let group = blocks.len().div_ceil(GROUPS);
            let peaks = self.peaks(blocks.clone(), group, &mut peaks)?;
            let (winner, max) = dispatch!(self.level, simd => highest(simd, peaks));
            let start = blocks.start + winner * group;
            blocks = start..(start + group).min(blocks.end);
            if blocks.len() == 1 {
                break max;
            }
        };
        let start = blocks.start * BLOCK;
        let mut buffer = Buffer::new();
        let logits = self.block(blocks.start, &mut buffer);
        let found = dispatch!(self.level, simd => first_reaching(simd, logits, max)).unwrap_or(0);
        // If the maximum is the lowest value there is, it may stand for an entry that does not exist. Then all that
        // do exist are tied, and the first of them wins.
        Ok((start + found..self.len).find_map(|index| Some((index, self.get(index)?))))
    }
}
