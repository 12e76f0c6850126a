//! What a caller can get wrong. A model's text is never an error.

use serde_json::Value;

const MAX_CHARS: usize = 64;

/// A `tools` list that is wrong, or a name that no [`Format`](crate::Format) has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl Error {
    pub(crate) fn new(place: &str, valid: &str, found: Option<&Value>) -> Self {
        let found = match found {
            None => "missing".to_owned(),
            Some(Value::Array(_)) => "a list".to_owned(),
            Some(Value::Object(_)) => "an object".to_owned(),
            Some(Value::String(text)) if text.chars().count() > MAX_CHARS => {
                format!("{:?}", format!("{text:.MAX_CHARS$}…"))
            }
            Some(Value::String(text)) => format!("{text:?}"),
            Some(other) => other.to_string(),
        };
        Self(format!("{place} must be {valid}, but is {found}"))
    }
}
