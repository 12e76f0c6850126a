//! Gemma's arguments, which are rewritten as JSON and then checked as that.

use super::Context;
use crate::input::{Halt, Input};
use crate::json::{Json, PYTHON, is_space};

/// It opens and closes a string, which has no escapes.
const QUOTE: &str = "<|\"|>";

#[derive(Clone, Debug, Default)]
pub(crate) struct Gemma {
    json: Json,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Structure,
    BareKey,
    String,
}

impl Gemma {
    #[inline]
    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        while !self.json.is_whole() {
            self.stage = match self.stage {
                Stage::Structure => self.structure(cx, input)?,
                Stage::BareKey => {
                    let (text, marker) = input.until(&[":", QUOTE, cx.row.open[1], cx.row.close[1]]);
                    cx.held.push_str(text);
                    if marker? != ":" {
                        return Err(Halt::Broken);
                    }
                    self.write(cx, "\"")?;
                    cx.output.escaped(cx.held.trim_end_matches(is_space));
                    cx.held.clear();
                    self.write(cx, "\"").map(|()| Stage::Structure)?
                }
                Stage::String => {
                    let (text, marker) = input.until(&[QUOTE]);
                    cx.output.escaped(text);
                    input.take(marker?.len());
                    self.write(cx, "\"").map(|()| Stage::Structure)?
                }
            }
        }
        cx.output.complete("");
        Ok(())
    }

    /// Reads one character or word. JSON's own strings pass this way too.
    fn structure(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<Stage, Halt> {
        let next = input.rest.chars().next().ok_or(Halt::Wait)?;
        let is_outside = !self.json.is_in_string();
        let (text, json, stage) = if is_outside && input.peek(&[QUOTE])?.is_some() {
            (QUOTE, "\"", Stage::String)
        } else if self.json.wants_key() && !is_space(next) && !"\"{}[],".contains(next) {
            return Ok(Stage::BareKey);
        } else if let Some(&(python, json)) = PYTHON.iter().find(|words| is_outside && words.0.starts_with(next)) {
            (input.peek(&[python])?.ok_or(Halt::Broken)?, json, Stage::Structure)
        } else {
            let text = &input.rest[..next.len_utf8()];
            (text, text, Stage::Structure)
        };
        self.write(cx, json)?;
        input.take(text.len());
        Ok(stage)
    }

    fn write(&mut self, cx: &mut Context, json: &str) -> Result<(), Halt> {
        self.json.accepts(json).then(|| cx.output.arguments(json)).ok_or(Halt::Broken)
    }
}
