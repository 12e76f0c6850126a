//! Reporting: the ledger of a reading, and the messages and tables that are made from it.

pub(crate) mod diagnostic;
pub(crate) mod entry;
pub(crate) mod fault;
pub(crate) mod ledger;
mod markdown;
pub(crate) mod note;
pub(crate) mod setting;
mod table;

use std::fmt;

use crate::report::setting::Setting;
use crate::{Diagnostic, Entries, Error};

/// Everything that one [`Env::load`](crate::Env::load) or [`Env::read`](crate::Env::read) found, with
/// [secrets](crate::Var::secret) redacted.
///
/// `Display` is a table of each setting, where its value came from, and the value in use, and then a line for each
/// diagnostic. None of that is meant for a program to parse: use [`entries`](Self::entries).
///
/// ```
/// let (_, report) = inferkit_envcfg::Env::default().load(|env| env.var("APP_STEPS").or(500))?;
/// println!("{report}");
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "its errors and warnings go unnoticed unless it is checked or printed"]
pub struct Report {
    settings: Vec<Setting>,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn new(settings: Vec<Setting>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { settings, diagnostics }
    }

    /// Fails if the reading found any error. Warnings do not make it fail.
    ///
    /// # Errors
    ///
    /// If any variable was invalid, missing or rejected. The error names them all.
    pub fn check(&self) -> Result<(), Error> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let problems: Vec<_> = errors.map(Diagnostic::to_string).collect();
        if problems.is_empty() { Ok(()) } else { Err(Error::new(problems)) }
    }

    /// The errors and warnings in the order of reading, and then those about unknown names.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The table's rows, for a structured log: one for each setting, in the order of reading.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (_, report) = Env::from_iter([("STEPS", "1_000")]).load(|env| env.var("APP_STEPS").legacy("STEPS").or(1))?;
    /// let entry = report.entries().next().unwrap();
    /// assert_eq!((entry.name(), entry.source(), entry.value()), ("APP_STEPS", Some("STEPS"), Some("1000")));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn entries(&self) -> Entries<'_> {
        Entries::new(&self.settings)
    }

    /// A reference for a README or for `--help`: a Markdown table of each variable's name, default and description.
    ///
    /// It shows no value from the environment. It lists only the variables that were read, so read each
    /// unconditionally.
    pub fn markdown(&self) -> String {
        markdown::reference(&self.settings)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table::in_force(&self.settings))?;
        self.diagnostics.iter().try_for_each(|diagnostic| {
            write!(f, "\n{}: {diagnostic}", if diagnostic.is_error() { "error" } else { "warning" })
        })
    }
}
