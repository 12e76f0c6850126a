//! Random numbers that are a function of the seed, the forks, the number of rewinds and the position in the text.
//!
//! Those four and a purpose are hashed into the state of a SplitMix64 generator, anew for each token. So a token's numbers
//! do not depend on how many the tokens before it used, and `verify` can get those of a draft again.

use alloc::vec::Vec;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function: one-to-one, and each bit of the input flips about half of those of the result.
#[inline(always)]
fn mix(x: u64) -> u64 {
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A hash of everything that went into `hash`, followed by `word`.
#[inline]
fn absorb(hash: u64, word: u64) -> u64 {
    mix(mix(hash.wrapping_add(GOLDEN_RATIO)) ^ word)
}

/// What a stream of numbers is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// Each attempt at a token has its own numbers. `pick` is attempt 0.
    Attempt(u32),
    /// The numbers that picked the token which was rewound from this position, or else those that `pick` would use now.
    Draft,
    /// Accepting or replacing a draft.
    Verify,
}

#[derive(Clone, Debug)]
pub(super) struct Random {
    /// `None` only without `std`.
    pub(super) seed: Option<u64>,
    /// A hash of the branches taken, in order.
    forks: u64,
    /// It wraps, so numbers come round again after 2^32 rewinds.
    rewinds: u32,
    /// For each generated token, the value of `rewinds` when it was picked or observed, or `None` once `verify` has used
    /// those numbers. A rewind leaves the entries in place, so those past the history's end are the drafts'.
    picked_under: Vec<Option<u32>>,
}

impl Random {
    pub(super) fn new(seed: Option<u64>) -> Self {
        #[cfg(feature = "std")]
        let seed = seed.or_else(|| Some(core::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())));
        Self { seed, forks: 0, rewinds: 0, picked_under: Vec::new() }
    }

    /// Takes `seed` if there is one.
    pub(super) fn reseed(&mut self, seed: Option<u64>) {
        self.seed = seed.or(self.seed);
    }

    pub(super) fn fork(&mut self, branch: u64) {
        self.forks = absorb(self.forks, branch);
        // The parent's drafts are not this branch's.
        self.picked_under.fill(None);
    }

    pub(super) fn rewind(&mut self) {
        self.rewinds = self.rewinds.wrapping_add(1);
    }

    /// Notes that the token at `position` was picked or observed, and so may be rewound as a draft.
    #[inline]
    pub(super) fn note_picked(&mut self, position: usize) {
        self.note(position, Some(self.rewinds));
    }

    /// Discards the drafts from `position` on.
    #[inline]
    pub(super) fn discard_drafts(&mut self, position: usize) {
        self.picked_under.truncate(position);
    }

    /// Notes that `verify` has used the numbers at `position`. A rejection also discards the drafts after it.
    pub(super) fn note_verified(&mut self, position: usize, is_accepted: bool) {
        self.note(position, None);
        if !is_accepted {
            self.discard_drafts(position + 1);
        }
    }

    #[inline]
    fn note(&mut self, position: usize, rewinds: Option<u32>) {
        match self.picked_under.get_mut(position) {
            Some(entry) => *entry = rewinds,
            None => self.picked_under.push(rewinds),
        }
    }

    /// The numbers for the generated token at `position`, if there is a seed.
    #[inline(always)]
    pub(super) fn stream(&self, purpose: Purpose, position: usize) -> Option<Stream> {
        let (rewinds, purpose) = match purpose {
            Purpose::Attempt(attempt) => (self.rewinds, attempt.into()),
            Purpose::Draft => (self.picked_under.get(position).copied().flatten().unwrap_or(self.rewinds), 0),
            Purpose::Verify => (self.rewinds, u64::MAX),
        };
        let step = u64::from(rewinds) << 32 | position as u64;
        Some(Stream([self.forks, step, purpose].into_iter().fold(self.seed?, absorb)))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Stream(u64);

impl Stream {
    #[inline(always)]
    pub(super) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    /// A number in `0.0..1.0`.
    #[inline(always)]
    pub(super) fn uniform(&mut self) -> f64 {
        uniform(self.next())
    }
}

/// A number in `0.0..1.0`, from the upper 53 of `bits`.
#[inline(always)]
pub(super) fn uniform(bits: u64) -> f64 {
    (bits >> 11).cast_signed() as f64 / (1u64 << 53) as f64
}

/// The first of `weights` at which their running total exceeds `target`, and how far into that one the target lies.
/// If rounding leaves the total short, it is the last that has any weight.
#[inline]
pub(super) fn locate(weights: impl Iterator<Item = f64>, target: f64) -> (usize, f64) {
    let (mut before, mut last) = (0.0, 0);
    for (at, weight) in weights.enumerate() {
        if before + weight > target {
            return (at, target - before);
        }
        before += weight;
        last = if weight > 0.0 { at } else { last };
    }
    (last, f64::INFINITY)
}
