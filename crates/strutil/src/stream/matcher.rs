//! Noticing stops without ending at them.

use super::automaton::{ROOT, State};
use super::stops::Stops;

/// Says of each piece of a text whether one of the [`Stops`] ends in it. Unlike a [`TextStream`](crate::TextStream) it
/// has no output, and goes on after a match.
///
/// ```
/// use inferkit_strutil::{Matcher, Stops};
///
/// let mut matcher = Matcher::new(Stops::new(["->"])?);
/// assert_eq!([&b"a-"[..], b">b", b"c", b"->"].map(|piece| matcher.push(piece)), [false, true, false, true]);
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matcher {
    stops: Stops,
    state: State,
}

impl Matcher {
    /// A matcher at the start of a text.
    pub fn new(stops: Stops) -> Self {
        Self { stops, state: ROOT }
    }

    /// Takes the next bytes, and returns whether a stop ends in them. It may have begun in earlier ones.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        let automaton = self.stops.automaton();
        bytes.iter().fold(false, |has_matched, &byte| {
            self.state = automaton.next(self.state, byte);
            has_matched | automaton.stop_at(self.state).is_some()
        })
    }

    /// Starts a new text.
    pub fn clear(&mut self) {
        self.state = ROOT;
    }
}
