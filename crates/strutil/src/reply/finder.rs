//! Finds the tag that ends the current mode, one symbol at a time.

use alloc::collections::VecDeque;
use alloc::sync::Arc;

use super::modes::{Exit, Kind, Mode, Modes};
use crate::stream::{REPLACEMENT, ROOT, State};

#[derive(Clone, Debug)]
pub(super) struct Finder {
    pub(super) modes: Arc<Modes>,
    mode: usize,
    /// Among the exits that count anywhere.
    state: State,
    /// The places of the symbols that `state` stands for.
    places: VecDeque<Place>,
    /// The state among the exits that count only at the start, and where that tag began. `None` once none can come.
    at_start: Option<(State, Place)>,
}

/// Where a symbol stands. All the symbols of a marker have one place, and a hidden marker takes no room in the text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    /// Its offset in the text.
    pub(super) offset: usize,
    /// The offset of the white space just before it.
    pub(super) space: usize,
    /// The position of its token.
    pub(super) token: usize,
}

/// A tag that has just ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    is_at_start: bool,
    index: usize,
    /// Of its first symbol.
    pub(super) place: Place,
}

impl Finder {
    pub(super) fn new(modes: Arc<Modes>, mode: usize) -> Self {
        let mut finder = Self { modes, mode, state: ROOT, places: VecDeque::new(), at_start: None };
        finder.places.reserve(if finder.modes.all.len() > 1 { 32 } else { 0 });
        finder.enter(mode);
        finder
    }

    #[inline]
    pub(super) fn mode(&self) -> &Mode {
        &self.modes.all[self.mode]
    }

    pub(super) fn exit(&self, found: Found) -> &Exit {
        &(if found.is_at_start { &self.mode().at_start } else { &self.mode().anywhere }).all[found.index]
    }

    /// Starts a mode afresh.
    pub(super) fn enter(&mut self, mode: usize) {
        (self.mode, self.state) = (mode, ROOT);
        self.places.clear();
        self.at_start = (!self.mode().at_start.all.is_empty()).then(|| (ROOT, Place::default()));
    }

    /// Notes that the mode already has text, in the prompt.
    pub(super) fn pass_start(&mut self) {
        self.at_start = None;
    }

    pub(super) fn is_idle(&self) -> bool {
        self.state == ROOT && self.at_start.is_none()
    }

    /// Reads a symbol, and returns the tag that ends there.
    #[inline]
    pub(super) fn read(&mut self, symbol: u8, place: Place) -> Option<Found> {
        let state = self.mode().anywhere.automaton.next(self.state, symbol);
        if state == ROOT && self.is_idle() { None } else { self.advance(state, symbol, place) }
    }

    fn advance(&mut self, state: State, symbol: u8, place: Place) -> Option<Found> {
        self.places.push_back(place);
        self.move_to(state);
        let Mode { kind, anywhere, at_start, .. } = &self.modes.all[self.mode];
        let is_blank = if *kind == Kind::Reasoning { symbol == b'\n' } else { symbol.is_ascii_whitespace() };
        self.at_start = self.at_start.and_then(|(state, began)| match state {
            ROOT if is_blank => Some((ROOT, place)),
            _ => Some((at_start.automaton.child(state, symbol)?, if state == ROOT { place } else { began })),
        });

        if let Some(index) = anywhere.automaton.stop_at(state) {
            let place = self.places[self.places.len() - anywhere.all[index].symbols];
            return Some(Found { is_at_start: false, index, place });
        }
        let (state, place) = self.at_start?;
        let is_whole = |&index: &usize| at_start.all[index].symbols == at_start.automaton.depth(state);
        at_start.automaton.stop_at(state).filter(is_whole).map(|index| Found { is_at_start: true, index, place })
    }

    /// Rules out the tags that the first bytes of a character cannot continue.
    pub(super) fn narrow(&mut self, pending: &[u8]) {
        self.move_to(self.mode().anywhere.automaton.narrow(self.state, [pending, REPLACEMENT.as_bytes()]));
    }

    fn move_to(&mut self, state: State) {
        self.state = state;
        self.places.drain(..self.places.len() - self.mode().anywhere.automaton.depth(state));
    }

    /// The offset from which the text may yet belong to a tag. `next` is the place of the symbol to come.
    pub(super) fn held_from(&self, next: Place) -> usize {
        let first = self.places.front().unwrap_or(&next);
        match self.at_start {
            Some(_) => 0,
            None if self.mode().holds_space => first.space,
            None => first.offset,
        }
    }

    /// The offset from which the text belongs to a tag that was found. Some take the white space before them.
    pub(super) fn start_of(&self, found: Found) -> usize {
        let is_call = self.mode().holds_space && self.modes.all[self.exit(found).to].kind == Kind::Calls;
        if found.is_at_start || is_call { found.place.space } else { found.place.offset }
    }

    /// Notes that the text has lost its first `len` bytes.
    pub(super) fn shift(&mut self, len: usize) {
        for place in self.places.iter_mut().chain(self.at_start.iter_mut().map(|(_, place)| place)) {
            (place.offset, place.space) = (place.offset.saturating_sub(len), place.space.saturating_sub(len));
        }
    }
}
