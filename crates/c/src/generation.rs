//! Generating a reply.

use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use inferkit_generate::{Generation, Request};

use crate::logits::{inferkit_logits, row};
use crate::model::inferkit_model;
use crate::pointer::{array, inferkit_str, required};
use crate::sampler::{inferkit_picked, inferkit_scratch};
use crate::status::{guard, inferkit_status};
use crate::step::{Lists, inferkit_step};

/// One choice of one request: its sampler, and its reply so far.
#[derive(Debug)]
pub struct inferkit_generation {
    pub(crate) generation: Generation,
    pub(crate) asked: Arc<Asked>,
    pub(crate) lists: Lists,
}

/// What a generation shares with its forks.
#[derive(Debug)]
pub(crate) struct Asked {
    pub(crate) request: Request,
    pub(crate) settings_json: OnceLock<String>,
}

/// Reads the JSON body of an OpenAI, vLLM or llama-server request, and starts a reply to `prompt`: all the `len` tokens
/// that the model reads first, the chat template's included. An array of non-negative int32_t may be cast.
///
/// A chat's reply has reasoning, an answer and, if the request has "tools", calls. Any other reply is only text.
/// Fields that are the server's, such as "messages", "n" and "stream", are skipped. A field that needs a tokenizer is
/// refused: "bad_words", text in "logit_bias", and a thinking budget whose closing tag is not one token.
///
/// Fails with ERROR_SETTING for a bad request, or a prompt that fills the context. See inferkit_last_error_field().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_generation_new(
    model: Option<&inferkit_model>,
    request: inferkit_str,
    is_chat: bool,
    prompt: *const u32,
    len: usize,
    out: Option<&mut MaybeUninit<Box<inferkit_generation>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for a text of the stated length and `len` tokens, which last for the call.
        let (json, prompt) = unsafe { (request.text("request")?, array(prompt, len, "prompt")?) };
        let (model, out) = (&required(model, "model")?.0, required(out, "out")?);
        let request = if is_chat { model.chat(json) } else { model.completion(json) }?;
        let generation = request.start(prompt)?;
        let asked = Arc::new(Asked { request, settings_json: OnceLock::new() });
        out.write(Box::new(inferkit_generation { generation, asked, lists: Lists::default() }));
        Ok(())
    })
}

/// Creates a copy, for one of a request's n choices. Its random numbers are independent of the original's, and of every
/// other `branch`'s.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_fork(
    generation: Option<&inferkit_generation>,
    branch: u64,
    out: Option<&mut MaybeUninit<Box<inferkit_generation>>>,
) -> inferkit_status {
    guard(|| {
        let (original, out) = (required(generation, "generation")?, required(out, "out")?);
        let (generation, asked) = (original.generation.fork(branch), original.asked.clone());
        out.write(Box::new(inferkit_generation { generation, asked, lists: Lists::default() }));
        Ok(())
    })
}

/// Picks the next token, and gives what it adds to the reply. It never draws the row's padding, nor any other id that
/// has no token. After the finish, each step is empty and repeats it. Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_generation_step(
    generation: Option<&mut inferkit_generation>,
    logits: Option<&inferkit_logits>,
    scratch: Option<&mut inferkit_scratch>,
    out: Option<&mut MaybeUninit<inferkit_step>>,
) -> inferkit_status {
    guard(|| {
        let inferkit_generation { generation, lists, .. } = required(generation, "generation")?;
        // SAFETY: the header asks for a row and a mask of the stated length, which last for the call.
        let (row, scratch, out) = (unsafe { row(logits) }?, required(scratch, "scratch")?, required(out, "out")?);
        out.write(lists.keep(&generation.step(row, &mut scratch.scratch)?));
        Ok(())
    })
}

/// As inferkit_sampler_draw, with the generation's settings and history: push the token if you keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_generation_draw(
    generation: Option<&inferkit_generation>,
    logits: Option<&inferkit_logits>,
    attempt: u32,
    scratch: Option<&mut inferkit_scratch>,
    out: Option<&mut MaybeUninit<inferkit_picked>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for a row and a mask of the stated length, which last for the call.
        let (sampler, row) = (required(generation, "generation")?.generation.sampler(), unsafe { row(logits) }?);
        let (inferkit_scratch { scratch, top }, out) = (required(scratch, "scratch")?, required(out, "out")?);
        out.write(inferkit_picked::new(sampler.draw(row, attempt, scratch)?, top));
        Ok(())
    })
}

/// As inferkit_generation_step, for a token that came from a GPU, from a draw or by force. To keep a request's thinking
/// budget, push inferkit_generation_forced_token() whenever there is one.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_push(
    generation: Option<&mut inferkit_generation>,
    token: u32,
    out: Option<&mut MaybeUninit<inferkit_step>>,
) -> inferkit_status {
    guard(|| {
        let inferkit_generation { generation, lists, .. } = required(generation, "generation")?;
        let out = required(out, "out")?;
        out.write(lists.keep(&generation.push(token)));
        Ok(())
    })
}

/// Ends the reply early, as a length, and releases the text that it held back.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_finish(
    generation: Option<&mut inferkit_generation>,
    out: Option<&mut MaybeUninit<inferkit_step>>,
) -> inferkit_status {
    guard(|| {
        let inferkit_generation { generation, lists, .. } = required(generation, "generation")?;
        let out = required(out, "out")?;
        out.write(lists.keep(&generation.finish()));
        Ok(())
    })
}

/// Frees the generation, and with it the latest step's text and lists. Its forks keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_free(generation: Option<Box<inferkit_generation>>) {
    drop(generation);
}
