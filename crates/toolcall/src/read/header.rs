//! The header of one of gpt-oss's messages, which is read as fields between markers.

use std::mem;

use super::Context;
use super::name::is_in_name;
use crate::input::{Halt, Input};

/// The first three label the field after them, the fourth begins a body, and the rest end one.
pub(crate) const MESSAGE_MARKERS: [&str; 7] =
    ["<|start|>", "<|channel|>", "<|constrain|>", "<|message|>", "<|end|>", "<|call|>", "<|return|>"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// Whether the field that is held follows a marker that labels it.
    is_labelled: bool,
    pub(crate) is_call: bool,
}

impl Header {
    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        loop {
            let (text, marker) = input.until(&MESSAGE_MARKERS);
            cx.held.push_str(text);
            let marker = input.take(marker?.len());
            let (is_label, is_body) = (MESSAGE_MARKERS[..3].contains(&marker), marker == MESSAGE_MARKERS[3]);

            let field = mem::take(&mut cx.held);
            let stray = self.stray(&field, is_label || is_body);
            let recipient = field[..stray].split_whitespace().find_map(|word| word.strip_prefix("to="));
            let name = recipient.map(|name| name.strip_prefix("functions.").unwrap_or(name)).unwrap_or_default();
            if !self.is_call && !name.is_empty() && name.chars().all(is_in_name) {
                cx.begin(name, "");
                self.is_call = true;
            }
            cx.output.text(&field[stray..]);
            if is_body {
                return Ok(());
            }
            *self = Self { is_labelled: is_label, is_call: self.is_call && is_label && marker != MESSAGE_MARKERS[0] };
        }
    }

    /// Drops what is held of a header that is cut short.
    pub(crate) fn give_up(&self, cx: &mut Context) {
        cx.held.drain(..self.stray(&cx.held, false));
    }

    /// Where a field stops being part of a header, because the model left out a marker. The rest is text.
    fn stray(&self, field: &str, header_goes_on: bool) -> usize {
        let head = &field[..field.find('{').unwrap_or(field.len())];
        let mut words = head.split_whitespace();
        let first = words.next().unwrap_or_default();
        let is_begun =
            head.len() == field.len() && ["to=", "assistant"].iter().any(|word| word.starts_with(head.trim()));
        if !(self.is_labelled || is_begun || first.starts_with("to=") || first == "assistant" && header_goes_on) {
            return 0;
        }
        // Besides its first word and a recipient, a field may have a type.
        let mut others = words.filter(|word| !word.starts_with("to=") && !"to=".starts_with(word));
        match others.next() {
            Some(word) if !header_goes_on && (others.next().is_some() || !word.chars().all(char::is_alphanumeric)) => {
                word.as_ptr().addr() - field.as_ptr().addr()
            }
            _ => head.len(),
        }
    }
}
