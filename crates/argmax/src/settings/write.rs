//! Writing a [`Sampling`] with the fields that `read.rs` reads.

use alloc::vec::Vec;

use serde_core::ser::{self, Serialize, Serializer};

use super::json::{self, Body, Value};
use super::sampling::summed;
use super::sort::{into_set, token_set};
use super::values::Sampling;

/// Writes what was set and nothing else, as an object with its fields in alphabetical order. Needs the `serde` feature.
///
/// It reads back equal, and merges alike in [`or`](Sampling::or), in this release and every later one. The exception is
/// a seed of 4294967295, which is read as no seed under [`Order::LlamaCpp`](crate::Order::LlamaCpp). A value that is
/// out of range is an error, and [`ignored`](Sampling::ignored) fields are not kept.
///
/// ```
/// let sampling = inferkit_argmax::Sampling::default().top_p(0.9).bias(7, f32::NEG_INFINITY);
/// assert_eq!(serde_json::to_string(&sampling)?, r#"{"logit_bias":{"7":false},"top_p":0.9}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
impl Serialize for Sampling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[rustfmt::skip]
        let Self {
            rules, samplers, do_sample, seed, logprobs, ignore_eos, biases, bans, ignored_end_tokens,
            // These are written as they are in force, or not at all.
            values: _, end_tokens: _, dry_breakers: _, first_bans: _, allowed: _, llama_cpp_seed: _,
            negative_top_k: _, ignored: _, from_json: _,
        } = self;
        let settings = self.settings().map_err(ser::Error::custom)?;
        let logprobs = logprobs.map(|top| top.map_or(Value::Bool(false), Value::count));
        let mut body = Body::default();
        self.ranged_values().write(&mut body);
        body.put("runtime_rules", json::RULES, *rules);
        body.put("samplers", json::STEPS, samplers.clone());
        body.put("do_sample", json::BOOLEAN, *do_sample);
        body.put("seed", json::SEED, settings.seed.or(*seed).map(i128::from));
        body.put("logprobs", json::FLAG_OR_COUNT, logprobs);
        body.put("ignore_eos", json::BOOLEAN, *ignore_eos);
        // A bias of 0 is kept, since it overrides a default's.
        body.put("logit_bias", json::BIASES, unless_empty(summed(biases.clone())));
        body.put("bad_words_ids", json::SEQUENCES, unless_empty(into_set(bans.clone())));
        body.put("stop_token_ids", json::TOKENS, unless_empty(settings.end_tokens));
        body.put("ignored_eos_token_ids", json::TOKENS, unless_empty(token_set(ignored_end_tokens.clone())));
        body.put("dry_breaker_ids", json::TOKENS, unless_empty(settings.dry_breakers));
        body.put("begin_suppress_tokens", json::TOKENS, unless_empty(settings.first_bans));
        body.put("allowed_token_ids", json::TOKENS, settings.allowed);
        body.serialize(serializer)
    }
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
