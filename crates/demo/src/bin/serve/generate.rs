//! The decode loop. It runs on a blocking thread, and sends what each token adds to the response.

use std::hash::{BuildHasher, RandomState};

use axum::http::StatusCode;
use inferkit::argmax;
use inferkit::generate::{self, Finish, Format, Generation, Logits, Logprob, Scratch, Step};
use inferkit_demo::llama::{PIECE, Sequence};
use llguidance::Matcher;
use tokio::sync::mpsc::UnboundedSender;

use crate::accept::Job;
use crate::failure::Failure;
use crate::model::Served;

/// It is unbounded, so that a client that reads slowly does not keep others waiting.
pub(crate) type Sender = UnboundedSender<Result<Delta, Failure>>;

/// What one token adds to a choice. A whole response is the sum of its deltas.
#[derive(Default)]
pub(crate) struct Delta {
    pub(crate) index: usize,
    /// A choice's first delta has no token, because OpenAI's client would count its log-probabilities twice.
    pub(crate) is_first: bool,
    pub(crate) content: String,
    pub(crate) reasoning: String,
    pub(crate) calls: Vec<Call>,
    pub(crate) scores: Vec<Score>,
    /// `finish_reason`, with the choice's number of tokens, and of those that are reasoning.
    pub(crate) finish: Option<(&'static str, usize, usize)>,
}

pub(crate) struct Call {
    pub(crate) index: usize,
    /// The id and the tool's name, in the call's first delta.
    pub(crate) head: Option<(String, String)>,
    pub(crate) arguments: String,
}

pub(crate) struct Score {
    pub(crate) token: u32,
    pub(crate) logprob: f32,
    pub(crate) top: Vec<Logprob>,
}

/// Generates one choice after another, and calls `on_token` for each token. It stops early if the client has left.
pub(crate) fn generate(served: &Served, job: &Job, sender: &Sender, mut on_token: impl FnMut()) -> Result<(), Failure> {
    for (number, (prompt, echo)) in job.prompts.iter().enumerate() {
        let (mut sequence, generation) = (served.empty.clone(), job.request.start(prompt)?);
        for piece in prompt.chunks(PIECE).take_while(|_| !sender.is_closed()) {
            sequence.feed(piece).map_err(Failure::internal)?;
        }
        for branch in 0..job.n {
            let (index, finish) = (number * job.n + branch, generation.finish_reason().map(|reason| (reason, 0, 0)));
            let _ = sender.send(Ok(Delta { index, is_first: true, content: echo.clone(), finish, ..Delta::default() }));
            choice(served, job, index, sequence.clone(), generation.fork(branch as u64), sender, &mut on_token)?;
        }
    }
    Ok(())
}

fn choice(
    served: &Served,
    job: &Job,
    index: usize,
    mut sequence: Sequence,
    mut generation: Generation,
    sender: &Sender,
    mut on_token: impl FnMut(),
) -> Result<(), Failure> {
    let (mut grammar, mut opening, mut scratch) = (job.grammar.clone(), job.opening.iter(), Scratch::default());
    // A grammar and a demanded call wait for the reasoning. Meanwhile the reply may neither end nor begin another call.
    let not_yet = [&job.request.settings().end_tokens, &job.opening[..opening.len().min(1)]].concat();
    // gpt-oss begins a call in a header, which counts as reasoning.
    let can_wait = !job.opening.is_empty() && served.model.call_format() != Some(Format::OpenAi) || grammar.is_some();

    while generation.finished().is_none() && !sender.is_closed() {
        let is_waiting = can_wait && opening.len() == job.opening.len() && generation.is_reasoning();
        let mut grammar = grammar.as_mut().filter(|_| !is_waiting);
        let mask = grammar.as_deref_mut().map(Matcher::compute_mask_or_eos).transpose().map_err(unfollowed)?;
        let logits = Logits::new(sequence.logits());
        let logits = mask.as_ref().map_or(logits, |mask| logits.allow(mask.as_slice()));
        let step = if is_waiting {
            generation.step(logits.forbid(&not_yet), &mut scratch).map_err(unpicked)?
        } else if let Some(&token) = opening.next() {
            generation.push(token)
        } else {
            generation.step(logits, &mut scratch).map_err(unpicked)?
        };
        on_token();

        let (token, finish, mut delta) = (step.token, step.finish, Delta::new(index, &step));
        let has_called = job.has_one_call && step.calls().any(|call| call.is_complete || call.index > 0);
        delta.calls.retain(|call| !job.has_one_call || call.index == 0);
        match (grammar, finish) {
            (Some(grammar), None) => grammar.consume_token(token).map_err(unfollowed)?,
            (Some(grammar), Some(Finish::End(_))) => {
                grammar.is_accepting().map_err(unfollowed)?.then_some(()).ok_or_else(|| unfollowed("no token fits"))?;
            }
            _ => {}
        }
        let reason = if has_called { Some("tool_calls") } else { generation.finish_reason() };
        delta.finish = reason.map(|reason| (reason, generation.token_count(), generation.reasoning_token_count()));
        let _ = sender.send(Ok(delta));
        if reason.is_some() {
            break;
        }
        sequence.feed(&[token]).map_err(Failure::internal)?;
    }
    Ok(())
}

impl Delta {
    fn new(index: usize, step: &Step<'_>) -> Self {
        let calls = step.calls().map(|call| Call {
            index: call.index,
            head: call.name.map(|name| (call.id.map_or_else(call_id, str::to_owned), name.to_owned())),
            arguments: call.arguments.to_owned(),
        });
        let scores = step.logprobs().map(|it| Score { token: it.token, logprob: it.logprob, top: it.top.to_vec() });
        let (content, reasoning) = (step.text.to_owned(), step.reasoning.to_owned());
        Self { index, content, reasoning, calls: calls.collect(), scores: scores.collect(), ..Self::default() }
    }
}

/// Nine letters and digits, as Mistral's templates demand.
fn call_id() -> String {
    (0..9).filter_map(|_| char::from_digit((RandomState::new().hash_one(()) % 36) as u32, 36)).collect()
}

/// Some schemas reach a dead end, or one of llguidance's limits, only once the reply is under way.
fn unfollowed(error: impl std::fmt::Display) -> Failure {
    Failure::invalid("response_format", format!("the schema cannot be followed: {error}"))
}

/// Leaving no token is the request's fault, and a NaN is the model's.
fn unpicked(error: generate::Error) -> Failure {
    let why = "no token is left by logit_bias, allowed_token_ids, response_format and the request's bans together";
    let is_empty = error.logits() == Some(&argmax::Error::Empty);
    if is_empty { Failure::new(StatusCode::BAD_REQUEST, why) } else { Failure::internal(error) }
}
