//! Reading a [`Sampling`] from a request's body or a model's `generation_config.json`.

use alloc::string::String;
use alloc::vec::Vec;

use serde_core::de::{self, Deserialize, Deserializer};

use super::json::{self, Body, Value};
use super::values::{Sampling, Values};

/// Reads an OpenAI, vLLM or llama-server request, or a `generation_config.json`. Needs the `serde` feature.
///
/// ```
/// use inferkit_argmax::Sampling;
///
/// #[derive(serde::Deserialize)]
/// struct Request {
///     prompt: String,
///     #[serde(flatten)]
///     sampling: Sampling,
/// }
///
/// let model: Sampling = serde_json::from_str(r#"{"temperature": 0.6, "top_k": 20, "eos_token_id": 2}"#)?;
/// let request: Request = serde_json::from_str(r#"{"prompt": "Hi", "temperature": 1, "seed": 7}"#)?;
/// let sampling = request.sampling.or(&model);
/// sampling.validate(32_000)?;
/// assert_eq!(sampling, Sampling::default().top_k(20).seed(7).end_tokens(&[2]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// | Field | Meaning |
/// |---|---|
/// | `temperature` `top_p` `min_p` `typical_p` `frequency_penalty` `presence_penalty` `xtc_probability` `xtc_threshold` `dry_multiplier` `dry_base` `dry_allowed_length` | The setter of that name |
/// | `top_k` `top_n_sigma` `min_length` | The setter of that name; -1 is off |
/// | `repetition_penalty` or `repeat_penalty`, `min_tokens` or `min_new_tokens` | If a body has both names, the first one here wins |
/// | `no_repeat_ngram_size` | [`no_repeat_ngram`](Sampling::no_repeat_ngram) |
/// | `repeat_last_n` `dry_penalty_last_n` `ngram_window` | [`penalty_window`](Sampling::penalty_window), [`dry_window`](Sampling::dry_window) and [`ngram_window`](Sampling::ngram_window); -1 is the whole history |
/// | `logit_bias` | `{"50256": -100}` or `[[50256, -100]]`; a bias of `false` forbids the token |
/// | `bad_words_ids` `suppress_tokens` | [Bans](Sampling::ban): a list of sequences, and a list of tokens |
/// | `begin_suppress_tokens` `dry_breaker_ids` | [`ban_first`](Sampling::ban_first) and [`dry_breakers`](Sampling::dry_breakers) |
/// | `allowed_token_ids` | [`allow_only`](Sampling::allow_only); `[]` is not set |
/// | `eos_token_id` (one or a list) `stop_token_ids` | [`end_tokens`](Sampling::end_tokens) |
/// | `ignore_eos` | If `true`, the end tokens that [`or`](Sampling::or) takes from the defaults are off |
/// | `ignored_eos_token_ids` | Where stored settings keep those tokens. It counts only if `ignore_eos` is `true` |
/// | `seed` | Any `i64` or `u64`; -1 is not set, and nor is 4294967295 under [`Order::LlamaCpp`](crate::Order::LlamaCpp) |
/// | `logprobs` | A number, or `true` with the number in `top_logprobs` (0 if that is missing). Alone, `top_logprobs` above 0 turns them on |
/// | `n_probs` | The same number, which wins over `logprobs`; 0 is not set |
/// | `do_sample` | While it is `false` the temperature is 0, even if `temperature` is set: see [`or`](Sampling::or) |
/// | `filter_order` | [`order`](Sampling::order): `"transformers"`, `"vllm"` or `"llama.cpp"` |
/// | `runtime_rules` | The preset, such as [`vllm`](Sampling::vllm), whose rules apply. It has the same three values |
/// | `samplers` | [`samplers`](Sampling::samplers): a list of [names](crate::SamplerStep), or a string of letters. Unknown ones are skipped |
/// | `logprob_mode` | `"raw"`, `"tempered"` or `"filtered"` |
/// | `mirostat` `dynatemp_range` `epsilon_cutoff` `eta_cutoff` | Not offered, so anything but 0 is an error |
///
/// `null` is not set, and a whole number may be written as `40.0`. A wrong type is an error that names the field.
/// [`validate`](Sampling::validate) checks the tokens, and the ranges, which depend on the preset.
///
/// Other fields are ignored. That includes those that hold text (`stop`, `bad_words`, `dry_sequence_breakers`), which
/// the caller must tokenize or match. [`ignored`](Sampling::ignored) names the ones that may matter.
///
/// Under `#[serde(flatten)]`, a field that the outer struct also names, such as `seed`, never arrives here. The format
/// must be self-describing, as JSON is.
///
/// Reading takes memory only for the values that it keeps. But under `flatten` serde first buffers the whole body, at
/// up to 50 times its size, so cap the size of a request.
impl<'de> Deserialize<'de> for Sampling {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut body = expected();
        // With `deserialize_map`, serde_json would quote the whole of a string that it found in place of an object.
        deserializer.deserialize_any(&mut body)?;
        read(&mut body).map_err(de::Error::custom)
    }
}

impl Sampling {
    /// The fields that `Deserialize` reads or names in [`ignored`](Self::ignored), in alphabetical order. A parser of
    /// your own can set them aside in its one pass over a body. Needs the `serde` feature.
    pub fn fields() -> Vec<&'static str> {
        expected().names().collect()
    }
}

/// An empty body that knows which fields to keep. A dry run tells it, so that there is no second list of their names.
fn expected() -> Body {
    let mut body = Body::default();
    let _ = read(&mut body);
    body
}

/// The fields for [`Sampling::ignored`], in alphabetical order, each with the numbers that turn it off.
#[rustfmt::skip]
const IGNORED: [(&str, Off); 31] = [
    ("adaptive_target", NEGATIVE), ("bad_words", NEVER), ("dry_sequence_breakers", NEVER),
    ("encoder_no_repeat_ngram_size", ZERO), ("encoder_repetition_penalty", ONE),
    ("exponential_decay_length_penalty", NEVER), ("forced_bos_token_id", NEVER), ("forced_decoder_ids", NEVER),
    ("forced_eos_token_id", NEVER), ("grammar", NEVER), ("guidance_scale", ONE), ("guided_choice", NEVER),
    ("guided_grammar", NEVER), ("guided_json", NEVER), ("guided_regex", NEVER), ("json_schema", NEVER),
    ("logits_processors", NEVER), ("max_time", NEVER), ("min_keep", |x| x == 0.0 || x == 1.0), ("n_indent", ZERO),
    ("num_beams", ONE), ("penalty_alpha", ZERO), ("repetition_detection", NEVER), ("response_format", NEVER),
    ("sequence_bias", NEVER), ("structured_outputs", NEVER), ("t_max_predict_ms", NEGATIVE), ("token_healing", NEVER),
    ("top_h", NEVER), ("use_beam_search", NEVER), ("watermarking_config", NEVER),
];

type Off = fn(f32) -> bool;
const NEVER: Off = |_| false;
const NEGATIVE: Off = |x| x < 0.0;
const ZERO: Off = |x| x == 0.0;
const ONE: Off = |x| x == 1.0;

/// It must ask for every field, whatever the others hold.
fn read(body: &mut Body) -> Result<Sampling, String> {
    for name in ["mirostat", "dynatemp_range", "epsilon_cutoff", "eta_cutoff"] {
        body.get(name, json::NOT_OFFERED)?;
    }
    let mut ignored = Vec::new();
    for (name, off) in IGNORED {
        let is_on = |value: &Value| !value.is_blank() && !value.as_float().is_some_and(off);
        ignored.extend(body.get(name, json::ANY)?.filter(is_on).map(|_| name));
    }
    let seed = body.get("seed", json::SEED)?.filter(|&seed| seed != -1).map(|seed| seed as u64);
    let mut bans = body.get("bad_words_ids", json::SEQUENCES)?.unwrap_or_default();
    bans.extend(body.get("suppress_tokens", json::TOKENS)?.into_iter().flatten().map(|token| Vec::from([token])));
    let mut end_tokens = body.get("eos_token_id", json::TOKEN_OR_TOKENS)?.unwrap_or_default();
    end_tokens.extend(body.get("stop_token_ids", json::TOKENS)?.unwrap_or_default());
    let ignore_eos = body.get("ignore_eos", json::BOOLEAN)?;
    let ignored_end_tokens = body.get("ignored_eos_token_ids", json::TOKENS)?.filter(|_| ignore_eos == Some(true));
    let sampling = Sampling {
        values: Values::read(body)?,
        rules: body.get("runtime_rules", json::RULES)?,
        samplers: None,
        negative_top_k: body.get("top_k", json::ANY)?.and_then(|k| k.as_whole()).filter(|&k| k < -1),
        do_sample: body.get("do_sample", json::BOOLEAN)?,
        seed,
        // llama-server reports this number as its default, which is a fresh seed.
        llama_cpp_seed: seed.filter(|&seed| seed != u64::from(u32::MAX)),
        logprobs: logprobs(body)?,
        ignore_eos,
        biases: body.get("logit_bias", json::BIASES)?.unwrap_or_default(),
        bans,
        end_tokens,
        ignored_end_tokens: ignored_end_tokens.unwrap_or_default(),
        dry_breakers: body.get("dry_breaker_ids", json::TOKENS)?.unwrap_or_default(),
        first_bans: body.get("begin_suppress_tokens", json::TOKENS)?.unwrap_or_default(),
        allowed: Vec::from_iter(body.get("allowed_token_ids", json::TOKENS)?.filter(|tokens| !tokens.is_empty())),
        ignored,
        from_json: true,
    };
    Ok(match body.get("samplers", json::STEPS)? {
        Some(steps) => sampling.samplers(&steps),
        None => sampling,
    })
}

fn logprobs(body: &mut Body) -> Result<Option<Option<usize>>, String> {
    let top = body.get("top_logprobs", json::COUNT)?.unwrap_or(0);
    Ok(match (body.get("n_probs", json::COUNT)?, body.get("logprobs", json::FLAG_OR_COUNT)?) {
        // In turn: llama-server, and OpenAI's chat, completions and Responses APIs.
        (Some(n_probs @ 1..), _) => Some(Some(n_probs)),
        (_, Some(Value::Bool(wanted))) => Some(wanted.then_some(top)),
        (_, Some(count)) => Some(count.as_count()),
        (_, None) => (top > 0).then_some(Some(top)),
    })
}
