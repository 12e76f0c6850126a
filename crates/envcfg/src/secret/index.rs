//! The text of a report, indexed so that one pass over each secret finds all of its occurrences.
//!
//! Each byte of the text starts a *window*: the next [`WINDOW`] bytes, as a big-endian number. In sorted order, the
//! windows that start with a pattern are adjacent, and a binary search finds them. Nothing is stored for a pattern that
//! does not occur, so memory follows the report and not the secrets.

use std::collections::BTreeSet;

/// Text that shares this many bytes in a row with a secret is hidden. It is longer than `https://`.
pub(super) const WINDOW: usize = 12;

/// Where a pattern is hidden. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    /// Only as a whole word in a message, because values often contain it by chance: `1`, `true`, or the key `user`.
    Word,
    Message,
    Anywhere,
}

/// For each length from 1 to [`WINDOW`], where that much of a window is hidden.
pub(super) type Marks = [Option<Match>; WINDOW];

pub(super) struct Index {
    /// Sorted, and each only once.
    windows: Vec<u128>,
    marks: Vec<Marks>,
    /// Whether any window starts with each pair of bytes. That spares most of a secret the binary search.
    pairs: Vec<bool>,
}

impl Index {
    pub(super) fn new(texts: &BTreeSet<&str>) -> Self {
        let mut windows = Vec::with_capacity(texts.iter().map(|text| text.len()).sum());
        windows.extend(texts.iter().flat_map(|text| (0..text.len()).map(|at| window(&text.as_bytes()[at..]))));
        windows.sort_unstable();
        windows.dedup();
        let mut pairs = vec![false; 1 << 16];
        windows.iter().for_each(|window| pairs[(window >> 112) as usize] = true);
        Self { marks: vec![Marks::default(); windows.len()], windows, pairs }
    }

    /// Marks where `pattern` occurs, or any [`WINDOW`] bytes of a longer one, and says whether it does.
    pub(super) fn mark(&mut self, pattern: &str, kind: Match) -> bool {
        let (length, mut occurs) = (pattern.len().clamp(1, WINDOW), false);
        let may_occur =
            |bytes: &&[u8]| bytes.first_chunk().is_none_or(|&pair| self.pairs[usize::from(u16::from_be_bytes(pair))]);
        for first in pattern.as_bytes().windows(length).filter(may_occur).map(window) {
            let last = first | u128::MAX >> (8 * length);
            let start = self.windows.partition_point(|&window| window < first);
            for at in (start..self.windows.len()).take_while(|&at| self.windows[at] <= last) {
                occurs = true;
                let mark = &mut self.marks[at][length - 1];
                // These windows are always marked together, so a repeated pattern need not visit the rest.
                if *mark >= Some(kind) {
                    break;
                }
                *mark = Some(kind);
            }
        }
        occurs
    }

    /// The marks of the window that `text` starts with. Text that was never indexed is hidden, to be safe.
    pub(super) fn marks(&self, text: &[u8]) -> Marks {
        let found = self.windows.binary_search(&window(text));
        debug_assert!(found.is_ok(), "every text of the report is indexed");
        found.map_or([Some(Match::Anywhere); WINDOW], |at| self.marks[at])
    }
}

fn window(bytes: &[u8]) -> u128 {
    let (mut padded, length) = ([0; 16], bytes.len().min(WINDOW));
    padded[..length].copy_from_slice(&bytes[..length]);
    u128::from_be_bytes(padded)
}
