//! A sampler's settings.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use inferkit_argmax::Sampling;
use inferkit_generate::Runtime;

use crate::pointer::{inferkit_str, required, terminated};
use crate::status::{Failure, guard, inferkit_status};

/// Greedy unless a request sets do_sample or a temperature; top-k 50.
pub const INFERKIT_RUNTIME_TRANSFORMERS: u32 = 0;
/// Temperature 1, with no filter.
pub const INFERKIT_RUNTIME_VLLM: u32 = 1;
/// Temperature 0.8, top-k 40, top-p 0.95, min-p 0.05, and penalties over the last 64 tokens.
pub const INFERKIT_RUNTIME_LLAMA_CPP: u32 = 2;

/// How to sample. It never changes, so threads can share one.
#[derive(Debug)]
pub struct inferkit_sampling {
    pub(crate) sampling: Sampling,
    /// A preset has none.
    pub(crate) vocabulary_len: Option<usize>,
}

pub(crate) fn runtime_of(runtime: u32) -> Result<Runtime, Failure> {
    match runtime {
        INFERKIT_RUNTIME_TRANSFORMERS => Ok(Runtime::Transformers),
        INFERKIT_RUNTIME_VLLM => Ok(Runtime::Vllm),
        INFERKIT_RUNTIME_LLAMA_CPP => Ok(Runtime::LlamaCpp),
        _ => Err(Failure::argument(format_args!("runtime is {runtime}; it must be an INFERKIT_RUNTIME_ constant"))),
    }
}

/// Creates a runtime's default settings, with its order and its rules. `runtime` is an INFERKIT_RUNTIME_ constant.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampling_preset(
    runtime: u32,
    out: Option<&mut MaybeUninit<Box<inferkit_sampling>>>,
) -> inferkit_status {
    guard(|| {
        let sampling = match runtime_of(runtime)? {
            Runtime::LlamaCpp => Sampling::llama_cpp(),
            Runtime::Vllm => Sampling::vllm(),
            _ => Sampling::transformers(),
        };
        required(out, "out")?.write(Box::new(inferkit_sampling { sampling, vocabulary_len: None }));
        Ok(())
    })
}

/// Reads an OpenAI, vLLM or llama-server request, or a model's generation_config.json. docs/samplers.md has the fields.
/// Those that are not about sampling, such as "prompt", "stop" and "max_tokens", are left to the caller.
///
/// What `json` does not set comes from `defaults`, which may be NULL; bans, biases and end tokens are joined. Every
/// token that the result names must be below `vocabulary_len`, and its samplers never draw past that.
/// Fails with ERROR_SETTING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_sampling_new(
    json: inferkit_str,
    defaults: Option<&inferkit_sampling>,
    vocabulary_len: usize,
    out: Option<&mut MaybeUninit<Box<inferkit_sampling>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for text of the stated length, which lasts for the call.
        let (json, out) = (unsafe { json.text("json") }?, required(out, "out")?);
        let mut sampling: Sampling =
            serde_json::from_str(json.strip_prefix('\u{feff}').unwrap_or(json)).map_err(json_failure)?;
        if let Some(defaults) = defaults {
            sampling = sampling.or(&defaults.sampling);
        }
        sampling.validate(vocabulary_len)?;
        out.write(Box::new(inferkit_sampling { sampling, vocabulary_len: Some(vocabulary_len) }));
        Ok(())
    })
}

fn json_failure(error: serde_json::Error) -> Failure {
    Failure::setting(format_args!("{}{error}", if error.is_data() { "" } else { "the settings are not JSON: " }))
}

/// Names, for a log, the fields that would change the text in their own runtime but do nothing here, such as
/// "num_beams". Count `index` up from 0. A name is static, and ends with a NUL. The result is NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampling_ignored(sampling: Option<&inferkit_sampling>, index: usize) -> *const c_char {
    terminated(sampling.and_then(|this| this.sampling.ignored().get(index).copied()))
}

/// Frees the settings. Samplers and replies that were made from them keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_sampling_free(sampling: Option<Box<inferkit_sampling>>) {
    drop(sampling);
}
