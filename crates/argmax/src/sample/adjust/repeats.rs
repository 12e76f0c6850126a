//! Finds the tokens that would continue a repeat, for DRY and `no_repeat_ngram`.
//!
//! A position's *match* is the number of tokens before it that equal the last tokens of the history. Only matches of at
//! least `shortest` count. So, as in an LZ77 compressor, each position is chained to the previous one that has the same
//! hash of the tokens before it, and a row walks only the chain of the history's end. Matches come from comparing tokens,
//! so a collision of hashes costs only time.
//!
//! Observing or rewinding a token takes constant time. A row takes one step for each position of the chain that is in the
//! window: a few in ordinary text, and at worst every one. The Z algorithm keeps the comparisons linear too.

use alloc::vec;
use alloc::vec::Vec;

/// There are 2^12 chains.
const CHAIN_BITS: u32 = 12;

/// The most tokens that are hashed.
const HASHED: usize = 8;

/// A match that is this long is compared this many tokens at a time.
const STRIDE: usize = 32;

/// Ends a chain. Position 0 has no tokens before it, so it is in none.
const END: u32 = 0;

#[derive(Clone, Debug)]
pub(super) struct Repeats {
    window: usize,
    /// The shortest match that counts: at least 1.
    shortest: usize,
    /// The newest position of each chain.
    heads: Vec<u32>,
    /// For each position of the history, the one before it in its chain.
    links: Vec<u32>,
}

impl Repeats {
    /// An index of no tokens, or `None` if no repeat fits in the window.
    pub(super) fn new(window: usize, shortest: usize) -> Option<Self> {
        (1..window).contains(&shortest).then(|| Self {
            window,
            shortest,
            heads: vec![END; 1 << CHAIN_BITS],
            links: Vec::new(),
        })
    }

    /// Takes in the last token of `history`. Unless it `counts`, it will not be found, though a match may run through it.
    pub(super) fn push(&mut self, history: &[u32], counts: bool) {
        let last = history.len() - 1;
        let chain = self.chain(&history[..last]).filter(|_| counts);
        self.links.push(chain.map_or(END, |chain| core::mem::replace(&mut self.heads[chain], last as u32)));
    }

    /// Undoes [`push`](Self::push) of the same `history`.
    pub(super) fn pop(&mut self, history: &[u32]) {
        let (last, link) = (history.len() - 1, self.links.pop().unwrap_or(END));
        if let Some(chain) = self.chain(&history[..last]).filter(|&chain| self.heads[chain] == last as u32) {
            self.heads[chain] = link;
        }
    }

    /// Calls `found` with each token that follows a match in the window, and that match's length. A token may be found
    /// several times, and its longest match is among them. `matches` is working memory, as long as `history`.
    #[inline(never)]
    pub(super) fn for_each(&self, history: &[u32], matches: &mut [u32], mut found: impl FnMut(u32, usize)) {
        let Some(chain) = self.chain(history) else { return };
        let (shortest, hashed, links) = (self.shortest, self.hashed(), &self.links[..]);
        let start = history.len().saturating_sub(self.window);
        let window = &history[start..];
        // These are distances from the history's end, as are the indices of `matches`. The match that reaches furthest
        // back so far covers `near..far`.
        let (mut near, mut far) = (0, 0);
        let mut position = self.heads[chain] as usize;
        while position >= start + shortest && far < window.len() {
            let distance = history.len() - position;
            // Within `near..far` the tokens are a copy of the history's end, so this position has a twin at `distance -
            // near`, with the same token. If the copy covers the hashed tokens, the twin came earlier in this chain.
            let copied = far.saturating_sub(distance);
            let length = match (copied >= hashed).then(|| matches[distance - near] as usize) {
                // The match ends where the twin's or the copy does, whichever is sooner.
                Some(twin) if twin != copied => twin.min(copied),
                twin => {
                    let rest = &window[..window.len() - twin.unwrap_or(0)];
                    twin.unwrap_or(0) + common_suffix(&rest[..rest.len() - distance], rest)
                }
            };
            // A match that ends within the copy is no longer than the twin's, so it need not be reported.
            if length > copied {
                (near, far) = (distance, distance + length);
                if length >= shortest {
                    found(history[position], length);
                }
            }
            matches[distance] = length as u32;
            position = links[position] as usize;
        }
    }

    fn hashed(&self) -> usize {
        self.shortest.min(HASHED)
    }

    /// The chain of the position that follows `before`, if there is room for a match.
    #[inline]
    fn chain(&self, before: &[u32]) -> Option<usize> {
        let tokens = (before.len() >= self.shortest).then(|| &before[before.len() - self.hashed()..])?;
        let hash = tokens.iter().fold(0, |hash: u32, token| (hash.rotate_left(15) ^ token).wrapping_mul(0x9E37_79B1));
        Some((hash >> (u32::BITS - CHAIN_BITS)) as usize)
    }
}

/// How many of the last tokens of `a` and `b` are equal.
#[inline(always)]
fn common_suffix(a: &[u32], b: &[u32]) -> usize {
    let mut length = 0;
    while length < a.len().min(b.len()) && a[a.len() - 1 - length] == b[b.len() - 1 - length] {
        length += 1;
        if length == STRIDE {
            length = equal_strides(a, b) * STRIDE;
        }
    }
    length
}

/// How many of the last strides of `a` and `b` are equal.
#[inline(never)]
fn equal_strides(a: &[u32], b: &[u32]) -> usize {
    let pairs = a.as_rchunks::<STRIDE>().1.iter().rev().zip(b.as_rchunks::<STRIDE>().1.iter().rev());
    // With no early exit, a stride is a few vector comparisons.
    pairs.take_while(|(a, b)| a.iter().zip(*b).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0).count()
}
