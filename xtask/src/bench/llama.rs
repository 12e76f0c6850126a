//! Picks inside llama.cpp's own decode loop, as the C interface's script times them.

use anyhow::{Context, Result};
use xshell::cmd;

use super::chart::{self, Group};
use super::machine;
use super::page::{Block, heading, line};
use super::results::{Results, Timing, duration, figure};
use crate::workspace::Workspace;

/// Its first lines describe its output.
const SCRIPT: &str = "crates/c/llama/bench.sh";

/// The script's name for each of the settings, and ours.
const SETTINGS: [(&str, &str); 3] = [
    ("defaults", "llama.cpp's defaults"),
    ("repetition and DRY", "the same with repetition and DRY"),
    ("top-p", "top-p 0.95, no top-k"),
];

/// The script's name for each size of batch, and ours.
const BATCHES: [(&str, &str); 2] = [("1", "One sequence"), ("24", "24 sequences")];

/// Nanoseconds for one token of one sequence.
struct Token {
    ours: f64,
    theirs: f64,
    model: f64,
}

impl Token {
    fn of(results: &Results, settings: &str, batch: &str) -> Result<Self> {
        let nanos = |runner: &str| results.required(settings, batch, runner);
        Ok(Self { ours: nanos("inferkit")?, theirs: nanos("llama.cpp")?, model: nanos("model")? })
    }

    /// The change in tokens a second, when our pick replaces theirs.
    fn gain(&self) -> String {
        format!("{:+.1}%", ((self.model + self.theirs) / (self.model + self.ours) - 1.0) * 100.0)
    }

    fn cells(&self) -> [String; 4] {
        let theirs = format!("{} ({}×)", duration(self.theirs), figure(self.theirs / self.ours));
        let theirs = if self.theirs < self.ours { format!("**{theirs}**") } else { theirs };
        [duration(self.ours), theirs, duration(self.model), self.gain()]
    }
}

pub(super) fn run(workspace: &Workspace) -> Result<Vec<Block>> {
    let results = parse(&cmd!(workspace.sh, "bash {SCRIPT}").read()?)?;
    let columns = heading(&["inferkit", "llama.cpp", "The model", "Tokens a second"]);
    let (mut manual, mut readme, mut panels) = (columns.clone(), columns, Vec::new());
    for (batch, title) in BATCHES {
        manual += &line(&format!("*{title}*"), &[""; 4]);
        let mut groups = Vec::new();
        for (settings, label) in SETTINGS {
            let token = Token::of(&results, settings, batch)?;
            manual += &line(label, &token.cells());
            if batch == BATCHES[0].0 {
                readme += &line(label, &token.cells());
            }
            groups.push(Group { label, gain: token.gain(), nanos: [token.ours, token.theirs] });
        }
        panels.push((title, groups));
    }
    Ok(vec![
        Block::Manual("llama", format!("{manual}\n{}{}", cost_of_c(&results)?, machine::footer(workspace)?)),
        Block::Readme("llama", readme),
        Block::Chart(chart::svg(&panels, &machine::cpu())),
    ])
}

/// Reads the script's output: a header, then the settings, batch, runner and microseconds of each figure.
fn parse(output: &str) -> Result<Results> {
    let timing = |line: &str| {
        let timing = Timing::from_line(line).with_context(|| format!("{line:?} from {SCRIPT} is not a timing"))?;
        Ok(Timing { nanos: timing.nanos * 1e3, ..timing })
    };
    Ok(Results { notes: [].into(), timings: output.lines().skip(1).map(timing).collect::<Result<_>>()? })
}

fn cost_of_c(results: &Results) -> Result<String> {
    let mut most = 0.0_f64;
    for (settings, _) in SETTINGS {
        most = most.max(results.required(settings, "warm", "C")? / results.required(settings, "warm", "Rust")?);
    }
    Ok(format!(
        "With these settings, a warm pick through C takes at most {}× the time of one from Rust.\n",
        figure(most)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gain_is_that_of_a_whole_token_with_its_sign() {
        let cells = |ours: &str| {
            let output = format!("header\ns\t1\tinferkit\t{ours}\ns\t1\tllama.cpp\t110\ns\t1\tmodel\t990");
            Token::of(&parse(&output).unwrap(), "s", "1").unwrap().cells()
        };
        assert_eq!(cells("10"), ["10.0 µs", "110 µs (11.0×)", "990 µs", "+10.0%"]);
        assert_eq!(cells("260"), ["260 µs", "**110 µs (0.42×)**", "990 µs", "-12.0%"]);
    }
}
