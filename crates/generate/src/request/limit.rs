//! How many tokens a reply may have.

use crate::error::Error;
use crate::facts::Facts;
use crate::options::Options;
use crate::runtime::DefaultLimit;

#[derive(Clone, Debug)]
pub(super) struct Limit {
    max_tokens: Option<usize>,
    /// These two count the prompt.
    max_length: Option<usize>,
    context: Option<usize>,
    /// The field that holds the prompt.
    prompt: &'static str,
}

impl Limit {
    pub(super) fn new(asked: &Options, is_chat: bool, facts: &Facts) -> Self {
        let (of_file, default) = match facts.runtime.rules().limits[usize::from(!is_chat)] {
            DefaultLimit::FileOr(default) => (facts.file.max_tokens, default),
            DefaultLimit::Always(default) => (None, Some(default)),
        };
        let (max_tokens, max_length) = match (asked.max_tokens.or(of_file), asked.max_length.or(facts.file.max_length))
        {
            (Some(max_tokens), _) => (max_tokens, None),
            (None, Some(max_length)) => (None, max_length),
            (None, None) => (default, None),
        };
        Self { max_tokens, max_length, context: facts.context, prompt: if is_chat { "messages" } else { "prompt" } }
    }

    /// The limit after a prompt of `len` tokens.
    pub(super) fn after(&self, len: usize) -> Result<Option<usize>, Error> {
        let room = |most: Option<usize>, what: &str, field: &'static str| match most {
            Some(most) if len >= most => {
                let fault = format!("the prompt has {len} tokens, which leaves no room for a reply: {what} is {most}");
                Err(Error::of_field(field, fault))
            }
            _ => Ok(most.map(|most| most - len)),
        };
        let rooms = [
            room(self.context, "the model's context", self.prompt)?,
            room(self.max_length, "max_length", "max_length")?,
        ];
        Ok(rooms.into_iter().chain([self.max_tokens]).flatten().min())
    }
}
