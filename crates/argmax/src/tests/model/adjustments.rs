//! Biases, penalties, DRY and bans, by walking over the whole history.

use std::collections::BTreeMap;
use std::vec::Vec;

use crate::settings::Settings;

/// A token of the history, and whether it was generated.
pub(crate) type Observed = (u32, bool);

/// What the settings do to one token.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Adjustment {
    bias: f64,
    repetition: Option<f32>,
    /// The frequency and presence penalties.
    penalty: f32,
    dry: f32,
    is_banned: bool,
}

impl Adjustment {
    /// This is in `f32`, as logits are, so that it makes the same ties.
    pub(crate) fn apply(&self, logit: f32) -> f32 {
        if self.is_banned || self.bias == f64::NEG_INFINITY {
            return f32::NEG_INFINITY;
        }
        let (biased, factor) = (logit + finite(self.bias as f32), self.repetition.unwrap_or(1.0));
        let adjusted = if biased > 0.0 { biased / factor } else { biased * factor } - finite(self.penalty + self.dry);
        if logit.is_finite() { finite(adjusted) } else { logit }
    }
}

fn finite(x: f32) -> f32 {
    x.clamp(f32::MIN, f32::MAX)
}

pub(crate) fn last<T>(items: &[T], window: usize) -> &[T] {
    &items[items.len().saturating_sub(window)..]
}

/// For each position of `window`, its token and how many tokens before it match the window's end.
fn matches(window: &[u32]) -> impl Iterator<Item = (u32, usize)> {
    let length = |at: usize| window[..at].iter().rev().zip(window.iter().rev()).take_while(|(a, b)| a == b).count();
    (0..window.len()).map(move |at| (window[at], length(at)))
}

/// Each token that a rule names after `history`, and what happens to it.
pub(crate) fn adjustments(settings: &Settings, history: &[Observed]) -> BTreeMap<u32, Adjustment> {
    let tokens: Vec<u32> = history.iter().map(|&(token, _)| token).collect();
    let mut all = BTreeMap::<u32, Adjustment>::new();
    settings.biases.iter().for_each(|&(token, bias)| all.entry(token).or_default().bias += f64::from(bias));

    let [frequency, presence] = [settings.frequency_penalty, settings.presence_penalty].map(f64::from);
    let mut counts = BTreeMap::new();
    for &(token, is_generated) in last(history, settings.penalty_window) {
        let is_counted = is_generated || settings.penalises_prompt;
        if settings.repetition_penalty != 1.0 || is_counted && (frequency != 0.0 || presence != 0.0) {
            *counts.entry(token).or_insert(0.0) += f64::from(is_counted);
        }
    }
    for (token, count) in counts {
        let adjustment = all.entry(token).or_default();
        adjustment.repetition = Some(settings.repetition_penalty);
        adjustment.penalty = if count > 0.0 { finite((frequency * count + presence) as f32) } else { 0.0 };
    }

    let window = last(&tokens, if settings.dry_multiplier > 0.0 { settings.dry_window } else { 0 });
    let cap = window.iter().rev().take_while(|token| !settings.dry_breakers.contains(token)).count();
    for (token, length) in matches(window).filter(|(token, _)| !settings.dry_breakers.contains(token)) {
        if let Some(excess) = length.min(cap).checked_sub(settings.dry_allowed_length) {
            let penalty = f64::from(settings.dry_multiplier) * f64::from(settings.dry_base).powf(excess as f64);
            let adjustment = all.entry(token).or_default();
            adjustment.dry = adjustment.dry.max(finite(penalty as f32));
        }
    }

    let window = last(&tokens, if settings.no_repeat_ngram > 0 { settings.ngram_window } else { 0 });
    let ngrams = matches(window).filter(|&(_, length)| length + 1 >= settings.no_repeat_ngram).map(|(token, _)| token);
    let may_begin_a_ban = |&&(_, is_generated): &&Observed| is_generated || !settings.bans_skip_prompt;
    let bannable = last(&tokens, history.iter().rev().take_while(may_begin_a_ban).count());
    let bans =
        settings.bans.iter().filter(|ban| bannable.ends_with(&ban[..ban.len() - 1])).map(|ban| ban[ban.len() - 1]);
    let generated = history.iter().filter(|&&(_, is_generated)| is_generated).count();
    let ends =
        settings.end_tokens.iter().filter(|_| generated < settings.min_tokens || history.len() < settings.min_length);
    let early = ends.chain(settings.first_bans.iter().filter(|_| generated == 0)).copied();
    ngrams.chain(bans).chain(early).for_each(|token| all.entry(token).or_default().is_banned = true);
    all
}
