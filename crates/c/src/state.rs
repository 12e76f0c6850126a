//! A generation's state.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use crate::generation::{Asked, inferkit_generation};
use crate::pointer::{inferkit_str, required, terminated};
use crate::reply::finish_of;
use crate::status::{guard, inferkit_status};
use crate::step::inferkit_token_logprobs;

/// An INFERKIT_FINISH_ constant, which is 0 while the reply needs more tokens. A limit of 0 finishes it at once.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_finished(generation: Option<&inferkit_generation>) -> u32 {
    finish_of(generation.and_then(|this| this.generation.finished()))
}

/// OpenAI's finish_reason: "length" at the limit, else "tool_calls" if a call began, and else "stop". It is static, and
/// ends with a NUL. It is NULL until the finish.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_finish_reason(generation: Option<&inferkit_generation>) -> *const c_char {
    terminated(generation.and_then(|this| this.generation.finish_reason()))
}

/// If the request asks for "logprobs", those of each token whose text the latest step released. Count `index` up from
/// 0: the result is NULL past the last, and lasts as the step's text does. There are none for the end token, for tokens
/// that start at or after a stop, or for tokens that were pushed.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_logprobs(
    generation: Option<&inferkit_generation>,
    index: usize,
) -> *const inferkit_token_logprobs {
    generation.and_then(|this| this.lists.logprobs.get(index)).map_or(ptr::null(), ptr::from_ref)
}

/// How many tokens were generated, the end token included: OpenAI's completion_tokens.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_token_count(generation: Option<&inferkit_generation>) -> usize {
    generation.map_or(0, |this| this.generation.token_count())
}

/// How many of those are the reasoning's, its tags included: OpenAI's reasoning_tokens.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_reasoning_token_count(generation: Option<&inferkit_generation>) -> usize {
    generation.map_or(0, |this| this.generation.reasoning_token_count())
}

/// The most tokens that it will generate, by the limit and the context, or SIZE_MAX if it has neither.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_max_tokens(generation: Option<&inferkit_generation>) -> usize {
    generation.map_or(0, |this| this.generation.max_tokens().unwrap_or(usize::MAX))
}

/// Whether the reply is in its reasoning. A grammar for the answer waits meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_is_reasoning(generation: Option<&inferkit_generation>) -> bool {
    generation.is_some_and(|this| this.generation.is_reasoning())
}

/// Whether the thinking budget is spent, so that one token must come next. If so, it is written to `token`, which may
/// be NULL. inferkit_generation_step gives that token by itself.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_forced_token(
    generation: Option<&inferkit_generation>,
    token: Option<&mut MaybeUninit<u32>>,
) -> bool {
    let forced = generation.and_then(|this| this.generation.forced_token());
    if let (Some(forced), Some(token)) = (forced, token) {
        token.write(forced);
    }
    forced.is_some()
}

/// The request's seed, or else the fresh one, with which it can be replayed. A fork has its original's.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_seed(generation: Option<&inferkit_generation>) -> u64 {
    generation.and_then(|this| this.generation.sampler().seed()).unwrap_or(0)
}

/// As inferkit_sampling_ignored, for the request, the defaults and the model's files.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_ignored(generation: Option<&inferkit_generation>, index: usize) -> *const c_char {
    terminated(generation.and_then(|this| this.asked.request.ignored().get(index).copied()))
}

/// The sampler's values in force, for a kernel that samples on a GPU or a server's own caps. It is the JSON object of
/// Rust's Request::settings_json, with every setting: "temperature", "top_k" and so on. It lasts until the generation
/// is freed.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_generation_settings(
    generation: Option<&inferkit_generation>,
    out: Option<&mut MaybeUninit<inferkit_str>>,
) -> inferkit_status {
    guard(|| {
        let (Asked { request, settings_json }, out) =
            (&*required(generation, "generation")?.asked, required(out, "out")?);
        out.write(inferkit_str::new(settings_json.get_or_init(|| request.settings_json())));
        Ok(())
    })
}
