//! Errors, in OpenAI's shape.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use inferkit::generate;
use serde_json::{Value, json};

/// serde quotes the whole of a string that it refuses.
const MAX_MESSAGE_CHARS: usize = 500;

pub(crate) struct Failure {
    status: StatusCode,
    message: String,
    param: Option<String>,
}

impl Failure {
    pub(crate) fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: format!("{:.MAX_MESSAGE_CHARS$}", message.to_string()), param: None }
    }

    /// A 400 that names the field, both in `param` and at the start of the message.
    pub(crate) fn invalid(field: &str, why: impl Display) -> Self {
        let why = why.to_string();
        let message = if why.split([' ', ':', '[']).next() == Some(field) { why } else { format!("{field}: {why}") };
        Self { param: Some(field.to_owned()), ..Self::new(StatusCode::BAD_REQUEST, message) }
    }

    pub(crate) fn internal(error: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }

    pub(crate) fn json(&self) -> Value {
        let kind = match self.status {
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            StatusCode::INTERNAL_SERVER_ERROR => "server_error",
            _ => "invalid_request_error",
        };
        json!({"error": {"message": self.message, "type": kind, "param": self.param, "code": null}})
    }
}

/// Every error of a request is the client's.
impl From<generate::Error> for Failure {
    fn from(error: generate::Error) -> Self {
        Self { param: error.field().map(str::to_owned), ..Self::new(StatusCode::BAD_REQUEST, error) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self.json())).into_response()
    }
}
