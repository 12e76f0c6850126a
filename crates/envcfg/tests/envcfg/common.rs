//! Short ways to read a few variables.

use inferkit_envcfg::{Env, Report, Value};

pub(crate) fn env(pairs: &[(&str, &str)]) -> Env {
    pairs.iter().copied().collect()
}

/// Reads `X=text`, and gives the value or the error's message.
pub(crate) fn one<T: Value>(text: &str) -> Result<Option<T>, String> {
    env(&[("X", text)]).load(|env| env.var("X").get()).map(|(value, _)| value).map_err(|error| error.to_string())
}

pub(crate) fn messages(report: &Report) -> Vec<String> {
    report.diagnostics().iter().map(ToString::to_string).collect()
}

/// Every way to print a report.
pub(crate) fn everything(report: &Report) -> String {
    let error = report.check().err().map(|error| format!("{error} {error:?}")).unwrap_or_default();
    format!("{report} {report:?} {} {:?} {error}", report.markdown(), messages(report))
}

/// Up to `most` pieces, picked at random and joined.
pub(crate) fn jumble(rng: &mut fastrand::Rng, pieces: &[&[u8]], most: usize) -> Vec<u8> {
    (0..rng.usize(0..=most)).flat_map(|_| pieces[rng.usize(..pieces.len())]).copied().collect()
}
