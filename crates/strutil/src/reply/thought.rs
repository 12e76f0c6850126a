//! The reasoning's own rules: it loses the line feeds at its ends, and its tokens are counted.

use core::ops::Range;

use super::delta::Output;
use super::modes::Kind;

/// The reasoning is always this section.
const SECTION: Option<usize> = Some(0);

#[derive(Clone, Debug, Default)]
pub(super) struct Thought {
    pub(super) has_text: bool,
    /// How many line feeds end it so far. They are output only if more text follows.
    pub(super) line_feeds: usize,
    /// The position of the first token of the reasoning or the header that is open.
    began: usize,
    /// How many tokens it had before that, tags included.
    earlier: usize,
    /// How many of its tokens are tags or headers.
    pub(super) tags: usize,
}

impl Thought {
    /// Outputs more of its text.
    pub(super) fn write(&mut self, text: &str, closes: bool, output: &mut Output) {
        let text = if self.has_text { text } else { text.trim_start_matches('\n') };
        let body = text.trim_end_matches('\n');
        if !body.is_empty() {
            (0..self.line_feeds).for_each(|_| output.push(SECTION, "\n", false));
            (self.has_text, self.line_feeds) = (true, 0);
        }
        output.push(SECTION, body, closes);
        self.line_feeds += text.len() - body.len();
    }

    /// Counts a tag, written in `tokens`, that leads from one kind of text to another.
    pub(super) fn cross(&mut self, from: Kind, to: Kind, tokens: Range<usize>) {
        match (from, to) {
            (Kind::Reasoning, Kind::Reasoning) => self.tags += tokens.len(),
            (Kind::Reasoning, Kind::Answer | Kind::Header) => {
                self.tags += tokens.len();
                (self.earlier, self.began) = (self.count(tokens.end), tokens.end);
            }
            // A call's tag is no part of it.
            (Kind::Reasoning, _) => self.earlier = self.count(tokens.start),
            (Kind::Header, Kind::Reasoning) => self.tags += tokens.end - self.began,
            (_, Kind::Reasoning) => (self.began, self.tags) = (tokens.start, tokens.len()),
            (Kind::Header, _) => {}
            _ => self.began = tokens.end,
        }
    }

    /// How many tokens it has, tags included, if it is open up to the position `end`.
    pub(super) fn count(&self, end: usize) -> usize {
        self.earlier + end.saturating_sub(self.began)
    }

    /// How many tokens it has while it is not open.
    pub(super) fn closed_count(&self) -> usize {
        self.earlier
    }
}
