//! From a request's body to a job that is known to be valid. Every error here is the client's.

use axum::http::StatusCode;
use inferkit::generate::Request;
use inferkit_demo::Result;
use llguidance::Matcher;
use serde_json::{Map, Value, json};

use crate::body::{Body, Input, Prompts};
use crate::failure::Failure;
use crate::grammar::Format;
use crate::model::Served;

const MAX_CHOICES: usize = 128;
const MAX_TOP_LOGPROBS: usize = 20;
/// These are refused, as are those in `Request::ignored`: a client would take a reply that ignores one for a right one.
const UNSUPPORTED: &str = "audio best_of chat_template continue_final_message function_call functions lora \
    prompt_embeds prompt_logprobs return_token_ids suffix truncate_prompt_tokens web_search_options";
/// Under a schema these are taken out. They could only cut the JSON short, or keep it from ending.
const ENDINGS: &str = "eos_token_id ignore_eos min_length min_new_tokens min_tokens stop stop_strings stop_token_ids";

pub(crate) struct Job {
    pub(crate) request: Request,
    /// Each prompt's tokens, and the text that its choices start with.
    pub(crate) prompts: Vec<(Vec<u32>, String)>,
    /// The number of choices for each prompt.
    pub(crate) n: usize,
    pub(crate) grammar: Option<Matcher>,
    /// The tokens that open the call which `tool_choice` demands, if it demands one.
    pub(crate) opening: Vec<u32>,
    pub(crate) has_one_call: bool,
    pub(crate) shape: Shape,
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

pub(crate) fn accept(served: &Served, chat: bool, body: &[u8]) -> Result<Job, Failure> {
    let (mut body, request) = read(served, chat, body)?;
    let logprobs = request.settings().logprobs;
    if logprobs > Some(MAX_TOP_LOGPROBS) {
        let field = if chat { "top_logprobs" } else { "logprobs" };
        return Err(Failure::invalid(field, format!("the most is {MAX_TOP_LOGPROBS}")));
    } else if body.echo && (chat || logprobs.is_some()) {
        return Err(Failure::invalid("echo", "it is supported only for /v1/completions, without logprobs"));
    } else if chat && body.add_special_tokens == Some(true) {
        return Err(Failure::invalid("add_special_tokens", "a chat has only the special tokens of its template"));
    }

    let (field, inputs) = match body.prompt.take() {
        _ if chat => ("messages", vec![Input::Text(served.template.render(&body, &served.marks)?)]),
        Some(Prompts::One(input)) => ("prompt", vec![input]),
        Some(Prompts::Many(inputs)) => ("prompt", inputs),
        None => return Err(Failure::invalid("prompt", "it is required")),
    };
    let n = body.n.unwrap_or(1);
    if n == 0 || n.saturating_mul(inputs.len()) > MAX_CHOICES {
        let why = format!("n is {n}; n times the number of prompts must be from 1 to {MAX_CHOICES}");
        return Err(Failure::invalid(if n == 1 { field } else { "n" }, why));
    }
    let mut prompts = Vec::new();
    for input in inputs {
        let (tokens, text) = tokenize(served, chat, &body, input).map_err(|error| Failure::invalid(field, error))?;
        request.start(&tokens)?;
        prompts.push((tokens, if body.echo { text } else { String::new() }));
    }

    let opening = opening(served, &body).map_err(|error| Failure::invalid("tool_choice", error))?;
    let grammar = served.grammars.compile(&body.response_format);
    let grammar = grammar.map_err(|error| Failure::invalid("response_format", error))?.filter(|_| opening.is_empty());
    if grammar.is_some() && !body.tools.is_empty() && body.tool_choice != "none" {
        return Err(Failure::invalid("response_format", r#"it would rule out every call; set tool_choice to "none""#));
    }
    let shape = Shape {
        chat,
        stream: body.stream,
        include_usage: body.stream_options.include_usage == Some(true),
        logprobs: logprobs.is_some(),
        prompt_tokens: prompts.iter().map(|(tokens, _)| tokens.len()).sum(),
    };
    let has_one_call = body.parallel_tool_calls == Some(false) || body.tool_choice.is_object();
    Ok(Job { request, prompts, n, grammar, opening, has_one_call, shape })
}

fn read(served: &Served, chat: bool, body: &[u8]) -> Result<(Body, Request), Failure> {
    let mut fields: Map<String, Value> = serde_json::from_slice(body)
        .map_err(|error| Failure::new(StatusCode::BAD_REQUEST, format!("the body must be a JSON object: {error}")))?;
    fields.retain(|_, value| !value.is_null());
    let body: Body = serde_path_to_error::deserialize(&fields)
        .map_err(|error| Failure::invalid(&error.path().to_string(), error.inner()))?;
    if !matches!(body.response_format, Format::Text) {
        ENDINGS.split(' ').for_each(|name| drop(fields.remove(name)));
    }
    if fields.get("best_of") == Some(&json!(body.n.unwrap_or(1))) {
        fields.remove("best_of");
    }
    let off = [json!(false), json!(""), json!([]), json!({})];
    let unsupported = UNSUPPORTED.split(' ').find(|&name| fields.get(name).is_some_and(|value| !off.contains(value)));

    let json = Value::from(fields).to_string();
    let request = if chat { served.model.chat(&json)? } else { served.model.completion(&json)? };
    // The server acts on the first three. `samplers` is named when its penalties do not come first, and otherwise acts.
    let acts = |name: &&str| ["parallel_tool_calls", "response_format", "tool_choice", "samplers"].contains(name);
    match unsupported.or(request.ignored().iter().copied().find(|name| !acts(name))) {
        Some(name) => Err(Failure::invalid(name, "this server does not support it")),
        None => Ok((body, request)),
    }
}

/// A prompt's tokens and its text. In a completion's text, which has no template, special tokens are read as such.
fn tokenize(served: &Served, chat: bool, body: &Body, input: Input) -> Result<(Vec<u32>, String)> {
    let (vocabulary, context) = (served.model.vocabulary(), served.checkpoint.context());
    let add_special = body.add_special_tokens.unwrap_or(true);
    let encode =
        |text: &str| if chat { served.marks.encode(text) } else { served.checkpoint.encode(text, add_special) };
    let (tokens, text) = match input {
        Input::Text(text) => {
            // Tokenizing a whole body is slow, and the start of a prompt that is far too long is enough to refuse it.
            if let Some((end, _)) = text.char_indices().nth(12 * context)
                && encode(&text[..end])?.len() > 2 * context
            {
                return Err(format!("the prompt has far more tokens than the model's context holds, {context}").into());
            }
            (encode(&text)?, text)
        }
        Input::Tokens(tokens) => {
            if let Some(token) = tokens.iter().find(|&&token| token as usize >= vocabulary.len()) {
                return Err(format!("token {token} is not below the vocabulary's size, {}", vocabulary.len()).into());
            }
            let bytes: Vec<_> = tokens.iter().flat_map(|&token| vocabulary.visible(token)).copied().collect();
            (tokens, String::from_utf8_lossy(&bytes).into_owned())
        }
    };
    if tokens.is_empty() { Err("there are no tokens for the model to continue".into()) } else { Ok((tokens, text)) }
}

/// The start of a call, for a `tool_choice` of `required` or of a tool.
fn opening(served: &Served, body: &Body) -> Result<Vec<u32>> {
    let (choice, name) = (&body.tool_choice, body.tool_choice["function"]["name"].as_str());
    let Some(format) = served.model.call_format().filter(|_| choice.is_object() || choice == "required") else {
        return Ok(Vec::new());
    };
    let is_tool = |name: &str| body.tools.iter().any(|tool| tool["function"]["name"] == name);
    // The name is marked along with the format's own text, so it must not be able to spell a special token.
    let is_plain = |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || "_-.:/ ".contains(letter));
    if choice.is_object() && !name.is_some_and(|name| is_tool(name) && is_plain(name)) {
        return Err("its function.name must be that of one of the tools, in letters, digits and _-.:/".into());
    }
    served.marks.encode(&served.marks.mark(&format.forced(name)))
}
