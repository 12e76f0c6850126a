//! What one source asks for: a request, a server's defaults or a model's file.

use inferkit_argmax::Sampling;
use inferkit_strutil::Stops;
use inferkit_toolcall::Tools;

use crate::breakers::Breakers;

/// A request, or a server's defaults, for a caller that has no JSON. What is not set comes from the server's defaults,
/// then the model's files, and then the runtime.
///
/// ```
/// use inferkit_generate::{Model, Options, Piece, Runtime, Sampling, Stops};
///
/// let model = Model::new(["a", "b"].into_iter().map(Piece::ByteLevel).collect(), &[], Runtime::LlamaCpp);
/// let options = Options::default().sampling(Sampling::default().top_k(1)).max_tokens(64).stops(Stops::new(["b"])?);
/// let request = model.completion_with(options)?;
/// assert_eq!((request.settings().top_k, request.settings().top_p), (1, 0.95));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) sampling: Sampling,
    // These four are kept out of `sampling`, since each can replace the file's list of the same name.
    pub(crate) eos_token_id: Option<Vec<u32>>,
    pub(crate) bad_words_ids: Option<Vec<Vec<u32>>>,
    pub(crate) suppress_tokens: Option<Vec<u32>>,
    pub(crate) begin_suppress_tokens: Option<Vec<u32>>,
    pub(crate) has_min_tokens: bool,
    // `Some(None)` is -1.
    pub(crate) max_tokens: Option<Option<usize>>,
    pub(crate) max_length: Option<Option<usize>>,
    /// With the name that the client used.
    pub(crate) thinking_budget: Option<(Option<usize>, &'static str)>,
    pub(crate) stops: Option<Stops>,
    pub(crate) include_stop: Option<bool>,
    pub(crate) show_special: Option<bool>,
    pub(crate) breakers: Option<Breakers>,
    pub(crate) tools: Option<Tools>,
    pub(crate) tool_choice: Option<ToolChoice>,
    pub(crate) parallel_tool_calls: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ToolChoice {
    Auto,
    None,
    /// `required`, or a named tool. Forcing a call takes the prompt, so it is the server's to do.
    Forced,
}

impl Options {
    /// Sets the sampler's settings. Its [end tokens](Sampling::end_tokens) are a request's `stop_token_ids`.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// Sets the most tokens to generate.
    pub fn max_tokens(self, count: usize) -> Self {
        Self { max_tokens: Some(Some(count)), ..self }
    }

    /// Sets the most tokens that the prompt and the reply may have together. It counts only if no `max_tokens` is set.
    pub fn max_length(self, count: usize) -> Self {
        Self { max_length: Some(Some(count)), ..self }
    }

    /// Sets the texts at which the answer ends.
    pub fn stops(self, stops: Stops) -> Self {
        Self { stops: Some(stops), ..self }
    }

    /// Keeps the stop in the text, as `include_stop_str_in_output` does.
    pub fn include_stop(self, include: bool) -> Self {
        Self { include_stop: Some(include), ..self }
    }

    /// Shows special tokens, as `skip_special_tokens: false` does.
    pub fn show_special(self, show: bool) -> Self {
        Self { show_special: Some(show), ..self }
    }

    /// Sets the texts that end a repeat for DRY, as `dry_sequence_breakers` does.
    pub fn dry_breakers(self, texts: Stops) -> Self {
        Self { breakers: Some(Breakers::new(texts)), ..self }
    }

    /// Sets the tools that a chat reply may call.
    pub fn tools(self, tools: Tools) -> Self {
        Self { tools: Some(tools), ..self }
    }

    /// Closes the reasoning once it has this many tokens.
    pub fn thinking_budget(self, tokens: usize) -> Self {
        Self { thinking_budget: Some((Some(tokens), "thinking_budget")), ..self }
    }

    /// Takes what is not set from a server's defaults, whose bans are joined.
    pub(crate) fn or(self, server: &Self) -> Self {
        let server = server.clone();
        Self {
            sampling: self.sampling.or(&server.sampling),
            eos_token_id: self.eos_token_id.or(server.eos_token_id),
            bad_words_ids: joined(self.bad_words_ids, server.bad_words_ids),
            suppress_tokens: joined(self.suppress_tokens, server.suppress_tokens),
            begin_suppress_tokens: joined(self.begin_suppress_tokens, server.begin_suppress_tokens),
            has_min_tokens: self.has_min_tokens || server.has_min_tokens,
            max_tokens: self.max_tokens.filter(Option::is_some).or(server.max_tokens).or(self.max_tokens),
            max_length: self.max_length.filter(Option::is_some).or(server.max_length).or(self.max_length),
            thinking_budget: self.thinking_budget.filter(|own| own.0.is_some()).or(server.thinking_budget),
            stops: self.stops.or(server.stops),
            include_stop: self.include_stop.or(server.include_stop),
            show_special: self.show_special.or(server.show_special),
            breakers: self.breakers.or(server.breakers),
            tools: self.tools.or(server.tools),
            tool_choice: self.tool_choice.or(server.tool_choice),
            parallel_tool_calls: self.parallel_tool_calls.or(server.parallel_tool_calls),
        }
    }
}

pub(crate) fn joined<T>(first: Option<Vec<T>>, second: Option<Vec<T>>) -> Option<Vec<T>> {
    first.into_iter().chain(second).reduce(|mut all, more| {
        all.extend(more);
        all
    })
}
