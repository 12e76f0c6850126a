//! A JSON object with a call's name and its arguments, in either order, among other keys.

use super::{Progress, Reader, State};
use crate::input::{Halt, Input};
use crate::json::At;
use crate::row::Shape;

impl Reader {
    /// Reads one character, or one of the markers that may stand before Llama's object.
    pub(super) fn object(&mut self, input: &mut Input<'_>) -> Result<State, Halt> {
        let is_bare = self.row.shape == Shape::BareObject;
        if self.call.object.at == At::Object {
            let markers = ["{", "<|python_tag|>", if self.output.count > 0 { ";" } else { "" }];
            let marker = self.expect(input, if is_bare { &markers } else { &["{"] })?;
            self.call.object.push(marker);
            return Ok(State::Object);
        }
        let next = &input.rest[..input.first()?.len_utf8()];
        if !self.call.object.push(next) {
            return Err(Halt::Text);
        }
        self.held.push_str(input.take(next.len()));
        let (has_name, call) = (!self.call.name.is_empty(), &mut self.call);
        let string = |json: &str| serde_json::from_str::<String>(json).unwrap_or_default();
        match (next, call.object.depth, call.object.at) {
            (",", 1, At::Key) => call.word.start = self.held.len(),
            (":", 1, At::Value) => {
                call.key = string(&self.held[call.word.start..self.held.len() - 1]);
                call.word.start = self.held.len();
                if has_name && !call.has_arguments && matches!(&*call.key, "arguments" | "parameters") {
                    call.has_arguments = true;
                    self.held.clear();
                    return Ok(State::Json);
                }
            }
            ("\"", 1, At::CommaOrEnd) if call.key == "name" && has_name => self.held.clear(),
            ("\"", 1, At::CommaOrEnd) if call.key == "name" => {
                let name = string(&self.held[call.word.start..]);
                if name.is_empty() || is_bare && !self.tools.contains(&name) {
                    return Err(Halt::Text);
                }
                // The arguments may have come first, so the object is read again, now with a name.
                let object = self.held.split_off(self.held.find('{').unwrap_or_default());
                self.call = Progress::default();
                self.begin(&name, "");
                self.read(&object, false);
                return Ok(self.state);
            }
            (_, 0, _) if !has_name => return Err(Halt::Text),
            (_, 0, _) => {
                if !call.has_arguments {
                    self.output.complete("{}");
                }
                return Ok(self.end_call());
            }
            _ => {}
        }
        Ok(State::Object)
    }
}
