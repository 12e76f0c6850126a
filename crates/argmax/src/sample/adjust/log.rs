//! The tokens of the history, and which of them are the prompt's.

use alloc::vec::Vec;

#[derive(Clone, Debug, Default)]
pub(super) struct Log {
    tokens: Vec<u32>,
    /// How many tokens come before the first generated one.
    prompt: usize,
    /// The positions of the prompt tokens after that, such as a tool's result, in order.
    late_prompt: Vec<usize>,
}

impl Log {
    /// Oldest first.
    pub(super) fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// How many tokens it can hold before it allocates.
    pub(super) fn capacity(&self) -> usize {
        self.tokens.capacity()
    }

    pub(super) fn generated(&self) -> usize {
        self.tokens.len() - self.prompt - self.late_prompt.len()
    }

    /// The generated tokens after the last of the prompt's.
    pub(super) fn since_prompt(&self) -> &[u32] {
        &self.tokens[self.late_prompt.last().map_or(self.prompt, |position| position + 1)..]
    }

    pub(super) fn is_prompt(&self, position: usize) -> bool {
        position < self.prompt || self.late_prompt.binary_search(&position).is_ok()
    }

    #[inline]
    pub(super) fn push(&mut self, token: u32, is_prompt: bool) {
        if is_prompt && self.generated() == 0 {
            self.prompt += 1;
        } else if is_prompt {
            self.late_prompt.push(self.tokens.len());
        }
        self.tokens.push(token);
    }

    /// Removes the last token, and returns it if it is the prompt's. The log must hold a generated token.
    pub(super) fn pop(&mut self) -> Option<u32> {
        debug_assert!(self.generated() > 0);
        let token = self.tokens.pop()?;
        self.late_prompt.pop_if(|position| *position == self.tokens.len()).map(|_| token)
    }
}
