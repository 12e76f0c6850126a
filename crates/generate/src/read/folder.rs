//! A model's folder, as Hugging Face lays it out.

use std::path::{Path, PathBuf};

use inferkit_strutil::{Vocabulary, read_file};
use serde_core::{Deserialize, Deserializer};
use serde_json::Value;

use super::body::{BUDGET, NAMES, body};
use super::object::{Object, object};
use crate::error::Error;
use crate::facts::Facts;
use crate::markers::{Markers, find_token};
use crate::options::Options;
use crate::runtime::Runtime;

/// The names of the context's length.
const CONTEXT: [&str; 2] = ["max_position_embeddings", "n_positions"];

const MAX_DEPTH: usize = 100;

/// The settings that hold token ids.
#[rustfmt::skip]
const IDS: [&str; 8] = [
    "eos_token_id", "stop_token_ids", "suppress_tokens", "begin_suppress_tokens", "bad_words_ids", "allowed_token_ids",
    "dry_breaker_ids", "logit_bias",
];

pub(crate) fn folder(folder: &Path, runtime: Runtime) -> Result<Facts, Error> {
    let (path, rules) = (folder.join("tokenizer.json"), runtime.rules());
    let vocabulary = Vocabulary::from_tokenizer_json(&read_file(&path).map_err(Error::new)?);
    let mut facts = Facts::new(vocabulary.map_err(|error| Error::of_file(&path, error))?, runtime);

    let generation = File::open(folder.join("generation_config.json"))?;
    let config = File::open(folder.join("config.json"))?.with_text_config();
    let tokenizer = File::open(folder.join("tokenizer_config.json"))?;

    let file = if generation.exists || !rules.config_is_fallback { &generation } else { &config };
    facts.file = file.options(&facts, |name| rules.file_fields.is_none_or(|fields| fields.contains(&name)))?;
    let mut ends = file.end_tokens(&facts)?;
    if !rules.config_is_fallback {
        ends.extend(config.end_tokens(&facts)?);
    }
    if rules.takes_eos_token {
        ends.extend(tokenizer.eos_token()?.and_then(|text| find_token(&facts.vocabulary, text)));
    }
    facts.set_end_tokens(ends);
    facts.context = config.context()?;
    facts.detected = match optional(&folder.join("chat_template.jinja"))? {
        Some(template) => Markers::detect(&template),
        None => Markers::detect(tokenizer.chat_template()?),
    };
    facts.compile_markers();
    Ok(facts)
}

/// A file that need not exist. A broken link, as an unfinished download leaves, is an error.
fn optional(path: &Path) -> Result<Option<String>, Error> {
    path.symlink_metadata().is_ok().then(|| read_file(path)).transpose().map_err(Error::new)
}

/// One of the small JSON files. A field that is `null` is left out, and one that is `Infinity` or `NaN` is `Null`.
struct File {
    path: PathBuf,
    exists: bool,
    fields: Object<Value>,
}

/// The fields that any of those files may give.
struct Fields(Object<Value>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut names = [&NAMES[..], &CONTEXT, &["text_config", "chat_template", "eos_token"]].concat();
        names.sort_unstable();
        object(deserializer, &names).map(Self)
    }
}

impl File {
    /// Python writes `Infinity` and `NaN`, which are JSON5.
    fn open(path: PathBuf) -> Result<Self, Error> {
        let text = optional(&path)?;
        if text.as_deref().is_some_and(is_too_deep) {
            return Err(Error::of_file(&path, format_args!("it is nested more than {MAX_DEPTH} deep")));
        }
        let Fields(fields) =
            json5::from_str(text.as_deref().unwrap_or("{}")).map_err(|error| Error::of_file(&path, error))?;
        Ok(Self { path, exists: text.is_some(), fields })
    }

    fn invalid(&self, name: &str, valid: &str) -> Error {
        Error::of_file(&self.path, format_args!("{name} must be {valid}"))
    }

    /// A model of text and images keeps these one level down.
    fn with_text_config(mut self) -> Self {
        let inner = self.fields.remove("text_config").unwrap_or_default();
        for name in CONTEXT.into_iter().chain(["eos_token_id"]).filter(|&name| !inner[name].is_null()) {
            self.fields.entry(name).or_insert_with(|| inner[name].clone());
        }
        self
    }

    /// The settings that `is_read` picks, read as a request's are.
    fn options(&self, facts: &Facts, is_read: impl Fn(&str) -> bool) -> Result<Options, Error> {
        // A file must not be able to fail a request, as these could.
        let is_setting = |name: &&str| NAMES.contains(name) && !name.starts_with("tool") && !BUDGET.contains(name);
        let mut settings = serde_json::Map::new();
        for (&name, value) in self.fields.iter().filter(|(name, _)| is_setting(name) && is_read(name)) {
            if value.is_null() {
                return Err(self.invalid(name, "finite"));
            }
            settings.insert(name.into(), if IDS.contains(&name) { known(name, value, facts) } else { value.clone() });
        }
        if facts.runtime.rules().merges_as_transformers {
            settings.entry("do_sample").or_insert(false.into());
        }
        body(&Value::from(settings).to_string(), facts).map_err(|error| Error::of_file(&self.path, error))
    }

    fn end_tokens(&self, facts: &Facts) -> Result<Vec<u32>, Error> {
        Ok(self.options(facts, |name| name == "eos_token_id")?.eos_token_id.unwrap_or_default())
    }

    fn context(&self) -> Result<Option<usize>, Error> {
        let Some((name, value)) = CONTEXT.iter().find_map(|name| self.fields.get_key_value(name)) else {
            return Ok(None);
        };
        match value.as_f64() {
            // Some files say so when there is no limit.
            Some(-1.0) => Ok(None),
            Some(tokens) if tokens >= 1.0 && tokens.fract() == 0.0 => Ok(Some(tokens as usize)),
            _ => Err(self.invalid(name, "a whole number above 0")),
        }
    }

    fn eos_token(&self) -> Result<Option<&str>, Error> {
        let text = self.fields.get("eos_token").map(|token| token.get("content").unwrap_or(token).as_str());
        text.map(|text| text.ok_or_else(|| self.invalid("eos_token", "a string, or an object with a content")))
            .transpose()
    }

    fn chat_template(&self) -> Result<&str, Error> {
        let template = match self.fields.get("chat_template") {
            Some(Value::Array(templates)) => {
                let named = |name: &str| templates.iter().find(|template| template["name"] == name);
                named("tool_use").or_else(|| named("default")).map(|template| &template["template"])
            }
            template => template,
        };
        template
            .map_or(Some(""), Value::as_str)
            .ok_or_else(|| self.invalid("chat_template", "a string, or a list of named templates"))
    }
}

/// The parser has no limit of its own, and would overflow the stack.
fn is_too_deep(json: &str) -> bool {
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    json.bytes().any(|byte| {
        match byte {
            b'"' if !is_escaped => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
        depth > MAX_DEPTH
    })
}

/// A setting without the entries that name an id which the vocabulary lacks.
fn known(name: &str, value: &Value, facts: &Facts) -> Value {
    let lacks = |id: f64| id.fract() == 0.0 && (id < 0.0 || facts.vocabulary.bytes(id as u32).is_none());
    let is_unknown = |value: &Value| value.as_f64().is_some_and(lacks);
    let mut value = value.clone();
    match &mut value {
        Value::Array(pairs) if name == "logit_bias" => pairs.retain(|pair| !is_unknown(&pair[0])),
        Value::Array(items) => {
            items.retain(|item| !is_unknown(item) && !item.as_array().is_some_and(|ids| ids.iter().any(is_unknown)))
        }
        Value::Object(biases) => biases.retain(|key, _| !key.parse().is_ok_and(lacks)),
        id if is_unknown(id) => *id = Value::Null,
        _ => {}
    }
    value
}
