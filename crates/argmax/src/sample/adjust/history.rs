//! A request's tokens so far, and the state of each rule that depends on them.

use alloc::vec::Vec;

use super::bans::Bans;
use super::dry::Dry;
use super::log::Log;
use super::losses::BAN;
use super::overlay::{Adjustments, Overlay};
use super::penalties::Penalties;
use super::repeats::Repeats;
use crate::settings::Settings;

#[derive(Clone)]
pub(crate) struct History {
    log: Log,
    penalties: Penalties,
    dry: Option<Dry>,
    /// For `no_repeat_ngram` of 2 or more.
    ngrams: Option<Repeats>,
    bans: Bans,
    bans_skip_prompt: bool,
    /// Sorted.
    end_tokens: Vec<u32>,
    /// Those, and the ones that `ignore_eos` has turned off.
    all_ends: Vec<u32>,
    first_bans: Vec<u32>,
    min_tokens: usize,
    min_length: usize,
}

impl History {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self::with(settings, Log::default())
    }

    /// Keeps the tokens and rebuilds the rules, which undoes [`set_bias`](Self::set_bias).
    pub(crate) fn set(&mut self, settings: &Settings) {
        *self = Self::with(settings, core::mem::take(&mut self.log));
    }

    /// The rules for `log`.
    fn with(settings: &Settings, log: Log) -> Self {
        // A token completes an n-gram if it has followed the last n - 1 tokens before.
        let mut ngrams = Repeats::new(settings.ngram_window, settings.no_repeat_ngram.saturating_sub(1));
        let mut dry = Dry::new(settings);
        let prefixes = || (1..=log.tokens().len()).map(|len| &log.tokens()[..len]);
        dry.iter_mut().for_each(|dry| prefixes().for_each(|history| dry.push(history)));
        ngrams.iter_mut().for_each(|ngrams| prefixes().for_each(|history| ngrams.push(history, true)));
        Self {
            penalties: Penalties::new(settings, &log),
            dry,
            ngrams,
            bans: Bans::new(&settings.bans),
            bans_skip_prompt: settings.bans_skip_prompt,
            end_tokens: settings.end_tokens.clone(),
            all_ends: [&settings.end_tokens[..], &settings.ignored_end_tokens].concat(),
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

    pub(crate) fn break_repeat(&mut self) {
        self.dry.iter_mut().for_each(|dry| dry.break_repeat(self.log.tokens().len()));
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
        self.ngrams.iter_mut().for_each(|ngrams| ngrams.push(self.log.tokens(), true));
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
        if self.generated() < self.min_tokens || self.len() < self.min_length { &self.all_ends } else { &[] }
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
        // DRY and n-grams each name at most one token for each position.
        let rules = usize::from(self.dry.is_some()) + usize::from(self.ngrams.is_some());
        let positions = if rules > 0 { self.log.capacity() } else { 0 };
        let most = rules * positions + self.bans.len() + self.all_ends.len() + self.first_bans.len();
        let (losses, matches) = overlay.start(table, len, most, positions);
        self.dry.iter().for_each(|dry| dry.for_each(history, matches, |token, loss| losses.push(token, loss)));
        self.ngrams.iter().for_each(|ngrams| ngrams.for_each(history, matches, |token, _| losses.push(token, BAN)));
        let bannable = if self.bans_skip_prompt { self.log.since_prompt() } else { history };
        self.bans.for_each(bannable, |token| losses.push(token, BAN));
        banned.into_iter().flatten().for_each(|&token| losses.push(token, BAN));
        overlay.finish(table, len)
    }
}
