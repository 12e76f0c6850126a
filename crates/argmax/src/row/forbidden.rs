//! What a caller rules out on top of a row's own mask.

#[derive(Clone, Copy)]
pub(crate) struct Forbidden<'a> {
    /// Tokens, in any order.
    pub(crate) lists: [&'a [u32]; 2],
    /// A second mask of allowed tokens. The row ends where it does, or sooner.
    pub(crate) mask: Option<&'a [u32]>,
}

impl Forbidden<'_> {
    pub(crate) const NONE: Self = Self { lists: [&[]; 2], mask: None };

    /// The number of tokens in the lists.
    #[inline]
    pub(crate) fn listed(&self) -> usize {
        self.lists[0].len() + self.lists[1].len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.listed() == 0 && self.mask.is_none()
    }

    /// Whether it rules out `token`, which is in the row.
    pub(crate) fn contains(&self, token: u32) -> bool {
        self.lists.iter().any(|list| list.contains(&token))
            || self.mask.is_some_and(|mask| mask[token as usize / 32] >> (token % 32) & 1 == 0)
    }

    /// Clears the bits of the forbidden tokens in `words`, a mask of the row from token `first` on.
    pub(crate) fn apply(&self, first: usize, words: &mut [u32]) {
        for list in self.lists {
            clear(words, list.iter().filter_map(|&token| (token as usize).checked_sub(first)));
        }
        if let Some(mask) = self.mask {
            words.iter_mut().zip(&mask[first / 32..]).for_each(|(word, allowed)| *word &= allowed);
        }
    }
}

/// Clears the bits of `words` at `indices`. Those past its end are skipped.
#[inline]
pub(crate) fn clear(words: &mut [u32], indices: impl Iterator<Item = usize>) {
    for index in indices {
        if let Some(word) = words.get_mut(index / 32) {
            *word &= !(1 << (index % 32));
        }
    }
}
