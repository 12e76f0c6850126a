//! A row as the sampler sees it: a block at a time, after biases and penalties.

use crate::format::LANES;
use crate::history::History;
use crate::mask::BlockMask;
use crate::row::{BLOCK, Buffer, Row, WORDS};

pub(crate) struct Adjusted<'a> {
    pub(crate) row: Row<'a>,
    pub(crate) history: &'a History,
    buffers: &'a mut [Buffer; 2],
    mask: BlockMask,
}

/// A block's logits in two lists, each of whole vectors. A sum needs no more, and this way `f32` is never copied.
pub(crate) struct Terms<'a> {
    /// Those that `mask` does not allow are to be left out.
    pub(crate) stored: &'a [f32],
    pub(crate) mask: Option<&'a BlockMask>,
    /// The ones with a bias or a penalty, which `mask` hides in `stored`.
    pub(crate) adjusted: &'a [f32],
}

impl<'a> Adjusted<'a> {
    pub(crate) fn new(row: Row<'a>, history: &'a History, buffers: &'a mut [Buffer; 2]) -> Self {
        Self { row, history, buffers, mask: [0; WORDS] }
    }

    /// A block's logits, with `-inf` for those that do not exist, in whole vectors.
    #[inline(always)]
    pub(crate) fn block(&mut self, block: usize) -> &[f32] {
        let entries = self.history.entries(block);
        if entries.is_empty() {
            return self.row.block(block, &mut self.buffers[0]);
        }
        let logits = self.row.decode(block, &mut self.buffers[0]);
        for entry in entries {
            if let Some(logit) = logits.get_mut(entry.token as usize % BLOCK) {
                *logit = entry.apply(*logit);
            }
        }
        logits
    }

    /// The same logits, for summing.
    #[inline(always)]
    pub(crate) fn terms(&mut self, block: usize) -> Terms<'_> {
        let [buffer, Buffer(adjusted)] = self.buffers;
        let (stored, mask) = match self.row.stored(block) {
            Some(stored) => (stored, self.row.mask.map(|mask| &mask.as_chunks().0[block])),
            None => (&*self.row.decode(block, buffer), None),
        };
        let entries = self.history.entries(block);
        let count = entries.len();
        if count == 0 {
            return Terms { stored, mask, adjusted: &[] };
        }
        let allowed = mask.unwrap_or(&[u32::MAX; WORDS]);
        self.mask = *allowed;
        let adjusted = &mut adjusted[..count.next_multiple_of(LANES)];
        adjusted[(count - 1) / LANES * LANES..][..LANES].fill(f32::NEG_INFINITY);
        for (entry, slot) in entries.iter().zip(&mut *adjusted) {
            let at = entry.token as usize % BLOCK;
            let logit = stored.get(at).filter(|_| allowed[at / 32] >> (at % 32) & 1 == 1);
            *slot = logit.map_or(f32::NEG_INFINITY, |&logit| entry.apply(logit));
            self.mask[at / 32] &= !(1 << (at % 32));
        }
        Terms { stored, mask: Some(&self.mask), adjusted }
    }
}
