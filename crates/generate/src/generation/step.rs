//! What one token adds to a reply.

use inferkit_strutil::Finish;
use inferkit_toolcall::Calls;

use super::logprobs::{Released, TokenLogprobs};

/// What one token adds to a reply: the fields of OpenAI's delta. Any of them may be empty.
#[derive(Clone, Debug)]
#[must_use = "the generation does not give this text again"]
pub struct Step<'a> {
    /// The token, to feed to the model. A step that took none repeats the last one, or has 0.
    pub token: u32,
    /// The answer's new text: `content`.
    pub text: &'a str,
    /// The reasoning's new text: `reasoning_content`.
    pub reasoning: &'a str,
    /// Why the reply has finished, if it has.
    pub finish: Option<Finish>,
    pub(super) calls: Calls<'a>,
    pub(super) logprobs: Released<'a>,
}

impl<'a> Step<'a> {
    pub(super) fn empty(token: u32, finish: Option<Finish>) -> Self {
        Self { token, text: "", reasoning: "", finish, calls: Calls::default(), logprobs: Released::default() }
    }

    /// What is new of each tool call: `tool_calls`.
    #[inline]
    pub fn calls(&self) -> Calls<'a> {
        self.calls.clone()
    }

    /// If the request asks for them, the log-probabilities of the tokens whose text is now out, in order.
    ///
    /// There are none for the end token, for tokens that start at or after a stop, or for tokens given to
    /// [`push`](crate::Generation::push). From the first tool call on, each token's come at once.
    pub fn logprobs(&self) -> impl ExactSizeIterator<Item = TokenLogprobs<'a>> + Clone + use<'a> {
        self.logprobs.iter()
    }
}
