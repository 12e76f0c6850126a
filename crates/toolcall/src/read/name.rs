//! From an opening marker to the arguments: a call's name, and its id.

use std::ops::Range;

use super::Context;
use crate::input::{Halt, Input};
use crate::row::{Naming, Row, Shape};

#[derive(Clone, Debug)]
pub(crate) struct Name {
    stage: Stage,
    /// Whether the call lies in a section.
    pub(crate) is_in_section: bool,
    /// Whether this may well be prose, so that only a known tool's name makes it a call.
    is_doubtful: bool,
    /// Where the name or the id that is being read lies in the held text.
    word: Range<usize>,
    /// The name, while the id is being read.
    name: Option<String>,
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Marker,
    Before,
    Word,
    After,
}

impl Name {
    /// For a call whose opening marker, after any white space, comes next.
    pub(crate) fn new(row: &Row, is_in_section: bool) -> Self {
        let is_doubtful = !is_in_section && !row.open[0].is_empty();
        Self { stage: Stage::Marker, is_in_section, is_doubtful, word: 0..0, name: None }
    }

    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        let row = cx.row;
        // Where a format has no separator, the arguments' own first marker ends the name.
        let ends = match (&row.shape, row.naming) {
            (_, Naming::ThenId(marker)) if self.name.is_none() => [row.separator, marker],
            (Shape::Tagged(tags), _) if row.separator.is_empty() => [tags.key[0], row.close[1]],
            (Shape::Gemma, _) => ["{", ""],
            _ => [row.separator, ""],
        };
        loop {
            match self.stage {
                Stage::Marker => {
                    input.expect(&[row.open[1]], &mut cx.held)?;
                    (self.word, self.stage) = (cx.held.len()..cx.held.len(), Stage::Before);
                }
                Stage::Before if row.naming == Naming::Quoted => {
                    let (text, marker) = input.until(&["\"", "\n", row.open[0], row.open[1]]);
                    cx.held.push_str(text);
                    self.word.end = cx.held.len();
                    if marker? != "\"" {
                        return Err(Halt::Text);
                    }
                    self.begin(cx)?;
                    input.take(1);
                    return Ok(());
                }
                Stage::Before => {
                    let space = input.take_while(char::is_whitespace);
                    cx.held.push_str(space);
                    // As in "between <tool_call> and </tool_call>".
                    self.is_doubtful |= !space.is_empty();
                    input.peek(&[])?;
                    (self.word, self.stage) = (cx.held.len()..cx.held.len(), Stage::Word);
                }
                Stage::Word => {
                    cx.held.push_str(input.take_while(|c| is_in_name(c) && !ends[0].starts_with(c)));
                    self.word.end = cx.held.len();
                    input.peek(&[])?;
                    self.stage = Stage::After;
                }
                Stage::After => match input.find(&ends, &mut cx.held)? {
                    _ if self.word.is_empty() && self.name.is_none() => return Err(Halt::Text),
                    marker if row.naming == Naming::ThenId(marker) => {
                        self.name = Some(cx.held[self.word.clone()].to_owned());
                        cx.held.push_str(input.take(marker.len()));
                        (self.word, self.stage) = (0..0, Stage::Before);
                    }
                    _ => {
                        self.begin(cx)?;
                        input.take(row.separator.len());
                        return Ok(());
                    }
                },
            }
        }
    }

    /// A name counts even if the id after it is cut short or broken.
    pub(crate) fn give_up(&mut self, cx: &mut Context) {
        if self.name.is_some() {
            _ = self.begin(cx);
        }
    }

    fn begin(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let (word, first) = (cx.held[self.word.clone()].to_owned(), self.name.take());
        let (name, id) = match (&first, cx.row.naming) {
            (Some(name), _) => (&**name, &*word),
            (_, Naming::InId) => {
                let name = word.strip_prefix("functions.").unwrap_or(&word);
                (name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':').unwrap_or(name), &*word)
            }
            (_, Naming::AfterColon) => (word.strip_prefix("call:").or(word.strip_prefix(':')).unwrap_or_default(), ""),
            _ => (&*word, ""),
        };
        // Prose has no id or prefix.
        let is_prose = self.is_doubtful && name == word && !cx.tools.contains(name);
        if name.is_empty() || is_prose {
            return Err(Halt::Text);
        }
        cx.begin(name, id);
        Ok(())
    }
}

/// Whether an unquoted name may have this character. Markers begin with the two brackets.
pub(super) fn is_in_name(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, '<' | '[')
}
