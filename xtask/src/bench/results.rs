//! What the benchmarks measured.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::Shell;

use crate::workspace::files;

/// One cell of a table: `section` names the table, `work` the line and `runner` the column.
pub(super) struct Timing {
    pub(super) section: String,
    pub(super) work: String,
    pub(super) runner: String,
    /// For one row, token, call or span.
    pub(super) nanos: f64,
}

pub(super) struct Results {
    /// Facts about the run, by name.
    pub(super) notes: BTreeMap<String, String>,
    /// In the order that they ran.
    pub(super) timings: Vec<Timing>,
}

impl Results {
    /// Reads criterion's files, or the two that `benches/src/timing.rs` writes.
    pub(super) fn load(sh: &Shell, home: &Path) -> Result<Self> {
        let mut found = Vec::new();
        for path in files(sh, home)?.into_iter().filter(|path| path.ends_with("new/benchmark.json")) {
            let (benchmark, samples) = (sh.read_file(&path)?, sh.read_file(path.with_file_name("sample.json"))?);
            let timing = Timing::from_criterion(&serde_json::from_str(&benchmark)?, &serde_json::from_str(&samples)?);
            let timing = timing.with_context(|| format!("{} is not of a `<section>: <work>` group", path.display()))?;
            found.push((fs::metadata(&path)?.modified()?, timing));
        }
        found.sort_by_key(|(time, _)| *time);
        let mut timings: Vec<Timing> = found.into_iter().map(|(_, timing)| timing).collect();
        let optional =
            |name: &str| if home.join(name).exists() { sh.read_file(home.join(name)) } else { Ok(String::new()) };
        for line in optional("timings.tsv")?.lines() {
            timings.push(Timing::from_line(line).with_context(|| format!("{line:?} in timings.tsv is not a timing"))?);
        }
        let notes = optional("notes.tsv")?;
        let notes =
            notes.lines().filter_map(|line| line.split_once('\t')).map(|(name, text)| (name.into(), text.into()));
        Ok(Self { notes: notes.collect(), timings })
    }

    pub(super) fn note(&self, name: &str) -> Result<&str> {
        Ok(self.notes.get(name).with_context(|| format!("the benchmarks left no note of {name:?}"))?)
    }

    /// Joins rounds of the same benchmarks, of which there is at least one. Each benchmark keeps its own time of this
    /// `rank`: 0 is the fastest.
    pub(super) fn ranked(mut rounds: Vec<Self>, rank: usize) -> Self {
        let mut joined = rounds.remove(0);
        for timing in &mut joined.timings {
            let again = rounds.iter().filter_map(|round| round.nanos(&timing.section, &timing.work, &timing.runner));
            let mut times: Vec<f64> = again.chain([timing.nanos]).collect();
            times.sort_by(f64::total_cmp);
            timing.nanos = times[rank];
        }
        joined
    }

    /// The time of a benchmark that must have run.
    pub(super) fn required(&self, section: &str, work: &str, runner: &str) -> Result<f64> {
        self.nanos(section, work, runner).with_context(|| format!("{runner} was not timed for `{section}: {work}`"))
    }

    pub(super) fn section(&self, section: &str) -> Vec<&Timing> {
        self.timings.iter().filter(|timing| timing.section == section).collect()
    }

    pub(super) fn nanos(&self, section: &str, work: &str, runner: &str) -> Option<f64> {
        self.section(section).iter().find(|timing| timing.work == work && timing.runner == runner).map(|t| t.nanos)
    }
}

impl Timing {
    /// Parses the four fields, separated by tabs.
    pub(super) fn from_line(line: &str) -> Option<Self> {
        let [section, work, runner, nanos] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        Some(Self { section: section.into(), work: work.into(), runner: runner.into(), nanos: nanos.parse().ok()? })
    }

    /// The fastest sample of a benchmark whose group is named `<section>: <work>`.
    fn from_criterion(benchmark: &Value, samples: &Value) -> Option<Self> {
        let (section, work) = benchmark["group_id"].as_str()?.split_once(": ")?;
        let numbers = |key: &str| Some(samples[key].as_array()?.iter().filter_map(Value::as_f64));
        let fastest = numbers("times")?.zip(numbers("iters")?).map(|(time, iters)| time / iters).reduce(f64::min)?;
        Some(Self {
            section: section.to_owned(),
            work: work.to_owned(),
            runner: benchmark["function_id"].as_str()?.to_owned(),
            nanos: fastest / benchmark["throughput"]["Elements"].as_f64().unwrap_or(1.0),
        })
    }
}

/// `x` to three significant digits from 1 to 1,000, to two below that, and to a whole number above.
pub(super) fn figure(x: f64) -> String {
    format!("{x:.*}", [0.009_95, 0.0995, 9.995, 99.95].iter().filter(|&&limit| x < limit).count())
}

pub(super) fn duration(nanos: f64) -> String {
    match nanos {
        ..999.5 => format!("{} ns", figure(nanos)),
        999.5..999_500.0 => format!("{} µs", figure(nanos / 1e3)),
        _ => format!("{} ms", figure(nanos / 1e6)),
    }
}

#[cfg(test)]
impl Results {
    /// Results from lines of `section|work|runner|nanos`.
    pub(super) fn of(lines: &[&str]) -> Self {
        let timings = lines.iter().map(|line| Timing::from_line(&line.replace('|', "\t")).unwrap()).collect();
        Self { notes: BTreeMap::new(), timings }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_timing_is_the_fastest_sample_for_one_element() {
        let benchmark = json!({"group_id": "a: b, c", "function_id": "d", "throughput": {"Elements": 4}});
        let timing =
            Timing::from_criterion(&benchmark, &json!({"iters": [1.0, 10.0], "times": [90.0, 800.0]})).unwrap();
        assert_eq!((&*timing.section, &*timing.work, &*timing.runner, timing.nanos), ("a", "b, c", "d", 20.0));
    }

    #[test]
    fn each_benchmark_keeps_its_own_fastest_or_median_round() {
        let rounds = [["a|b|ours|3", "a|b|peer|5"], ["a|b|peer|4", "a|b|ours|6"], ["a|b|ours|9", "a|b|peer|7"]];
        for (rank, times) in [(0, [3.0, 4.0]), (1, [6.0, 5.0])] {
            let results = Results::ranked(rounds.iter().map(|round| Results::of(round)).collect(), rank);
            assert_eq!(["ours", "peer"].map(|runner| results.nanos("a", "b", runner).unwrap()), times);
        }
    }

    #[test]
    fn figures_keep_their_leading_digits() {
        let shown = [0.5, 9.999, 999.7, 12_345.0, 7.574e6].map(duration);
        assert_eq!(shown, ["0.50 ns", "10.0 ns", "1.00 µs", "12.3 µs", "7.57 ms"]);
        assert_eq!([0.0039, 0.048].map(figure), ["0.0039", "0.048"]);
    }
}
