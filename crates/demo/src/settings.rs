//! The `INFERKIT_…` variables. One function gives their values, their problems and the table in `--help`.

use std::path::PathBuf;

use inferkit::argmax::{Order, Sampling};
use inferkit::envcfg::{Reader, Var};
use inferkit::generate::{Options, Request, Stops};
use inferkit::iterranges::IterRanges;
use inferkit_demo::quoted::Quoted;
use inferkit_demo::{MODEL, Result};
use serde_json::{Map, Value};

pub(crate) const MAX_ALTERNATIVES: usize = 100;

pub(crate) struct Settings {
    /// Whether they are for a live model, and not for the recording.
    pub(crate) live: bool,
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    pub(crate) model: String,
    /// `INFERKIT_SAMPLING`: a JSON object, whose fields are checked once the model is known.
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    pub(crate) json: String,
    /// The single variables.
    pub(crate) options: Options,
    pub(crate) alternatives: Option<usize>,
    pub(crate) profile: IterRanges,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) perf: Option<(PathBuf, PathBuf)>,
}

impl Settings {
    pub(crate) fn read(env: &mut Reader<'_>, live: bool) -> Self {
        env.warn_unknown("INFERKIT_");

        let model = live_var(env, live, "INFERKIT_MODEL")
            .doc("A Llama-style model: its name on Hugging Face, or a folder (live)")
            .or(MODEL.to_owned());
        let (json, mut sampling) = (json_request(env, live), sampling(env, live));
        if !live {
            sampling = Sampling::default().temperature(0.0);
        }

        let doc = "The most tokens to generate; for a live model, its own limit or 20 by default";
        let max_tokens = env.var("INFERKIT_MAX_TOKENS").doc(doc).get();
        if max_tokens == Some(0) {
            env.reject("INFERKIT_MAX_TOKENS", "0 would generate nothing; it must be 1 or more");
        }
        // Stops often start or end with white space, so the value is not trimmed.
        let stops = env.var("INFERKIT_STOP").doc("Texts to stop before, with commas between").verbatim().parse(stops);
        let alternatives = alternatives(env);
        if let Some(count) = alternatives.filter(|&count| count > 0) {
            sampling = sampling.logprobs(count);
        }
        let options = max_tokens.into_iter().fold(Options::default().sampling(sampling), Options::max_tokens);
        let options = stops.into_iter().fold(options, Options::stops);

        let profile = env
            .var("INFERKIT_PROFILE")
            .doc("Steps to profile, such as 3-5,20; if unset, a trace or perf gets all")
            .parse(str::parse);
        let trace = env.var("INFERKIT_TRACE").doc("A file for the profiled steps' trace, which Perfetto opens").get();
        let perf = env.var("INFERKIT_PERF").doc("perf's two control FIFOs, as CTL,ACK").parse(fifos);
        let profile = profile.or_else(|| "all".parse().ok().filter(|_| trace.is_some() || perf.is_some()));

        Self { live, model, json, options, alternatives, profile: profile.unwrap_or_default(), trace, perf }
    }
}

fn json_request(env: &mut Reader<'_>, live: bool) -> String {
    const NAME: &str = "INFERKIT_SAMPLING";
    let parse = |text: &str| {
        let fields = serde_json::from_str::<Map<String, Value>>(text);
        fields.map_err(|error| format!("it must be a JSON object, in single quotes for a shell: {error}"))
    };
    let fields = live_var(env, live, NAME).doc("A request's settings, as JSON (live)").parse(parse).unwrap_or_default();

    let unknown = fields.iter().filter(|(name, value)| !value.is_null() && !Request::fields().contains(&name.as_str()));
    let mut unknown: Vec<_> = unknown.map(|(name, _)| Quoted(name).to_string()).collect();
    unknown.sort();
    if !unknown.is_empty() {
        env.warn(NAME, format_args!("the demo ignores {}", unknown.join(", ")));
    }
    Value::from(fields).to_string()
}

/// Sets only what a variable sets, and leaves the rest to the JSON and the model.
fn sampling(env: &mut Reader<'_>, live: bool) -> Sampling {
    let doc = "0 is greedy, which is the default unless the model's files set do_sample (live)";
    let temperature = live_var(env, live, "INFERKIT_TEMPERATURE").doc(doc).get();
    let top_k = live_var(env, live, "INFERKIT_TOP_K")
        .doc("Keeps the best k tokens; 0 is off, and the default is the model's or 50 (live)")
        .get();
    let doc = "Keeps the fewest best tokens whose probability reaches p; 1 is off (live)";
    let top_p = live_var(env, live, "INFERKIT_TOP_P").doc(doc).get();
    let doc = "Drops tokens less than p times as likely as the best; 0 is off (live)";
    let min_p = live_var(env, live, "INFERKIT_MIN_P").doc(doc).get();
    let doc = "The order of the filters: transformers (the default), vllm or llama.cpp (live)";
    let order = live_var(env, live, "INFERKIT_ORDER").doc(doc).parse(order);
    let seed = live_var(env, live, "INFERKIT_SEED").doc("Makes a run repeatable; random by default (live)").get();

    let mut sampling = Sampling::default();
    for (name, alone) in [
        ("INFERKIT_TEMPERATURE", temperature.map(|value| Sampling::default().temperature(value))),
        ("INFERKIT_TOP_K", top_k.map(|value| Sampling::default().top_k(value))),
        ("INFERKIT_TOP_P", top_p.map(|value| Sampling::default().top_p(value))),
        ("INFERKIT_MIN_P", min_p.map(|value| Sampling::default().min_p(value))),
        ("INFERKIT_ORDER", order.map(|value| Sampling::default().order(value))),
        ("INFERKIT_SEED", seed.map(|value| Sampling::default().seed(value))),
    ] {
        let Some(alone) = alone else { continue };
        sampling = sampling.or(&alone);
        // An error names only the first bad setting, so each is checked alone.
        if let Err(error) = alone.settings() {
            env.reject(name, error);
        }
    }
    sampling
}

/// Takes a name in any letter case, with or without its punctuation.
fn order(text: &str) -> Result<Order> {
    match text.to_lowercase().replace(['.', '_', '-'], "").as_str() {
        "transformers" => Ok(Order::Transformers),
        "vllm" => Ok(Order::Vllm),
        "llamacpp" => Ok(Order::LlamaCpp),
        _ => Err("it must be transformers, vllm or llama.cpp".into()),
    }
}

fn alternatives(env: &mut Reader<'_>) -> Option<usize> {
    let count = env.var("INFERKIT_ALTERNATIVES").doc("How many of the likeliest tokens to show for each step").get();
    if let Some(count) = count.filter(|&count| count > MAX_ALTERNATIVES) {
        env.reject("INFERKIT_ALTERNATIVES", format_args!("{count} is more than {MAX_ALTERNATIVES}"));
    }
    count
}

/// A variable that only a live model can obey. Setting it for the recording is a warning.
fn live_var<'a>(env: &'a mut Reader<'_>, live: bool, name: &str) -> Var<'a> {
    if !live && std::env::var_os(name).is_some_and(|value| !value.is_empty()) {
        env.warn(name, "this is for a live model, with a prompt; the recording ignores it, and is always greedy");
    }
    env.var(name)
}

/// Splits at commas, and reads the escapes that `--help` lists.
fn stops(text: &str) -> Result<Stops> {
    if text.is_empty() {
        return Ok(Stops::default());
    }
    let (mut stops, mut stop) = (Vec::new(), String::new());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            ',' => stops.push(std::mem::take(&mut stop)),
            '\\' => stop.push(match chars.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(c @ (',' | '\\')) => c,
                _ => return Err("a backslash must come before n, r, t, a comma or another backslash".into()),
            }),
            _ => stop.push(c),
        }
    }
    stops.push(stop);
    if stops.iter().any(String::is_empty) {
        return Err("a stop is empty; for a comma inside a stop, put a backslash before it".into());
    }
    Ok(Stops::new(stops)?)
}

/// Takes the two paths with or without the `fifo:` of perf's own option.
fn fifos(text: &str) -> Result<(PathBuf, PathBuf)> {
    match text.trim_start_matches("fifo:").split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [control, ack] if !control.is_empty() && !ack.is_empty() => Ok((control.into(), ack.into())),
        _ => Err("it must be two paths with a comma between, as in perf's --control fifo:CTL,ACK".into()),
    }
}
