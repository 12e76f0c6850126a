//! The Markdown tables, and their places in the page.

use anyhow::{Context, Result};

use super::results::{Results, Timing, duration, figure};

const SECTIONS: [&str; 11] = [
    "sampler",
    "argmax",
    "logprobs",
    "constraints",
    "hard rows",
    "growth",
    "batch",
    "iterranges",
    "retry",
    "strutil",
    "timer",
];

/// Runners that are not rivals: they do less than the work, to show what it has to cost.
const FLOORS: [&str; 3] = ["bare read", "one clock read", "two clock reads"];

/// Each part of the page, by name.
pub(super) fn all(best: &Results, avx2: Option<&Results>) -> Vec<(&'static str, String)> {
    let mut parts = Vec::from(SECTIONS.map(|section| (section, table(best, avx2, section))));
    parts.push(("losses", losses(best, avx2)));
    parts
}

fn distinct<'a>(timings: &[&'a Timing], key: fn(&Timing) -> &str) -> Vec<&'a str> {
    let mut seen = Vec::new();
    for key in timings.iter().map(|timing| key(timing)) {
        if !seen.contains(&key) {
            seen.push(key);
        }
    }
    seen
}

/// A row for each piece of work and a column for each runner, with times as multiples of the first column's.
fn table(best: &Results, avx2: Option<&Results>, section: &str) -> String {
    let timings = best.section(section);
    let runners = distinct(&timings, |timing| &timing.runner);
    let mut text = format!("| | {} |\n|---|{}\n", runners.join(" | "), "--:|".repeat(runners.len()));
    let avx2 = avx2.filter(|avx2| !avx2.section(section).is_empty());
    for (results, note) in [(best, "")].into_iter().chain(avx2.map(|avx2| (avx2, " (AVX2)"))) {
        for work in distinct(&timings, |timing| &timing.work) {
            let nanos = |runner: &str| results.nanos(section, work, runner).or(best.nanos(section, work, runner));
            let cells = runners.iter().map(|&runner| match (nanos(runner), nanos(runners[0])) {
                (Some(time), Some(first)) if runner != runners[0] => {
                    format!("{} ({}×)", duration(time), figure(time / first))
                }
                (time, _) => time.map(duration).unwrap_or_default(),
            });
            text += &format!("| {work}{note} | {} |\n", cells.collect::<Vec<_>>().join(" | "));
        }
    }
    text
}

/// Every case in which a rival was faster.
fn losses(best: &Results, avx2: Option<&Results>) -> String {
    let mut text = String::new();
    for (results, note) in [(best, "")].into_iter().chain(avx2.map(|avx2| (avx2, " on AVX2"))) {
        for ours in results.timings.iter().filter(|timing| is_ours(timing)) {
            let peers = best.section(&ours.section).into_iter().filter(|peer| peer.work == ours.work && !is_ours(peer));
            for peer in peers.filter(|peer| !FLOORS.contains(&&*peer.runner) && peer.nanos < ours.nanos) {
                let Timing { section, work, runner, nanos } = ours;
                let (theirs, ours) = (duration(peer.nanos), duration(*nanos));
                text += &format!("- {section}, {work}: {} takes {theirs}, and {runner} {ours}{note}.\n", peer.runner);
            }
        }
    }
    if text.is_empty() { "No peer was faster in any case on this page.\n".to_owned() } else { text }
}

fn is_ours(timing: &Timing) -> bool {
    match &*timing.section {
        "constraints" | "growth" | "hard rows" => {
            !["top-p by sorting", "the sort alone", FLOORS[0]].contains(&&*timing.runner)
        }
        _ => timing.runner.starts_with("inferkit"),
    }
}

/// `page`, with `text` between `<!-- bench: name -->` and the next `<!-- end -->`.
pub(super) fn replace(page: &str, name: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- bench: {name} -->"), "<!-- end -->");
    let parts = page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = parts.with_context(|| format!("docs/performance.md has no `{start}` … `{end}`"))?;
    Ok(format!("{before}{start}\n\n{text}\n{end}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(timings: &[(&str, f64)]) -> Results {
        let timing = |&(runner, nanos): &(&str, f64)| Timing {
            section: "argmax".to_owned(),
            work: "f32".to_owned(),
            runner: runner.to_owned(),
            nanos,
        };
        Results { instruction_set: String::new(), timings: timings.iter().map(timing).collect() }
    }

    #[test]
    fn a_second_instruction_set_is_compared_with_the_same_peers() {
        let best = results(&[("inferkit", 2.0), ("bare read", 1.0), ("rival", 3.0)]);
        let avx2 = results(&[("inferkit", 4.0), ("bare read", 2.0)]);
        assert_eq!(
            table(&best, Some(&avx2), "argmax"),
            "| | inferkit | bare read | rival |\n|---|--:|--:|--:|\n\
             | f32 | 2.00 ns | 1.00 ns (0.50×) | 3.00 ns (1.50×) |\n\
             | f32 (AVX2) | 4.00 ns | 2.00 ns (0.50×) | 3.00 ns (0.75×) |\n"
        );
        assert_eq!(losses(&best, Some(&avx2)), "- argmax, f32: rival takes 3.00 ns, and inferkit 4.00 ns on AVX2.\n");
        assert_eq!(losses(&best, None), "No peer was faster in any case on this page.\n");
    }

    #[test]
    fn only_the_named_part_is_replaced() {
        let page = "a\n<!-- bench: x -->\nold\n<!-- end -->\nb\n<!-- bench: y -->\nkept\n<!-- end -->\n";
        assert_eq!(replace(page, "x", "new\n").unwrap(), page.replace("\nold\n", "\n\nnew\n\n"));
        assert!(replace(page, "z", "").unwrap_err().to_string().contains("<!-- bench: z -->"));
    }
}
