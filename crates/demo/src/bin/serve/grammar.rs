//! `response_format`, through llguidance. Its mask goes straight to `Logits::allow`.

use std::sync::Arc;

use inferkit::generate::Vocabulary;
use inferkit_demo::Result;
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{Matcher, ParserFactory};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// llguidance recurses once for each of a schema's properties, and a stack overflow would end the process. So the
/// schema is limited, and threads get a stack that the largest one fits.
const MAX_SCHEMA_BYTES: usize = 32 << 10;
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// The most entries under each keyword, in the whole schema. Compiling takes time quadratic in them, and has no timeout.
const MAX_ENTRIES: [(&str, usize); 3] = [("patternProperties", 4), ("properties", 1000), ("required", 1000)];

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", expecting = "an object with a type")]
pub(crate) enum Format {
    #[default]
    Text,
    JsonObject,
    JsonSchema {
        json_schema: Schema,
    },
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub(crate) struct Schema {
    schema: Option<Map<String, Value>>,
}

/// `None` if the model has no end token, which is how a grammar ends.
pub(crate) struct Grammars(Option<ParserFactory>);

impl Grammars {
    pub(crate) fn new(vocabulary: &Vocabulary, end_tokens: &[u32]) -> Result<Self> {
        let size = u32::try_from(vocabulary.len())?;
        let Some(&end) = end_tokens.first() else { return Ok(Self(None)) };

        // The marker keeps a special token or an end token from matching the text that it spells.
        let is_control = |token: u32| vocabulary.is_special(token) || end_tokens.contains(&token);
        let marker = |token: u32| if is_control(token) { &[TokTrie::SPECIAL_TOKEN_MARKER][..] } else { &[] };
        let word = |token: u32| [marker(token), vocabulary.bytes(token).unwrap_or_default()].concat();
        let trie = TokTrie::from(&TokRxInfo::new(size, end), &Vec::from_iter((0..size).map(word)));
        let tokens: TokEnv = Arc::new(ApproximateTokEnv::new(trie.with_eos_tokens(end_tokens)));
        let mut factory = ParserFactory::new_simple(&tokens)?;
        factory.quiet().limits_mut().verbose_errors = false;
        Ok(Self(Some(factory)))
    }

    /// `None` for plain text.
    pub(crate) fn compile(&self, format: &Format) -> Result<Option<Matcher>> {
        let mut schema = match format {
            Format::Text => return Ok(None),
            Format::JsonSchema { json_schema: Schema { schema: Some(schema) } } => json!(schema),
            _ => json!({"type": "object"}),
        };
        if schema.to_string().len() > MAX_SCHEMA_BYTES {
            return Err(format!("the schema is over {MAX_SCHEMA_BYTES} bytes").into());
        } else if let Some((keyword, most)) = MAX_ENTRIES.iter().find(|(keyword, most)| count(&schema, keyword) > *most)
        {
            return Err(format!("the schema has over {most} entries in {keyword}").into());
        }
        // Where white space is free, a small model may write nothing else until it runs out of tokens.
        schema["x-guidance"] = json!({"whitespace_flexible": false, "item_separator": ", ", "key_separator": ": "});
        let factory = self.0.as_ref().ok_or("the model has no end token, so it cannot follow a grammar")?;
        Ok(Some(Matcher::new(Ok(factory.create_parser(TopLevelGrammar::from_json_schema(schema))?))))
    }
}

fn count(schema: &Value, keyword: &str) -> usize {
    entries(&schema[keyword]).count() + entries(schema).map(|inner| count(inner, keyword)).sum::<usize>()
}

fn entries(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten().chain(json.as_object().into_iter().flat_map(Map::values))
}
