//! Gemma's arguments, which are rewritten as JSON and then checked as that.

use super::{Reader, State};
use crate::input::{Halt, Input};
use crate::json::{At, PYTHON, is_space};

/// It opens and closes a string, which has no escapes.
const QUOTE: &str = "<|\"|>";

#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// One character or word at a time. JSON's own strings pass this way too.
    Structure,
    BareKey,
    String,
}

impl Reader {
    pub(super) fn gemma(&mut self, stage: Stage, input: &mut Input<'_>) -> Result<State, Halt> {
        let next = &input.rest[..input.first()?.len_utf8()];
        let (is_outside, at) = (!self.call.json.is_in_string(), self.call.json.at);
        let (text, json, stage) = match stage {
            Stage::String => {
                let (text, marker) = input.until(&[QUOTE]);
                self.output.escaped(text);
                (marker?, "\"", Stage::Structure)
            }
            Stage::BareKey => {
                if self.hold_until(input, &[":", QUOTE, self.row.call[0], self.row.call[1]])? != ":" {
                    return Err(Halt::Broken);
                }
                self.call.json.push("\"");
                self.output.arguments("\"");
                self.output.escaped(self.held.trim_end_matches(is_space));
                self.held.clear();
                (":", "\":", Stage::Structure)
            }
            _ if is_outside && input.marker_at(0, &[QUOTE])?.is_some() => (QUOTE, "\"", Stage::String),
            _ if matches!(at, At::Key | At::KeyOrEnd) && !" \n\r\t\"{}[],".contains(next) => ("", "", Stage::BareKey),
            _ => match PYTHON.iter().find(|words| is_outside && words.0.starts_with(next)) {
                Some(&(python, json)) => (input.marker_at(0, &[python])?.ok_or(Halt::Broken)?, json, stage),
                None => (next, next, stage),
            },
        };
        if !self.call.json.push(json) {
            return Err(Halt::Broken);
        }
        input.take(text.len());
        if self.call.json.is_whole() {
            self.output.complete(json)
        } else {
            self.output.arguments(json)
        }
        Ok(if self.call.json.is_whole() { self.end_call() } else { State::Gemma(stage) })
    }
}
