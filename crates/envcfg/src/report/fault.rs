//! What is wrong with a value, in a form that can be worded with or without the value.

use std::ffi::OsStr;

use crate::secret::quoter::Quoter;
use crate::secret::redact::searched;
use crate::text::quoted::{Escaped, MESSAGE_LIMIT};

/// Holds the crate's wording and the user's text in separate fields. The user's text is cut and escaped only after
/// redaction, because a cut or escaped secret might not be recognised.
pub(crate) struct Fault {
    /// The words after the variable's name, such as "is not a number". They never include any of the value.
    problem: String,
    /// The item at fault, in a value of several: its number from 1, and its text.
    item: Option<(usize, String)>,
    detail: Option<Detail>,
    /// A likely cause that describes the value, and so is left out for a secret.
    hint: Option<&'static str>,
}

/// Text that follows the problem. It may hold a secret, so a secret's own message leaves it out.
enum Detail {
    /// The error of the program's own parser.
    Parser(String),
    /// The words that would be valid, of which the default is one.
    Choices(String),
    /// An item to suggest with `:` in place of its first `=`, which is replaced only after redaction.
    NeedsColon(String),
}

impl Fault {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), item: None, detail: None, hint: None }
    }

    pub(crate) fn from_parser(message: String) -> Self {
        Self { detail: Some(Detail::Parser(message)), ..Self::new("is not valid") }
    }

    pub(crate) fn not_among(choices: &[String]) -> Self {
        Self { detail: Some(Detail::Choices(choices.join(", "))), ..Self::new("is not one of the choices") }
    }

    /// Adds a cause that, unlike a `hint`, is shown even for a secret.
    pub(crate) fn because(self, cause: &str) -> Self {
        Self { problem: format!("{} ({cause})", self.problem), ..self }
    }

    pub(crate) fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub(crate) fn needs_colon(self, item: &str) -> Self {
        Self { detail: Some(Detail::NeedsColon(item.to_owned())), ..self }
    }

    /// Places the fault in the item at `index`, unless that item is all of the value.
    pub(crate) fn in_item(mut self, index: usize, item: &OsStr, whole: &OsStr) -> Self {
        if item.len() != whole.len() {
            self.item = Some((index + 1, item.to_string_lossy().into_owned()));
        }
        self
    }

    /// The texts that [`in_full`](Self::in_full) redacts, besides the value.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let detail = self.detail.as_ref().map(|detail| match detail {
            Detail::Parser(text) | Detail::NeedsColon(text) => searched(text),
            Detail::Choices(words) => words,
        });
        self.item.iter().map(|(_, text)| searched(text)).chain(detail)
    }

    /// The message for a variable that is not a secret. `subject` is what comes before its quoted value.
    pub(crate) fn in_full(&self, subject: &str, quoter: &Quoter<'_>) -> String {
        let subject = format!("{subject}{:?}", quoter.value);
        let mut message = match &self.item {
            Some((number, text)) => format!("{subject}: item {number}, {:?}, {}", quoter.item(text), self.problem),
            None => format!("{subject} {}", self.problem),
        };
        message.extend(self.detail.as_ref().and_then(|detail| detail.words(quoter)));
        if let Some(hint) = self.hint {
            message += &format!(" ({hint})");
        }
        message
    }

    /// The message for a secret, which holds none of its text.
    pub(crate) fn for_secret(&self, name: &str) -> String {
        match &self.item {
            Some((number, _)) => format!("{name} (a secret): item {number} {}", self.problem),
            None => format!("{name} (a secret) {}", self.problem),
        }
    }
}

impl Detail {
    fn words(&self, quoter: &Quoter<'_>) -> Option<String> {
        Some(match self {
            Self::Parser(text) => format!(": {}", Escaped(&quoter.redactor.message(text, MESSAGE_LIMIT))),
            Self::Choices(words) => format!(": {}", Escaped(&quoter.redactor.value(words, usize::MAX))),
            Self::NeedsColon(item) => {
                let item = quoter.item(item);
                let (key, value) = item.split_once('=')?;
                format!("; write {:?}", format!("{key}:{value}"))
            }
        })
    }
}
