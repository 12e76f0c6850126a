//! Finds where calls open, and hands the text to one reader after another.

use std::mem;

use crate::delta::Delta;
use crate::format::Format;
use crate::input::{Halt, Input};
use crate::read::{Context, Gemma, Header, MESSAGE_MARKERS, Name, Named, Object, Tagged};
use crate::row::Shape;
use crate::tools::Tools;

/// Splits a model's text into its answer and its tool calls, as it streams. Make one for each choice.
///
/// ```
/// use inferkit_toolcall::{Format, Parser, Tools};
///
/// let mut parser = Parser::new(Format::Mistral, Tools::default());
/// assert_eq!(parser.push("One moment. [TOOL_").text, "One moment.");
///
/// let call = parser.push(r#"CALLS]save[ARGS]{"text": "Once"#).calls().next().unwrap();
/// assert_eq!((call.name, call.arguments, call.is_complete), (Some("save"), r#"{"text": "Once"#, false));
///
/// let call = parser.push(r#" upon"}"#).calls().next().unwrap();
/// assert_eq!((call.name, call.arguments, call.is_complete), (None, r#" upon"}"#, true));
/// ```
///
/// The deltas, joined, do not depend on how the text was cut. Time is linear in the text. The parser reuses its
/// buffers, so while a string streams it allocates only for a push that outgrows them.
#[derive(Clone, Debug)]
pub struct Parser {
    cx: Context,
    state: State,
    /// The end of the last push, which may be the start of a marker.
    pending: String,
    /// Whether a section has opened, come to a name, and not yet closed.
    is_in_section: bool,
}

#[derive(Clone, Debug)]
enum State {
    Text,
    /// The rest of a broken call, up to the next marker that counts in text.
    Rest,
    Name(Name),
    Header(Header),
    Object(Object),
    Named(Named),
    Tagged(Tagged),
    Gemma(Gemma),
}

impl Parser {
    /// A parser for one reply. It allocates nothing until it is given text.
    pub fn new(format: Format, tools: Tools) -> Self {
        let cx = Context::new(format.row(), tools);
        Self { state: State::between_calls(&cx), cx, pending: String::new(), is_in_section: false }
    }

    /// Takes the next piece of the text, with its special tokens shown, and returns what is now certain.
    #[inline]
    pub fn push(&mut self, text: &str) -> Delta<'_> {
        self.cx.output.clear();
        if self.pending.is_empty() {
            let rest = self.read(Input { rest: text, is_last: false });
            self.pending.push_str(rest);
        } else {
            self.pending.push_str(text);
            self.read_pending(false);
        }
        self.cx.output.delta()
    }

    /// Ends the text, and returns what was held back. A call that is still open stays incomplete.
    ///
    /// A later push begins a new text, whose calls are numbered after these.
    pub fn finish(&mut self) -> Delta<'_> {
        self.finish_with("")
    }

    /// [`push`](Self::push) and [`finish`](Self::finish) as one delta, for the token that ends a reply.
    pub fn finish_with(&mut self, text: &str) -> Delta<'_> {
        _ = self.push(text);
        // Half a marker of gpt-oss's is part of a header. In a body, `<` alone is more likely text.
        let is_text = self.pending == "<" && !matches!(self.state, State::Header(_));
        if matches!(self.cx.row.shape, Shape::Harmony) && !is_text {
            self.pending.clear();
        }
        self.read_pending(true);
        self.give_up(if matches!(self.state, State::Tagged(_) | State::Gemma(_)) { Halt::Broken } else { Halt::Text });
        self.cx.output.release_space();
        (self.state, self.cx.due, self.is_in_section) = (State::between_calls(&self.cx), ["", ""], false);
        self.cx.output.delta()
    }

    /// The last delta again.
    #[inline]
    pub fn delta(&self) -> Delta<'_> {
        self.cx.output.delta()
    }

    fn read_pending(&mut self, is_last: bool) {
        let mut text = mem::take(&mut self.pending);
        let left = self.read(Input { rest: &text, is_last }).len();
        text.drain(..text.len() - left);
        self.pending = text;
    }

    /// Returns what cannot be read yet, which is shorter than a marker.
    fn read<'a>(&mut self, mut input: Input<'a>) -> &'a str {
        loop {
            match self.step(&mut input) {
                Ok(()) => {}
                Err(Halt::Wait) => return input.rest,
                Err(halt) => self.give_up(halt),
            }
        }
    }

    /// Runs the reader until its part ends, and chooses the next.
    #[inline]
    fn step(&mut self, input: &mut Input<'_>) -> Result<(), Halt> {
        let cx = &mut self.cx;
        self.state = match &mut self.state {
            State::Text | State::Rest => self.read_text(input)?,
            State::Name(name) => {
                name.read(cx, input)?;
                self.is_in_section = name.is_in_section;
                match &cx.row.shape {
                    Shape::Tagged(tags) => State::Tagged(Tagged::new(cx.row, tags)),
                    Shape::Gemma => State::Gemma(Gemma::default()),
                    _ => State::Named(Named::default()),
                }
            }
            State::Header(header) => {
                header.read(cx, input)?;
                if header.is_call { State::Named(Named::default()) } else { State::Text }
            }
            State::Object(object) => object.read(cx, input).map(|()| State::between_calls(cx))?,
            State::Named(named) => named.read(cx, input).map(|()| State::between_calls(cx))?,
            State::Tagged(tagged) => tagged.read(cx, input).map(|()| State::between_calls(cx))?,
            State::Gemma(gemma) => gemma.read(cx, input).map(|()| State::between_calls(cx))?,
        };
        Ok(())
    }

    /// Reads up to a marker that opens a call, or that closes the last one.
    fn read_text(&mut self, input: &mut Input<'_>) -> Result<State, Halt> {
        let Context { row, output, held, due, .. } = &mut self.cx;
        let [section, call] = row.open;
        let may_call = section.is_empty() || self.is_in_section || row.is_section_optional;
        let markers = [section, if may_call { call } else { "" }, due[0], due[1]];
        let (text, marker) = input.until(match row.shape {
            Shape::Harmony => &MESSAGE_MARKERS,
            Shape::BareObject if output.count > 0 => &[";"],
            _ => &markers,
        });
        if matches!(self.state, State::Rest) {
            output.arguments(text)
        } else {
            output.text(text)
        }
        let marker = marker?;
        Ok(match row.shape {
            Shape::Harmony | Shape::BareObject => State::between_calls(&self.cx),
            _ if due.contains(&marker) => {
                input.take(marker.len());
                output.drop_space();
                *due = [if marker == due[0] { "" } else { due[0] }, ""];
                self.is_in_section &= !due[0].is_empty();
                State::Text
            }
            Shape::Object => {
                held.push_str(input.take(marker.len()));
                State::Object(Object::default())
            }
            _ if marker == section => {
                held.push_str(input.take(marker.len()));
                State::Name(Name::new(row, true))
            }
            _ => State::Name(Name::new(row, self.is_in_section)),
        })
    }

    /// Releases what the reader held back, where `halt` says.
    fn give_up(&mut self, halt: Halt) {
        match &mut self.state {
            State::Name(name) => name.give_up(&mut self.cx),
            State::Header(header) => header.give_up(&mut self.cx),
            _ => {}
        }
        let Context { output, held, .. } = &mut self.cx;
        if halt == Halt::Broken {
            output.arguments(held)
        } else {
            output.text(held)
        }
        held.clear();
        self.state = if halt == Halt::Broken { State::Rest } else { State::Text };
    }
}

impl State {
    /// The state at the start, and after a call's arguments.
    fn between_calls(cx: &Context) -> Self {
        match cx.row.shape {
            Shape::BareObject => Self::Object(Object::default()),
            Shape::Harmony => Self::Header(Header::default()),
            _ => Self::Text,
        }
    }
}
