//! One error or warning.

use std::fmt;

/// An error or a warning about one variable. `Display` gives one line, which starts with the variable's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    name: String,
    severity: Severity,
    message: String,
}

impl Diagnostic {
    pub(crate) fn new(name: String, severity: Severity, message: String) -> Self {
        Self { name, severity, message }
    }

    /// The variable that this is about, for a field in a structured log. Unlike `Display`, it is not escaped or cut.
    ///
    /// It is the name that the message starts with: a legacy name or `NAME_FILE` if that gave the value, or a misspelt
    /// name as it was set.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (_, report) = Env::from_iter([("STEPS", "9")]).load(|env| env.var("APP_STEPS").legacy("STEPS").or(1))?;
    /// assert_eq!(report.diagnostics()[0].name(), "STEPS");
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this makes [`Env::load`](crate::Env::load) fail. If not, it is a warning.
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
