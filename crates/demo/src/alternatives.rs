//! Each step's likeliest tokens, with their probabilities.

use std::fmt::Write;

use inferkit::generate::{self, Vocabulary};

/// They are kept until the text has ended, since on a terminal they would be printed into the middle of it.
#[derive(Default)]
pub(crate) struct Alternatives {
    steps: Vec<Step>,
}

struct Step {
    picked: u32,
    /// Tokens and their log-probabilities.
    top: Vec<(u32, f32)>,
}

impl Alternatives {
    /// Keeps the log-probabilities, if any were asked for. `"logprobs": true` alone gives only the picked token's.
    pub(crate) fn record(&mut self, step: &generate::Step<'_>) {
        for scored in step.logprobs() {
            let mut top = Vec::from_iter(scored.top.iter().map(|likely| (likely.token, likely.logprob)));
            if top.is_empty() {
                top.push((scored.token, scored.logprob));
            }
            self.steps.push(Step { picked: scored.token, top });
        }
    }

    /// A line for each step. The probabilities are the model's own, before penalties, the temperature and the filters.
    pub(crate) fn table(&self, vocabulary: &Vocabulary) -> Option<String> {
        let name = |token: u32| match vocabulary.bytes(token) {
            None | Some([]) => format!("#{token}"),
            Some(bytes) => escaped(bytes),
        };
        let width = self.steps.iter().map(|step| name(step.picked).chars().count()).max()?.max("picked".len());
        let mut table = format!("step  {:width$}  the model's likeliest tokens", "picked");
        for (number, step) in self.steps.iter().enumerate() {
            let _ = write!(table, "\n{number:4}  {:width$}", name(step.picked));
            for &(token, logprob) in &step.top {
                let _ = write!(table, "  {} {:.1}%", name(token), 100.0 * logprob.exp());
            }
        }
        Some(table)
    }
}

/// In double quotes, with control characters escaped and parts of a character as `\xf0`.
fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        let quoted = format!("{:?}", chunk.valid());
        let _ = write!(text, "{}{}", &quoted[1..quoted.len() - 1], chunk.invalid().escape_ascii());
    }
    format!("\"{text}\"")
}
