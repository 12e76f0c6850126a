//! The README's chart: the sampler beside its peers.

use anyhow::{Context, Result};

use super::results::{Results, duration, figure};

const VOCAB: &str = "49,152";
const RUNNERS: [(&str, &str); 3] = [("inferkit", "#0969da"), ("llama.cpp", "#8c959f"), ("candle", "#c4cad1")];

/// Where the bars begin, and the length of the longest.
const LEFT: f64 = 235.0;
const LONGEST: f64 = 380.0;

pub(super) fn svg(results: &Results) -> Result<String> {
    let suffix = format!(", {VOCAB}");
    let mut timings = results.section("sampler");
    timings.retain(|timing| timing.work.ends_with(&suffix));
    let slowest = timings.iter().map(|timing| timing.nanos).reduce(f64::max).context("the sampler was not timed")?;

    let (mut body, mut y) = (String::new(), 42);
    for ours in timings.iter().filter(|timing| timing.runner == RUNNERS[0].0) {
        y += 12;
        let work = ours.work.trim_end_matches(&suffix);
        body += &format!("<text x=\"16\" y=\"{}\" font-weight=\"bold\">{work}</text>\n", y + 12);
        for (runner, colour) in RUNNERS {
            let Some(nanos) = results.nanos("sampler", &ours.work, runner) else { continue };
            let width = (nanos / slowest * LONGEST).max(1.0);
            let ratio =
                if runner == ours.runner { String::new() } else { format!(" ({}×)", figure(nanos / ours.nanos)) };
            body += &format!(
                "<text x=\"{}\" y=\"{line}\" text-anchor=\"end\">{runner}</text>\
                 <rect x=\"{LEFT}\" y=\"{y}\" width=\"{width:.1}\" height=\"15\" fill=\"{colour}\"/>\
                 <text x=\"{:.1}\" y=\"{line}\">{}{ratio}</text>\n",
                LEFT - 8.0,
                LEFT + width + 6.0,
                duration(nanos),
                line = y + 12,
            );
            y += 19;
        }
    }
    let title = format!("Time to draw one token from {VOCAB} real logits");
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"740\" height=\"{height}\" viewBox=\"0 0 740 {height}\" \
         font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\" role=\"img\">\n<title>{title}</title>\n\
         <rect width=\"740\" height=\"{height}\" rx=\"6\" fill=\"#fff\"/>\n\
         <text x=\"16\" y=\"24\" font-size=\"15\" font-weight=\"bold\">{title}</text>\n\
         <text x=\"16\" y=\"41\" fill=\"#59636e\">f32, temperature 0.7, one core, {}. Shorter is better.</text>\n\
         {body}</svg>\n",
        results.instruction_set,
        height = y + 10,
    ))
}
