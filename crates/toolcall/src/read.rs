//! The readers, one for each part of a call, and what they share.
//!
//! A reader takes what it can of an `Input`. It returns `Ok` once its part has ended, and otherwise a `Halt`. Whatever
//! it takes is either output or held, so that nothing is lost when it cannot go on. What it does with a text must not
//! depend on how that was cut.

mod gemma;
mod header;
mod name;
mod named;
mod object;
mod tagged;
mod value;

pub(crate) use self::gemma::Gemma;
pub(crate) use self::header::{Header, MESSAGE_MARKERS};
pub(crate) use self::name::Name;
pub(crate) use self::named::Named;
pub(crate) use self::object::Object;
pub(crate) use self::tagged::Tagged;
use crate::delta::Output;
use crate::row::Row;
use crate::tools::Tools;

#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub(crate) row: &'static Row,
    pub(crate) tools: Tools,
    pub(crate) output: Output,
    /// Text that was taken, as the model wrote it, and whose meaning is not yet certain.
    pub(crate) held: String,
    /// The closing markers of the last section and the last call, each until it has come.
    pub(crate) due: [&'static str; 2],
    /// The position of the last call's tool, if that is known.
    pub(crate) tool: Option<usize>,
}

impl Context {
    pub(crate) fn new(row: &'static Row, tools: Tools) -> Self {
        Self { row, tools, output: Output::default(), held: String::new(), due: ["", ""], tool: None }
    }

    /// Starts a call. What was held back was its opening.
    fn begin(&mut self, name: &str, id: &str) {
        self.output.begin(name, id);
        self.held.clear();
        (self.due, self.tool) = (self.row.close, self.tools.position(name));
    }
}
