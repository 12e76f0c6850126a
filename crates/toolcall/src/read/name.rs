//! From an opening marker to the arguments: a call's name, and its id.

use super::{Reader, State, gemma, tagged};
use crate::input::{Halt, Input};
use crate::row::{Naming, Shape};

#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// The call's own marker, after a section's.
    Marker,
    Word,
    Separator,
}

impl Reader {
    pub(super) fn name(&mut self, stage: Stage, input: &mut Input<'_>) -> Result<State, Halt> {
        let row = self.row;
        // Where a format has no separator, the arguments' own first marker ends the name.
        let ends = match (row.shape, row.naming) {
            (_, Naming::ThenId(marker)) if self.call.name.is_empty() => [row.separator, marker],
            (Shape::Tagged, _) if row.separator.is_empty() => [row.key[0], row.call[1]],
            (Shape::Gemma, _) => ["{", ""],
            _ => [row.separator, ""],
        };
        Ok(State::Name(match stage {
            Stage::Marker => self.expect(input, &[row.call[0]]).map(|_| Stage::Word)?,
            Stage::Word if row.call[0].ends_with('"') => {
                if self.hold_until(input, &["\"", "\n", row.section[0], row.call[0]])? != "\"" {
                    return Err(Halt::Text);
                }
                self.begin_named()?;
                input.take(1);
                return Ok(State::Tagged(tagged::Stage::Separator));
            }
            Stage::Word if self.call.word.is_empty() && input.first()?.is_whitespace() => {
                self.held.push_str(input.take_while(char::is_whitespace));
                // As in "between <tool_call> and </tool_call>".
                (self.call.word, self.call.is_doubtful) = (self.held.len()..self.held.len(), true);
                Stage::Word
            }
            Stage::Word => {
                self.held.push_str(input.take_while(|next| is_in_name(next) && !ends[0].starts_with(next)));
                self.call.word.end = self.held.len();
                input.first().map(|_| Stage::Separator)?
            }
            Stage::Separator => {
                let marker = self.find(input, &ends)?;
                if row.naming == Naming::ThenId(marker) && !self.call.word.is_empty() {
                    self.call.name = self.held[self.call.word.clone()].to_owned();
                    return self.expect(input, &[marker]).map(|_| State::Name(Stage::Word));
                }
                self.begin_named()?;
                input.take(row.separator.len());
                return Ok(match row.shape {
                    Shape::Tagged => State::Tagged(tagged::Stage::KeyOrEnd),
                    Shape::Gemma => State::Gemma(gemma::Stage::Structure),
                    _ => State::Json,
                });
            }
        }))
    }

    /// Starts the call whose name or id is the word.
    pub(super) fn begin_named(&mut self) -> Result<(), Halt> {
        let (word, first) = (&*self.held[self.call.word.clone()].to_owned(), std::mem::take(&mut self.call.name));
        let (name, id) = match (self.row.shape, self.row.naming) {
            _ if !first.is_empty() => (&*first, word),
            (_, Naming::InId) => {
                let name = word.strip_prefix("functions.").unwrap_or(word);
                (name.trim_end_matches(|digit: char| digit.is_ascii_digit()).strip_suffix(':').unwrap_or(name), word)
            }
            (Shape::Gemma, _) => (word.strip_prefix("call:").or(word.strip_prefix(':')).unwrap_or_default(), ""),
            _ => (word, ""),
        };
        // A word with an id or a prefix is no prose.
        let is_prose = self.call.is_doubtful && name == word && !self.tools.contains(name);
        (!name.is_empty() && !is_prose).then(|| self.begin(name, id)).ok_or(Halt::Text)
    }
}

/// Whether an unquoted name may have this character. Markers begin with the two brackets.
pub(super) fn is_in_name(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, '<' | '[')
}
