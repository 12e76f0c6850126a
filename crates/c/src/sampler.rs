//! Picking tokens.

use std::mem::MaybeUninit;

use inferkit_argmax::{Logprob, Picked, Sampler, Scratch};

use crate::logits::{inferkit_logits, row};
use crate::pointer::{array, required};
use crate::sampling::inferkit_sampling;
use crate::status::{guard, inferkit_status};

#[derive(Debug)]
#[repr(C)]
pub struct inferkit_logprob {
    pub token: u32,
    pub logprob: f32,
}

impl inferkit_logprob {
    pub(crate) fn new(one: &Logprob) -> Self {
        Self { token: one.token, logprob: one.logprob }
    }
}

#[derive(Debug)]
#[repr(C)]
pub struct inferkit_picked {
    pub token: u32,
    /// Whether it is one of the settings' end tokens.
    pub is_end: bool,
    /// The natural logarithm of its probability, or NaN unless the settings ask for "logprobs".
    pub logprob: f32,
    /// As many of the likeliest tokens as the settings ask for, best first. They last until the scratch is used again
    /// or freed.
    pub top: *const inferkit_logprob,
    pub top_len: usize,
}

impl inferkit_picked {
    /// Copies the likeliest tokens to `top`, since Rust promises no layout for its own.
    #[inline]
    pub(crate) fn new(picked: Picked<'_>, top: &mut Vec<inferkit_logprob>) -> Self {
        let (logprob, likeliest) = picked.logprobs.map_or((f32::NAN, &[][..]), |all| (all.logprob, all.top));
        top.clear();
        top.extend(likeliest.iter().map(inferkit_logprob::new));
        Self { token: picked.token, is_end: picked.is_end, logprob, top: top.as_ptr(), top_len: top.len() }
    }
}

/// Working memory. Keep one for each thread, and use it with any sampler. No result depends on what it has held.
#[derive(Debug, Default)]
pub struct inferkit_scratch {
    pub(crate) scratch: Scratch,
    pub(crate) top: Vec<inferkit_logprob>,
}

/// One sequence's settings, seed and history.
#[derive(Debug)]
pub struct inferkit_sampler(Sampler);

/// Creates an empty scratch, which grows to fit the rows that it is used for.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_scratch_new(out: Option<&mut MaybeUninit<Box<inferkit_scratch>>>) -> inferkit_status {
    guard(|| {
        required(out, "out")?.write(Box::default());
        Ok(())
    })
}

/// Frees the scratch, and with it the latest `top`.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_scratch_free(scratch: Option<Box<inferkit_scratch>>) {
    drop(scratch);
}

/// Creates a sampler with an empty history. If the settings have no seed, it takes a fresh one.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampler_new(
    sampling: Option<&inferkit_sampling>,
    out: Option<&mut MaybeUninit<Box<inferkit_sampler>>>,
) -> inferkit_status {
    guard(|| {
        let (sampling, out) = (required(sampling, "sampling")?, required(out, "out")?);
        let sampler = Sampler::new(sampling.sampling.clone())?.truncate(sampling.vocabulary_len.unwrap_or(usize::MAX));
        out.write(Box::new(inferkit_sampler(sampler)));
        Ok(())
    })
}

/// Creates a copy, history included, for one of a request's n choices. Its random numbers are independent of the
/// original's, and of every other `branch`'s.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampler_fork(
    sampler: Option<&inferkit_sampler>,
    branch: u64,
    out: Option<&mut MaybeUninit<Box<inferkit_sampler>>>,
) -> inferkit_status {
    guard(|| {
        let (sampler, out) = (required(sampler, "sampler")?, required(out, "out")?);
        out.write(Box::new(inferkit_sampler(sampler.0.fork(branch))));
        Ok(())
    })
}

/// Replaces all the settings, as in the middle of a conversation. The history stays, and the new rules apply to all of
/// it. The seed and the vocabulary's length stay unless `sampling` has its own.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampler_set(
    sampler: Option<&mut inferkit_sampler>,
    sampling: Option<&inferkit_sampling>,
) -> inferkit_status {
    guard(|| {
        let (inferkit_sampler(sampler), sampling) = (required(sampler, "sampler")?, required(sampling, "sampling")?);
        sampler.set(sampling.sampling.clone())?;
        if let Some(len) = sampling.vocabulary_len {
            *sampler = sampler.clone().truncate(len);
        }
        Ok(())
    })
}

/// Adds tokens to the history. A prompt's tokens do not count for "min_tokens", and count for "frequency_penalty" and
/// "presence_penalty" only under llama.cpp's preset. An array of non-negative int32_t may be cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_sampler_observe(
    sampler: Option<&mut inferkit_sampler>,
    tokens: *const u32,
    len: usize,
    is_prompt: bool,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for `len` tokens, which last for the call.
        let (sampler, tokens) = (required(sampler, "sampler")?, unsafe { array(tokens, len, "tokens") }?);
        let observe = if is_prompt { Sampler::observe_prompt } else { Sampler::observe };
        tokens.iter().for_each(|&token| observe(&mut sampler.0, token));
        Ok(())
    })
}

/// Forgets up to `count` generated tokens, newest first. The prompt stays. If it forgets any, the sampler goes on with
/// new random numbers, so picking again is an independent draw.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampler_rewind(sampler: Option<&mut inferkit_sampler>, count: usize) -> inferkit_status {
    guard(|| {
        required(sampler, "sampler")?.0.rewind(count);
        Ok(())
    })
}

/// Draws the next token, and adds it to the history. Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_sampler_pick(
    sampler: Option<&mut inferkit_sampler>,
    logits: Option<&inferkit_logits>,
    scratch: Option<&mut inferkit_scratch>,
    out: Option<&mut MaybeUninit<inferkit_picked>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for a row and a mask of the stated length, which last for the call.
        let (sampler, row) = (required(sampler, "sampler")?, unsafe { row(logits) }?);
        let (inferkit_scratch { scratch, top }, out) = (required(scratch, "scratch")?, required(out, "out")?);
        out.write(inferkit_picked::new(sampler.0.pick(row, scratch)?, top));
        Ok(())
    })
}

/// As inferkit_sampler_pick, but leaves the history alone: observe the token if you keep it. Attempt 0 gives the token
/// that inferkit_sampler_pick would, and each other attempt is an independent draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_sampler_draw(
    sampler: Option<&inferkit_sampler>,
    logits: Option<&inferkit_logits>,
    attempt: u32,
    scratch: Option<&mut inferkit_scratch>,
    out: Option<&mut MaybeUninit<inferkit_picked>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for a row and a mask of the stated length, which last for the call.
        let (sampler, row) = (required(sampler, "sampler")?, unsafe { row(logits) }?);
        let (inferkit_scratch { scratch, top }, out) = (required(scratch, "scratch")?, required(out, "out")?);
        out.write(inferkit_picked::new(sampler.0.draw(row, attempt, scratch)?, top));
        Ok(())
    })
}

/// Frees the sampler. Its forks keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampler_free(sampler: Option<Box<inferkit_sampler>>) {
    drop(sampler);
}
