//! What one token adds to a reply.

use alloc::string::String;
use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::ops::Range;
use core::slice;

use crate::stream::Short;

/// What a [`Reply`](crate::Reply) has ready after a token.
///
/// ```
/// use inferkit_strutil::{Finish, Piece, Reply, Stops, Vocabulary};
///
/// let vocabulary: Vocabulary = ["Yes", ".Ċ", "Ċ"].into_iter().map(Piece::ByteLevel).collect();
/// let mut reply = Reply::new(vocabulary, Stops::new(["\n\n"])?);
///
/// let delta = reply.push(0);
/// assert_eq!((delta.text, delta.tokens), ("Yes", 0..1));
/// let delta = reply.push(1); // The line feed may begin the stop, so its token waits too.
/// assert_eq!((delta.text, delta.tokens), (".", 1..1));
/// let delta = reply.push(2);
/// assert_eq!((delta.finish, delta.matched, delta.tokens), (Some(Finish::Stop(0)), "\n\n", 1..2));
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "the reply does not give this text again"]
pub struct Delta<'a> {
    /// The answer's new text, which may be empty. For the sections' text too, use [`parts`](Self::parts).
    pub text: &'a str,
    /// Why the reply has finished, if it has. Every later delta repeats it, and has no text.
    pub finish: Option<Finish>,
    /// The stop string, in the one delta in which it finished the reply. Otherwise it is empty. To keep the stop in the
    /// output, print this after `text`.
    pub matched: &'a str,
    /// The positions, from 0, of the tokens whose bytes have now all been output or dropped. Send their
    /// log-probabilities beside the text. Each range starts where the one before it ended.
    ///
    /// The end token is never reported. Nor are tokens that start at or after a stop.
    pub tokens: Range<usize>,
    pub(super) output: &'a Output,
}

/// Why a [`Reply`](crate::Reply) finished. At one token, `Stop` wins over `End`, and that over `Length`.
///
/// ```
/// use inferkit_strutil::Finish;
///
/// let finish_reason = |finish: Finish| if finish == Finish::Length { "length" } else { "stop" };
/// assert_eq!(finish_reason(Finish::End(2)), "stop");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    /// The model wrote this end token.
    End(u32),
    /// The answer reached the stop with this index.
    Stop(usize),
    /// The reply reached `max_tokens`, or its caller ended it.
    Length,
}

/// A stretch of a [`Delta`] that lies in one section, or in the answer. It has text, or closes its section, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part<'a> {
    /// The index of the section's pair in the [`Tags`](crate::Tags), or `None` for the answer.
    pub section: Option<usize>,
    /// The text, without tags.
    pub text: &'a str,
    /// Whether the closing tag came after this text, so that a tool call, say, is complete.
    pub closes: bool,
}

/// The iterator of [`Delta::parts`].
#[derive(Clone, Debug)]
pub struct Parts<'a> {
    spans: slice::Iter<'a, Span>,
    answer: &'a str,
    sections: &'a str,
}

/// The buffers that a delta borrows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Output {
    answer: String,
    sections: String,
    spans: Vec<Span>,
}

/// A part, whose text is the next `len` bytes of the answer or of the sections.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Span {
    section: Option<usize>,
    len: usize,
    closes: bool,
}

impl<'a> Delta<'a> {
    /// All the new text in order, cut where a section opens or closes. One token can hold several parts.
    ///
    /// ```
    /// use inferkit_strutil::{Piece, Reply, Stops, Tags, Vocabulary};
    ///
    /// let vocabulary: Vocabulary = [Piece::Bytes(b"Hmm.</think>\n\nYes")].into_iter().collect();
    /// let tags = Tags::new([("<think>", "</think>")])?;
    /// let mut reply = Reply::new(vocabulary, Stops::default()).tags(tags, "<think>\n");
    ///
    /// let parts: Vec<_> = reply.push(0).parts().map(|part| (part.section, part.text, part.closes)).collect();
    /// assert_eq!(parts, [(Some(0), "Hmm.", true), (None, "Yes", false)]);
    /// # Ok::<(), inferkit_strutil::InvalidStop>(())
    /// ```
    #[inline]
    pub fn parts(&self) -> Parts<'a> {
        let Output { answer, sections, spans } = self.output;
        Parts { spans: spans.iter(), answer, sections }
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    #[inline]
    fn next(&mut self) -> Option<Part<'a>> {
        let &Span { section, len, closes } = self.spans.next()?;
        let rest = if section.is_some() { &mut self.sections } else { &mut self.answer };
        let text;
        (text, *rest) = rest.split_at(len);
        Some(Part { section, text, closes })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.spans.size_hint()
    }
}

impl ExactSizeIterator for Parts<'_> {}

impl FusedIterator for Parts<'_> {}

impl Output {
    /// With room for nearly any one token.
    pub(super) fn new() -> Self {
        Self { answer: String::with_capacity(128), sections: String::with_capacity(128), spans: Vec::with_capacity(4) }
    }

    #[inline]
    pub(super) fn answer(&self) -> &str {
        &self.answer
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.answer.clear();
        self.sections.clear();
        self.spans.clear();
    }

    /// Adds a part, or more text to the last one. A part that would say nothing is left out.
    pub(super) fn push(&mut self, section: Option<usize>, text: &str, closes: bool) {
        self.buffer(section).push_str(text);
        match self.spans.last_mut() {
            Some(last) if last.section == section && !last.closes => {
                (last.len, last.closes) = (last.len + text.len(), closes)
            }
            _ if closes || !text.is_empty() => self.spans.push(Span { section, len: text.len(), closes }),
            _ => {}
        }
    }

    /// Makes an inert token the only part.
    #[inline]
    pub(super) fn set(&mut self, section: Option<usize>, token: Short) {
        self.clear();
        let buffer = self.buffer(section);
        token.write(buffer);
        let len = buffer.len();
        self.spans.push(Span { section, len, closes: false });
    }

    #[inline]
    fn buffer(&mut self, section: Option<usize>) -> &mut String {
        if section.is_some() { &mut self.sections } else { &mut self.answer }
    }
}
