//! Which tokens the text that is held back came from.

use alloc::collections::VecDeque;

/// The tokens whose text has not all been released, oldest first. Tokens with no bytes are not stored, so there are
/// never more of them than bytes held back.
#[derive(Clone, Debug)]
pub(super) struct Waiting {
    tokens: VecDeque<Token>,
    /// How many bytes of the first token have been released.
    released: usize,
    /// How many bytes were passed on, but may yet be output.
    undecided: usize,
}

#[derive(Clone, Debug)]
struct Token {
    position: usize,
    /// Its share of the decoded text, in bytes. A U+FFFD may be longer than the invalid bytes that it replaces, and the
    /// difference goes to the token that had the last of them.
    len: usize,
}

impl Waiting {
    pub(super) fn new() -> Self {
        Self { tokens: VecDeque::with_capacity(32), released: 0, undecided: 0 }
    }

    /// Notes that the next `len` bytes of the text are from the token at `position`.
    pub(super) fn add(&mut self, position: usize, len: usize) {
        match self.tokens.back_mut() {
            Some(last) if last.position == position => last.len += len,
            _ => self.tokens.push_back(Token { position, len }),
        }
    }

    /// Notes that `len` more bytes have been passed on, and that all but the last `undecided` are output or dropped.
    pub(super) fn release(&mut self, len: usize, undecided: usize) {
        let due = self.undecided + len;
        self.undecided = undecided.min(due);
        self.released += due - self.undecided;
        while let Some(first) = self.tokens.front().filter(|first| first.len <= self.released) {
            self.released -= first.len;
            self.tokens.pop_front();
        }
    }

    /// The position of the first token that waits.
    pub(super) fn first(&self) -> Option<usize> {
        self.tokens.front().map(|first| first.position)
    }

    /// Whether some of the first token's text has been released.
    pub(super) fn is_first_begun(&self) -> bool {
        self.released > 0
    }
}
