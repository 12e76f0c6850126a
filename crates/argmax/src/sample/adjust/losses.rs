//! What DRY and the bans take from one row's logits: a list in any order, reduced to each token's largest loss.

use alloc::vec::Vec;

use crate::settings::sort_by_token;

/// The loss that stands for a ban. Any other is finite, and above 0.
pub(super) const BAN: f32 = f32::INFINITY;

/// A list with a loss for at least one in this many of the row's tokens is quicker to spread over the row than to sort.
const DENSE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Losses {
    list: Vec<(u32, f32)>,
    /// A loss for each token of the row. Between calls all are 0.
    spread: Vec<f32>,
    row_len: usize,
}

impl Losses {
    /// Empties the list, and makes room for `most` losses in a row of `row_len` entries.
    #[inline]
    pub(super) fn start(&mut self, row_len: usize, most: usize) {
        self.list.clear();
        self.list.reserve(most);
        self.row_len = row_len;
        if most >= row_len / DENSE && self.spread.len() < row_len {
            self.spread = alloc::vec![0.0; row_len];
        }
    }

    /// A token outside the row is skipped.
    #[inline(always)]
    pub(super) fn push(&mut self, token: u32, loss: f32) {
        if (token as usize) < self.row_len {
            self.list.push((token, loss));
        }
    }

    /// Each token's largest loss, by token.
    #[inline]
    pub(super) fn largest(&mut self) -> &[(u32, f32)] {
        if self.list.len() > self.row_len / DENSE {
            self.spread_and_gather();
        } else {
            sort_by_token(&mut self.list);
            self.list.dedup_by_key(|&mut (token, _)| token);
        }
        &self.list
    }

    #[inline(never)]
    fn spread_and_gather(&mut self) {
        let (list, spread) = (&mut self.list[..], &mut self.spread[..self.row_len]);
        for &(token, loss) in &*list {
            let largest = &mut spread[token as usize];
            *largest = if loss > *largest { loss } else { *largest };
        }
        // Whether a token has a loss takes no branch, since it cannot be predicted.
        let mut kept = 0;
        for (token, loss) in (0..).zip(spread) {
            let Some(slot) = list.get_mut(kept) else { break };
            *slot = (token, core::mem::take(loss));
            kept += usize::from(slot.1 > 0.0);
        }
        self.list.truncate(kept);
    }
}
