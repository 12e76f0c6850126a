//! Where a prompt leaves the reply. A chat template may have opened a section, or begun its text.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::finder::{Finder, Place};
use super::layout::{START, Style};
use super::modes::{ANSWER, Kind, Modes, framed, of_section, symbols};
use crate::vocabulary::Vocabulary;

/// How a reply starts.
pub(super) struct Start {
    pub(super) finder: Finder,
    /// Whether the reply continues a text that the prompt has begun.
    pub(super) has_text: bool,
    /// Whether only line feeds follow the reasoning's closing tag.
    pub(super) is_after_closing: bool,
}

/// The end of a prompt, as symbols.
struct Tail<'a> {
    modes: Arc<Modes>,
    vocabulary: &'a Vocabulary,
    symbols: Vec<u8>,
    /// The end of the last added token that is no part of the reasoning's tags.
    turn: Option<usize>,
}

impl Start {
    pub(super) fn after_text(modes: Arc<Modes>, vocabulary: &Vocabulary, prompt: &str) -> Self {
        let is_boundary =
            |&at: &usize| vocabulary.added_prefix(&prompt[at..]).is_some_and(|text| is_boundary(&modes, text));
        let from = prompt.char_indices().rev().map(|(at, _)| at).find(is_boundary).unwrap_or(0);
        let mut tail = Tail { modes, vocabulary, symbols: Vec::new(), turn: None };
        for (text, is_added) in vocabulary.split_added(&prompt[from..]) {
            tail.push(text.as_bytes(), is_added.then_some(text));
        }
        tail.start()
    }

    pub(super) fn after_tokens(modes: Arc<Modes>, vocabulary: &Vocabulary, prompt: &[u32]) -> Self {
        let is_boundary = |&token: &u32| vocabulary.added_text(token).is_some_and(|text| is_boundary(&modes, text));
        let from = prompt.iter().rposition(is_boundary).unwrap_or(0);
        let mut tail = Tail { modes, vocabulary, symbols: Vec::new(), turn: None };
        for &token in &prompt[from..] {
            tail.push(vocabulary.bytes(token).unwrap_or_default(), vocabulary.added_text(token));
        }
        tail.start()
    }
}

/// Whether nothing before this added token can matter.
fn is_boundary(modes: &Modes, added: &str) -> bool {
    match modes.layout.style {
        Style::Harmony => added == START,
        _ => !modes.layout.texts().any(|tag| tag.contains(added)),
    }
}

impl Tail<'_> {
    /// Appends a token or some text. `added` is its text if it is an added token.
    fn push(&mut self, bytes: &[u8], added: Option<&str>) {
        match added.filter(|text| self.modes.is_marker(text)) {
            Some(marker) => self.symbols.extend(framed(marker)),
            None => self.symbols.extend(bytes),
        }
        let (open, close) = self.modes.layout.reasoning().unwrap_or_default();
        if added.is_some_and(|text| !open.contains(text) && !close.contains(text)) {
            self.turn = Some(self.symbols.len());
        }
    }

    fn start(&self) -> Start {
        if self.modes.layout.style == Style::Harmony {
            return self.in_harmony();
        }
        let (open, close) = self.modes.layout.reasoning().unwrap_or_default();
        let thought = self.thought(open);
        let answer = thought.and_then(|thought| self.split(thought, close)).map(|(_, answer)| answer);
        let last_tag = self.modes.layout.pairs.iter().enumerate().filter(|(_, (open, _))| self.ends_with(open));
        match (thought, answer, last_tag.min_by_key(|(_, (open, _))| Reverse(open.len()))) {
            (Some(thought), None, None | Some((0, _))) => self.at(of_section(0), thought),
            (.., Some((section, _))) => self.at(of_section(section), &[]),
            (_, Some(answer), _) => self.closed(answer),
            _ if self.ends_with(close) => self.closed(&[]),
            _ => self.at(self.modes.first, &[]),
        }
    }

    /// What follows the reasoning's opening tag, if the last turn begins with that.
    fn thought(&self, open: &str) -> Option<&[u8]> {
        let (role, thought) = self.split(&self.symbols[self.turn?..], open.trim_ascii_end())?;
        (!role.trim_ascii().iter().any(u8::is_ascii_whitespace)).then_some(thought)
    }

    /// Reads the last message as a reply would.
    fn in_harmony(&self) -> Start {
        let start = symbols(START, self.vocabulary);
        let from = self.symbols.windows(start.len()).rposition(|window| window == start);
        let (mut finder, mut has_text) = (Finder::new(self.modes.clone(), self.modes.first), false);
        for &symbol in from.map_or(&[][..], |from| &self.symbols[from + start.len()..]) {
            let found = finder.read(symbol, Place::default());
            found.inspect(|&found| finder.enter(finder.exit(found).to));
            has_text = found.is_none();
        }
        has_text &= finder.mode().kind != Kind::Header;
        Start { finder, has_text, is_after_closing: false }
    }

    /// In `mode`, of which the prompt has `text`.
    fn at(&self, mode: usize, text: &[u8]) -> Start {
        let (mut finder, has_text) = (Finder::new(self.modes.clone(), mode), !text.trim_ascii().is_empty());
        if has_text {
            finder.pass_start();
        }
        Start { finder, has_text, is_after_closing: false }
    }

    /// After the reasoning, and this much of the answer.
    fn closed(&self, answer: &[u8]) -> Start {
        Start { is_after_closing: answer.iter().all(|&byte| byte == b'\n'), ..self.at(ANSWER, answer) }
    }

    fn ends_with(&self, tag: &str) -> bool {
        let tag = symbols(tag.trim_ascii_end(), self.vocabulary);
        !tag.is_empty() && self.symbols.trim_ascii_end().ends_with(&tag)
    }

    /// The symbols before and after the first `tag` in `text`.
    fn split<'t>(&self, text: &'t [u8], tag: &str) -> Option<(&'t [u8], &'t [u8])> {
        let tag = Some(symbols(tag, self.vocabulary)).filter(|tag| !tag.is_empty())?;
        let at = text.windows(tag.len()).position(|window| window == tag)?;
        Some((&text[..at], &text[at + tag.len()..]))
    }
}
