//! The decode loop, which is the same for the recording and for a live model.

use std::io::Write;

use inferkit::generate::{Finish, Generation, Request, Scratch};
use inferkit::iterranges::{Gate, Profiler};
use inferkit::timer::{Timers, TokenMeter};
use inferkit_demo::{Error, Result};

use crate::alternatives::Alternatives;
use crate::model::Model;
use crate::settings::Settings;

/// Picks one token after another, and writes their text to `out` as it comes.
pub(crate) fn decode(
    model: &mut impl Model,
    request: &Request,
    mut generation: Generation,
    settings: &Settings,
    timers: &Timers,
    profiler: impl Profiler<Error = Error>,
    out: &mut impl Write,
) -> Result<Run> {
    let mut scratch = Scratch::default();
    let mut gate = Gate::new(settings.profile.clone(), profiler);
    let mut alternatives = Alternatives::default();
    let mut meter = TokenMeter::start();

    while generation.finished().is_none() {
        let number = generation.token_count() as u64;
        gate.begin(number)?;
        let span = timers.span("step");

        let logits = timed(timers, "forward", || model.forward())?;
        let step = timed(timers, "pick", || generation.step(logits, &mut scratch))?;
        meter.tokens(1);
        alternatives.record(&step);
        timed(timers, "write", || write(out, step.text))?;
        model.push(step.token);

        drop(span);
        gate.end(number)?;
    }
    gate.stop()?;

    let ending = match generation.finished() {
        Some(Finish::End(_)) => Ending::EndToken,
        Some(Finish::Stop(index)) => Ending::Stop(request.stops().get(index).unwrap_or_default().to_owned()),
        _ if model.is_full() => Ending::Full,
        _ => Ending::MaxTokens,
    };
    let alternatives = alternatives.table(model.vocabulary()).filter(|_| settings.alternatives != Some(0));
    Ok(Run { ending, meter, alternatives })
}

/// What the report needs to know of a run.
pub(crate) struct Run {
    pub(crate) ending: Ending,
    pub(crate) meter: TokenMeter,
    pub(crate) alternatives: Option<String>,
}

/// Why the text ended.
pub(crate) enum Ending {
    EndToken,
    Stop(String),
    /// The model's context is full, or the recording has no more rows.
    Full,
    MaxTokens,
}

fn timed<T>(timers: &Timers, name: &str, work: impl FnOnce() -> T) -> T {
    let _span = timers.span(name);
    work()
}

fn write(out: &mut impl Write, text: &str) -> std::io::Result<()> {
    out.write_all(text.as_bytes())?;
    out.flush()
}
