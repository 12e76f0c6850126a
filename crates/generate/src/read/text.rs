//! The fields that name tokens by their text, and so need the model's encoder.

use inferkit_argmax::Sampling;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::field::{Field, TEXTS};
use crate::error::Error;
use crate::facts::Facts;

fn encode(field: Field<'_>, text: &str, facts: &Facts) -> Result<Vec<u32>, Error> {
    let encoder =
        facts.encoder.as_ref().ok_or_else(|| field.error("has text, but this model has no encoder; give token ids"))?;
    Ok(encoder(text))
}

/// As in vLLM, each word is banned with a space before it and without.
pub(super) fn bad_words(field: Field<'_>, facts: &Facts) -> Result<Sampling, Error> {
    let mut bans = Sampling::default();
    for word in field.texts()? {
        let word = Some(word.trim_start()).filter(|word| !word.is_empty());
        let word = word.ok_or_else(|| field.invalid("a list of words, none of them blank"))?;
        for tokens in [encode(field, word, facts)?, encode(field, &format!(" {word}"), facts)?] {
            bans = if tokens.is_empty() { bans } else { bans.ban(&tokens) };
        }
    }
    facts.check(bans, Some(field.name))
}

/// As in llama-server, each token of a text gets its bias. In an object, a key is text unless it is a whole number.
pub(super) fn logit_bias(field: Field<'_>, facts: &Facts) -> Result<Sampling, Error> {
    // Most have only ids, and `Sampling` reads those without building a tree.
    let error = match field.sampling(facts) {
        Ok(biases) => return Ok(biases),
        Err(error) => error,
    };
    let pairs = match field.within(TEXTS).and_then(|field| field.parse("")) {
        Ok(Value::Array(pairs)) => pairs,
        Ok(Value::Object(biases)) => {
            let is_set = |(_, bias): &(String, Value)| !bias.is_null();
            let pair = |(key, bias): (String, Value)| {
                json!([key.parse::<i64>().map_or_else(|_| key.into(), Value::from), bias])
            };
            biases.into_iter().filter(is_set).map(pair).collect()
        }
        _ => return Err(error),
    };
    if !pairs.iter().any(|pair| pair[0].is_string()) {
        return Err(error);
    }
    let mut by_id = Vec::new();
    for pair in pairs {
        match pair.as_array().map(Vec::as_slice) {
            Some([Value::String(text), bias]) => {
                by_id.extend(encode(field, text, facts)?.iter().map(|id| json!([id, bias])))
            }
            _ => by_id.push(pair),
        }
    }
    Field { json: &to_raw_value(&by_id).map_err(|_| error)?, ..field }.sampling(facts)
}
