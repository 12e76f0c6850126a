//! Entries grouped by block and sorted by token, in a few flat vectors so that a clone is cheap.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::block_map::BlockMap;
use super::entry::Entry;
use crate::simd::lanes::BLOCK;

/// Where one block's entries are.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    /// A bit for each token of the block, set if it has an entry.
    present: [u64; 4],
    /// The number of bits set in the words before each.
    before: [u8; 4],
    start: u32,
    len: u16,
    capacity: u16,
    /// How many of the entries may rise. Unless that is 0, the block is at `rising_at` in [`Table::rising`].
    rising: u16,
    rising_at: u32,
}

impl Span {
    /// Whether a token has an entry, and how many of the block's entries come before it.
    #[inline(always)]
    fn find(&self, token: u32) -> (bool, usize) {
        let (word, bit) = (token as usize % BLOCK / 64, 1 << (token % 64));
        let lower = (self.present[word] & (bit - 1)).count_ones() as usize;
        (self.present[word] & bit != 0, usize::from(self.before[word]) + lower)
    }

    /// Notes that a token has gained or lost its entry.
    fn toggle(&mut self, token: u32) {
        self.present[token as usize % BLOCK / 64] ^= 1 << (token % 64);
        self.len = 0;
        for (before, word) in self.before.iter_mut().zip(self.present) {
            (*before, self.len) = (self.len as u8, self.len + word.count_ones() as u16);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    /// A block that outgrows its room moves to the end, with twice as much.
    arena: Vec<Entry>,
    spans: BlockMap<Span>,
    /// The blocks with an entry that may rise, in no order.
    rising: Vec<usize>,
    len: usize,
}

impl Table {
    pub(super) const EMPTY: &Self = &Self { arena: Vec::new(), spans: BlockMap::EMPTY, rising: Vec::new(), len: 0 };

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// How many entries it can hold before it allocates.
    pub(super) fn capacity(&self) -> usize {
        self.arena.capacity()
    }

    pub(super) fn rising(&self) -> &[usize] {
        &self.rising
    }

    /// One logit, adjusted. Whether the token has an entry takes no branch, since it cannot be predicted.
    #[inline(always)]
    pub(super) fn apply(&self, token: u32, logit: f32) -> f32 {
        const NONE: &Entry = &Entry::new(0);
        let Some(span) = self.spans.get(token as usize / BLOCK) else { return logit };
        let (is_present, at) = span.find(token);
        let entry = self.arena.get(span.start as usize + at).unwrap_or(NONE);
        select_unpredictable(is_present, entry, NONE).apply(logit)
    }

    #[inline(always)]
    pub(super) fn entries(&self, block: usize) -> &[Entry] {
        self.spans.get(block).map_or(&[], |span| &self.arena[span.start as usize..][..span.len.into()])
    }

    /// Changes a token's entry. It is made if there is none, and removed if that leaves it unused.
    pub(super) fn update(&mut self, token: u32, change: &dyn Fn(&mut Entry)) {
        let block = token as usize / BLOCK;
        let span = self.spans.get_or_default(block);
        let (start, len) = (span.start as usize, usize::from(span.len));
        let (is_present, at) = span.find(token);
        let mut entry = if is_present { self.arena[start + at] } else { Entry::new(token) };
        let rose = entry.may_rise();
        change(&mut entry);
        match (is_present, entry.is_unused()) {
            (true, false) => self.arena[start + at] = entry,
            (true, true) => {
                self.arena.copy_within(start + at + 1..start + len, start + at);
                span.toggle(token);
                self.len -= 1;
            }
            (false, false) => {
                if span.len == span.capacity {
                    (span.start, span.capacity) = (self.arena.len() as u32, (2 * span.capacity).max(2));
                    self.arena.extend_from_within(start..start + len);
                    self.arena.resize(span.start as usize + usize::from(span.capacity), entry);
                }
                let entries = &mut self.arena[span.start as usize..][..=len];
                entries.copy_within(at..len, at + 1);
                entries[at] = entry;
                span.toggle(token);
                self.len += 1;
            }
            (false, true) => {}
        }
        if rose != entry.may_rise() {
            self.count_rising(block, !rose);
        }
    }

    /// Notes that a block has gained or lost an entry that may rise.
    fn count_rising(&mut self, block: usize, gained: bool) {
        let span = self.spans.get_or_default(block);
        span.rising = if gained { span.rising + 1 } else { span.rising - 1 };
        if gained && span.rising == 1 {
            span.rising_at = self.rising.len() as u32;
            self.rising.push(block);
        } else if span.rising == 0 {
            let at = span.rising_at;
            self.rising.swap_remove(at as usize);
            if let Some(&moved) = self.rising.get(at as usize) {
                self.spans.get_or_default(moved).rising_at = at;
            }
        }
    }
}
