//! What criterion measured.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace::{files, read};

/// One benchmark, whose group is named `<section>: <work>`.
pub(super) struct Timing {
    pub(super) section: String,
    pub(super) work: String,
    pub(super) runner: String,
    /// For one unit of the work, in the fastest sample.
    pub(super) nanos: f64,
}

pub(super) struct Results {
    pub(super) instruction_set: String,
    /// In the order that they ran.
    pub(super) timings: Vec<Timing>,
}

impl Results {
    pub(super) fn load(home: &Path) -> Result<Self> {
        let mut found = Vec::new();
        for path in files(home)?.into_iter().filter(|path| path.ends_with("new/benchmark.json")) {
            let (benchmark, samples) = (read(&path)?, read(&path.with_file_name("sample.json"))?);
            let timing = Timing::new(&serde_json::from_str(&benchmark)?, &serde_json::from_str(&samples)?);
            let timing = timing.with_context(|| format!("{} is not of a `<section>: <work>` group", path.display()))?;
            found.push((fs::metadata(&path)?.modified()?, timing));
        }
        found.sort_by_key(|(time, _)| *time);
        let timings = found.into_iter().map(|(_, timing)| timing).collect();
        Ok(Self { instruction_set: read(&home.join("instruction-set"))?, timings })
    }

    /// Takes each time from another round of the same benchmarks, where that was faster.
    pub(super) fn keep_fastest(&mut self, round: &Self) {
        for timing in &mut self.timings {
            let again = round.nanos(&timing.section, &timing.work, &timing.runner);
            timing.nanos = timing.nanos.min(again.unwrap_or(f64::INFINITY));
        }
    }

    pub(super) fn section(&self, section: &str) -> Vec<&Timing> {
        self.timings.iter().filter(|timing| timing.section == section).collect()
    }

    pub(super) fn nanos(&self, section: &str, work: &str, runner: &str) -> Option<f64> {
        self.section(section).iter().find(|timing| timing.work == work && timing.runner == runner).map(|t| t.nanos)
    }
}

impl Timing {
    fn new(benchmark: &Value, samples: &Value) -> Option<Self> {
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

/// Three significant digits, or two below 1, or a whole number.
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
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_timing_is_the_fastest_sample_for_one_element() {
        let benchmark = json!({"group_id": "a: b, c", "function_id": "d", "throughput": {"Elements": 4}});
        let timing = Timing::new(&benchmark, &json!({"iters": [1.0, 10.0], "times": [90.0, 800.0]})).unwrap();
        assert_eq!((&*timing.section, &*timing.work, &*timing.runner, timing.nanos), ("a", "b, c", "d", 20.0));
    }

    #[test]
    fn each_benchmark_keeps_its_own_fastest_round() {
        let round = |times: [(&str, f64); 2]| {
            let timing = |(runner, nanos): (&str, f64)| Timing {
                section: "a".into(),
                work: "b".into(),
                runner: runner.into(),
                nanos,
            };
            Results { instruction_set: String::new(), timings: times.map(timing).into() }
        };
        let mut results = round([("ours", 3.0), ("peer", 5.0)]);
        results.keep_fastest(&round([("peer", 4.0), ("ours", 6.0)]));
        assert_eq!(["ours", "peer"].map(|runner| results.nanos("a", "b", runner)), [Some(3.0), Some(4.0)]);
    }

    #[test]
    fn figures_keep_their_leading_digits() {
        let shown = [0.5, 9.999, 999.7, 12_345.0, 7.574e6].map(duration);
        assert_eq!(shown, ["0.50 ns", "10.0 ns", "1.00 µs", "12.3 µs", "7.57 ms"]);
        assert_eq!([0.0039, 0.048].map(figure), ["0.0039", "0.048"]);
    }
}
