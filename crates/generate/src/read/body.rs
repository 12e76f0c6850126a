//! A request's body. argmax reads the sampler's fields, and this reads the rest.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use inferkit_argmax::{Sampling, Settings};
use inferkit_strutil::Stops;
use inferkit_toolcall::Tools;
use serde_json::value::RawValue;

use super::field::{Field, TEXTS, sampling};
use super::object::{Object, object};
use super::text::{bad_words, logit_bias};
use crate::breakers::Breakers;
use crate::error::Error;
use crate::facts::Facts;
use crate::options::{Options, ToolChoice};

// The settings that have several names. The runtime's own wins, and then the first here.
const MAX_TOKENS: &[&str] = &["max_completion_tokens", "max_tokens", "n_predict", "max_new_tokens"];
const MIN_TOKENS: &[&str] = &["min_tokens", "min_new_tokens"];
const REPETITION: &[&str] = &["repetition_penalty", "repeat_penalty"];
const LOGPROBS: &[&str] = &["n_probs", "logprobs"];
const STOP: &[&str] = &["stop", "stop_strings"];
pub(super) const BUDGET: &[&str] = &["thinking_token_budget", "thinking_budget_tokens"];

/// Every field that is read, sorted.
pub(crate) static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let others = [
        "max_length",
        "include_stop_str_in_output",
        "skip_special_tokens",
        "tools",
        "tool_choice",
        "parallel_tool_calls",
    ];
    let mut names = [&Sampling::fields(), MAX_TOKENS, STOP, BUDGET, &others].concat();
    names.sort_unstable();
    names
});

pub(crate) fn body(json: &str, facts: &Facts) -> Result<Options, Error> {
    let mut parser = serde_json::Deserializer::from_str(json.strip_prefix('\u{feff}').unwrap_or(json));
    let fields = object(&mut parser, &NAMES).and_then(|fields| parser.end().map(|()| fields));
    let fields = fields.map_err(|error| Error::new(format_args!("the request is not a JSON object: {error}")))?;
    Body { fields, facts }.options()
}

/// The fields that have not yet been read.
struct Body<'a> {
    fields: Object<&'a RawValue>,
    facts: &'a Facts,
}

impl<'a> Body<'a> {
    fn options(mut self) -> Result<Options, Error> {
        let facts = self.facts;
        // These ask for nothing: no log-probabilities in llama-server's words, and no grammar in OpenAI's.
        self.fields.retain(|&name, json| match name {
            "n_probs" => json.get() != "0",
            "response_format" => serde_json::from_str(json.get()).ok() != Some(BTreeMap::from([("type", "text")])),
            _ => true,
        });
        let chosen = [MIN_TOKENS, REPETITION, LOGPROBS].map(|names| self.take(names));
        let alone = |field: Field<'_>| field.sampling(facts)?.settings().map_err(Error::new);
        let singles = |settings: Settings| settings.bans.concat();

        let mut options = Options {
            sampling: self.read(&["logit_bias"], |field| logit_bias(field, facts))?.unwrap_or_default(),
            eos_token_id: self.read(&["eos_token_id"], alone)?.map(|settings| settings.end_tokens),
            bad_words_ids: self.read(&["bad_words_ids"], alone)?.map(|settings| settings.bans),
            suppress_tokens: self.read(&["suppress_tokens"], alone)?.map(singles),
            begin_suppress_tokens: self.read(&["begin_suppress_tokens"], alone)?.map(|settings| settings.first_bans),
            has_min_tokens: chosen[0].is_some(),
            max_tokens: self.read(MAX_TOKENS, Field::count)?,
            max_length: self.read(&["max_length"], Field::count)?,
            thinking_budget: self.read(BUDGET, |field| Ok((field.count()?, field.name)))?,
            stops: self.read(STOP, stops)?,
            include_stop: self.read(&["include_stop_str_in_output"], Field::flag)?,
            show_special: self.read(&["skip_special_tokens"], Field::flag)?.map(|skip| !skip),
            breakers: self.read(&["dry_sequence_breakers"], |field| breakers(field, facts))?,
            tools: self.read(&["tools"], tools)?,
            tool_choice: self.read(&["tool_choice"], tool_choice)?,
            parallel_tool_calls: self.read(&["parallel_tool_calls"], Field::flag)?,
        };
        let bans = self.read(&["bad_words"], |field| bad_words(field, facts))?.unwrap_or_default();
        let rest = self.fields.into_iter().map(|(name, json)| Field { name, json });
        let rest: Vec<Field<'_>> = rest.chain(chosen.into_iter().flatten()).collect();
        options.sampling = sampling(&rest, facts)?.or(&options.sampling).or(&bans);
        Ok(options)
    }

    /// Removes a setting's names, and returns the one that wins.
    fn take(&mut self, names: &[&'static str]) -> Option<Field<'a>> {
        let found = names.iter().filter_map(|&name| Some(Field { name, json: self.fields.remove(name)? }));
        found.min_by_key(|field| !self.facts.runtime.rules().own_names.contains(&field.name))
    }

    fn read<T>(
        &mut self,
        names: &[&'static str],
        read: impl FnOnce(Field<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.take(names).map(read).transpose()
    }
}

fn stops(field: Field<'_>) -> Result<Stops, Error> {
    const VALID: &str = "a string or a list of strings, none of them empty";
    let is_list = field.within(TEXTS)?.json.get().starts_with('[');
    let texts: Vec<String> = if is_list { field.parse(VALID)? } else { vec![field.parse(VALID)?] };
    Stops::new(texts).map_err(|_| field.invalid(VALID))
}

fn breakers(field: Field<'_>, facts: &Facts) -> Result<Breakers, Error> {
    // llama-server refuses an empty list, so its clients send `[""]` for none.
    let texts =
        Stops::new(field.texts()?.iter().filter(|text| !text.is_empty())).map_err(|error| field.error(error))?;
    // Clients often send the defaults, whose tokens are known already.
    Ok(if texts == facts.breakers.texts { facts.breakers.clone() } else { Breakers::new(texts) })
}

fn tools(field: Field<'_>) -> Result<Tools, Error> {
    Tools::from_json(field.json.get()).map_err(|error| Error::of_field(field.name, error))
}

fn tool_choice(field: Field<'_>) -> Result<ToolChoice, Error> {
    const VALID: &str = r#""auto", "none", "required" or an object that names a tool"#;
    if field.json.get().starts_with('{') {
        return Ok(ToolChoice::Forced);
    }
    match &*field.parse::<String>(VALID)? {
        "auto" => Ok(ToolChoice::Auto),
        "none" => Ok(ToolChoice::None),
        "required" => Ok(ToolChoice::Forced),
        _ => Err(field.invalid(VALID)),
    }
}
