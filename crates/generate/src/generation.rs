//! One choice: a sampler and a reply, stepped together.

mod calls;
mod logprobs;
mod step;

use std::sync::Arc;

use inferkit_argmax::{Logits, Picked, Sampler, Scratch};
use inferkit_strutil::{Finish, Matcher, Reply, Stops, Vocabulary};

pub(crate) use self::calls::CallReader;
use self::logprobs::Queue;
pub use self::logprobs::TokenLogprobs;
pub use self::step::Step;
use crate::error::Error;

/// One choice of a request, from [`Request::start`](crate::Request::start). Give it each row of logits in turn.
///
/// After the finish, every method that takes a token or a row gives an empty step that repeats the finish. A clone goes
/// on with the same random numbers. `Debug` shows none of the text.
#[derive(Clone)]
pub struct Generation {
    parts: Parts,
    finish: Option<Finish>,
    /// How many tokens of the closing tag have been forced.
    forced: usize,
    /// The last step's.
    token: u32,
    text: String,
    reasoning: String,
    logprobs: Queue,
}

/// What a request sets up.
#[derive(Clone)]
pub(crate) struct Parts {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) sampler: Sampler,
    pub(crate) wants_logprobs: bool,
    /// Finds DRY's breakers that span tokens.
    pub(crate) breakers: Option<Matcher>,
    pub(crate) reply: Reply,
    pub(crate) max_tokens: Option<usize>,
    /// The stops, if the one that matches stays in the text.
    pub(crate) included_stops: Option<Stops>,
    pub(crate) calls: Option<CallReader>,
    pub(crate) budget: Option<Budget>,
}

/// A thinking budget, and the tokens that close the reasoning.
pub(crate) type Budget = (usize, Arc<[u32]>);

impl Generation {
    pub(crate) fn new(mut parts: Parts, prompt: &[u32]) -> Self {
        for &token in prompt {
            parts.sampler.observe_prompt(token);
            parts.find_breaker(token);
        }
        let [text, reasoning] = [(); 2].map(|()| String::with_capacity(128));
        Self { finish: parts.reply.finished(), parts, forced: 0, token: 0, text, reasoning, logprobs: Queue::default() }
    }

    /// Picks the next token from its row of logits, and returns what that adds to the reply.
    ///
    /// It never draws the row's padding, nor any other id that has no token. If the request's own rules
    /// forbid every token after what was generated, as `no_repeat_ngram_size` can, it finishes as [`finish`](Self::finish) does.
    ///
    /// # Errors
    ///
    /// If the row has NaN or `+inf` for a token that is allowed, or leaves no token. A failed step changes nothing.
    pub fn step(&mut self, logits: Logits<'_>, scratch: &mut Scratch) -> Result<Step<'_>, Error> {
        self.choose(logits, scratch, |sampler, scratch| sampler.pick(logits, scratch))
    }

    /// As [`step`](Self::step), for speculative decoding: the token is `draft` as often as the right distribution allows.
    /// If it is not, discard the drafts that follow. Pick drafts with a clone of [`sampler`](Self::sampler).
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step), on either row.
    pub fn verify(
        &mut self,
        logits: Logits<'_>,
        draft: u32,
        draft_logits: Logits<'_>,
        scratch: &mut Scratch,
    ) -> Result<Step<'_>, Error> {
        self.choose(logits, scratch, |sampler, scratch| sampler.verify(logits, draft, draft_logits, scratch))
    }

    /// Takes a token that came from elsewhere: from a GPU, from the sampler's [`draw`](Sampler::draw), or by force.
    ///
    /// To keep a thinking budget, push [`forced_token`](Self::forced_token) whenever there is one.
    pub fn push(&mut self, token: u32) -> Step<'_> {
        if self.finish.is_none() {
            self.parts.sampler.observe(token);
        }
        self.advance(Some(token))
    }

    /// Ends the reply early, as a length, and returns the text that was held back.
    pub fn finish(&mut self) -> Step<'_> {
        self.advance(None)
    }

    /// A clone whose random numbers are independent of this one's and of every other `branch`'s, as for `n > 1`.
    #[must_use]
    pub fn fork(&self, branch: u64) -> Self {
        let mut fork = self.clone();
        fork.parts.sampler = self.parts.sampler.fork(branch);
        fork
    }

    /// Why the reply has finished, or `None` while it needs more tokens.
    #[inline]
    pub fn finished(&self) -> Option<Finish> {
        self.finish
    }

    /// OpenAI's `finish_reason`: `length` at the limit, else `tool_calls` if a call began, and else `stop`.
    pub fn finish_reason(&self) -> Option<&'static str> {
        Some(match self.finish? {
            Finish::Length => "length",
            _ if self.parts.calls.as_ref().is_some_and(CallReader::has_called) => "tool_calls",
            _ => "stop",
        })
    }

    /// The sampler, with the history so far: for its [`seed`](Sampler::seed), to [`draw`](Sampler::draw) under a
    /// grammar, or to [`score`](Sampler::score) a token.
    pub fn sampler(&self) -> &Sampler {
        &self.parts.sampler
    }

    /// The token that must come next, because the thinking budget is spent. [`step`](Self::step) gives it by itself.
    pub fn forced_token(&self) -> Option<u32> {
        let (budget, closing) = self.parts.budget.as_ref().filter(|_| self.finish.is_none())?;
        (self.forced > 0 || self.parts.reply.has_thought_for(*budget)).then(|| closing[self.forced])
    }

    /// Whether the reply is in its reasoning, or in one of gpt-oss's headers. A grammar for the answer waits meanwhile.
    pub fn is_reasoning(&self) -> bool {
        self.parts.reply.is_reasoning()
    }

    /// How many tokens were generated, the end token included: OpenAI's `completion_tokens`.
    pub fn token_count(&self) -> usize {
        self.parts.reply.token_count()
    }

    /// How many of those are the reasoning's, its tags included: OpenAI's `reasoning_tokens`.
    pub fn reasoning_token_count(&self) -> usize {
        self.parts.reply.reasoning_token_count()
    }

    /// The most tokens that it will generate, by the limit and the context, if there is a most.
    pub fn max_tokens(&self) -> Option<usize> {
        self.parts.max_tokens
    }

    /// Takes the forced token, or else the one that `pick` gives and observes.
    #[inline]
    fn choose(
        &mut self,
        logits: Logits<'_>,
        scratch: &mut Scratch,
        pick: impl for<'s> FnOnce(&mut Sampler, &'s mut Scratch) -> Result<Picked<'s>, inferkit_argmax::Error>,
    ) -> Result<Step<'_>, Error> {
        let position = self.token_count();
        if self.finish.is_some() {
            return Ok(self.finish());
        } else if let Some(token) = self.forced_token() {
            if self.parts.wants_logprobs {
                let scored = self.parts.sampler.score(logits, token, scratch).map_err(Error::of_logits)?;
                self.logprobs.add(position, token, &scored);
            }
            return Ok(self.push(token));
        }
        match pick(&mut self.parts.sampler, scratch) {
            Ok(Picked { token, logprobs, .. }) => {
                logprobs.inspect(|scored| self.logprobs.add(position, token, scored));
                Ok(self.advance(Some(token)))
            }
            Err(error) => {
                if error == inferkit_argmax::Error::Empty && position > 0 && self.parts.forbids_all(scratch) {
                    Ok(self.finish())
                } else {
                    Err(Error::of_logits(error))
                }
            }
        }
    }

    /// Takes a token that the sampler has observed, or with `None` ends the reply.
    fn advance(&mut self, token: Option<u32>) -> Step<'_> {
        self.text.clear();
        self.reasoning.clear();
        if self.finish.is_some() {
            return Step::empty(self.token, self.finish);
        }
        if let Some(token) = token {
            let (is_forced, closing) = (self.forced_token() == Some(token), self.parts.budget.as_ref());
            self.forced = closing.filter(|_| is_forced).map_or(0, |(_, closing)| (self.forced + 1) % closing.len());
            self.parts.find_breaker(token);
            self.token = token;
        }
        let Parts { reply, calls, included_stops, .. } = &mut self.parts;
        let position = reply.token_count();
        let delta = match token {
            Some(token) => reply.push(token),
            None => reply.finish(),
        };
        self.finish = delta.finish;

        let mut called = None;
        for part in delta.parts() {
            match part.section {
                None => self.text.push_str(part.text),
                Some(section) if calls.as_ref().is_some_and(|calls| calls.section == section) => {
                    called = Some(part.text)
                }
                Some(_) => self.reasoning.push_str(part.text),
            }
        }
        let calls = calls.as_mut().map_or_else(Default::default, |reader| {
            let (calls, stop) = reader.push(called.unwrap_or(""), position, delta.finish.is_some(), &mut self.text);
            self.finish = stop.map(Finish::Stop).or(self.finish);
            calls
        });
        if let (Some(Finish::Stop(index)), Some(stops)) = (self.finish, included_stops) {
            self.text.extend(stops.get(index));
        }
        let logprobs = self.logprobs.release(delta.tokens.end);
        Step { token: self.token, text: &self.text, reasoning: &self.reasoning, finish: self.finish, calls, logprobs }
    }
}

impl Parts {
    /// Ends DRY's repeat if the token that the sampler has just observed completes a breaker.
    #[inline]
    fn find_breaker(&mut self, token: u32) {
        let bytes = || self.vocabulary.bytes(token).unwrap_or_default();
        if self.breakers.as_mut().is_some_and(|breakers| breakers.push(bytes())) {
            self.sampler.break_repeat();
        }
    }

    /// Whether no row could give a token.
    #[cold]
    fn forbids_all(&self, scratch: &mut Scratch) -> bool {
        self.sampler.draw(Logits::new(&vec![0.0_f32; self.vocabulary.len()]), 0, scratch).is_err()
    }
}

impl std::fmt::Debug for Generation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generation")
            .field("sampler", self.sampler())
            .field("finish", &self.finish)
            .finish_non_exhaustive()
    }
}
