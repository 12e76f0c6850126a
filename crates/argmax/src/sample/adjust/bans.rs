//! Banned sequences of two or more tokens.
//!
//! A ban is a *context* and the token that may not follow it. The bans are sorted by their contexts read backwards, so
//! those that match the history's last `depth` tokens are a range, which each earlier token narrows. That needs no state
//! to rewind, and reads no further back than the longest partial match.

use alloc::vec::Vec;
use core::ops::Range;

use crate::settings::into_set;

/// How many tokens are compared at once along a long match.
const STRIDE: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Bans {
    /// The contexts, end to end.
    contexts: Vec<u32>,
    /// Each ban's range in `contexts`, and its last token.
    bans: Vec<(Range<usize>, u32)>,
}

impl Bans {
    pub(super) fn new(sequences: &[Vec<u32>]) -> Self {
        let split = sequences.iter().filter_map(|sequence| sequence.split_last());
        let reversed = |(&last, context): (&u32, &[u32])| (context.iter().rev().copied().collect(), last);
        let split: Vec<(Vec<u32>, u32)> = split.filter(|(_, context)| !context.is_empty()).map(reversed).collect();
        let (mut contexts, mut bans) = (Vec::new(), Vec::with_capacity(split.len()));
        for (reversed, last) in into_set(split) {
            contexts.extend(reversed.iter().rev());
            bans.push((contexts.len() - reversed.len()..contexts.len(), last));
        }
        Self { contexts, bans }
    }

    pub(super) fn len(&self) -> usize {
        self.bans.len()
    }

    /// Calls `forbid` with the last token of each ban whose context ends `history`.
    pub(super) fn for_each(&self, history: &[u32], mut forbid: impl FnMut(u32)) {
        let (mut bans, mut depth) = (&self.bans[..], 0);
        while let (Some(first), Some(last)) = (bans.first(), bans.last()) {
            // What is left of a context, and of the history, before the `depth` tokens that match.
            let unmatched = |ban: &(Range<usize>, u32)| &self.contexts[ban.0.start..ban.0.end - depth];
            let rest = &history[..history.len() - depth];
            let stride = rest.last_chunk::<STRIDE>();
            if unmatched(first).is_empty() {
                forbid(first.1);
                bans = &bans[1..];
            } else if stride.is_some_and(|stride| [first, last].iter().all(|ban| unmatched(ban).ends_with(stride))) {
                // The bans between two that match do too.
                depth += STRIDE;
            } else {
                bans = &bans[bans.partition_point(|ban| unmatched(ban).last() < rest.last())..];
                bans = &bans[..bans.partition_point(|ban| unmatched(ban).last() == rest.last())];
                depth += 1;
            }
        }
    }
}
