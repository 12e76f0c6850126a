//! What differs between the runtimes, beyond the rules that argmax's presets carry.

use inferkit_argmax::Sampling;

/// Whose defaults and rules apply. The [crate's front page](crate) has a table of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Runtime {
    /// llama-server, build 9222.
    LlamaCpp,
    /// vLLM 0.36.
    Vllm,
    /// `generate` in transformers 5.17.
    Transformers,
}

pub(crate) struct Rules {
    pub(crate) preset: fn() -> Sampling,
    /// The settings that it takes from the model's file. `None` is all of them.
    pub(crate) file_fields: Option<&'static [&'static str]>,
    /// Whether `config.json` is the file where there is no `generation_config.json`. If not, its end tokens always count.
    pub(crate) config_is_fallback: bool,
    /// Whether the tokenizer's `eos_token` is an end token.
    pub(crate) takes_eos_token: bool,
    /// Where a body has several names for one setting, these win, in this order.
    pub(crate) own_names: &'static [&'static str],
    /// The limits of a chat and of a completion where neither the request nor the server has one.
    pub(crate) limits: [DefaultLimit; 2],
    /// The breakers of DRY where neither has any.
    pub(crate) breakers: &'static [&'static str],
    /// Whether the file's temperature alone is greedy, `eos_token_id` replaces the file's, `min_new_tokens` replaces
    /// `min_length`, and an entry of `bad_words_ids` that is just an end token is skipped.
    pub(crate) merges_as_transformers: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum DefaultLimit {
    /// The file's limit, and otherwise this one.
    FileOr(Option<usize>),
    Always(usize),
}

const LLAMA_CPP: Rules = Rules {
    preset: Sampling::llama_cpp,
    file_fields: Some(&["temperature", "top_k", "top_p", "min_p"]),
    config_is_fallback: false,
    takes_eos_token: true,
    own_names: &["n_predict", "repeat_penalty", "n_probs", "thinking_budget_tokens"],
    limits: [DefaultLimit::FileOr(None); 2],
    breakers: &["\n", ":", "\"", "*"],
    merges_as_transformers: false,
};

#[rustfmt::skip]
const VLLM: Rules = Rules {
    preset: Sampling::vllm,
    file_fields: Some(&[
        "temperature", "top_k", "top_p", "min_p", "repetition_penalty", "frequency_penalty", "presence_penalty",
        "max_new_tokens", "skip_special_tokens",
    ]),
    config_is_fallback: true,
    takes_eos_token: true,
    own_names: &["logprobs"],
    limits: [DefaultLimit::FileOr(None), DefaultLimit::Always(16)],
    breakers: &[],
    merges_as_transformers: false,
};

const TRANSFORMERS: Rules = Rules {
    preset: Sampling::transformers,
    file_fields: None,
    config_is_fallback: true,
    takes_eos_token: false,
    own_names: &["max_new_tokens", "min_new_tokens", "stop_strings"],
    limits: [DefaultLimit::FileOr(Some(20)); 2],
    breakers: &[],
    merges_as_transformers: true,
};

impl Runtime {
    pub(crate) fn rules(self) -> &'static Rules {
        match self {
            Self::LlamaCpp => &LLAMA_CPP,
            Self::Vllm => &VLLM,
            Self::Transformers => &TRANSFORMERS,
        }
    }
}
