//! The reply from its first tool call on. What the parser gives back as text is still the answer, so stops apply to it.

use inferkit_strutil::{Stops, TextStream};
use inferkit_toolcall::{Calls, Parser};

#[derive(Clone)]
pub(crate) struct CallReader {
    /// The reply's section that it reads.
    pub(super) section: usize,
    parser: Parser,
    has_begun: bool,
    has_called: bool,
    stops: Stops,
    min_tokens: usize,
    answer: TextStream,
}

impl CallReader {
    pub(crate) fn new(section: usize, parser: Parser, stops: Stops, min_tokens: usize) -> Self {
        let answer = TextStream::new(stops.clone());
        Self { section, parser, has_begun: false, has_called: false, stops, min_tokens, answer }
    }

    pub(super) fn has_called(&self) -> bool {
        self.has_called
    }

    /// Reads the section's text from the token at `position`, and adds to `answer`. Returns the calls, and any stop.
    #[inline]
    pub(super) fn push(
        &mut self,
        text: &str,
        position: usize,
        is_last: bool,
        answer: &mut String,
    ) -> (Calls<'_>, Option<usize>) {
        self.has_begun |= !text.is_empty();
        if !self.has_begun {
            return (Calls::default(), None);
        }
        let delta = if is_last { self.parser.finish_with(text) } else { self.parser.push(text) };
        self.has_called |= delta.calls().next().is_some();

        // Before `min_tokens` a stop is ordinary text. A stream drops what follows one, so it gets a character at a time.
        let is_early = position < self.min_tokens;
        for piece in delta.text.split_inclusive(|_| is_early).map(Some).chain(is_last.then_some(None)) {
            let chunk = match piece {
                Some(piece) => self.answer.push(piece.as_bytes()),
                None => self.answer.finish(),
            };
            answer.push_str(chunk.text);
            match chunk.stop {
                Some(_) if is_early => {
                    answer.push_str(chunk.matched);
                    self.answer = TextStream::new(self.stops.clone());
                }
                Some(stop) => return (delta.calls(), Some(stop)),
                None => {}
            }
        }
        (delta.calls(), None)
    }
}
