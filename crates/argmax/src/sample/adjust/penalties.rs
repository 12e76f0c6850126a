//! The rules that do not depend on the order of the last tokens: biases, the three penalties, bans of one token, and
//! `no_repeat_ngram(1)`. They are kept in a table, which changes as a token enters or leaves a window.

use super::entry::saturate;
use super::log::Log;
use super::table::Table;
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(super) struct Penalties {
    table: Table,
    repetition: f32,
    frequency: f32,
    presence: f32,
    /// Whether the frequency and presence penalties count the prompt too.
    counts_prompt: bool,
    /// The penalties' window, or 0 if all are off.
    window: usize,
    /// The window in which every token is forbidden, or 0.
    unigram_window: usize,
}

impl Penalties {
    pub(super) fn new(settings: &Settings, log: &Log) -> Self {
        let Settings {
            repetition_penalty: repetition, frequency_penalty: frequency, presence_penalty: presence, ..
        } = *settings;
        let is_on = repetition != 1.0 || frequency != 0.0 || presence != 0.0;
        let window = if is_on { settings.penalty_window } else { 0 };
        let unigram_window = if settings.no_repeat_ngram == 1 { settings.ngram_window } else { 0 };
        let (table, counts_prompt) = (Table::EMPTY.clone(), settings.penalises_prompt);
        let mut this = Self { table, repetition, frequency, presence, counts_prompt, window, unigram_window };

        settings.biases.iter().for_each(|&(token, bias)| this.set_bias(token, bias));
        for ban in settings.bans.iter().filter(|ban| ban.len() == 1) {
            this.table.update(ban[0], &|entry| entry.bans = 1);
        }
        let len = log.tokens().len();
        (len.saturating_sub(window)..len).for_each(|position| this.count(log, position, 1));
        (len.saturating_sub(unigram_window)..len).for_each(|position| this.count_unigram(log, position, 1));
        this
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    pub(super) fn set_bias(&mut self, token: u32, bias: f32) {
        self.table.update(token, &|entry| entry.bias = bias);
    }

    /// Moves the windows on to the log's last token if `step` is 1, or back from it if `step` is -1.
    #[inline]
    pub(super) fn slide(&mut self, log: &Log, step: i32) {
        let last = log.tokens().len() - 1;
        if self.window > 0 {
            self.count(log, last, step);
            last.checked_sub(self.window).into_iter().for_each(|oldest| self.count(log, oldest, -step));
        }
        if self.unigram_window > 0 {
            self.count_unigram(log, last, step);
            last.checked_sub(self.unigram_window).into_iter().for_each(|oldest| self.count_unigram(log, oldest, -step));
        }
    }

    fn count(&mut self, log: &Log, position: usize, change: i32) {
        let is_prompt = !self.counts_prompt && log.is_prompt(position);
        if is_prompt && self.repetition == 1.0 {
            return;
        }
        self.table.update(log.tokens()[position], &|entry| {
            let count = if is_prompt { &mut entry.prompted } else { &mut entry.generated };
            *count = count.saturating_add_signed(change);
            entry.factor = if entry.prompted > 0 || entry.generated > 0 { self.repetition } else { 1.0 };
            entry.deduction = match entry.generated {
                0 => 0.0,
                times => saturate(f64::from(self.frequency) * f64::from(times) + f64::from(self.presence)),
            };
        });
    }

    fn count_unigram(&mut self, log: &Log, position: usize, change: i32) {
        self.table.update(log.tokens()[position], &|entry| entry.bans = entry.bans.saturating_add_signed(change));
    }
}
