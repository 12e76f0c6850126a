//! The crate's one error.

/// One or more settings that are invalid or missing. The message has a line for each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", list(.problems))]
pub struct Error {
    problems: Vec<String>,
}

impl Error {
    pub(crate) fn new(problems: Vec<String>) -> Self {
        Self { problems }
    }
}

fn list(problems: &[String]) -> String {
    match problems {
        [only] => only.clone(),
        _ => format!("the settings have {} problems:\n  {}", problems.len(), problems.join("\n  ")),
    }
}
