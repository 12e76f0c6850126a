//! What a caller can get wrong. A model's text is never an error.

use serde_json::Value;

const MAX_CHARS: usize = 64;

/// A `tools` list that is wrong, or a name that no [`Format`](crate::Format) has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place} must be {valid}, but is {found}")]
pub struct Error {
    pub(crate) place: String,
    pub(crate) valid: String,
    pub(crate) found: String,
}

impl Error {
    /// A user's text is escaped, and cut if it is long.
    pub(crate) fn new(place: impl Into<String>, valid: impl Into<String>, found: Option<&Value>) -> Self {
        let found = match found {
            None => "missing".to_owned(),
            Some(Value::Array(_)) => "a list".to_owned(),
            Some(Value::Object(_)) => "an object".to_owned(),
            Some(Value::String(text)) => match text.char_indices().nth(MAX_CHARS) {
                None => format!("{text:?}"),
                Some((cut, _)) => format!("{:?}", format!("{}…", &text[..cut])),
            },
            Some(other) => other.to_string(),
        };
        Self { place: place.into(), valid: valid.into(), found }
    }
}
