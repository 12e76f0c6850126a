//! What a token adds to a generation.

use inferkit_generate::Step;

use crate::pointer::inferkit_str;
use crate::reply::finish_of;
use crate::sampler::inferkit_logprob;

/// What is new of one tool call.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_call {
    /// Which of the reply's calls it is, from 0.
    pub index: usize,
    /// The whole name, in the call's first delta. Otherwise empty.
    pub name: inferkit_str,
    /// Likewise its id, if the model writes one.
    pub id: inferkit_str,
    /// More of the arguments. Joined, those of a complete call are a JSON object.
    pub arguments: inferkit_str,
    /// True once, in the call's last delta. A call that never has it was cut short or broken, so do not run it.
    pub is_complete: bool,
}

/// The fields of OpenAI's delta. Any may be empty. Its pointers last until the generation's next step, push or finish,
/// or until it is freed.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_step {
    /// The token, to feed to the model. A step that took none repeats the last one, or has 0.
    pub token: u32,
    /// The answer's new text, in whole characters.
    pub text: inferkit_str,
    /// The reasoning's new text.
    pub reasoning: inferkit_str,
    /// At most one for each index.
    pub calls: *const inferkit_call,
    pub calls_len: usize,
    /// An INFERKIT_FINISH_ constant.
    pub finish: u32,
}

/// How likely one generated token was, and which tokens were likeliest in its place.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_token_logprobs {
    pub token: u32,
    /// The natural logarithm of its probability. It can be -inf for a token that a thinking budget forced.
    pub logprob: f32,
    /// 1 plus the number of likelier tokens.
    pub rank: u32,
    /// As many of the likeliest tokens as the request asks for, best first.
    pub top: *const inferkit_logprob,
    pub top_len: usize,
}

/// The latest step's lists, in C's layout. Their text stays in the generation.
#[derive(Debug, Default)]
pub(crate) struct Lists {
    calls: Vec<inferkit_call>,
    pub(crate) logprobs: Vec<inferkit_token_logprobs>,
    /// Each token's `top`, end to end.
    tops: Vec<inferkit_logprob>,
}

impl Lists {
    #[inline]
    pub(crate) fn keep(&mut self, step: &Step<'_>) -> inferkit_step {
        self.calls.clear();
        self.calls.extend(step.calls().map(|call| inferkit_call {
            index: call.index,
            name: inferkit_str::new(call.name.unwrap_or_default()),
            id: inferkit_str::new(call.id.unwrap_or_default()),
            arguments: inferkit_str::new(call.arguments),
            is_complete: call.is_complete,
        }));
        self.tops.clear();
        self.tops.extend(step.logprobs().flat_map(|one| one.top).map(inferkit_logprob::new));
        let mut rest = &self.tops[..];
        self.logprobs.clear();
        self.logprobs.extend(step.logprobs().map(|one| {
            let (top, top_len) = (rest.as_ptr(), one.top.len());
            rest = &rest[top_len..];
            inferkit_token_logprobs { token: one.token, logprob: one.logprob, rank: one.rank, top, top_len }
        }));
        inferkit_step {
            token: step.token,
            text: inferkit_str::new(step.text),
            reasoning: inferkit_str::new(step.reasoning),
            calls: self.calls.as_ptr(),
            calls_len: self.calls.len(),
            finish: finish_of(step.finish),
        }
    }
}
