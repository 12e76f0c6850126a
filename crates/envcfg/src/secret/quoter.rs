//! Quotes a value that is not a secret, and items of it, in a message.
//!
//! The value may hold a URL's password or another variable's secret, and splitting it into items can cut that into
//! fragments that cannot be recognised. So the whole value is redacted first, and an item is shown only if the result
//! still shows it.

use crate::secret::redact::{MARK, Redactor};
use crate::text::quoted::{QUOTE_LIMIT, cut};

pub(crate) struct Quoter<'a> {
    pub(crate) redactor: &'a Redactor,
    /// The value, redacted and cut.
    pub(crate) value: String,
    /// All of the value, if it holds a secret.
    redacted: Option<String>,
}

impl<'a> Quoter<'a> {
    pub(crate) fn new(value: &str, redactor: &'a Redactor) -> Self {
        Self { redactor, value: redactor.value(value, QUOTE_LIMIT), redacted: redactor.if_any(value) }
    }

    /// A substring of the value, redacted and cut.
    pub(crate) fn item(&self, item: &str) -> String {
        let Some(whole) = &self.redacted else { return cut(item, QUOTE_LIMIT).into_owned() };
        // As in a message, short parts are hidden too, since a fragment could occur again elsewhere in the value.
        let shown = self.redactor.message(item, QUOTE_LIMIT);
        if whole.contains(shown.trim_end_matches('…')) { shown } else { MARK.to_owned() }
    }
}
