//! The public face of the state machine, which keeps half a marker from one push to the next.

use crate::delta::Delta;
use crate::format::Format;
use crate::read::Reader;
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
    reader: Reader,
    /// The end of the last push, which may be the start of a marker.
    pending: String,
}

impl Parser {
    /// A parser for one reply. It allocates nothing until it is given text.
    pub fn new(format: Format, tools: Tools) -> Self {
        Self { reader: Reader::new(format.row(), tools), pending: String::new() }
    }

    /// Takes the next piece of the text, with its special tokens shown, and returns what is now certain.
    pub fn push(&mut self, text: &str) -> Delta<'_> {
        self.reader.output.clear();
        if self.pending.is_empty() {
            self.pending.push_str(self.reader.read(text, false));
        } else {
            self.pending.push_str(text);
            let left = self.reader.read(&self.pending, false).len();
            self.pending.drain(..self.pending.len() - left);
        }
        self.delta()
    }

    /// Ends the text, and returns what was held back. A call that is still open stays incomplete. A later push begins
    /// a new text, whose calls are numbered after these.
    pub fn finish(&mut self) -> Delta<'_> {
        self.finish_with("")
    }

    /// [`push`](Self::push) and [`finish`](Self::finish) as one delta, for the token that ends a reply.
    pub fn finish_with(&mut self, text: &str) -> Delta<'_> {
        _ = self.push(text);
        self.reader.finish(&std::mem::take(&mut self.pending));
        self.delta()
    }

    /// The last delta again.
    pub fn delta(&self) -> Delta<'_> {
        self.reader.output.delta()
    }
}
