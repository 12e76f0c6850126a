//! The fields of a request that are the server's. inferkit reads the others.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use crate::grammar::Format;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Body {
    pub(crate) messages: Vec<Message>,
    pub(crate) tools: Vec<Value>,
    pub(crate) tool_choice: Value,
    pub(crate) parallel_tool_calls: Option<bool>,
    pub(crate) documents: Option<Vec<Value>>,
    pub(crate) reasoning_effort: Option<String>,
    pub(crate) chat_template_kwargs: Map<String, Value>,
    pub(crate) add_generation_prompt: Option<bool>,
    pub(crate) prompt: Option<Prompts>,
    pub(crate) add_special_tokens: Option<bool>,
    pub(crate) echo: bool,
    pub(crate) n: Option<usize>,
    pub(crate) response_format: Format,
    pub(crate) stream: bool,
    pub(crate) stream_options: StreamOptions,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "an object")]
pub(crate) struct StreamOptions {
    pub(crate) include_usage: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a string, a list of token ids, or a list of either")]
pub(crate) enum Prompts {
    One(Input),
    Many(Vec<Input>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Input {
    Text(String),
    Tokens(Vec<u32>),
}

/// A message as templates expect it.
#[derive(Deserialize, Serialize)]
#[serde(try_from = "Sent")]
pub(crate) struct Message(Value);

/// A message as clients send it.
#[derive(Deserialize)]
#[serde(expecting = "an object with a role and content")]
struct Sent {
    role: Role,
    #[serde(default, deserialize_with = "text")]
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Call>>,
    /// The template may read these, as it does `name` or `tool_call_id`.
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    #[serde(alias = "developer")]
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with an id and a function")]
struct Call {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object with a name and arguments")]
struct Function {
    name: String,
    #[serde(default, deserialize_with = "arguments")]
    arguments: Map<String, Value>,
}

impl TryFrom<Sent> for Message {
    type Error = &'static str;

    fn try_from(Sent { role, content, refusal, tool_calls, mut others }: Sent) -> Result<Self, &'static str> {
        let content = if content.as_ref().is_none_or(String::is_empty) { refusal.or(content) } else { content };
        let content = content.or((role == Role::Assistant).then(String::new));
        let mut message = json!({"role": role, "content": content.ok_or("it has no content")?});
        // Templates ask whether a key is there, so one that is null or has no calls is left out.
        others.retain(|_, value| !value.is_null());
        if let Some(calls) = tool_calls.filter(|calls| !calls.is_empty()) {
            let call = |Call { id, function }: Call| json!({"id": id.unwrap_or_default(), "type": "function", "function": function});
            message["tool_calls"] = calls.into_iter().map(call).collect();
        }
        // Clients and templates each use one of these names.
        let names = ["reasoning_content", "thinking", "reasoning"];
        if let Some(reasoning) = names.iter().find_map(|&name| others.get(name)) {
            names.iter().for_each(|name| message[name] = reasoning.clone());
        }
        others.into_iter().for_each(|(name, value)| message[name] = value);
        Ok(Self(message))
    }
}

/// Reads a string, `null`, or a list of text and refusal parts. Those are joined by line feeds, as in vLLM.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => Some(String::new()),
        Value::Array(parts) => {
            let texts = parts.iter().map(|part| part["text"].as_str().or(part["refusal"].as_str()));
            texts.collect::<Option<Vec<_>>>().map(|texts| texts.join("\n"))
        }
        other => other.as_str().map(str::to_owned),
    };
    text.map(Some).ok_or_else(|| Error::custom("it must be a string or a list of text parts"))
}

/// Clients send the arguments as JSON in a string, and templates take an object.
fn arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Map<String, Value>, D::Error> {
    let object = match Value::deserialize(deserializer)? {
        Value::String(json) => serde_json::from_str(if json.trim().is_empty() { "{}" } else { &json }),
        other => serde_json::from_value(other),
    };
    object.map_err(|error| Error::custom(format_args!("they must be a JSON object: {error}")))
}
