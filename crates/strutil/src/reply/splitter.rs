//! Decodes tokens' bytes, cuts the text at its tags, and ends it at a stop.
//!
//! Two automata read each byte: the finder's has the tags that would end the current mode, and the other has the stops.
//! Tags come first, so a stop that the second finds is only a candidate while the first is inside what could be a tag
//! that overlaps it. If that tag completes, the candidate is forgotten. Once no tag can begin before the candidate's
//! end, it is the stop. Later stops need not be looked for meanwhile, since a tag that rules the candidate out begins
//! before they end, and rules them out too. So no byte is read twice.

use alloc::string::String;
use alloc::sync::Arc;

use super::delta::Output;
use super::finder::{Finder, Found, Place};
use super::modes::{ANSWER, Kind, framed};
use super::prompt::Start;
use super::spelling::Spelt;
use super::thought::Thought;
use super::waiting::Waiting;
use crate::stream::{Decoder, REPLACEMENT, ROOT, Short, State, Step, Stops};

#[derive(Clone, Debug)]
pub(super) struct Splitter {
    pub(super) stops: Stops,
    pub(super) min_tokens: usize,
    pub(super) finder: Finder,
    pub(super) thought: Thought,
    pub(super) output: Output,
    pub(super) waiting: Waiting,
    pub(super) decoder: Decoder,
    /// The position of the token that gave the decoder its last byte.
    source: usize,
    /// The end of the decoded text.
    text: String,
    /// How much of `text` has been output or dropped. The rest is held back.
    released: usize,
    /// The offset of the white space that ends the text which has been matched.
    space: usize,
    stop_state: State,
    candidate: Option<Candidate>,
    /// Whether only line feeds have come since a closing tag.
    is_after_closing: bool,
}

/// A stop that ends at `end` in the text.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    stop: usize,
    end: usize,
}

impl Splitter {
    pub(super) fn new(stops: Stops) -> Self {
        Self {
            stops,
            min_tokens: 0,
            finder: Finder::new(Arc::default(), ANSWER),
            thought: Thought::default(),
            output: Output::new(),
            waiting: Waiting::new(),
            decoder: Decoder::default(),
            source: 0,
            text: String::with_capacity(256),
            released: 0,
            space: 0,
            stop_state: ROOT,
            candidate: None,
            is_after_closing: false,
        }
    }

    /// Takes the tags, before the first push.
    pub(super) fn start(&mut self, start: Start) {
        self.thought.has_text = start.has_text && start.finder.mode().kind == Kind::Reasoning;
        (self.finder, self.is_after_closing) = (start.finder, start.is_after_closing);
    }

    /// The size of its largest buffer, to within a small factor.
    pub(super) fn capacity(&self) -> usize {
        self.text.capacity()
    }

    /// Whether ending the text now would output anything.
    pub(super) fn is_holding(&self) -> bool {
        self.released < self.text.len() || !self.decoder.is_empty()
    }

    /// Whether the next byte starts afresh.
    pub(super) fn is_idle(&self) -> bool {
        let is_trimming = self.kind() == Kind::Reasoning && (!self.thought.has_text || self.thought.line_feeds > 0);
        !self.is_holding() && self.finder.is_idle() && !self.is_after_closing && !is_trimming
    }

    #[inline]
    pub(super) fn kind(&self) -> Kind {
        self.finder.mode().kind
    }

    /// The fast path of an idle splitter. Outputs a short ASCII token if none of it needs to be held back.
    #[inline]
    pub(super) fn pass_through(&mut self, bytes: &[u8]) -> bool {
        let (Some(token), mode) = (Short::new(bytes), self.finder.mode()) else { return false };
        let is_inert = token.is_inert(&mode.anywhere.automaton)
            && match mode.kind {
                Kind::Answer => token.is_inert(self.stops.automaton()) && !(mode.holds_space && token.last() <= b' '),
                Kind::Reasoning => token.last() != b'\n',
                Kind::Section | Kind::Calls => true,
                Kind::Header => false,
            };
        if is_inert {
            self.output.set(mode.section, token);
        }
        is_inert
    }

    /// Reads the token at `position`, and outputs the text that is now certain, which after the last token is all of
    /// it. Returns the stop that ends the text, if one does, and then nothing more may be pushed.
    pub(super) fn push(&mut self, token: Spelt<'_>, position: usize, is_last: bool) -> Option<usize> {
        self.output.clear();
        self.make_room();
        let before = self.released;
        let is_running = match token.marker {
            Some(marker) => self.read(&[], position, true) && self.read_marker(marker, token.bytes.len(), position),
            None => self.read(token.bytes, position, is_last),
        };
        let stop = if is_running && !is_last { self.release_certain() } else { self.release_all() };
        let undecided = if self.kind() == Kind::Reasoning && !is_last { self.thought.line_feeds } else { 0 };
        self.waiting.release(self.released - before, undecided);
        stop
    }

    /// Forgets the released text once it is as long as what is held back, so that moving the rest takes linear time.
    fn make_room(&mut self) {
        let held = self.text.len() - self.released;
        if self.released >= held {
            self.text.drain(..self.released);
            if let Some(candidate) = &mut self.candidate {
                candidate.end -= self.released;
            }
            self.finder.shift(self.released);
            (self.space, self.released) = (self.space.saturating_sub(self.released), 0);
        }
        // The most that the buffer will need for this much held text, so that it stops growing when that does.
        self.text.reserve(held.saturating_sub(self.released));
    }

    /// Decodes and matches `bytes`, and then an unfinished character if `flushes`. Returns false if a tag has made the
    /// candidate certain, which ends the reading.
    fn read(&mut self, mut bytes: &[u8], position: usize, flushes: bool) -> bool {
        while !bytes.is_empty() || flushes && !self.decoder.is_empty() {
            let from = self.text.len();
            let Step { taken, replaced } = if bytes.is_empty() {
                self.decoder.flush(&mut self.text)
            } else {
                self.decoder.step(bytes, &mut self.text)
            };
            if taken > 0 {
                (bytes, self.source) = (&bytes[taken..], position);
            }
            let growth = if replaced > 0 { REPLACEMENT.len() - replaced } else { 0 };
            self.waiting.add(self.source, taken + growth);
            for end in from + 1..=self.text.len() {
                match self.finder.read(self.text.as_bytes()[end - 1], self.place(end - 1)) {
                    Some(found) if !self.cross(found, end) => return false,
                    Some(_) => {}
                    None => self.match_text(end),
                }
            }
        }
        true
    }

    /// Matches a marker, of which the text gets `shown` bytes: all or none. Returns as `read` does.
    fn read_marker(&mut self, marker: &str, shown: usize, position: usize) -> bool {
        self.source = position;
        let place = self.place(self.text.len());
        if shown > 0 {
            self.text.push_str(marker);
            self.waiting.add(position, shown);
        }
        // A tag that ends inside the marker does not count.
        let Some(found) = framed(marker).fold(None, |_, symbol| self.finder.read(symbol, place)) else {
            (place.offset + 1..=self.text.len()).for_each(|end| self.match_text(end));
            return true;
        };
        self.cross(found, self.text.len())
    }

    #[inline]
    fn place(&self, offset: usize) -> Place {
        Place { offset, space: self.space, token: self.source }
    }

    /// Takes the byte before `end`, at which no tag ends.
    #[inline]
    fn match_text(&mut self, end: usize) {
        let byte = self.text.as_bytes()[end - 1];
        self.space = if byte.is_ascii_whitespace() { self.space } else { end };
        if self.is_after_closing && byte == b'\n' {
            self.released = end;
        } else if self.kind() == Kind::Answer && self.candidate.is_none() {
            self.is_after_closing = false;
            let stops = self.stops.automaton();
            self.stop_state = stops.next(self.stop_state, byte);
            match stops.stop_at(self.stop_state) {
                None => {}
                Some(stop) if self.source >= self.min_tokens => self.candidate = Some(Candidate { stop, end }),
                Some(_) => self.stop_state = stops.pass_over(self.stop_state),
            }
        }
    }

    /// Goes on to the next mode, at a tag that ends at `end`. Returns as `read` does.
    fn cross(&mut self, found: Found, end: usize) -> bool {
        let start = self.finder.start_of(found);
        if self.candidate.is_some_and(|candidate| candidate.end <= start) {
            return false;
        }
        let next = self.finder.exit(found).to;
        let (from, to) = (self.kind(), self.finder.modes.all[next].kind);
        let closes = matches!(from, Kind::Reasoning | Kind::Section) && matches!(to, Kind::Answer | Kind::Header);
        self.release(start, closes);
        if to == Kind::Calls {
            // The tag's own text stands in for its tokens', some of which may have been hidden.
            let space = &self.text[self.released..found.place.offset.max(self.released)];
            for text in [space, &self.finder.exit(found).tag] {
                self.output.push(self.finder.modes.all[next].section, text, false);
            }
        }
        self.thought.cross(from, to, found.place.token..self.source + 1);
        self.finder.enter(next);
        (self.released, self.space, self.stop_state, self.candidate) = (end, end, ROOT, None);
        self.is_after_closing = closes && to == Kind::Answer;
        true
    }

    /// Outputs the text that can be no part of a tag or a stop. Returns the stop, if one is certain.
    fn release_certain(&mut self) -> Option<usize> {
        let (pending, stops) = (self.decoder.pending(), self.stops.automaton());
        if !pending.is_empty() {
            // The first bytes of a character can already rule a tag or a stop out.
            self.finder.narrow(pending);
            self.stop_state = stops.narrow(self.stop_state, [pending, REPLACEMENT.as_bytes()]);
        }
        let tag_start = self.finder.held_from(self.place(self.text.len()));
        let stop_start = match self.candidate {
            Some(candidate) if candidate.end <= tag_start => return self.release_all(),
            Some(candidate) => self.start_of(candidate),
            None => self.text.len() - stops.depth(self.stop_state),
        };
        self.release(tag_start.min(stop_start), false);
        None
    }

    /// Outputs the text up to the candidate, or all of it, when no tag can come. Returns the stop, if there is one.
    fn release_all(&mut self) -> Option<usize> {
        self.release(self.candidate.map_or(self.text.len(), |candidate| self.start_of(candidate)), false);
        self.stop_state = ROOT;
        self.candidate.map(|candidate| candidate.stop)
    }

    fn start_of(&self, candidate: Candidate) -> usize {
        candidate.end - self.stops.get(candidate.stop).map_or(0, str::len)
    }

    fn release(&mut self, end: usize, closes: bool) {
        let (mode, end) = (self.finder.mode(), end.max(self.released));
        let text = &self.text[self.released..end];
        match mode.kind {
            Kind::Reasoning => self.thought.write(text, closes, &mut self.output),
            Kind::Header => {}
            _ => self.output.push(mode.section, text, closes),
        }
        self.released = end;
    }
}
