//! Starts the demo, and looks at what it printed.

use std::io::{self, PipeWriter};
use std::process::Command;

use serde_json::Value;

pub(crate) const DEMO: &str = env!("CARGO_BIN_EXE_inferkit-demo");

/// A command that has none of the settings of whoever runs the tests, and runs outside the checkout.
pub(crate) fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().to_uppercase().starts_with("INFERKIT_") {
            command.env_remove(name);
        }
    }
    command.current_dir(std::env::temp_dir());
    command
}

/// The demo, with settings that are named without their prefix.
pub(crate) fn demo(settings: &[(&str, &str)]) -> Command {
    let mut command = command(DEMO);
    command.envs(settings.iter().map(|(name, value)| (format!("INFERKIT_{name}"), value)));
    command
}

#[derive(Debug)]
pub(crate) struct Printed {
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Printed {
    #[track_caller]
    pub(crate) fn reports(&self, text: &str) -> &Self {
        assert!(self.err.contains(text), "{text:?} is not in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub(crate) fn omits(&self, text: &str) -> &Self {
        assert!(!self.err.contains(text), "{text:?} is in:\n{}", self.err);
        self
    }

    /// The number that comes just before `unit` on the first line that has both that and `label`.
    #[track_caller]
    pub(crate) fn figure(&self, label: &str, unit: &str) -> f64 {
        let mut lines = self.err.lines().filter(|line| line.contains(label));
        let (before, _) = lines.find_map(|line| line.split_once(unit)).expect(&self.err);
        before.split_whitespace().next_back().unwrap().parse().unwrap()
    }
}

#[track_caller]
pub(crate) fn succeeds(command: &mut Command) -> Printed {
    exits(command, 0)
}

/// Also checks that there was no text.
#[track_caller]
pub(crate) fn fails(command: &mut Command) -> Printed {
    let printed = exits(command, 1);
    assert_eq!(printed.out, "");
    printed
}

#[track_caller]
fn exits(command: &mut Command, code: i32) -> Printed {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{out}\n{err}");
    Printed { out, err }
}

pub(crate) fn closed_pipe() -> PipeWriter {
    io::pipe().unwrap().1
}

/// Prompts, and the first 32 tokens that transformers gives for each. The first pair is the recording's.
pub(crate) fn greedy() -> [(String, String); 3] {
    let cases: [Value; 3] = serde_json::from_str(include_str!("../../../../benches/data/greedy.json")).unwrap();
    cases.map(|case| (case["prompt"].as_str().unwrap().to_owned(), case["text"].as_str().unwrap().to_owned()))
}
