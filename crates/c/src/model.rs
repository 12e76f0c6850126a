//! A model.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;

use inferkit_generate::Model;
use serde_json::value::RawValue;

use crate::pointer::{array, inferkit_str, required};
use crate::sampling::runtime_of;
use crate::status::{Failure, guard, inferkit_status};
use crate::vocabulary::inferkit_vocabulary;

/// What is known of a model besides its weights: its vocabulary, end tokens, defaults, context and markers. It never
/// changes, so threads can share one.
#[derive(Debug)]
pub struct inferkit_model(pub(crate) Model);

/// Reads a Hugging Face folder: tokenizer.json, and where they exist generation_config.json, config.json,
/// tokenizer_config.json and chat_template.jinja. `runtime` is an INFERKIT_RUNTIME_ constant, and says whose defaults
/// and rules apply.
///
/// `options` is empty, or a JSON object with any of these keys, which win over the files:
///
/// - "defaults": an object of settings, in a request's words, for requests that do not set them.
/// - "context": the most tokens that a prompt and its reply may have together.
/// - "chat_template": the template's source. It is searched for the next two, and never rendered.
/// - "reasoning": a list of the opening and the closing tag of the model's reasoning.
/// - "calls": the format of its tool calls, by the name that vLLM's --tool-call-parser has, such as "hermes".
///
/// Fails with ERROR_SETTING, and names the file or the option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_model_open(
    folder: inferkit_str,
    runtime: u32,
    options: inferkit_str,
    out: Option<&mut MaybeUninit<Box<inferkit_model>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for texts of the stated lengths, which last for the call.
        let (folder, options) = unsafe { (folder.text("folder")?, options.text("options")?) };
        let (runtime, out) = (runtime_of(runtime)?, required(out, "out")?);
        out.write(Box::new(inferkit_model(with_options(Model::open(folder, runtime)?, options)?)));
        Ok(())
    })
}

/// Creates a model that has no folder, such as one from a GGUF file, with `len` end tokens. Give its "chat_template"
/// and its "context" in `options`, which are those of inferkit_model_open. Fails with ERROR_SETTING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_model_new(
    vocabulary: Option<&inferkit_vocabulary>,
    end_tokens: *const u32,
    len: usize,
    runtime: u32,
    options: inferkit_str,
    out: Option<&mut MaybeUninit<Box<inferkit_model>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for `len` tokens and a text of the stated length, which last for the call.
        let (end_tokens, options) = unsafe { (array(end_tokens, len, "end_tokens")?, options.text("options")?) };
        let (vocabulary, out) = (required(vocabulary, "vocabulary")?, required(out, "out")?);
        let model = Model::new(vocabulary.0.clone(), end_tokens, runtime_of(runtime)?);
        out.write(Box::new(inferkit_model(with_options(model, options)?)));
        Ok(())
    })
}

/// Calls the setter that each key names. As in a request, `null` is not set.
fn with_options(mut model: Model, json: &str) -> Result<Model, Failure> {
    let json = Some(json.trim_start_matches('\u{feff}').trim()).filter(|json| !json.is_empty()).unwrap_or("{}");
    let options: BTreeMap<String, &RawValue> = serde_json::from_str(json)
        .map_err(|error| Failure::setting(format_args!("the options are not a JSON object: {error}")))?;
    // Defaults are checked against the rest, so they come last.
    let (defaults, rest): (Vec<_>, Vec<_>) = options.iter().partition(|&(key, _)| key == "defaults");
    for (key, value) in rest.into_iter().chain(defaults) {
        let (json, invalid) = (value.get(), |valid: &str| Failure::setting(format_args!("{key} must be {valid}")));
        let text = || serde_json::from_str::<String>(json).map_err(|_| invalid("a string"));
        model = match key.as_str() {
            "defaults" | "context" | "chat_template" | "reasoning" | "calls" if json == "null" => model,
            "defaults" if json.starts_with('{') => model.defaults(json)?,
            "defaults" => return Err(invalid("an object")),
            "context" => model.context(json.parse().map_err(|_| invalid("a whole number that is not negative"))?),
            "chat_template" => model.chat_template(&text()?),
            "reasoning" => {
                let (open, close): (String, String) =
                    serde_json::from_str(json).map_err(|_| invalid("a list of two strings"))?;
                model.reasoning(&open, &close)
            }
            "calls" => model.calls(text()?.parse().map_err(Failure::setting)?),
            _ => {
                let known = "defaults, context, chat_template, reasoning and calls";
                return Err(Failure::setting(format_args!("{key:?} is not an option; they are {known}")));
            }
        };
    }
    Ok(model)
}

/// Creates a handle to the model's vocabulary. No token is copied.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_model_vocabulary(
    model: Option<&inferkit_model>,
    out: Option<&mut MaybeUninit<Box<inferkit_vocabulary>>>,
) -> inferkit_status {
    guard(|| {
        let (model, out) = (required(model, "model")?, required(out, "out")?);
        out.write(Box::new(inferkit_vocabulary(model.0.vocabulary().clone())));
        Ok(())
    })
}

/// Frees the model. Generations that were made from it keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_model_free(model: Option<Box<inferkit_model>>) {
    drop(model);
}
