//! From deltas to OpenAI's JSON, whole or as server-sent events.
//!
//! Log-probabilities are turned into text a token at a time, since a `Value` takes about 25 times the memory.

use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::accept::Shape;
use crate::failure::Failure;
use crate::generate::{Call, Delta, Score};
use crate::model::Served;

type Receiver = UnboundedReceiver<Result<Delta, Failure>>;
/// A request's place among the open ones.
type Place = Arc<OwnedSemaphorePermit>;

/// Dropping it, as axum does when the client leaves, closes the channel. That stops the decode loop.
pub(crate) struct Responder {
    served: Arc<Served>,
    shape: Shape,
    deltas: Receiver,
    place: Place,
    id: String,
    created: i64,
    tokens: usize,
    reasoning_tokens: usize,
    /// The number of characters that the current choice's tokens have started.
    offset: usize,
}

/// A whole response, which keeps its request's place until it has been sent.
struct Whole(String, #[expect(dead_code)] Place);

impl AsRef<[u8]> for Whole {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Responder {
    pub(crate) fn new(served: Arc<Served>, shape: Shape, deltas: Receiver, place: Place) -> Self {
        let id = format!("{}-{:016x}", if shape.chat { "chatcmpl" } else { "cmpl" }, RandomState::new().hash_one(()));
        let created = jiff::Timestamp::now().as_second();
        Self { served, shape, deltas, place, id, created, tokens: 0, reasoning_tokens: 0, offset: 0 }
    }

    pub(crate) async fn whole(mut self) -> Result<Response, Failure> {
        let mut choices: Vec<Delta> = Vec::new();
        while let Some(delta) = self.next().await? {
            let Some(choice) = choices.get_mut(delta.index) else {
                choices.push(delta);
                continue;
            };
            choice.content += &delta.content;
            choice.reasoning += &delta.reasoning;
            choice.scores.extend(delta.scores);
            choice.finish = delta.finish;
            for call in delta.calls {
                match choice.calls.get_mut(call.index) {
                    Some(begun) => begun.arguments += &call.arguments,
                    None => choice.calls.push(call),
                }
            }
        }
        let body = Whole(self.envelope(&choices, self.usage()), self.place);
        Ok(([(CONTENT_TYPE, "application/json")], Bytes::from_owner(body)).into_response())
    }

    pub(crate) fn stream(self) -> Response {
        let chunks = stream::unfold(Some(self), async |this| {
            let mut this = this?;
            match this.next().await {
                Ok(Some(delta)) => Some((this.envelope(&[delta], Value::Null), Some(this))),
                // The status has been sent, so an error goes in the stream.
                Err(failure) => Some((failure.json().to_string(), None)),
                Ok(None) => this.shape.include_usage.then(|| (this.envelope(&[], this.usage()), None)),
            }
        });
        let events = chunks.chain(stream::iter(["[DONE]".to_owned()]));
        let events = events.map(|data| Ok::<_, Infallible>(Event::default().data(data)));
        Sse::new(events).keep_alive(KeepAlive::default()).into_response()
    }

    async fn next(&mut self) -> Result<Option<Delta>, Failure> {
        let delta = self.deltas.recv().await.transpose()?;
        if let Some((_, tokens, reasoning_tokens)) = delta.as_ref().and_then(|delta| delta.finish) {
            self.tokens += tokens;
            self.reasoning_tokens += reasoning_tokens;
        }
        Ok(delta)
    }

    fn usage(&self) -> Value {
        let (prompt, completion) = (self.shape.prompt_tokens, self.tokens);
        json!({
            "prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion,
            "completion_tokens_details": {"reasoning_tokens": self.reasoning_tokens},
        })
    }

    fn envelope(&mut self, deltas: &[Delta], usage: Value) -> String {
        let object = match self.shape {
            Shape { chat: false, .. } => "text_completion",
            Shape { stream: false, .. } => "chat.completion",
            _ => "chat.completion.chunk",
        };
        let (id, created, model) = (&self.id, self.created, &self.served.name);
        let envelope = json!({"id": id, "object": object, "created": created, "model": model, "usage": usage});
        with(&envelope, "choices", &list(deltas, |delta| self.choice(delta)))
    }

    fn choice(&mut self, delta: &Delta) -> String {
        let (key, text) = match self.shape {
            Shape { chat: false, .. } => ("text", json!(delta.content)),
            Shape { stream: false, .. } => ("message", self.message(delta)),
            _ => ("delta", self.message(delta)),
        };
        let logprobs = match self.shape {
            Shape { logprobs: false, .. } => "null".to_owned(),
            Shape { chat: true, .. } => self.chat_logprobs(&delta.scores),
            _ => self.text_logprobs(delta),
        };
        let finish_reason = delta.finish.map(|(reason, ..)| reason);
        with(&json!({"index": delta.index, key: text, "finish_reason": finish_reason}), "logprobs", &logprobs)
    }

    fn message(&self, delta: &Delta) -> Value {
        let call = |Call { index, head, arguments }: &Call| match head {
            Some((id, name)) => {
                json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
            }
            None => json!({"index": index, "function": {"arguments": arguments}}),
        };
        let mut message =
            json!({"content": Some(&delta.content).filter(|it| !it.is_empty() || delta.calls.is_empty())});
        if delta.is_first {
            message["role"] = json!("assistant");
        }
        // Clients read one name or the other.
        for name in ["reasoning_content", "reasoning"].into_iter().filter(|_| !delta.reasoning.is_empty()) {
            message[name] = json!(delta.reasoning);
        }
        if !delta.calls.is_empty() {
            message["tool_calls"] = delta.calls.iter().map(call).collect();
        }
        message
    }

    fn chat_logprobs(&self, scores: &[Score]) -> String {
        let entry = |token: u32, logprob: f32| -> Value {
            // JSON has no infinity, and this is what OpenAI sends.
            json!({"token": self.name(token), "logprob": logprob.max(-9999.0), "bytes": self.bytes(token)})
        };
        let content = list(scores, |score| {
            let mut picked = entry(score.token, score.logprob);
            picked["top_logprobs"] = score.top.iter().map(|other| entry(other.token, other.logprob)).collect();
            picked.to_string()
        });
        with(&json!({"refusal": null}), "content", &content)
    }

    /// In this older format, the top tokens always include the one that was picked.
    fn text_logprobs(&mut self, Delta { is_first, scores, .. }: &Delta) -> String {
        let top = list(scores, |score| {
            let all = score.top.iter().map(|other| (other.token, other.logprob)).chain([(score.token, score.logprob)]);
            Value::from(Map::from_iter(all.map(|(token, logprob)| (self.name(token), json!(logprob))))).to_string()
        });
        let mut offsets = vec![if *is_first { 0 } else { self.offset }];
        for (at, score) in scores.iter().enumerate() {
            let bytes = self.served.model.vocabulary().visible(score.token);
            offsets.push(offsets[at] + bytes.iter().filter(|byte| !(0x80..0xC0).contains(*byte)).count());
        }
        self.offset = offsets.pop().unwrap_or_default();
        let tokens = Value::from_iter(scores.iter().map(|score| self.name(score.token)));
        let logprobs = Value::from_iter(scores.iter().map(|score| score.logprob));
        with(&json!({"tokens": tokens, "token_logprobs": logprobs, "text_offset": offsets}), "top_logprobs", &top)
    }

    fn bytes(&self, token: u32) -> &[u8] {
        self.served.model.vocabulary().bytes(token).unwrap_or_default()
    }

    /// A token with part of a character is written as `bytes:\xf0\x9f`, so that it differs from every other.
    fn name(&self, token: u32) -> String {
        let bytes = self.bytes(token);
        str::from_utf8(bytes).map_or_else(|_| format!("bytes:{}", bytes.escape_ascii()), str::to_owned)
    }
}

/// The JSON of a list, from that of each item.
fn list<T>(items: &[T], json: impl FnMut(&T) -> String) -> String {
    format!("[{}]", Vec::from_iter(items.iter().map(json)).join(","))
}

/// The JSON of an object that is not empty, with one more field.
fn with(object: &Value, key: &str, json: &str) -> String {
    let object = object.to_string();
    format!("{},\"{key}\":{json}}}", &object[..object.len() - 1])
}
