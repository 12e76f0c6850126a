//! What can go wrong.

use std::fmt::Display;
use std::path::Path;

/// Why a model's folder, a request or a row of logits was refused. A request's error is fit to send to its client.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    field: Option<&'static str>,
    logits: Option<Box<inferkit_argmax::Error>>,
}

impl Error {
    /// The request's field at fault, as the client spelt it: OpenAI's `param`. For a prompt that does not fit the
    /// context it is `messages` or `prompt`.
    pub fn field(&self) -> Option<&str> {
        self.field
    }

    /// What was wrong with the logits, if the error is a step's.
    pub fn logits(&self) -> Option<&inferkit_argmax::Error> {
        self.logits.as_deref()
    }

    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), field: None, logits: None }
    }

    pub(crate) fn of_field(field: &'static str, message: impl Display) -> Self {
        Self { field: Some(field), ..Self::new(message) }
    }

    pub(crate) fn of_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("cannot use {path:?}: {cause}"))
    }

    pub(crate) fn of_logits(cause: inferkit_argmax::Error) -> Self {
        Self { logits: Some(Box::new(cause.clone())), ..Self::new(cause) }
    }

    /// A fault that `Sampling` found, in `field` if that is known, and otherwise under the setter's name.
    pub(crate) fn of_setting(field: Option<&'static str>, cause: inferkit_argmax::Error) -> Self {
        use inferkit_argmax::Error::{OutOfRange, UnknownToken};
        let (name, fault) = match cause {
            OutOfRange { name, found, valid, .. } => (name, format!("is {found}; it must be {valid}")),
            UnknownToken { name, token, vocabulary, .. } => {
                (name, format!("names token {token}; a token must be below the vocabulary's size, {vocabulary}"))
            }
            _ => return Self::new(cause),
        };
        let field = field.unwrap_or(name);
        Self::of_field(field, format_args!("{field} {fault}"))
    }
}
