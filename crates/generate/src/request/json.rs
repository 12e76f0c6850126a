//! The sampler's values in force, as JSON.

use std::collections::BTreeMap;

use inferkit_argmax::{Sampling, Settings};
use serde_json::value::{RawValue, to_raw_value};

pub(super) fn write(settings: &Settings) -> serde_json::Result<String> {
    // Only `Sampling` knows what the steps and the modes are called.
    let named = Sampling::default().samplers(&settings.samplers).logprob_mode(settings.logprob_mode);
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_str(&serde_json::to_string(&named)?)?;
    // A `Value` would widen each f32, and so write 0.8 as 0.800000011920929.
    macro_rules! put {
        ($convert:expr; $($name:ident)*) => {
            $(fields.insert(stringify!($name).into(), to_raw_value(&$convert(&settings.$name))?);)*
        };
    }
    put!(|&tokens| isize::try_from(tokens).unwrap_or(-1); penalty_window dry_window ngram_window);
    put!(std::convert::identity;
        temperature top_k top_p min_p top_n_sigma typical_p xtc_probability xtc_threshold
        repetition_penalty frequency_penalty presence_penalty penalises_prompt
        dry_multiplier dry_base dry_allowed_length dry_breakers no_repeat_ngram
        min_tokens min_length end_tokens ignored_end_tokens
        biases bans bans_skip_prompt first_bans allowed seed logprobs
    );
    serde_json::to_string(&fields)
}
