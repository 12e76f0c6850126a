//! A row as the sampler sees it: a block at a time, after the adjustments.

use crate::row::{Row, count_read};
use crate::sample::adjust::{Adjustments, Entry};
use crate::simd::blend::{BlockMask, WORDS};
use crate::simd::lanes::{BLOCK, Block, Buffer, LANES, NO_ENTRIES, Vector};

pub(crate) struct AdjustedRow<'a> {
    pub(crate) row: Row<'a>,
    pub(crate) adjustments: Adjustments<'a>,
    /// Where `row` starts in the whole row, if it is a part of one.
    first_block: usize,
    /// What XTC has dropped: every entry that ranks before this index and logit.
    pub(super) ceiling: Option<(usize, f32)>,
    buffers: &'a mut [Buffer; 2],
    mask: BlockMask,
}

/// A block's logits for summing, where their places do not matter. The adjusted ones are listed apart, so that a block of
/// `f32` can be summed where it lies, with no copy.
pub(super) struct Terms<'a> {
    /// Those that `mask` does not allow are to be left out.
    pub(super) stored: &'a [Vector],
    pub(super) mask: Option<&'a BlockMask>,
    /// The adjusted ones, which `mask` hides in `stored`.
    pub(super) adjusted: &'a [Vector],
}

impl<'a> AdjustedRow<'a> {
    /// `row` starts at token `first`.
    #[inline(always)]
    pub(crate) fn new(row: Row<'a>, first: usize, adjustments: Adjustments<'a>, buffers: &'a mut [Buffer; 2]) -> Self {
        debug_assert!(first.is_multiple_of(BLOCK));
        Self { row, adjustments, first_block: first / BLOCK, ceiling: None, buffers, mask: [0; WORDS] }
    }

    /// The adjustments of one block.
    #[inline(always)]
    pub(super) fn entries(&self, block: usize) -> &'a [Entry] {
        self.adjustments.entries(self.first_block + block)
    }

    /// The blocks in which an adjustment may raise a logit.
    pub(super) fn rising(&self) -> impl Iterator<Item = usize> + use<'a> {
        let (first, blocks) = (self.first_block, self.row.blocks());
        self.adjustments.rising().filter_map(move |block| block.checked_sub(first).filter(|&block| block < blocks))
    }

    /// Whether an adjustment forbids the entry at `index`, so that its logit does not matter.
    pub(crate) fn forbids(&self, index: usize) -> bool {
        self.adjust(index, 0.0) == f32::NEG_INFINITY
    }

    /// What becomes of `logit` at `index`.
    #[inline(always)]
    pub(crate) fn adjust(&self, index: usize, logit: f32) -> f32 {
        self.adjustments.apply((self.first_block * BLOCK + index) as u32, logit)
    }

    /// One logit, or `-inf` if it does not exist.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> f32 {
        let Some(logit) = self.row.get(index) else { return f32::NEG_INFINITY };
        let logit = if self.adjustments.is_empty() { logit } else { self.adjust(index, logit) };
        self.ceiling.map_or(logit, |ceiling| under(ceiling, index, logit))
    }

    /// A block's logits, with `-inf` for those that do not exist.
    #[inline(always)]
    pub(crate) fn block(&mut self, block: usize) -> &[Vector] {
        let entries = self.entries(block);
        if entries.is_empty() && self.ceiling.is_none() { self.unadjusted(block) } else { self.copy(block, entries) }
    }

    /// A copy of a block, with its adjustments, `entries`, and under the ceiling.
    #[inline(never)]
    fn copy(&mut self, block: usize, entries: &[Entry]) -> &[Vector] {
        let vectors = self.row.copy(block, &mut self.buffers[0]);
        let logits = vectors.as_flattened_mut();
        for entry in entries {
            if let Some(logit) = logits.get_mut(entry.token as usize % BLOCK) {
                *logit = entry.apply(*logit);
            }
        }
        if let Some((index, max)) = self.ceiling {
            let (before, rest) = logits.split_at_mut(index.saturating_sub(block * BLOCK).min(logits.len()));
            before.iter_mut().for_each(|logit| *logit = under((1, max), 0, *logit));
            rest.iter_mut().for_each(|logit| *logit = under((0, max), 0, *logit));
        }
        vectors
    }

    /// A block's logits before the adjustments.
    #[inline(always)]
    pub(super) fn unadjusted(&mut self, block: usize) -> &[Vector] {
        self.row.block(block, &mut self.buffers[0])
    }

    /// The whole blocks where they lie, if nothing in the row is converted, masked or adjusted. Otherwise none.
    #[inline(always)]
    pub(super) fn plain_blocks(&self) -> &'a [Block] {
        if self.adjustments.is_empty() && self.ceiling.is_none() { self.row.plain_blocks() } else { &[] }
    }

    /// The logits of [`Self::block`], for summing. `plain` is [`Self::plain_blocks`], which a loop finds once.
    #[inline(always)]
    pub(super) fn terms(&mut self, plain: &'a [Block], block: usize) -> Terms<'_> {
        if let Some(stored) = plain.get(block) {
            count_read();
            return Terms { stored, mask: None, adjusted: &[] };
        }
        self.other_terms(block)
    }

    #[inline(never)]
    fn other_terms(&mut self, block: usize) -> Terms<'_> {
        if self.ceiling.is_some() {
            return Terms { stored: self.block(block), mask: None, adjusted: &[] };
        }
        let entries = self.entries(block);
        let [buffer, Buffer(adjusted)] = self.buffers;
        let (stored, mask) = self.row.stored(block).unwrap_or_else(|| (self.row.decode(block, buffer), None));
        if entries.is_empty() {
            return Terms { stored, mask, adjusted: &[] };
        }
        let allowed = mask.unwrap_or(&[u32::MAX; WORDS]);
        self.mask = *allowed;
        let last = (entries.len() - 1) / LANES;
        adjusted[last] = NO_ENTRIES;
        for (entry, slot) in entries.iter().zip(adjusted.as_flattened_mut()) {
            let at = entry.token as usize % BLOCK;
            let logit = stored.as_flattened().get(at).filter(|_| allowed[at / 32] >> (at % 32) & 1 == 1);
            *slot = logit.map_or(f32::NEG_INFINITY, |&logit| entry.apply(logit));
            self.mask[at / 32] &= !(1 << (at % 32));
        }
        Terms { stored, mask: Some(&self.mask), adjusted: &adjusted[..=last] }
    }
}

/// `logit`, or `-inf` if at `index` it ranks before `ceiling`.
#[inline(always)]
fn under(ceiling: (usize, f32), index: usize, logit: f32) -> f32 {
    if logit > ceiling.1 || (logit == ceiling.1 && index < ceiling.0) { f32::NEG_INFINITY } else { logit }
}
