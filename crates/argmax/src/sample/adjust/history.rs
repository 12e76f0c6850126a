//! A request's tokens so far, and the state of each rule that depends on them.

use alloc::vec::Vec;

use super::bans::Bans;
use super::dry::Dry;
use super::log::Log;
use super::overlay::{Adjustments, BAN, Overlay};
use super::penalties::Penalties;
use super::repeats::{Repeats, Shape};
use crate::settings::Settings;

#[derive(Clone)]
pub(crate) struct History {
    log: Log,
    penalties: Penalties,
    dry: Option<Dry>,
    /// For `no_repeat_ngram` of 2 or more.
    ngrams: Option<Repeats>,
    bans: Bans,
    /// Sorted.
    end_tokens: Vec<u32>,
    first_bans: Vec<u32>,
    min_tokens: usize,
    min_length: usize,
}

impl History {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self::with(settings, Log::default(), None, None)
    }

    /// Keeps the tokens and rebuilds the rules, which undoes [`set_bias`](Self::set_bias).
    pub(crate) fn set(&mut self, settings: &Settings) {
        *self = Self::with(settings, core::mem::take(&mut self.log), self.dry.take(), self.ngrams.take());
    }

    /// The rules for `log`. The old ones, `dry` and `ngrams`, may have an index of it that is worth keeping.
    fn with(settings: &Settings, log: Log, dry: Option<Dry>, ngrams: Option<Repeats>) -> Self {
        // A token completes an n-gram if it has followed the last n - 1 tokens before.
        let context = settings.no_repeat_ngram.saturating_sub(1);
        let shape = Shape { window: settings.ngram_window, shortest: context, longest: context };
        Self {
            penalties: Penalties::new(settings, &log),
            dry: Dry::new(settings, log.tokens(), dry),
            ngrams: if context > 0 { Repeats::new(shape, log.tokens(), ngrams) } else { None },
            bans: Bans::new(&settings.bans),
            end_tokens: settings.end_tokens.clone(),
            first_bans: settings.first_bans.clone(),
            min_tokens: settings.min_tokens,
            min_length: settings.min_length,
            log,
        }
    }

    /// Replaces a token's bias with one that is finite or `-inf`. 0 leaves it as if it had never had one.
    pub(crate) fn set_bias(&mut self, token: u32, bias: f32) {
        self.penalties.set_bias(token, bias);
    }

    pub(crate) fn observe_prompt(&mut self, token: u32) {
        self.push(token, true);
    }

    #[inline]
    pub(crate) fn observe(&mut self, token: u32) {
        self.push(token, false);
    }

    /// Forgets up to `n` generated tokens, newest first. Prompt tokens that came after them are observed again.
    pub(crate) fn rewind(&mut self, n: usize) {
        let (kept, mut prompt) = (self.generated().saturating_sub(n), Vec::new());
        while self.generated() > kept {
            self.penalties.slide(&self.log, -1);
            self.dry.iter_mut().for_each(|dry| dry.pop(self.log.tokens()));
            self.ngrams.iter_mut().for_each(|ngrams| ngrams.pop(self.log.tokens()));
            prompt.extend(self.log.pop());
        }
        prompt.into_iter().rev().for_each(|token| self.observe_prompt(token));
    }

    #[inline(always)]
    fn push(&mut self, token: u32, is_prompt: bool) {
        self.log.push(token, is_prompt);
        self.penalties.slide(&self.log, 1);
        self.dry.iter_mut().for_each(|dry| dry.push(self.log.tokens()));
        self.ngrams.iter_mut().for_each(|ngrams| ngrams.push(self.log.tokens()));
    }

    /// The number of tokens, the prompt's included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.log.tokens().len()
    }

    #[inline]
    pub(crate) fn generated(&self) -> usize {
        self.log.generated()
    }

    #[inline]
    pub(crate) fn is_end(&self, token: u32) -> bool {
        self.end_tokens.binary_search(&token).is_ok()
    }

    /// The end tokens, if `min_tokens` or `min_length` forbids them yet.
    #[inline]
    pub(crate) fn early_ends(&self) -> &[u32] {
        if self.generated() < self.min_tokens || self.len() < self.min_length { &self.end_tokens } else { &[] }
    }

    /// What applies to the next token, for a row of `len` entries. `ends` are forbidden too.
    #[inline(always)]
    pub(crate) fn adjustments<'a>(&'a self, len: usize, ends: &[u32], overlay: &'a mut Overlay) -> Adjustments<'a> {
        let first = if self.generated() == 0 { &self.first_bans[..] } else { &[] };
        if self.dry.is_none() && self.ngrams.is_none() && self.bans.len() + ends.len() + first.len() == 0 {
            return Adjustments::of(self.penalties.table(), len);
        }
        self.merged(len, [ends, first], overlay)
    }

    /// The table of penalties, merged with the rules that depend on the last tokens and with two lists of `banned` ones.
    #[inline(never)]
    fn merged<'a>(&'a self, len: usize, banned: [&[u32]; 2], overlay: &'a mut Overlay) -> Adjustments<'a> {
        let (table, history) = (self.penalties.table(), self.log.tokens());
        // DRY and n-grams each name a token at most once, and only one that is in the history.
        let repeats =
            (usize::from(self.dry.is_some()) + usize::from(self.ngrams.is_some())) * self.log.capacity().min(len);
        let losses = overlay.start(table, repeats + self.bans.len() + self.end_tokens.len() + self.first_bans.len());
        let mut lose = |token: u32, loss: f32| losses.extend(((token as usize) < len).then_some((token, loss)));
        self.dry.iter().for_each(|dry| dry.for_each(history, &mut lose));
        self.ngrams.iter().for_each(|ngrams| ngrams.for_each(history, history.len(), |token, _| lose(token, BAN)));
        self.bans.for_each(history, |token| lose(token, BAN));
        banned.into_iter().flatten().for_each(|&token| lose(token, BAN));
        overlay.finish(table, len)
    }
}
