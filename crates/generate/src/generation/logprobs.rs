//! Log-probabilities, which wait until their tokens' text is out.

use std::collections::VecDeque;

use inferkit_argmax::{Logprob, Logprobs};

/// How likely one generated token was, and which tokens were likeliest in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TokenLogprobs<'a> {
    /// The token.
    pub token: u32,
    /// The natural logarithm of its probability. It can be `-inf` for a token that a thinking budget forced.
    pub logprob: f32,
    /// 1 plus the number of likelier tokens.
    pub rank: u32,
    /// As many of the likeliest tokens as the request asks for, best first.
    pub top: &'a [Logprob],
}

#[derive(Clone, Debug)]
struct Entry {
    position: usize,
    token: u32,
    logprob: f32,
    rank: u32,
    top: Vec<Logprob>,
}

#[derive(Clone, Default)]
pub(super) struct Queue {
    waiting: VecDeque<Entry>,
    /// The last step's.
    released: Vec<Entry>,
    /// Lists to use again.
    spare: Vec<Vec<Logprob>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Released<'a>(&'a [Entry]);

impl Queue {
    pub(super) fn add(&mut self, position: usize, token: u32, scored: &Logprobs<'_>) {
        let mut top = self.spare.pop().unwrap_or_default();
        scored.top.clone_into(&mut top);
        self.waiting.push_back(Entry { position, token, logprob: scored.logprob, rank: scored.rank, top });
    }

    /// Those of the tokens before the position `end`.
    #[inline]
    pub(super) fn release(&mut self, end: usize) -> Released<'_> {
        if !self.waiting.is_empty() || !self.released.is_empty() {
            self.spare.extend(self.released.drain(..).map(|entry| entry.top));
            let count = self.waiting.partition_point(|entry| entry.position < end);
            self.released.extend(self.waiting.drain(..count));
        }
        Released(&self.released)
    }
}

impl<'a> Released<'a> {
    pub(super) fn iter(self) -> impl ExactSizeIterator<Item = TokenLogprobs<'a>> + Clone {
        self.0.iter().map(|&Entry { token, logprob, rank, ref top, .. }| TokenLogprobs { token, logprob, rank, top })
    }
}
