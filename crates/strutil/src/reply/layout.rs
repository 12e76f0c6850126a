//! How a model lays its reply out, as plain data.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// The markers of gpt-oss's Harmony format.
pub(super) const START: &str = "<|start|>";
pub(super) const CHANNEL: &str = "<|channel|>";
pub(super) const MESSAGE: &str = "<|message|>";
pub(super) const MESSAGE_ENDS: [&str; 4] = ["<|end|>", "<|call|>", "<|return|>", START];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) style: Style,
    /// Each section's opening and closing tag.
    pub(super) pairs: Vec<(Box<str>, Box<str>)>,
    /// What begins the tool calls.
    pub(super) calls: Vec<(Placement, Box<str>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Style {
    #[default]
    Sections,
    /// The first pair is the reasoning.
    Reasoning,
    /// There are no pairs.
    Harmony,
}

/// The variants of `Opening`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    Anywhere,
    InAnswer,
    AtStart,
    InHeader,
}

impl Layout {
    /// The reasoning's tags. White space before the opening one is dropped anyway, so it is no part of the tag.
    pub(super) fn reasoning(&self) -> Option<(&str, &str)> {
        let (open, close) = self.pairs.first().filter(|_| self.style == Style::Reasoning)?;
        Some((open.trim_ascii_start(), close))
    }

    /// The index and the tags of each pair that is not the reasoning.
    pub(super) fn sections(&self) -> impl Iterator<Item = (usize, &str, &str)> {
        let pairs = self.pairs.iter().enumerate().skip(usize::from(self.style == Style::Reasoning));
        pairs.map(|(index, (open, close))| (index, &**open, &**close))
    }

    pub(super) fn calls_section(&self) -> usize {
        if self.style == Style::Harmony { 1 } else { self.pairs.len() }
    }

    /// Every tag that the caller gave.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.pairs.iter().flat_map(|(open, close)| [&**open, close]).chain(self.calls.iter().map(|(_, text)| &**text))
    }
}
