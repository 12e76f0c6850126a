//! A layout, compiled for one vocabulary into a state machine.
//!
//! A reply is always in one *mode*, such as the answer or a section. Each mode has *exits*: the tags that end it, each
//! with the mode that it leads to.
//!
//! Tags are matched as *symbols*. Those are the text's bytes, except that a *marker*, which is an added token that is
//! part of a tag, stands between 0xFF and 0xFE. Neither byte occurs in UTF-8, so no other tokens can spell a marker.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::layout::{CHANNEL, Layout, MESSAGE, MESSAGE_ENDS, Placement, Style};
use crate::stream::Automaton;
use crate::vocabulary::Vocabulary;

/// The answer, once the reasoning can no longer open.
pub(super) const ANSWER: usize = 0;

pub(super) struct Modes {
    pub(super) layout: Arc<Layout>,
    /// `ANSWER`, then each section in order, then the modes that come before the answer.
    pub(super) all: Vec<Mode>,
    /// The mode of a reply whose prompt has opened nothing.
    pub(super) first: usize,
    /// Sorted.
    markers: Vec<Box<str>>,
}

pub(super) struct Mode {
    pub(super) kind: Kind,
    pub(super) section: Option<usize>,
    pub(super) anywhere: Exits,
    /// These count only before the mode's first text.
    pub(super) at_start: Exits,
    /// Whether white space at the end of the text is held back, since it may turn out to belong to a call.
    pub(super) holds_space: bool,
}

/// What becomes of a mode's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Answer,
    Reasoning,
    Section,
    Calls,
    /// It is dropped.
    Header,
}

pub(super) struct Exits {
    pub(super) automaton: Automaton,
    pub(super) all: Vec<Exit>,
}

pub(super) struct Exit {
    pub(super) tag: Box<str>,
    pub(super) symbols: usize,
    pub(super) to: usize,
}

/// A tag, and the mode that it leads to.
type Link<'a> = (&'a str, usize);

/// The mode of the section with this index.
pub(super) fn of_section(index: usize) -> usize {
    index + 1
}

/// The symbols of a marker.
pub(super) fn framed(marker: &str) -> impl Iterator<Item = u8> {
    [0xff].into_iter().chain(marker.bytes()).chain([0xfe])
}

/// The symbols of a tag.
pub(super) fn symbols(tag: &str, vocabulary: &Vocabulary) -> Vec<u8> {
    let mut symbols = Vec::new();
    for (text, is_added) in vocabulary.split_added(tag) {
        if is_added { symbols.extend(framed(text)) } else { symbols.extend(text.bytes()) }
    }
    symbols
}

impl Modes {
    pub(super) fn new(layout: Arc<Layout>, vocabulary: &Vocabulary) -> Self {
        let (reasoning, calls) = (of_section(0), of_section(layout.calls_section()));
        let first = if layout.style == Style::Sections { ANSWER } else { calls + 1 };
        let to_calls = |wanted: Placement| -> Vec<Link<'_>> {
            layout.calls.iter().filter(|(place, _)| *place == wanted).map(|(_, text)| (&**text, calls)).collect()
        };
        let mut anywhere: Vec<Link<'_>> = layout.sections().map(|(index, open, _)| (open, of_section(index))).collect();
        anywhere.extend(to_calls(Placement::Anywhere));
        if layout.style == Style::Harmony {
            anywhere.extend(MESSAGE_ENDS.map(|end| (end, first)));
        }
        let (in_answer, at_start) =
            ([&anywhere[..], &to_calls(Placement::InAnswer)].concat(), to_calls(Placement::AtStart));

        let mut modes = Self { layout: layout.clone(), all: Vec::new(), first, markers: Vec::new() };
        let mut add = |kind: Kind, anywhere: &[Link<'_>], at_start: &[Link<'_>]| {
            let section = matches!(kind, Kind::Reasoning | Kind::Section | Kind::Calls).then(|| modes.all.len() - 1);
            let holds_space = kind == Kind::Answer && anywhere.iter().any(|&(_, to)| to == calls);
            let [anywhere, at_start] = [anywhere, at_start].map(|links| modes.exits(links, vocabulary));
            modes.all.push(Mode { kind, section, anywhere, at_start, holds_space });
        };
        add(Kind::Answer, &in_answer, &at_start);
        if let Some((open, close)) = layout.reasoning() {
            add(Kind::Reasoning, &[&[(close, ANSWER)], &anywhere[..]].concat(), &[(open, reasoning)]);
        } else if layout.style == Style::Harmony {
            // Models forget to end a message before the next header.
            add(Kind::Reasoning, &[&[(CHANNEL, first + 1)], &anywhere[..]].concat(), &[]);
        }
        layout.sections().for_each(|(_, _, close)| add(Kind::Section, &[(close, ANSWER)], &[]));
        if first != ANSWER || !layout.calls.is_empty() {
            add(Kind::Calls, &[], &[]);
        }
        if let Some((open, _)) = layout.reasoning() {
            add(Kind::Answer, &in_answer, &[&[(open, reasoning)], &at_start[..]].concat());
        } else if layout.style == Style::Harmony {
            // A header: before its channel, after `<|channel|>`, and after `<|channel|>analysis`.
            let header =
                |body: usize| [&[(CHANNEL, first + 1), (MESSAGE, body)], &to_calls(Placement::InHeader)[..]].concat();
            add(Kind::Header, &header(ANSWER), &[]);
            add(Kind::Header, &header(ANSWER), &[("analysis", first + 2)]);
            add(Kind::Header, &header(reasoning), &[]);
        }
        modes.markers.sort();
        modes.markers.dedup();
        modes
    }

    /// Whether an added token with this text is part of a tag.
    pub(super) fn is_marker(&self, text: &str) -> bool {
        self.markers.binary_search_by(|marker| (**marker).cmp(text)).is_ok()
    }

    /// Compiles the links whose tags are not empty, and notes their markers.
    fn exits(&mut self, links: &[Link<'_>], vocabulary: &Vocabulary) -> Exits {
        let (mut patterns, mut all) = (Vec::new(), Vec::new());
        for &(tag, to) in links.iter().filter(|(tag, _)| !tag.is_empty()) {
            self.markers
                .extend(vocabulary.split_added(tag).filter(|&(_, is_added)| is_added).map(|(text, _)| text.into()));
            let pattern = symbols(tag, vocabulary);
            all.push(Exit { tag: tag.into(), symbols: pattern.len(), to });
            patterns.push(pattern);
        }
        Exits { automaton: Automaton::new(&patterns.iter().map(Vec::as_slice).collect::<Vec<_>>()), all }
    }
}

impl Default for Modes {
    fn default() -> Self {
        Self::new(Arc::default(), &Vocabulary::from_iter([]))
    }
}

impl fmt::Debug for Modes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layout.fmt(f)
    }
}
