//! The fast path's view of a token.

use alloc::string::String;
use core::array;

use super::automaton::Automaton;

/// The longest token that takes the fast path. Most are no longer, and a higher limit would slow them all.
const SHORT: usize = 8;

/// A token that is padded to `SHORT` bytes by repeating its last one. A loop over its true length would end in a
/// mispredicted branch, which costs more than all the rest.
#[derive(Clone, Copy)]
pub(crate) struct Short {
    padded: [u8; SHORT],
    len: usize,
}

impl Short {
    /// `None` if the token is empty or too long.
    #[inline]
    pub(crate) fn new(bytes: &[u8]) -> Option<Self> {
        let len = bytes.len();
        (1..=SHORT).contains(&len).then(|| Self { padded: array::from_fn(|at| bytes[at.min(len - 1)]), len })
    }

    /// Whether it is ASCII, and none of the automaton's patterns can begin in it.
    #[inline]
    pub(crate) fn is_inert(self, automaton: &Automaton) -> bool {
        automaton.all_inert(self.padded)
    }

    #[inline]
    pub(crate) fn last(self) -> u8 {
        self.padded[SHORT - 1]
    }

    /// Makes an inert token the whole of `text`.
    #[inline]
    pub(crate) fn write(self, text: &mut String) {
        text.clear();
        // The mask changes nothing, but shows the compiler that each character is one byte.
        self.padded.iter().for_each(|byte| text.push(char::from(byte & 0x7f)));
        text.truncate(self.len);
    }
}
