//! DRY: a penalty on each token that would continue a repeat, which grows with the repeat's length.

use alloc::vec::Vec;

use super::entry::saturate;
use super::repeats::Repeats;
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(super) struct Dry {
    multiplier: f32,
    base: f32,
    allowed_length: usize,
    /// Sorted.
    breakers: Vec<u32>,
    /// For each breaker in the history, the position after it.
    breaks: Vec<usize>,
    repeats: Repeats,
}

impl Dry {
    /// The rule for an empty history, or `None` if it is off.
    pub(super) fn new(settings: &Settings) -> Option<Self> {
        let Settings { dry_multiplier: multiplier, dry_base: base, dry_allowed_length: allowed_length, .. } = *settings;
        if multiplier == 0.0 {
            return None;
        }
        let (repeats, breakers) = (Repeats::new(settings.dry_window, allowed_length)?, settings.dry_breakers.clone());
        Some(Self { multiplier, base, allowed_length, breakers, breaks: Vec::new(), repeats })
    }

    /// Takes in the last token of `history`.
    pub(super) fn push(&mut self, history: &[u32]) {
        let is_breaker = history.last().is_some_and(|token| self.breakers.binary_search(token).is_ok());
        if is_breaker {
            self.breaks.push(history.len());
        }
        self.repeats.push(history, !is_breaker);
    }

    /// Ends the repeat after the last token of a history of `len` tokens.
    pub(super) fn break_repeat(&mut self, len: usize) {
        if self.breaks.last() != Some(&len) {
            self.breaks.push(len);
        }
    }

    /// Undoes [`push`](Self::push) of the same `history`.
    pub(super) fn pop(&mut self, history: &[u32]) {
        self.breaks.pop_if(|end| *end == history.len());
        self.repeats.pop(history);
    }

    /// Calls `penalise` with each token that would continue a repeat, and a finite penalty. If a token comes several
    /// times, the largest counts. `matches` is working memory, as long as `history`.
    #[inline]
    pub(super) fn for_each(&self, history: &[u32], matches: &mut [u32], mut penalise: impl FnMut(u32, f32)) {
        let unbroken = history.len() - self.breaks.last().unwrap_or(&0);
        if unbroken < self.allowed_length {
            return;
        }
        self.repeats.for_each(history, matches, |token, length| {
            penalise(token, penalty(self.multiplier, self.base, length.min(unbroken) - self.allowed_length));
        });
    }
}

/// `multiplier * base^excess`, at most `f32::MAX`. The power is by squaring, which has the same bits on every CPU.
fn penalty(multiplier: f32, base: f32, mut excess: usize) -> f32 {
    let (mut product, mut power) = (f64::from(multiplier), f64::from(base));
    while excess > 0 {
        product *= if excess % 2 == 1 { power } else { 1.0 };
        (power, excess) = (power * power, excess / 2);
    }
    saturate(product)
}
