//! The `INFERKIT_…` variables. One function gives their values, their problems and the table in `--help`.

use std::path::PathBuf;

use inferkit::argmax::{Sampler, Sampling};
use inferkit::envcfg::{Reader, Var};
use inferkit::iterranges::IterRanges;
use inferkit::strutil::Stops;

use crate::{Result, random, recording};

const MAX_ALTERNATIVES: usize = 100;

pub(crate) struct Settings {
    /// Whether they are for a live model, and not for the recording.
    pub(crate) live: bool,
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    pub(crate) model: String,
    pub(crate) sampling: Sampling,
    pub(crate) seed: u64,
    pub(crate) max_tokens: u64,
    pub(crate) stops: Stops,
    pub(crate) alternatives: usize,
    pub(crate) profile: IterRanges,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) perf: Option<(PathBuf, PathBuf)>,
}

impl Settings {
    pub(crate) fn read(env: &mut Reader<'_>, live: bool) -> Self {
        env.warn_unknown("INFERKIT_");

        let model = live_var(env, live, "INFERKIT_MODEL")
            .doc("A Llama-style model: its name on Hugging Face, or a folder (live)")
            .or(recording::MODEL.to_owned());
        let sampling = sampling(env, live);
        let seed = live_var(env, live, "INFERKIT_SEED").doc("Makes a run repeatable; random if unset (live)").get();

        let max_tokens = env.var("INFERKIT_MAX_TOKENS").doc("The most tokens to generate").or(128);
        if max_tokens == 0 {
            env.reject("INFERKIT_MAX_TOKENS", "0 would generate nothing; it must be 1 or more");
        }
        // White space is what stops are made of, so none is trimmed.
        let stops = env.var("INFERKIT_STOP").doc("Texts to stop before, with commas between").verbatim().parse(stops);
        let alternatives =
            env.var("INFERKIT_ALTERNATIVES").doc("How many of the likeliest tokens to show for each step").or(0);
        if alternatives > MAX_ALTERNATIVES {
            env.reject("INFERKIT_ALTERNATIVES", format_args!("{alternatives} is more than {MAX_ALTERNATIVES}"));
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
            sampling: if live { sampling } else { Sampling::default().temperature(0.0) },
            seed: seed.unwrap_or_else(random::fresh_seed),
            max_tokens,
            stops: stops.unwrap_or_default(),
            alternatives,
            profile: profile.unwrap_or_default(),
            trace,
            perf,
        }
    }
}

fn sampling(env: &mut Reader<'_>, live: bool) -> Sampling {
    let temperature = live_var(env, live, "INFERKIT_TEMPERATURE").doc("0 is greedy (live)").or(0.7);
    let top_k = live_var(env, live, "INFERKIT_TOP_K").doc("Keeps the best k tokens; 0 is off (live)").or(0);
    let top_p =
        live_var(env, live, "INFERKIT_TOP_P").doc("Keeps the best p of the probability; 1 is off (live)").or(1.0);
    let min_p =
        live_var(env, live, "INFERKIT_MIN_P").doc("Drops tokens under p times the best; 0 is off (live)").or(0.0);

    // A sampler names only its first bad setting, so each is tried alone.
    for (name, alone) in [
        ("INFERKIT_TEMPERATURE", Sampling::default().temperature(temperature)),
        ("INFERKIT_TOP_P", Sampling::default().top_p(top_p)),
        ("INFERKIT_MIN_P", Sampling::default().min_p(min_p)),
    ] {
        if let Err(error) = Sampler::new(alone) {
            env.reject(name, error);
        }
    }
    Sampling::default().temperature(temperature).top_k(top_k).top_p(top_p).min_p(min_p)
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

/// Takes them with or without the `fifo:` of perf's own option.
fn fifos(text: &str) -> Result<(PathBuf, PathBuf)> {
    match text.trim_start_matches("fifo:").split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [control, ack] if !control.is_empty() && !ack.is_empty() => Ok((control.into(), ack.into())),
        _ => Err("it must be two paths with a comma between, as in perf's --control fifo:CTL,ACK".into()),
    }
}
