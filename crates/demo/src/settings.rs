//! The `INFERKIT_…` variables. One function gives their values, their problems and the table in `--help`.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use inferkit::argmax::{Order, Sampling};
use inferkit::envcfg::{Reader, Var};
use inferkit::iterranges::IterRanges;
use inferkit::strutil::Stops;
use inferkit_demo::quoted::Quoted;
use inferkit_demo::request::Request;
use inferkit_demo::{MODEL, Result};
use serde_json::{Map, Value};

use crate::plan::{MAX_TOKENS, TEMPERATURE};

const MAX_ALTERNATIVES: usize = 100;

pub(crate) struct Settings {
    /// Whether they are for a live model, and not for the recording.
    pub(crate) live: bool,
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    pub(crate) model: String,
    /// The single variables, over `INFERKIT_SAMPLING`.
    pub(crate) request: Request,
    /// `INFERKIT_SEED`, or else a random one.
    pub(crate) seed: u64,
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
        let (mut json, mut sampling) = (json_request(env, live), sampling(env, live));
        let seed = live_var(env, live, "INFERKIT_SEED").doc("Makes a run repeatable; random by default (live)").get();
        if !live {
            (json, sampling) = (Request::default(), Sampling::default().temperature(0.0));
        } else if let Some(seed) = seed {
            sampling = sampling.seed(seed);
        }

        let max_tokens =
            env.var("INFERKIT_MAX_TOKENS").doc(&format!("The most tokens to generate; {MAX_TOKENS} by default")).get();
        if max_tokens == Some(0) {
            env.reject("INFERKIT_MAX_TOKENS", "0 would generate nothing; it must be 1 or more");
        }
        // Stops often start or end with white space, so the value is not trimmed.
        let stops = env.var("INFERKIT_STOP").doc("Texts to stop before, with commas between").verbatim().parse(stops);
        if let Some(count) = alternatives(env, &json) {
            sampling = sampling.logprobs(count);
        }

        let profile = env
            .var("INFERKIT_PROFILE")
            .doc("Steps to profile, such as 3-5,20; if unset, a trace or perf gets all")
            .parse(str::parse);
        let trace = env.var("INFERKIT_TRACE").doc("A file for the profiled steps' trace, which Perfetto opens").get();
        let perf = env.var("INFERKIT_PERF").doc("perf's two control FIFOs, as CTL,ACK").parse(fifos);
        let profile = profile.or_else(|| "all".parse().ok().filter(|_| trace.is_some() || perf.is_some()));

        Self {
            live,
            model,
            request: Request { sampling, max_tokens, stops, ..Request::default() }.or(json),
            // Six digits are easy to type again.
            seed: seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000),
            profile: profile.unwrap_or_default(),
            trace,
            perf,
        }
    }
}

fn json_request(env: &mut Reader<'_>, live: bool) -> Request {
    const NAME: &str = "INFERKIT_SAMPLING";
    let parse = |text: &str| -> Result<(Map<String, Value>, Request)> {
        let fields: Map<String, Value> = serde_json::from_str(text)
            .map_err(|error| format!("it must be a JSON object, in single quotes for a shell: {error}"))?;
        Ok((fields.clone(), Request::from_json(fields)?))
    };
    let (fields, request) =
        live_var(env, live, NAME).doc("A request's settings, as JSON (live)").parse(parse).unwrap_or_default();

    let unused = |name: &str, value: &Value| Request::from_field(name, value).is_ok_and(|field| field.is_empty());
    let ignored = fields.iter().filter(|(name, value)| !value.is_null() && unused(name, value));
    let mut ignored: Vec<_> = ignored.map(|(name, _)| Quoted(name).to_string()).collect();
    ignored.sort();
    if !ignored.is_empty() {
        env.warn(NAME, format_args!("the demo ignores {}", ignored.join(", ")));
    }
    if let Some(count) = top_logprobs(&request).filter(|&count| count > MAX_ALTERNATIVES) {
        env.reject(NAME, format_args!("it asks for {count} log-probabilities, and the most is {MAX_ALTERNATIVES}"));
    }
    request
}

fn top_logprobs(request: &Request) -> Option<usize> {
    request.sampling.settings().ok()?.logprobs
}

/// Sets only what a variable sets, and leaves the rest to the JSON and the model.
fn sampling(env: &mut Reader<'_>, live: bool) -> Sampling {
    let doc = format!("0 is greedy; {TEMPERATURE} by default (live)");
    let temperature = live_var(env, live, "INFERKIT_TEMPERATURE").doc(&doc).get();
    let top_k = live_var(env, live, "INFERKIT_TOP_K").doc("Keeps the best k tokens; 0 is off (live)").get();
    let doc = "Keeps the fewest best tokens whose probability reaches p; 1 is off (live)";
    let top_p = live_var(env, live, "INFERKIT_TOP_P").doc(doc).get();
    let doc = "Drops tokens less than p times as likely as the best; 0 is off (live)";
    let min_p = live_var(env, live, "INFERKIT_MIN_P").doc(doc).get();
    let doc = "The order of the filters: transformers (the default), vllm or llama.cpp (live)";
    let order = live_var(env, live, "INFERKIT_ORDER").doc(doc).parse(order);

    let mut sampling = Sampling::default();
    for (name, alone) in [
        ("INFERKIT_TEMPERATURE", temperature.map(|value| Sampling::default().temperature(value))),
        ("INFERKIT_TOP_K", top_k.map(|value| Sampling::default().top_k(value))),
        ("INFERKIT_TOP_P", top_p.map(|value| Sampling::default().top_p(value))),
        ("INFERKIT_MIN_P", min_p.map(|value| Sampling::default().min_p(value))),
        ("INFERKIT_ORDER", order.map(|value| Sampling::default().order(value))),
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

/// How many tokens each step shows, or `None` where the sampler need not compute log-probabilities.
fn alternatives(env: &mut Reader<'_>, json: &Request) -> Option<usize> {
    let count = env.var("INFERKIT_ALTERNATIVES").doc("How many of the likeliest tokens to show for each step").get();
    if let Some(count) = count.filter(|&count| count > MAX_ALTERNATIVES) {
        env.reject("INFERKIT_ALTERNATIVES", format_args!("{count} is more than {MAX_ALTERNATIVES}"));
    }
    match top_logprobs(json) {
        // `"logprobs": true` alone asks for no top tokens, which would show nothing.
        Some(top) => count.or(Some(top.max(1))),
        None => count.filter(|&count| count > 0),
    }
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
