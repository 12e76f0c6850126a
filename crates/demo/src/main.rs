//! A decode loop built from inferkit, on recorded logits or a live model. Start at `decode.rs`.
#![forbid(unsafe_code)]

mod alternatives;
mod arguments;
mod comparison;
mod decode;
#[cfg(feature = "live")]
mod live;
mod model;
mod profile;
mod recording;
mod report;
mod settings;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use inferkit::envcfg::Env;
use inferkit::generate::{Generation, Request};
use inferkit::timer::Timers;
use inferkit_demo::{Result, note};

use crate::arguments::Arguments;
use crate::decode::decode;
use crate::model::Model;
use crate::profile::Profile;
use crate::recording::Recording;
use crate::settings::Settings;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader closed the pipe, as `head` does. That is not a failure.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let prompt = match Arguments::parse(std::env::args_os().skip(1))? {
        Arguments::Help => return Ok(io::stdout().write_all(arguments::help().as_bytes())?),
        Arguments::Run { prompt } => prompt,
    };

    let (settings, reading) = Env::process().load(|env| Settings::read(env, prompt.is_some()))?;
    reading.diagnostics().iter().for_each(|warning| note!("warning: {warning}"));

    match prompt {
        None => {
            let mut recording = Recording::load()?;
            let request = recording.request(settings.options.clone())?;
            report::introduce_recording();
            generate(&mut recording, &request, request.start(&[])?, &settings)?;
            report::conclude_recording(&comparison::measure(recording.rows())?, &settings);
        }
        #[cfg(feature = "live")]
        Some(prompt) => {
            let (mut model, request, generation) = live::Live::load(&prompt, &settings)?;
            generate(&mut model, &request, generation, &settings)?;
        }
        #[cfg(not(feature = "live"))]
        Some(_) => {
            let command = arguments::LIVE_COMMAND;
            return Err(format!("this build has only a recording, which takes no prompt; run\n  {command}").into());
        }
    }
    Ok(())
}

/// Streams the model's text to standard output, and then reports on standard error.
fn generate(model: &mut impl Model, request: &Request, generation: Generation, settings: &Settings) -> Result<()> {
    let timers = Timers::new();
    let mut profile = Profile::open(settings, &timers)?;
    let mut out = io::stdout().lock();

    let run = decode(model, request, generation, settings, &timers, &mut profile, &mut out);
    // The trace is written even if the run failed.
    let captured = profile.finish();
    // A pipe or a file gets the text and nothing else.
    if out.is_terminal() {
        writeln!(out)?;
    }
    report::run(&run?, &captured?, &timers, settings);
    Ok(())
}
