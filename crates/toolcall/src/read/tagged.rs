//! Arguments as keys and unquoted values, between tags. A value is held back until it can only be a string.

use super::{Reader, State};
use crate::input::{Halt, Input};
use crate::json::{At, Json, PYTHON, is_space};
use crate::schema::{ANY, FRACTION, QUOTED, STRING, Types, started_by};

/// What comes next.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// What is left of the tag after a quoted name.
    Separator,
    KeyOrEnd,
    Key,
    Opening,
    Padding(Types),
    /// More of a value that is held, and may still have one of these types.
    Value(Types),
    String,
}

impl Reader {
    pub(super) fn tagged(&mut self, stage: Stage, input: &mut Input<'_>) -> Result<State, Halt> {
        let row = self.row;
        Ok(State::Tagged(match stage {
            Stage::Separator => {
                self.expect(input, &[row.separator])?;
                self.held.clear();
                Stage::KeyOrEnd
            }
            Stage::KeyOrEnd => match self.expect(input, &[row.key[0], row.call[1]]) {
                Ok(marker) if marker == row.call[1] => {
                    self.output.complete(if self.call.has_arguments { "}" } else { "{}" });
                    self.due[1] = "";
                    return Ok(self.end_call());
                }
                // A tag that is cut short or misspelt is no text for the user. Anything else may be prose.
                Err(Halt::Text) if input.rest.starts_with('<') => return Err(Halt::Broken),
                marker => marker.map(|_| Stage::Key)?,
            },
            Stage::Key => {
                // Any but the first shows that the key was never closed.
                let markers = [row.key[1], "\n", row.key[0], row.value[1], row.call[1], row.section[0], row.call[0]];
                if self.hold_until(input, &markers)? != row.key[1] {
                    return Err(Halt::Broken);
                }
                self.held.push_str(input.take(row.key[1].len()));
                if row.value[0].is_empty() { self.start_value("") } else { Stage::Opening }
            }
            Stage::Opening => match self.find(input, &[row.value[0], row.stated[0], row.stated[1]]) {
                // The quote was the key's own.
                Err(Halt::Text) if row.key[1] == "\"" => Stage::Key,
                Err(Halt::Text) => return Err(Halt::Broken),
                opening => self.start_value(input.take(opening?.len())),
            },
            Stage::Padding(types) => {
                input.take(usize::from(input.first()? == '\n' && !row.padded_close.is_empty()));
                Stage::Value(types)
            }
            Stage::Value(types) => {
                let (text, marker) = input.until(&[row.padded_close, row.value[1]]);
                self.held.push_str(text);
                let may_be_typed = self.may_be_typed(types, text);
                let marker = if may_be_typed { marker? } else { "" };
                let value = self.held.trim_matches(is_space);
                // To JSON Schema, 3.0 is an integer.
                let is_fraction = || value.parse::<f64>().is_ok_and(|number| number.fract().abs() > 0.0);
                let is_typed = may_be_typed && self.call.json.is_whole() && (types & FRACTION != 0 || !is_fraction());
                if is_typed {
                    self.output.arguments(PYTHON.iter().find(|words| words.0 == value).map_or(value, |words| words.1));
                    input.take(marker.len());
                } else {
                    self.output.arguments("\"");
                    self.output.escaped(&self.held);
                }
                self.held.clear();
                if is_typed { Stage::KeyOrEnd } else { Stage::String }
            }
            Stage::String => {
                let (text, marker) = input.until(&[row.padded_close, row.value[1]]);
                self.output.escaped(text);
                input.take(marker?.len());
                self.output.arguments("\"");
                Stage::KeyOrEnd
            }
        }))
    }

    /// Writes the key, which is the word.
    fn start_value(&mut self, opening: &str) -> Stage {
        let key = &self.held[self.call.word.clone()];
        let types = match opening {
            _ if opening == self.row.value[0] => self.tools.types(self.call.tool, key),
            _ if opening == self.row.stated[0] => STRING,
            _ => ANY | QUOTED,
        };
        self.output.arguments(if self.call.has_arguments { ",\"" } else { "{\"" });
        self.output.escaped(key);
        self.output.arguments("\":");
        self.held.clear();
        (self.call.has_arguments, self.call.json) = (true, Json::default());
        Stage::Padding(types)
    }

    /// Whether a value that goes on with `text` may still be one of `types` other than a string.
    fn may_be_typed(&mut self, types: Types, mut text: &str) -> bool {
        // The checker is still the default until the first character, which chooses it.
        if self.call.json.at == At::Object {
            text = text.trim_start_matches(is_space);
            let Some(first) = text.chars().next() else { return types != STRING };
            let python = PYTHON.iter().find(|words| words.0.starts_with(first));
            self.call.json = Json::argument(python.map_or(At::Value, |words| At::Word(words.0)));
            return types & started_by(text) != 0 && self.call.json.push(text);
        }
        self.call.json.push(text)
    }
}
