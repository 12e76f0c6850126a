//! The header of one of gpt-oss's messages, which is read as fields between markers.

use super::name::is_in_name;
use super::{Reader, State};
use crate::input::{Halt, Input};

/// The first three label the field after them, the fourth begins a body, and the rest end one.
pub(super) const MARKERS: [&str; 7] =
    ["<|start|>", "<|channel|>", "<|constrain|>", "<|message|>", "<|end|>", "<|call|>", "<|return|>"];

impl Reader {
    /// Reads one field, and the marker after it.
    pub(super) fn header(&mut self, is_labelled: bool, input: &mut Input<'_>) -> Result<State, Halt> {
        let marker = self.hold_until(input, &MARKERS)?;
        input.take(marker.len());
        let (field, goes_on) = (std::mem::take(&mut self.held), MARKERS[1..4].contains(&marker));
        let (header, text) = field.split_at(len(&field, is_labelled, goes_on));
        let name = header.split_whitespace().find_map(|word| word.strip_prefix("to=")).unwrap_or_default();
        let name = name.strip_prefix("functions.").unwrap_or(name);
        if self.call.name.is_empty() && !name.is_empty() && name.chars().all(is_in_name) {
            self.begin(name, "");
        }
        self.output.text(text);
        if !goes_on {
            self.end_call();
        }
        Ok(match marker {
            "<|message|>" if self.call.name.is_empty() => State::Text,
            "<|message|>" => State::Json,
            _ => State::Header { is_labelled: MARKERS[..3].contains(&marker) },
        })
    }
}

/// How much of a field is header. The rest is text, before which the model left out a marker.
pub(super) fn len(field: &str, is_labelled: bool, header_goes_on: bool) -> usize {
    let head = &field[..field.find('{').unwrap_or(field.len())];
    let (words, is_recipient) = (head.split_whitespace(), |word: &str| word.starts_with("to="));
    let is_header = is_labelled
        || "to=".starts_with(field.trim())
        || is_recipient(head.trim_start())
        || header_goes_on && words.clone().any(|word| is_recipient(word) || word == "assistant");
    if !is_header {
        return 0;
    }
    // Besides its first word and a recipient, a field may have a type.
    let others = words.skip(1).filter(|word| !is_recipient(word) && !"to=".starts_with(word));
    let is_text =
        |word: &&str| !header_goes_on && (others.clone().count() > 1 || !word.chars().all(char::is_alphanumeric));
    others.clone().next().filter(is_text).map_or(head.len(), |word| word.as_ptr().addr() - field.as_ptr().addr())
}
