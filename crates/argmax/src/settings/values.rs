//! The settings. One that is a single value with a default needs only its line here:
//!
//! ```text
//! /// The setter's docs.
//! setter(parameter: Type) = default, range::check, json::FORMAT ["field", "other name"];
//! ```

use alloc::vec::Vec;

use super::declare::declare;
#[cfg(feature = "serde")]
use super::json;
use super::modes::{LogprobMode, Rules};
use super::order::{Order, SamplerStep};
use super::range;
use crate::error::Error;

/// How to sample. The default is temperature 1 with nothing else on.
///
/// The order in which the setters are called does not matter. Biases apply first, then penalties and bans, then the
/// temperature and the filters in the chosen [`Order`]. The *history* is the prompt's tokens and the generated ones, in
/// the order that the sampler observed them. [`Sampler::new`](crate::Sampler::new) checks the values.
///
/// `==` compares the values in force, so a setting that was set to its default equals one that was never set. Equal
/// settings give the same bits.
///
/// With the `serde` feature, it can be read from a request or a `generation_config.json`, and stored. Its `Deserialize`
/// lists the fields.
///
/// ```
/// use inferkit_argmax::Sampling;
///
/// let sampling = Sampling::default().temperature(0.7).end_tokens(&[2]).or(&Sampling::vllm());
/// assert!(sampling.validate(32_000).is_ok() && sampling.top_p(1.5).validate(32_000).is_err());
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sampling {
    pub(super) values: Values,
    // The rest have rules of their own. Merging, reading and writing name every field, so none can be forgotten.
    pub(super) rules: Option<Rules>,
    pub(super) samplers: Option<Vec<SamplerStep>>,
    pub(super) do_sample: Option<bool>,
    /// A `top_k` below -1 from JSON, which only llama.cpp's rules accept. `values` has 0 for it.
    pub(super) negative_top_k: Option<i128>,
    pub(super) seed: Option<u64>,
    /// The seed under [`Order::LlamaCpp`], which a later `or` may choose. It leaves out a 4294967295 from JSON.
    pub(super) llama_cpp_seed: Option<u64>,
    /// `Some(None)` is a request that turned them off.
    pub(super) logprobs: Option<Option<usize>>,
    pub(super) ignore_eos: Option<bool>,
    pub(super) biases: Vec<(u32, f32)>,
    pub(super) bans: Vec<Vec<u32>>,
    pub(super) end_tokens: Vec<u32>,
    /// The defaults' end tokens that `ignore_eos` has turned off. Settings over these may turn them on again.
    pub(super) ignored_end_tokens: Vec<u32>,
    pub(super) dry_breakers: Vec<u32>,
    pub(super) first_bans: Vec<u32>,
    /// A token must be in every list.
    pub(super) allowed: Vec<Vec<u32>>,
    pub(super) ignored: Vec<&'static str>,
    /// Whether any part was read from JSON, so that an error should name JSON's fields.
    pub(super) from_json: bool,
}

declare! {
    /// The values in force, from [`Sampling::settings`]: for a kernel that samples on a GPU, or a server's own caps.
    ///
    /// They are the values after a preset's rules, and a step that does not run is off. A window of `usize::MAX` is the
    /// whole history. Every list of tokens is sorted, with no repeats.
    pub struct Settings {
        /// The steps that run, in order: those of [`Sampling::samplers`], or else of the `order`.
        samplers: Vec<SamplerStep>,
        /// Whether the frequency and presence penalties count the prompt, as in llama.cpp.
        penalises_prompt: bool,
        /// Whether a ban of several tokens matches only generated ones, as in vLLM.
        bans_skip_prompt: bool,
        /// See [`Sampling::seed`].
        seed: Option<u64>,
        /// See [`Sampling::logprobs`].
        logprobs: Option<usize>,
        /// Each token's [biases](Sampling::bias), summed. A sum of 0 is left out.
        biases: Vec<(u32, f32)>,
        /// See [`Sampling::ban`].
        bans: Vec<Vec<u32>>,
        /// See [`Sampling::end_tokens`].
        end_tokens: Vec<u32>,
        /// The end tokens that `ignore_eos` has turned off, but that `min_tokens` still forbids, as in vLLM.
        ignored_end_tokens: Vec<u32>,
        /// See [`Sampling::dry_breakers`].
        dry_breakers: Vec<u32>,
        /// See [`Sampling::ban_first`].
        first_bans: Vec<u32>,
        /// See [`Sampling::allow_only`]. `None` allows every token.
        allowed: Option<Vec<u32>>,
    }

    /// Chooses the order of the temperature and the filters. The default is [`Order::Transformers`].
    order(order: Order) = Order::Transformers, range::any, json::ORDER ["filter_order"];

    /// Chooses the distribution that log-probabilities are taken from. The default is [`LogprobMode::Raw`].
    logprob_mode(mode: LogprobMode) = LogprobMode::Raw, range::any, json::LOGPROB_MODE ["logprob_mode"];

    /// Divides the logits by `temperature`, which is finite and not negative. 0 is greedy: it keeps the likeliest token
    /// that is left at the temperature's place in the [`Order`]. It clears a `do_sample` that was read from JSON.
    temperature(temperature: f32) = 1.0, range::not_negative, json::NUMBER ["temperature"], clears do_sample;

    /// Keeps the `k` likeliest tokens. At a tie the lower token id is kept. 0 is off.
    top_k(k: usize) = 0, range::any, json::TOP_K ["top_k"], clears negative_top_k;

    /// Keeps the fewest likeliest tokens whose probabilities add up to `p`, and at least one. `p` is from 0 to 1, and 1
    /// is off.
    ///
    /// A sum reaches `p` if it misses by under one part in a million, and by under 1/256 of the next token's
    /// probability. So 0.8 keeps four of five equal tokens.
    top_p(p: f32) = 1.0, range::probability, json::NUMBER ["top_p"];

    /// Drops the tokens whose probability is below `p` times the likeliest one's. `p` is from 0 to 1, and 0 is off.
    min_p(p: f32) = 0.0, range::probability, json::NUMBER ["min_p"];

    /// Keeps the tokens whose logit is at least `max - n * σ`, where σ is the population standard deviation of the
    /// logits that are not forbidden. `n` is finite and not negative, and 0 is off.
    ///
    /// As in llama.cpp, σ is taken after the biases and penalties, so one huge penalty widens it and lets more tokens
    /// through. A bias of `-inf` does not.
    top_n_sigma(n: f32) = 0.0, range::not_negative, json::N_SIGMA ["top_n_sigma"];

    /// Locally typical sampling. Ranks the tokens by how near `-ln(probability)` is to the entropy, and keeps the
    /// fewest nearest whose probabilities add up to `p`, and at least one. It may drop the likeliest token. `p` is from
    /// 0 to 1, and 1 is off.
    typical_p(p: f32) = 1.0, range::probability, json::NUMBER ["typical_p"];

    /// XTC (exclude top choices). With this probability, drops all but the least likely of the tokens that reach
    /// [`xtc_threshold`](Self::xtc_threshold). It is from 0 to 1, and 0 is off.
    ///
    /// The sampler's distribution is the mixture of both outcomes, so a draw still takes one random number.
    xtc_probability(probability: f32) = 0.0, range::probability, json::NUMBER ["xtc_probability"];

    /// The probability from which XTC counts a token as a top choice. It is from 0 to 1, and 0.1 by default.
    xtc_threshold(threshold: f32) = 0.1, range::probability, json::NUMBER ["xtc_threshold"];

    /// For each token of the prompt or the output, divides a positive logit by `penalty` and multiplies a negative one
    /// by it. `penalty` is finite and above 0, and 1 is off.
    repetition_penalty(penalty: f32) = 1.0, range::positive, json::POSITIVE ["repetition_penalty", "repeat_penalty"];

    /// Subtracts `penalty`, which is finite, from a token's logit once for each time that it was generated. The prompt
    /// counts only under [llama.cpp's rules](Self::llama_cpp).
    frequency_penalty(penalty: f32) = 0.0, range::finite, json::NUMBER ["frequency_penalty"];

    /// Subtracts `penalty`, which is finite, from the logit of each token that was generated. The prompt counts
    /// only under [llama.cpp's rules](Self::llama_cpp).
    presence_penalty(penalty: f32) = 0.0, range::finite, json::NUMBER ["presence_penalty"];

    /// Limits the repetition, frequency and presence penalties to the last `tokens` of the history. The default is all
    /// of it, and 0 turns the three penalties off.
    penalty_window(tokens: usize) = usize::MAX, range::any, json::WINDOW ["repeat_last_n"];

    /// DRY (don't repeat yourself). Penalises each token that would extend a repeat. `multiplier` is finite and not
    /// negative, and 0 is off.
    ///
    /// If the last `L` tokens of the history also occur earlier in it, and `L` is at least
    /// [`dry_allowed_length`](Self::dry_allowed_length), then the token that followed them there loses `multiplier *
    /// base^(L - allowed_length)` from its logit, for its largest `L`. The logit stays finite.
    dry_multiplier(multiplier: f32) = 0.0, range::not_negative, json::NOT_NEGATIVE ["dry_multiplier"];

    /// The factor by which DRY's penalty grows with each token of a repeat. It is finite and at least 1, and 1.75 by
    /// default.
    dry_base(base: f32) = 1.75, range::one_or_more, json::NUMBER ["dry_base"];

    /// The longest repeat that DRY lets the model write without a penalty. It is at least 1, and 2 by default.
    dry_allowed_length(length: usize) = 2, range::not_zero, json::COUNT ["dry_allowed_length"];

    /// Limits DRY to the last `tokens` of the history. The default is all of it, and 0 turns DRY off.
    dry_window(tokens: usize) = usize::MAX, range::any, json::WINDOW ["dry_penalty_last_n"];

    /// Forbids each token that would complete a sequence of `n` tokens that is already in the history. 0 is off, and 1
    /// forbids every token of the history.
    no_repeat_ngram(n: usize) = 0, range::any, json::COUNT ["no_repeat_ngram_size"];

    /// Limits [`no_repeat_ngram`](Self::no_repeat_ngram) to the n-grams that lie wholly in the last `tokens` of the
    /// history. The default is all of it, and 0 turns the rule off.
    ngram_window(tokens: usize) = usize::MAX, range::any, json::WINDOW ["ngram_window"];

    /// Forbids the [`end_tokens`](Self::end_tokens) until `n` tokens have been generated. The default is 0.
    ///
    /// It yields if it alone would leave no token, as when a finished grammar allows only an end token.
    min_tokens(n: usize) = 0, range::any, json::COUNT ["min_tokens", "min_new_tokens"];

    /// Forbids the [`end_tokens`](Self::end_tokens) while the history, prompt included, is shorter than `n`. The
    /// default is 0. It yields as [`min_tokens`](Self::min_tokens) does.
    min_length(n: usize) = 0, range::any, json::COUNT_OR_OFF ["min_length"];
}
