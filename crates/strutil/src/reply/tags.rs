//! The tags that mark a reply's sections.

use alloc::sync::Arc;
use core::fmt;

use super::layout::{Layout, Placement, Style};
use super::modes::Modes;
use crate::stream::{InvalidStop, MAX_BYTES};
use crate::vocabulary::Vocabulary;

/// The tags with which a model marks its reasoning and its tool calls, for a [`Reply`](crate::Reply).
///
/// Make one for a model. A clone is cheap, and the default has no tags. A section is known by the index of its pair.
///
/// ```
/// use inferkit_strutil::{Piece, Reply, Stops, Tags, Vocabulary};
///
/// let tags = Tags::with_reasoning([("[THINK]", "[/THINK]"), ("[TOOL_CALLS]", "")])?;
/// let vocabulary: Vocabulary = [Piece::Special("[TOOL_CALLS]")].into_iter().collect();
/// let mut reply = Reply::new(vocabulary, Stops::default()).tags(tags, "[INST]Is it raining?[/INST]");
/// assert_eq!(reply.push(0).text, "");
/// assert_eq!(reply.section(), Some(1));
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
///
/// Tags match exactly, letter case included. Where a tag or a part of it is an [added token](Vocabulary::is_added), it
/// counts only as that token, so a model can quote it in other tokens. Any other text counts however it is spelt, and
/// so does an added token of only white space.
#[derive(Clone, Default)]
pub struct Tags {
    layout: Arc<Layout>,
    compiled: Option<(Vocabulary, Arc<Modes>)>,
}

/// A text that begins the tool calls, and where it counts. See [`Tags::calls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opening<'a> {
    /// In the answer, and in the reasoning, which it ends. Most are of this kind, such as `<tool_call>`.
    Anywhere(&'a str),
    /// Only in the answer, such as Qwen3-Coder's bare `<function=`.
    InAnswer(&'a str),
    /// Only at the start of the answer, white space aside, such as Llama 3's `{`.
    AtStart(&'a str),
    /// Only in a header of [`Tags::harmony`], such as `to=`.
    InHeader(&'a str),
}

impl Tags {
    /// Pairs of an opening and a closing tag, for sections that may come anywhere and any number of times.
    ///
    /// - In the answer, an opening tag starts its section, and only its own closing tag ends that.
    /// - An empty closing tag never closes. A closing tag in the answer is plain text.
    /// - Of two opening tags that overlap, the one that ends first wins, then the longer, then the first in the list.
    /// - Tags are not output, nor are the line feeds just after a closing tag.
    /// - Special tokens inside a section are shown.
    /// - A prompt that ends with an opening tag, white space aside, has opened that section. The longest such tag wins.
    ///
    /// # Errors
    /// If an opening tag is empty, or the tags come to 16 MiB or more. The error has the index of the pair.
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, InvalidStop> {
        Self::from_pairs(Style::Sections, pairs)
    }

    /// As [`new`](Self::new), but the first pair is the model's reasoning, which has rules of its own.
    ///
    /// - It opens only at the start, before any answer, and once. An opening tag that is repeated before its first text
    ///   is dropped. Any later tag that does not close it is an ordinary token: text, or hidden if it is special.
    /// - Another pair's opening tag also ends it, since models forget to close it before a call.
    /// - The line feeds at its two ends and just after it are dropped, and so is white space before it.
    /// - Special tokens inside it are hidden, as in the answer.
    /// - The prompt has opened it if it ends with the opening tag, white space aside. It has too if the tag follows its
    ///   last other added token, with at most one word (the role) between them, and is not closed. So a thought can be
    ///   continued, and a user who types `<think>` opens nothing.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_reasoning<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, InvalidStop> {
        Self::from_pairs(Style::Reasoning, pairs)
    }

    /// The messages of gpt-oss's Harmony format. Their headers are never output.
    ///
    /// The bodies in the `analysis` channel, joined, are the reasoning, which is section 0. All others are the answer.
    pub fn harmony() -> Self {
        Self::from(Layout { style: Style::Harmony, ..Layout::default() })
    }

    /// Adds a last section, for a parser of tool calls. Its index is [`calls_section`](Self::calls_section).
    ///
    /// It begins at the first of `openings` to come, and never closes. Its text is as the model wrote it: the white
    /// space that ended the answer, the opening itself, and then every token, special or not.
    ///
    /// # Errors
    /// As for [`new`](Self::new), with the index of the opening.
    pub fn calls<'a>(self, openings: impl IntoIterator<Item = Opening<'a>>) -> Result<Self, InvalidStop> {
        let mut layout = Arc::unwrap_or_clone(self.layout);
        let mut room = MAX_BYTES - layout.texts().map(str::len).sum::<usize>();
        for (index, opening) in openings.into_iter().enumerate() {
            let (placement, text) = match opening {
                Opening::Anywhere(text) => (Placement::Anywhere, text),
                Opening::InAnswer(text) => (Placement::InAnswer, text),
                Opening::AtStart(text) => (Placement::AtStart, text),
                Opening::InHeader(text) => (Placement::InHeader, text),
            };
            check(index, text, "", &mut room)?;
            layout.calls.push((placement, text.into()));
        }
        Ok(Self::from(layout))
    }

    /// The index of the section that [`calls`](Self::calls) adds: the one after the pairs and the reasoning.
    pub fn calls_section(&self) -> usize {
        self.layout.calls_section()
    }

    /// Compiles the tags now, for every reply that has a clone of `vocabulary`. Otherwise each reply compiles them.
    #[must_use]
    pub fn compile(self, vocabulary: &Vocabulary) -> Self {
        Self { compiled: Some((vocabulary.clone(), self.modes(vocabulary))), ..self }
    }

    pub(super) fn modes(&self, vocabulary: &Vocabulary) -> Arc<Modes> {
        match &self.compiled {
            Some((own, modes)) if own.is_clone_of(vocabulary) => modes.clone(),
            _ => Arc::new(Modes::new(self.layout.clone(), vocabulary)),
        }
    }

    fn from_pairs<'a>(style: Style, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, InvalidStop> {
        let (mut layout, mut room) = (Layout::default(), MAX_BYTES);
        for (index, (open, close)) in pairs.into_iter().enumerate() {
            check(index, open, close, &mut room)?;
            layout.pairs.push((open.into(), close.into()));
            layout.style = style;
        }
        Ok(Self::from(layout))
    }

    fn from(layout: Layout) -> Self {
        Self { layout: Arc::new(layout), compiled: None }
    }
}

/// Checks one entry of a list, and takes its bytes from `room`.
fn check(index: usize, open: &str, close: &str, room: &mut usize) -> Result<(), InvalidStop> {
    if open.is_empty() {
        return Err(InvalidStop::Empty { index, is_tag: true });
    }
    *room = room.checked_sub(open.len() + close.len()).ok_or(InvalidStop::TooLong { index, is_tag: true })?;
    Ok(())
}

impl PartialEq for Tags {
    fn eq(&self, other: &Self) -> bool {
        self.layout == other.layout
    }
}

impl Eq for Tags {}

impl fmt::Debug for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tags").field(&self.layout).finish()
    }
}
