//! What goes to standard error, before the text and after it.

use inferkit::argmax::simd_level;
use inferkit::timer::Timers;
use inferkit_demo::quoted::{Quoted, quoted_path};
use inferkit_demo::{MODEL, note};

use crate::comparison::{Comparison, PASSES};
use crate::decode::{Ending, Run};
use crate::profile::Captured;
use crate::recording::{PROMPT, VOCABULARY};
use crate::settings::Settings;

pub(crate) fn introduce_recording() {
    note!("This is a recording: the logits that {MODEL} gave after the prompt");
    note!("{}. No model runs, but each token is picked and decoded now.\n", Quoted(PROMPT));
}

pub(crate) fn conclude_recording(comparison: &Comparison, settings: &Settings) {
    let [inferkit, plain] = [comparison.inferkit, comparison.plain].map(|time| time.as_secs_f64() * 1e6);
    note!("\nPicking the best of {VOCABULARY} f16 logits, in the best of {PASSES} passes over the recording:");
    note!("  {:18} {inferkit:7.2} µs a token", format!("inferkit ({})", simd_level()));
    note!("  {:18} {plain:7.2} µs a token, {:.1} times as long", "a plain loop", plain / inferkit);
    if cfg!(debug_assertions) {
        note!("This is a debug build, so these times mean little. Run it with --release.");
    }
    if settings.alternatives.unwrap_or(0) == 0 {
        note!("\nINFERKIT_ALTERNATIVES=5 shows each step's likeliest tokens, and --help lists the other settings.");
    }
}

pub(crate) fn run(run: &Run, captured: &Captured, timers: &Timers, settings: &Settings) {
    if let Some(table) = &run.alternatives {
        note!("\n{table}");
    }
    let tokens = run.meter.token_count();
    note!("\nThe text ended after {}, {}.", counted(tokens, "token"), ending(&run.ending, settings));
    if !settings.profile.is_empty() {
        note!("{}", profile(captured, tokens, settings));
    }
    if settings.live {
        timing(run, timers);
    }
    if settings.live || captured.captures > 0 {
        note!("\nOver all steps:\n{timers}");
    }
}

fn ending(ending: &Ending, settings: &Settings) -> String {
    match ending {
        Ending::EndToken => "at the model's end-of-text token".to_owned(),
        Ending::Stop(stop) => format!("at the stop {}", Quoted(stop)),
        Ending::Full if settings.live => "with the model's context full".to_owned(),
        Ending::Full => "at the end of the recording".to_owned(),
        // The limit of a live model may also come from JSON.
        Ending::MaxTokens if settings.live => "at the token limit, which INFERKIT_MAX_TOKENS changes".to_owned(),
        Ending::MaxTokens => "the most that INFERKIT_MAX_TOKENS allows".to_owned(),
    }
}

fn profile(captured: &Captured, steps: u64, settings: &Settings) -> String {
    let Captured { captures, spans, time } = *captured;
    let windows = &settings.profile;
    if captures == 0 {
        return format!(
            "Nothing was profiled: INFERKIT_PROFILE is {windows}, but the last step was {}.",
            steps.saturating_sub(1)
        );
    }
    let (captures, spans) = (counted(captures, "capture"), counted(spans, "span"));
    let perf = if settings.perf.is_some() { ", with perf on" } else { "" };
    let trace = match &settings.trace {
        Some(path) => format!("The trace is in {}; open it at https://ui.perfetto.dev.", quoted_path(path)),
        None => "INFERKIT_TRACE=trace.json saves them for Perfetto.".to_owned(),
    };
    format!("Profiled steps ({windows}): {captures}, {time:.2?} and {spans}{perf}.\n{trace}")
}

fn timing(run: &Run, timers: &Timers) {
    note!("Timing: {}.", run.meter);
    if let (Some(pick), Some(step)) = (timers.latencies("pick"), timers.latencies("step")) {
        let share = 100.0 * pick.total().div_duration_f64(step.total());
        let each = pick.mean().unwrap_or_default();
        note!("Picking tokens took {share:.3}% of the time: {each:.2?} a token, with {}.", simd_level());
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
