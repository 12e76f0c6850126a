//! An unquoted value, which is held back until it can only be a string.

use super::Context;
use crate::json::{Json, PYTHON, is_space};
use crate::schema::{ARRAY, BOOLEAN, FRACTION, NULL, NUMBER, OBJECT, QUOTED, STRING, Types};

#[derive(Clone, Debug)]
pub(super) struct Value {
    allowed: Types,
    stage: Stage,
}

#[derive(Clone, Debug)]
enum Stage {
    /// There has been only white space.
    Blank,
    /// The held text is the start of a value of an allowed type.
    Typed(Json),
    /// The opening quote is out.
    String,
}

impl Value {
    pub(super) fn new(allowed: Types) -> Self {
        Self { allowed, stage: Stage::Blank }
    }

    #[inline]
    pub(super) fn push(&mut self, cx: &mut Context, text: &str) {
        if matches!(self.stage, Stage::String) {
            return cx.output.escaped(text);
        }
        cx.held.push_str(text);
        if !self.may_be_typed(text) {
            self.start_string(cx);
        }
    }

    pub(super) fn end(&mut self, cx: &mut Context) {
        let text = cx.held.trim_matches(is_space);
        // To JSON Schema, 3.0 is an integer.
        let is_fraction = || text.parse::<f64>().is_ok_and(|number| number.fract().abs() > 0.0);
        match &self.stage {
            Stage::Typed(json) if json.is_whole() && (self.allowed & FRACTION != 0 || !is_fraction()) => {
                cx.output.arguments(PYTHON.iter().find(|words| words.0 == text).map_or(text, |words| words.1));
                return cx.held.clear();
            }
            Stage::Typed(_) | Stage::Blank => self.start_string(cx),
            Stage::String => {}
        }
        cx.output.arguments("\"");
    }

    fn may_be_typed(&mut self, text: &str) -> bool {
        if let Stage::Typed(json) = &mut self.stage {
            return json.accepts(text);
        }
        let text = text.trim_start_matches(is_space);
        let Some(first) = text.chars().next() else { return self.allowed != STRING };
        let types = match first {
            'n' | 'N' => NULL,
            't' | 'T' | 'f' | 'F' => BOOLEAN,
            '[' => ARRAY,
            '{' => OBJECT,
            '"' => QUOTED,
            _ => NUMBER,
        };
        let python = PYTHON.iter().find(|words| words.0.starts_with(first));
        self.stage = Stage::Typed(python.map_or_else(Json::argument, |words| Json::word(words.0)));
        self.allowed & types != 0 && self.may_be_typed(text)
    }

    fn start_string(&mut self, cx: &mut Context) {
        cx.output.arguments("\"");
        cx.output.escaped(&cx.held);
        cx.held.clear();
        self.stage = Stage::String;
    }
}
