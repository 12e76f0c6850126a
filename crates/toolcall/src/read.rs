//! The state machine. This file reads the text between calls, and each of the others one part of a call.
//!
//! A step takes what it can of the input, and returns the next state or a `Halt`. Whatever it takes is either output or
//! held, so that nothing is lost when it cannot go on. What it does must not depend on where the input ends.

mod arguments;
mod gemma;
mod header;
mod name;
mod object;
mod tagged;

use std::ops::Range;

use crate::delta::Output;
use crate::input::{Halt, Input};
use crate::json::Json;
use crate::row::{Row, Shape};
use crate::tools::Tools;

#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub(crate) output: Output,
    row: &'static Row,
    tools: Tools,
    state: State,
    /// Text that was taken, as the model wrote it, and whose meaning is not yet certain.
    held: String,
    /// The closing markers of the last section and of the last call, each until it has come.
    due: [&'static str; 2],
    /// Whether a section has opened, come to a name, and not yet closed.
    is_in_section: bool,
    call: Progress,
}

/// What is known of the call that is being read.
#[derive(Clone, Debug, Default)]
struct Progress {
    /// Empty until it is whole.
    name: String,
    /// The tool's position among the tools.
    tool: Option<usize>,
    /// Where the name, id, key or value that is being read lies in the held text.
    word: Range<usize>,
    is_in_section: bool,
    /// Whether this may well be prose, so that only a known tool's name makes it a call.
    is_doubtful: bool,
    has_arguments: bool,
    /// Checks the arguments, or one unquoted value.
    json: Json,
    /// Checks the object around the name and the arguments, and `key` is its last key.
    object: Json,
    key: String,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Text,
    /// The rest of a broken call, up to the next marker that counts in text.
    Rest,
    Header {
        is_labelled: bool,
    },
    Object,
    Name(name::Stage),
    Json,
    /// Arguments that are the contents of a JSON string.
    Encoded,
    Tagged(tagged::Stage),
    Gemma(gemma::Stage),
}

impl Reader {
    pub(crate) fn new(row: &'static Row, tools: Tools) -> Self {
        let (output, held, call) = Default::default();
        Self { output, row, tools, state: between_calls(row), held, due: ["", ""], is_in_section: false, call }
    }

    /// Returns what cannot be read yet, which is shorter than a marker.
    pub(crate) fn read<'a>(&mut self, text: &'a str, is_last: bool) -> &'a str {
        let input = &mut Input { rest: text, is_last };
        loop {
            let next = match self.state {
                State::Text | State::Rest => self.text(input),
                State::Header { is_labelled } => self.header(is_labelled, input),
                State::Object => self.object(input),
                State::Name(stage) => self.name(stage, input),
                State::Json => self.json(input),
                State::Encoded => self.encoded(input),
                State::Tagged(stage) => self.tagged(stage, input),
                State::Gemma(stage) => self.gemma(stage, input),
            };
            self.state = match next {
                Ok(state) => state,
                Err(Halt::Wait) => return input.rest,
                Err(halt) => self.give_up(halt),
            };
        }
    }

    /// Ends the text with what could not be read before, and is then ready for another.
    pub(crate) fn finish(&mut self, rest: &str) {
        // Half a marker of gpt-oss's is part of a header. In a body, `<` alone is more likely text.
        if self.row.shape != Shape::Harmony || rest == "<" && !matches!(self.state, State::Header { .. }) {
            self.read(rest, true);
        }
        self.give_up(if matches!(self.state, State::Tagged(_) | State::Gemma(_)) { Halt::Broken } else { Halt::Text });
        self.output.release_space();
        *self = Self { output: std::mem::take(&mut self.output), ..Self::new(self.row, self.tools.clone()) };
    }

    /// Reads up to a marker that opens a call, or that closes the last one.
    fn text(&mut self, input: &mut Input<'_>) -> Result<State, Halt> {
        let Row { shape, section: [section, _], call: [call, _], is_section_optional, .. } = *self.row;
        let may_call = section.is_empty() || self.is_in_section || is_section_optional;
        let markers = [section, if may_call { call } else { "" }, self.due[0], self.due[1]];
        let (text, marker) = input.until(match shape {
            Shape::Harmony => &header::MARKERS,
            Shape::BareObject if self.output.count > 0 => &[";"],
            _ => &markers,
        });
        if matches!(self.state, State::Rest) {
            self.output.arguments(text)
        } else {
            self.output.text(text)
        }
        let marker = marker?;
        self.call = Progress { is_in_section: self.is_in_section || marker == section, ..Progress::default() };
        self.call.is_doubtful = !section.is_empty() && !self.call.is_in_section;
        if matches!(shape, Shape::Harmony | Shape::BareObject) {
            return Ok(between_calls(self.row));
        } else if self.due.contains(&marker) {
            input.take(marker.len());
            self.output.drop_space();
            self.is_in_section &= marker != self.due[0];
            self.due = [if marker == self.due[0] { "" } else { self.due[0] }, ""];
            return Ok(State::Text);
        }
        self.held.push_str(input.take(marker.len()));
        self.call.word = self.held.len()..self.held.len();
        let stage = if marker == section { name::Stage::Marker } else { name::Stage::Word };
        Ok(if shape == Shape::Object { State::Object } else { State::Name(stage) })
    }

    /// Holds white space, and returns the marker that must follow.
    fn find(&mut self, input: &mut Input<'_>, markers: &[&'static str]) -> Result<&'static str, Halt> {
        self.held.push_str(input.take_while(char::is_whitespace));
        input.marker_at(0, markers)?.ok_or(Halt::Text)
    }

    /// Holds white space, and the marker that must follow. A word starts after it.
    fn expect(&mut self, input: &mut Input<'_>, markers: &[&'static str]) -> Result<&'static str, Halt> {
        let marker = self.find(input, markers)?;
        self.held.push_str(input.take(marker.len()));
        self.call.word = self.held.len()..self.held.len();
        Ok(marker)
    }

    /// Holds the text up to a marker, as part of the word, and returns that marker.
    fn hold_until(&mut self, input: &mut Input<'_>, markers: &[&'static str]) -> Result<&'static str, Halt> {
        let (text, marker) = input.until(markers);
        self.held.push_str(text);
        self.call.word.end = self.held.len();
        marker
    }

    /// Starts a call. What was held back was its opening.
    fn begin(&mut self, name: &str, id: &str) {
        self.output.begin(name, id);
        self.held.clear();
        (self.call.name, self.call.tool) = (name.to_owned(), self.tools.position(name));
        (self.due, self.is_in_section) = ([self.row.section[1], self.row.call[1]], self.call.is_in_section);
    }

    fn end_call(&mut self) -> State {
        self.held.clear();
        self.call = Progress::default();
        between_calls(self.row)
    }

    /// Releases what was held back, where `halt` says.
    fn give_up(&mut self, halt: Halt) -> State {
        match self.state {
            // A name counts even if the id after it is cut short or broken.
            State::Name(_) if !self.call.name.is_empty() => _ = self.begin_named(),
            State::Header { is_labelled } => _ = self.held.drain(..header::len(&self.held, is_labelled, false)),
            _ => {}
        }
        if halt == Halt::Broken {
            self.output.arguments(&self.held)
        } else {
            self.output.text(&self.held)
        }
        self.held.clear();
        if halt == Halt::Broken { State::Rest } else { State::Text }
    }
}

/// The state at the start, and after a call.
fn between_calls(row: &Row) -> State {
    match row.shape {
        Shape::BareObject => State::Object,
        Shape::Harmony => State::Header { is_labelled: false },
        _ => State::Text,
    }
}
