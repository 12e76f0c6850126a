//! Timings as Markdown tables. Each has a line for each piece of work.

use anyhow::{Result, bail, ensure};

use super::page::{heading, line};
use super::results::{Results, Timing, duration, figure};

const OURS: &str = "inferkit";

/// The line and the runner of a bare read that stands for a whole table.
const READ: (&str, &str) = ("a row", "bare read");

/// Runners that are not peers: they are ours, or do less than the work, to show the least that it could cost.
const NOT_PEERS: [&str; 9] = [
    READ.1,
    "one clock read",
    "two clock reads",
    "visible and TextStream",
    "inferkit with rayon",
    "a bare pick",
    "serde_json skipping it",
    "a token of Reply",
    "in a value of 1 KB",
];

/// Our time, the same with AVX2 if that was measured apart, and a column for each other runner.
pub(super) fn beside_peers(best: &Results, avx2: Option<&Results>, section: &str) -> Result<String> {
    let (works, mut others) = labels(best, section)?;
    others.retain(|&runner| runner != OURS);
    let mut text = heading(&[&[OURS], avx2.map(|_| "inferkit, AVX2").as_slice(), &others].concat());
    for work in works {
        let sets = [best].into_iter().chain(avx2);
        let ours = sets.map(|results| results.required(section, work, OURS)).collect::<Result<Vec<f64>>>()?;
        let theirs = |runner: &&str| best.nanos(section, work, runner).map(|nanos| beside(runner, nanos, &ours));
        let cells = ours.iter().copied().map(duration).chain(others.iter().map(theirs).map(Option::unwrap_or_default));
        text += &line(work, &Vec::from_iter(cells));
    }
    let read = best.nanos(section, READ.0, READ.1).map(|nanos| format!("A bare read takes {}.", duration(nanos)));
    let caption = Vec::from_iter(best.notes.get(section).cloned().into_iter().chain(read)).join(" ");
    Ok(if caption.is_empty() { text } else { format!("{text}\n{caption}\n") })
}

/// Each runner's time.
pub(super) fn times(results: &Results, section: &str) -> Result<String> {
    let (works, runners) = labels(results, section)?;
    grid(&works, &runners, |work, runner| results.required(section, work, runner).map(duration))
}

/// Each runner's time as a multiple of the first's, which is in another table.
pub(super) fn ratios(results: &Results, section: &str) -> Result<String> {
    let (works, runners) = labels(results, section)?;
    grid(&works, &runners[1..], |work, runner| {
        let nanos = |runner: &str| results.required(section, work, runner);
        Ok(format!("{}×", figure(nanos(runner)? / nanos(runners[0])?)))
    })
}

/// All of `results`, where each piece of work has two runners: ours, and one that differs from line to line.
pub(super) fn pairs(results: &Results) -> Result<String> {
    let mut text = "| | inferkit | The other | Which is |\n|---|--:|--:|---|\n".to_owned();
    for pair in results.timings.chunk_by(|a, b| (&a.section, &a.work) == (&b.section, &b.work)) {
        let label = format!("{}: {}", pair[0].section, pair[0].work);
        let (ours, other) = match pair {
            [ours, other] | [other, ours] if [OURS, "Reply"].contains(&&*ours.runner) => (ours.nanos, other),
            _ => bail!("`{label}` does not time inferkit beside one other runner"),
        };
        text += &line(&label, &[duration(ours), beside(&other.runner, other.nanos, &[ours]), other.runner.clone()]);
    }
    Ok(text)
}

/// A runner's time, and its multiple of the first of `ours`. It is bold if it is a peer's, and beats any of `ours`.
fn beside(runner: &str, nanos: f64, ours: &[f64]) -> String {
    let cell = format!("{} ({}×)", duration(nanos), figure(nanos / ours[0]));
    if !NOT_PEERS.contains(&runner) && ours.iter().any(|&ours| nanos < ours) { format!("**{cell}**") } else { cell }
}

fn grid(works: &[&str], runners: &[&str], cell: impl Fn(&str, &str) -> Result<String>) -> Result<String> {
    works.iter().try_fold(heading(runners), |text, work| {
        Ok(text + &line(work, &runners.iter().map(|runner| cell(work, runner)).collect::<Result<Vec<_>>>()?))
    })
}

/// The section's lines and columns, in the order in which they first ran.
fn labels<'a>(results: &'a Results, section: &str) -> Result<(Vec<&'a str>, Vec<&'a str>)> {
    let (mut works, mut runners) = (Vec::new(), Vec::new());
    for Timing { work, runner, .. } in results.section(section).into_iter().filter(|timing| timing.work != READ.0) {
        for (seen, label) in [(&mut works, &**work), (&mut runners, &**runner)] {
            if !seen.contains(&label) {
                seen.push(label);
            }
        }
    }
    ensure!(!works.is_empty(), "no benchmark ran for the table {section:?}");
    Ok((works, runners))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn avx2_is_a_column_and_a_peer_that_beats_either_of_ours_is_bold() {
        let best = Results::of(&["s|a row|bare read|1", "s|a|inferkit|2", "s|a|rival|3", "s|b|inferkit|5"]);
        let avx2 = Results::of(&["s|a row|bare read|4", "s|a|inferkit|6", "s|b|inferkit|8"]);
        assert_eq!(
            beside_peers(&best, Some(&avx2), "s").unwrap(),
            "| | inferkit | inferkit, AVX2 | rival |\n|---|--:|--:|--:|\n\
             | a | 2.00 ns | 6.00 ns | **3.00 ns (1.50×)** |\n\
             | b | 5.00 ns | 8.00 ns |  |\n\n\
             A bare read takes 1.00 ns.\n"
        );
        assert!(beside_peers(&best, None, "s").unwrap().contains("| a | 2.00 ns | 3.00 ns (1.50×) |\n"));
    }

    #[test]
    fn a_floor_is_shown_but_is_not_bold() {
        let table = beside_peers(&Results::of(&["s|a|inferkit|2", "s|a|bare read|1"]), None, "s").unwrap();
        assert_eq!(table, "| | inferkit | bare read |\n|---|--:|--:|\n| a | 2.00 ns | 1.00 ns (0.50×) |\n");
    }

    #[test]
    fn a_table_of_ratios_repeats_no_time() {
        let results = Results::of(&["s|a|plain|2", "s|a|masked|3"]);
        assert_eq!(ratios(&results, "s").unwrap(), "| | masked |\n|---|--:|\n| a | 1.50× |\n");
    }

    #[test]
    fn ours_comes_first_in_a_pair_whichever_ran_first() {
        let table = pairs(&Results::of(&["s|a|inferkit|2", "s|a|x|4", "t|a|y|3", "t|a|inferkit|6"])).unwrap();
        let lines = "| s: a | 2.00 ns | 4.00 ns (2.00×) | x |\n| t: a | 6.00 ns | **3.00 ns (0.50×)** | y |\n";
        assert!(table.ends_with(lines), "{table}");
        assert!(pairs(&Results::of(&["s|a|inferkit|2"])).unwrap_err().to_string().contains("`s: a`"));
    }

    #[test]
    fn a_table_with_no_timings_is_an_error() {
        assert!(times(&Results::of(&[]), "warm").unwrap_err().to_string().contains("warm"));
    }
}
