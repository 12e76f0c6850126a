//! From a request's body to a job that is known to be valid. Every error here is the client's.

use axum::http::StatusCode;
use inferkit::argmax::{Sampler, Sampling};
use inferkit::strutil::Reply;
use inferkit_demo::request::Request;
use inferkit_demo::{Result, note};
use llguidance::Matcher;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::failure::Failure;
use crate::grammar::Format;
use crate::model::Model;
use crate::template::Message;

const MAX_CHOICES: usize = 128;
const MAX_TOP_LOGPROBS: usize = 20;
/// OpenAI's default for `/v1/completions`. A chat reply may fill the context.
const COMPLETION_TOKENS: usize = 16;
/// A client that sets one of these would take an answer that ignores it for a right one.
const UNSUPPORTED: &str = "audio continue_final_message functions grammar guided_choice guided_grammar guided_json \
    guided_regex include_stop_str_in_output json_schema prompt_logprobs structured_outputs suffix tools";

/// The fields that `Request` does not read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    messages: Vec<Message>,
    add_generation_prompt: Option<bool>,
    chat_template_kwargs: Map<String, Value>,
    prompt: Option<Prompts>,
    echo: bool,
    n: Option<usize>,
    response_format: Option<Format>,
    stream: bool,
    stream_options: StreamOptions,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "an object")]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a string, a list of token ids, or a list of either")]
enum Prompts {
    One(Input),
    Many(Vec<Input>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Input {
    Text(String),
    Tokens(Vec<u32>),
}

pub(crate) struct Job {
    pub(crate) prompts: Vec<Prompt>,
    /// The number of choices for each prompt.
    pub(crate) n: usize,
    pub(crate) sampler: Sampler,
    pub(crate) grammar: Option<Matcher>,
    pub(crate) shape: Shape,
}

pub(crate) struct Prompt {
    pub(crate) tokens: Vec<u32>,
    /// What each choice's text starts with.
    pub(crate) echo: String,
    /// Each choice takes a clone.
    pub(crate) reply: Reply,
}

/// What the response needs to know of the request.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) chat: bool,
    pub(crate) stream: bool,
    pub(crate) include_usage: bool,
    pub(crate) logprobs: bool,
    pub(crate) prompt_tokens: usize,
}

pub(crate) fn accept(model: &Model, chat: bool, body: &[u8]) -> Result<Job, Failure> {
    let (body, request) = read(model, body)?;
    request.sampling.ignored().iter().for_each(|field| note!("warning: ignoring {field} in a request"));
    let request = request.or(model.checkpoint.defaults.clone());
    let sampling = request.with_bans().or(&Sampling::vllm());
    let settings = sampling.settings().map_err(|error| Failure::new(StatusCode::BAD_REQUEST, error))?;

    let (field, inputs) = if chat {
        let text = model.template.render(
            &body.messages,
            body.add_generation_prompt.unwrap_or(true),
            body.chat_template_kwargs,
        );
        ("messages", vec![Input::Text(text.map_err(|error| Failure::invalid("messages", error))?)])
    } else {
        match body.prompt.ok_or_else(|| Failure::invalid("prompt", "it is required"))? {
            Prompts::One(input) => ("prompt", vec![input]),
            Prompts::Many(inputs) => ("prompt", inputs),
        }
    };
    let n = body.n.unwrap_or(1);
    if n == 0 || n.saturating_mul(inputs.len()) > MAX_CHOICES {
        let why = format!("n is {n}; n times the number of prompts must be from 1 to {MAX_CHOICES}");
        return Err(Failure::invalid(if n == 1 { field } else { "n" }, why));
    }
    if body.echo && (chat || settings.logprobs.is_some()) {
        return Err(Failure::invalid("echo", "it is supported only for /v1/completions, without logprobs"));
    }
    let grammar = model.grammars.compile(body.response_format.unwrap_or(Format::Text));
    let grammar = grammar.map_err(|error| Failure::invalid("response_format", error))?;

    // A grammar ends with an end token, even under `ignore_eos`.
    let reply = Reply::new(model.checkpoint.vocabulary.clone(), request.stops.unwrap_or_default())
        .end_tokens(&settings.end_tokens)
        .end_tokens(if grammar.is_some() { &model.grammars.end_tokens } else { &[] })
        .min_tokens(settings.min_tokens)
        .trim_first(chat);
    let max_tokens = request.max_tokens.unwrap_or(if chat { usize::MAX } else { COMPLETION_TOKENS });
    let mut prompts = Vec::new();
    for input in inputs {
        let (text, tokens) = tokenize(model, chat, input).map_err(|error| Failure::invalid(field, error))?;
        let plain = reply.clone().max_tokens(max_tokens.min(model.checkpoint.context() - tokens.len()));
        // Under a grammar, a model reasons only if the prompt has opened the tag. Otherwise a tag is part of the JSON.
        let tagged = plain.clone().tags(model.tags.clone(), &text);
        let reply = if chat && (grammar.is_none() || tagged.section().is_some()) { tagged } else { plain };
        prompts.push(Prompt { tokens, echo: if body.echo { text } else { String::new() }, reply });
    }

    let shape = Shape {
        chat,
        stream: body.stream,
        include_usage: body.stream_options.include_usage == Some(true),
        logprobs: settings.logprobs.is_some(),
        prompt_tokens: prompts.iter().map(|prompt| prompt.tokens.len()).sum(),
    };
    Ok(Job { prompts, n, sampler: Sampler::new(sampling).map_err(Failure::internal)?, grammar, shape })
}

fn read(model: &Model, body: &[u8]) -> Result<(Body, Request), Failure> {
    let mut fields: Map<String, Value> = serde_json::from_slice(body)
        .map_err(|error| Failure::new(StatusCode::BAD_REQUEST, format!("the body must be a JSON object: {error}")))?;
    fields.retain(|_, value| !value.is_null());
    if fields.get("tool_choice") == Some(&json!("none")) {
        fields.remove("tools");
    }
    fields.iter().try_for_each(|(name, value)| check(model, name, value).map_err(|why| Failure::invalid(name, why)))?;
    let body = serde_path_to_error::deserialize(&fields)
        .map_err(|error| Failure::invalid(&error.path().to_string(), error.inner()))?;
    Ok((body, Request::from_json(fields).map_err(|error| Failure::new(StatusCode::BAD_REQUEST, error))?))
}

/// Each field is checked alone, so that an error has the name that the client used.
fn check(model: &Model, name: &str, value: &Value) -> Result<()> {
    let is_off = || [json!(false), json!(""), json!([]), json!({})].contains(value);
    if UNSUPPORTED.split(' ').any(|field| field == name) && !is_off() {
        return Err("this server does not support it".into());
    }
    let sampling = Request::from_field(name, value)?.with_bans();
    if sampling.settings()?.logprobs > Some(MAX_TOP_LOGPROBS) {
        return Err(format!("{name} is {value}; the most is {MAX_TOP_LOGPROBS}").into());
    }
    Ok(sampling.validate(model.checkpoint.vocabulary.len())?)
}

/// A prompt's text and its tokens. A chat template writes its own special tokens.
fn tokenize(model: &Model, chat: bool, input: Input) -> Result<(String, Vec<u32>)> {
    let vocabulary = &model.checkpoint.vocabulary;
    let (text, tokens) = match input {
        Input::Text(text) => {
            // Tokenizing a whole body is slow, and the start of a prompt that is far too long is enough to refuse it.
            let context = model.checkpoint.context();
            if let Some((end, _)) = text.char_indices().nth(12 * context)
                && model.checkpoint.encode(&text[..end], false)?.len() > 2 * context
            {
                return Err(format!("the prompt has far more tokens than the model's context holds, {context}").into());
            }
            model.checkpoint.encode(&text, !chat).map(|tokens| (text, tokens))?
        }
        Input::Tokens(tokens) => {
            if let Some(token) = tokens.iter().find(|&&token| token as usize >= vocabulary.len()) {
                return Err(format!("token {token} is not below the vocabulary's size, {}", vocabulary.len()).into());
            }
            let bytes: Vec<_> = tokens.iter().flat_map(|&token| vocabulary.visible(token)).copied().collect();
            (String::from_utf8_lossy(&bytes).into_owned(), tokens)
        }
    };
    if tokens.is_empty() {
        return Err("there are no tokens for the model to continue".into());
    }
    model.checkpoint.check_room(&tokens)?;
    Ok((text, tokens))
}
