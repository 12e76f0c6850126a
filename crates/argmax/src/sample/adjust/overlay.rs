//! One row's adjustments: the table, and merged copies of those of its blocks that DRY or a ban touches.

use alloc::vec::Vec;

use super::entry::Entry;
use super::losses::{BAN, Losses};
use super::table::Table;
use crate::simd::lanes::BLOCK;

/// The words of [`Overlay::touched`].
const WORDS: usize = 64;

/// Working memory for one row's adjustments. Results never depend on what it held before.
#[derive(Clone, Default)]
pub(crate) struct Overlay {
    losses: Losses,
    /// For [`Repeats::for_each`](super::repeats::Repeats::for_each).
    matches: Vec<u32>,
    /// By token.
    entries: Vec<Entry>,
    /// A bit for each block, set if the block may be in `entries`. Blocks a million tokens apart share one.
    touched: Vec<u64>,
}

impl Overlay {
    /// Starts a row of `len` entries, and returns the list to fill and room for the matches of `positions`. It makes room
    /// for `most` losses to be merged with `table`, so that how much is allocated does not depend on which tokens repeat.
    #[inline]
    pub(super) fn start(
        &mut self,
        table: &Table,
        len: usize,
        most: usize,
        positions: usize,
    ) -> (&mut Losses, &mut [u32]) {
        self.losses.start(len, most);
        self.entries.clear();
        self.entries.reserve(most.min(len) + table.capacity());
        self.touched.resize(WORDS, 0);
        if self.matches.len() < positions {
            self.matches = alloc::vec![0; positions];
        }
        (&mut self.losses, &mut self.matches)
    }

    /// Merges the list with `table`.
    #[inline]
    pub(super) fn finish<'a>(&'a mut self, table: &'a Table, len: usize) -> Adjustments<'a> {
        let losses = self.losses.largest();
        if losses.is_empty() {
            return Adjustments::of(table, len);
        }
        self.touched.fill(0);
        for losses in losses.chunk_by(|a, b| a.0 as usize / BLOCK == b.0 as usize / BLOCK) {
            let block = losses[0].0 as usize / BLOCK;
            let mut rest = table.entries(block);
            for &(token, loss) in losses {
                let mut entry = Entry::new(token);
                while let Some(&next) = rest.first().filter(|next| next.token <= token) {
                    if next.token == token {
                        entry = next
                    } else {
                        self.entries.push(next)
                    }
                    rest = &rest[1..];
                }
                if loss == BAN {
                    entry.bans = 1;
                } else {
                    entry.deduction = (entry.deduction + loss).min(f32::MAX);
                }
                self.entries.push(entry);
            }
            self.entries.extend_from_slice(rest);
            self.touched[block / 64 % WORDS] |= 1 << (block % 64);
        }
        Adjustments { merged: &self.entries, touched: &self.touched, ..Adjustments::of(table, len) }
    }
}

/// What applies to each logit of one row.
#[derive(Clone, Copy)]
pub(crate) struct Adjustments<'a> {
    table: &'a Table,
    merged: &'a [Entry],
    touched: &'a [u64],
    blocks: usize,
}

impl<'a> Adjustments<'a> {
    pub(crate) const NONE: Adjustments<'static> = Adjustments::of(Table::EMPTY, 0);

    /// The table alone, for a row of `len` entries.
    #[inline]
    pub(super) const fn of(table: &'a Table, len: usize) -> Self {
        Self { table, merged: &[], touched: &[], blocks: len.div_ceil(BLOCK) }
    }

    /// At least the number of tokens that are adjusted, and at most twice that.
    #[inline]
    pub(crate) fn count(self) -> usize {
        self.table.len() + self.merged.len()
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.count() == 0
    }

    /// If this is false, no logit is raised.
    #[inline]
    pub(crate) fn may_rise(self) -> bool {
        !self.table.rising().is_empty()
    }

    /// A block's entries, one for each token, by token. Some may be past the row's end.
    #[inline(always)]
    pub(crate) fn entries(self, block: usize) -> &'a [Entry] {
        self.may_be_merged(block).then(|| self.merged(block)).flatten().unwrap_or_else(|| self.table.entries(block))
    }

    #[inline(always)]
    fn may_be_merged(self, block: usize) -> bool {
        self.touched.get(block / 64 % WORDS).is_some_and(|word| word >> (block % 64) & 1 == 1)
    }

    fn merged(self, block: usize) -> Option<&'a [Entry]> {
        let rest = &self.merged[self.merged.partition_point(|entry| (entry.token as usize / BLOCK) < block)..];
        let entries = &rest[..rest.partition_point(|entry| entry.token as usize / BLOCK == block)];
        (!entries.is_empty()).then_some(entries)
    }

    /// The row's blocks that hold an entry which [may rise](Entry::may_rise), each once. Their order is arbitrary, so
    /// no result may depend on it.
    #[inline]
    pub(crate) fn rising(self) -> impl Iterator<Item = usize> + 'a {
        // Merging only lowers logits, so it can take a block off the table's list but not add one.
        let listed = self.table.rising().iter().copied();
        listed.filter(move |&block| block < self.blocks && self.entries(block).iter().any(Entry::may_rise))
    }

    /// One logit, adjusted.
    #[inline(always)]
    pub(crate) fn apply(self, token: u32, logit: f32) -> f32 {
        if self.may_be_merged(token as usize / BLOCK)
            && let Ok(at) = self.merged.binary_search_by_key(&token, |entry| entry.token)
        {
            return self.merged[at].apply(logit);
        }
        self.table.apply(token, logit)
    }
}
