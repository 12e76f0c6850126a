//! The outcome of a reading.

use std::fmt;

use crate::{Error, markdown, table};

/// Everything that one [`Env::read`](crate::Env::read) found. It holds no secret, so all of it is safe to log.
///
/// `Display` is a table of each setting, where its value came from, and the value in force.
/// Neither that nor the wording of a message is meant for a program to parse.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a bad value goes unnoticed unless the report is checked or logged"]
pub struct Report {
    settings: Vec<Setting>,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn new(settings: Vec<Setting>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { settings, diagnostics }
    }

    /// Whether the settings can be used as they were given. Warnings do not count against them.
    ///
    /// # Errors
    ///
    /// If any variable was invalid, missing or rejected. The error names them all.
    pub fn check(&self) -> Result<(), Error> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let problems: Vec<_> = errors.map(|error| error.message.clone()).collect();
        if problems.is_empty() { Ok(()) } else { Err(Error::new(problems)) }
    }

    /// The errors and warnings in the order of reading, and then those about unknown names.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// A reference for a README or for `--help`: a Markdown table of each variable's name, default and description.
    ///
    /// It holds nothing from the environment. It lists what this reading read, so read every variable unconditionally.
    pub fn markdown(&self) -> String {
        markdown::reference(&self.settings)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table::in_force(&self.settings))
    }
}

/// An error or a warning about one variable. `Display` gives one line, which starts with the variable's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, message: String) -> Self {
        Self { severity, message }
    }

    /// Whether this makes [`Report::check`] fail. If not, it is a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Warning,
    Error,
}

/// One variable, as it was declared and as it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) name: String,
    pub(crate) legacy: Vec<String>,
    pub(crate) doc: String,
    pub(crate) secret: bool,
    /// Whether an empty value differs from none.
    pub(crate) takes_empty: bool,
    pub(crate) fallback: Fallback,
    pub(crate) outcome: Outcome,
}

/// What holds where a variable gives no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fallback {
    Nothing,
    Required,
    /// A presence flag.
    Off,
    Value(String),
    /// A value that was taken out.
    Secret,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unset,
    Invalid,
    /// `by` is the name that held it. `value` is empty in a secret.
    Set {
        by: String,
        value: String,
    },
}

impl Setting {
    /// The current name, and then the legacy ones.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.legacy).map(String::as_str)
    }

    /// Makes this a secret, and gives the value and the default that it no longer holds.
    pub(crate) fn take_values(&mut self) -> Vec<String> {
        self.secret = true;
        let mut values = Vec::new();
        if let Outcome::Set { value, .. } = &mut self.outcome {
            values.push(std::mem::take(value));
        }
        if let Fallback::Value(default) = &mut self.fallback {
            values.push(std::mem::take(default));
            self.fallback = Fallback::Secret;
        }
        values
    }
}
