//! Arguments that are JSON already, and only need checking.

use super::{Reader, State};
use crate::input::{Halt, Input};
use crate::json::{At, is_space, plain_len};

impl Reader {
    pub(super) fn json(&mut self, input: &mut Input<'_>) -> Result<State, Halt> {
        let (json, is_in_object) = (&mut self.call.json, self.call.object.depth > 0);
        if json.at == At::Object {
            input.take_while(char::is_whitespace);
            if is_in_object && input.first()? == '"' {
                self.call.object.push(input.take(1));
                return Ok(State::Encoded);
            } else if input.marker_at(0, &[if is_in_object { "null" } else { self.row.call[1] }])?.is_some() {
                input.take(if is_in_object { "null".len() } else { 0 });
                json.push("{}");
                self.output.arguments("{}");
            }
        }
        while !json.is_whole() {
            if json.at == At::String {
                self.output.arguments(input.take(plain_len(input.rest)));
            }
            let next = &input.rest[..input.first()?.len_utf8()];
            // `[TOOL_CALLS]` would otherwise begin a list.
            if !json.is_in_string() && input.marker_at(0, &[self.row.call[0]])?.is_some() || !json.push(next) {
                return Err(Halt::Broken);
            }
            self.output.arguments(input.take(next.len()));
        }
        self.output.complete("");
        // To the object, any value stands for the arguments.
        Ok(if is_in_object && self.call.object.push("null") { State::Object } else { self.end_call() })
    }

    /// Reads one character of a string. What does not fit is text, since with its escapes it might pass for JSON.
    pub(super) fn encoded(&mut self, input: &mut Input<'_>) -> Result<State, Halt> {
        let (object, json, mut bytes) = (&mut self.call.object, &mut self.call.json, [0; 4]);
        let next = &input.rest[..input.first()?.len_utf8()];
        if !object.push(next) {
            return Err(Halt::Text);
        }
        let decoded = object.decoded.encode_utf8(&mut bytes);
        match object.at {
            At::Escape(..) => self.held.push_str(next),
            At::String if is_space(object.decoded) && json.depth == 0 => self.held.clear(),
            At::String if json.push(decoded) => {
                if json.is_whole() {
                    self.output.complete(decoded)
                } else {
                    self.output.arguments(decoded)
                }
                self.held.clear();
            }
            At::String => return Err(Halt::Text),
            _ if json.at == At::Object => self.output.complete("{}"),
            _ => {}
        }
        input.take(next.len());
        Ok(if object.is_in_string() { State::Encoded } else { State::Object })
    }
}
