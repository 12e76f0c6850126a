//! One reading of the settings, in progress.

use std::fmt::{self, Display};

use crate::read::unknown;
use crate::report::diagnostic::Severity;
use crate::report::ledger::Ledger;
use crate::report::note::Content;
use crate::{Env, Error, Report, Value, Var};

/// Reads variables for [`Env::load`], and notes each one for the [`Report`].
///
/// A library can take `&mut Reader<'_>` to add its own settings to the program's report.
///
/// ```
/// use inferkit_envcfg::{Env, Reader};
///
/// fn cache_blocks(env: &mut Reader<'_>) -> u32 {
///     env.var("CACHE_BLOCKS").or(512)
/// }
///
/// let (_, report) = Env::default().load(|env| (env.var("APP_STEPS").or(1), cache_blocks(env)))?;
/// assert_eq!(report.entries().len(), 2);
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
pub struct Reader<'env> {
    env: &'env Env,
    ledger: Ledger,
    prefixes: Vec<String>,
}

impl Env {
    /// Runs `f`, which reads the settings, and returns its result with a [`Report`] of all that it read.
    ///
    /// ```
    /// let (steps, report) = inferkit_envcfg::Env::process().load(|env| env.var("APP_STEPS").or(500))?;
    /// eprintln!("{report}");
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If any variable was invalid, missing or rejected. A bad value does not stop the reading, so the error names
    /// them all.
    pub fn load<T>(&self, f: impl FnOnce(&mut Reader<'_>) -> T) -> Result<(T, Report), Error> {
        let (value, report) = self.read(f);
        report.check().map(|()| (value, report))
    }

    /// As [`load`](Self::load), but errors stay in the report, and the default stands in for each bad value.
    ///
    /// It is for a program that logs such errors and runs on, or that wants only [`Report::markdown`].
    pub fn read<T>(&self, f: impl FnOnce(&mut Reader<'_>) -> T) -> (T, Report) {
        let mut reader = Reader { env: self, ledger: Ledger::default(), prefixes: Vec::new() };
        let value = f(&mut reader);
        (value, reader.finish())
    }
}

/// One variable of this process, as [`Var::get`] reads it. Warnings are dropped; [`Env::load`] keeps them.
///
/// ```
/// let threads: usize = inferkit_envcfg::get("APP_THREADS")?.unwrap_or(4);
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
///
/// # Errors
///
/// If the value is not a valid `T`. The error shows the value, unless the name is that of a [secret](Var::secret).
pub fn get<T: Value>(name: &str) -> Result<Option<T>, Error> {
    let env: Env = std::env::var_os(name).map(|value| (name, value)).into_iter().collect();
    env.load(|env| env.var(name).get()).map(|(value, _)| value)
}

impl Reader<'_> {
    /// Begins to read the variable `name`.
    pub fn var(&mut self, name: &str) -> Var<'_> {
        Var::new(self.env, &mut self.ledger, name)
    }

    /// Warns, at the end of the reading, of each set variable that starts with `prefix` and was not read.
    ///
    /// The warning suggests a name that was read, if one is similar, and never shows the value. It also covers a name
    /// that differs from a known one only in letter case. The variables that Kubernetes sets for a Service are skipped.
    pub fn warn_unknown(&mut self, prefix: &str) {
        self.prefixes.push(prefix.to_owned());
    }

    /// Adds a warning of your own about `name`. It reads `NAME: message`.
    ///
    /// Secrets are redacted from the message, within the limits that [`Var::secret`] lists.
    pub fn warn(&mut self, name: &str, message: impl Display) {
        self.ledger.note(Severity::Warning, name, Content::Custom(message.to_string()));
    }

    /// Adds an error of your own about `name`, as [`warn`](Self::warn) adds a warning.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let result = Env::from_iter([("APP_MIN", "9")]).load(|env| {
    ///     let (min, max) = (env.var("APP_MIN").or(1), env.var("APP_MAX").or(4));
    ///     if min > max {
    ///         env.reject("APP_MIN", format_args!("{min} is above the maximum of {max}"));
    ///     }
    /// });
    /// assert_eq!(result.unwrap_err().to_string(), "APP_MIN: 9 is above the maximum of 4");
    /// ```
    pub fn reject(&mut self, name: &str, message: impl Display) {
        self.ledger.note(Severity::Error, name, Content::Custom(message.to_string()));
    }

    fn finish(self) -> Report {
        let unread = unknown::unread(self.env, &self.prefixes, &self.ledger.settings);
        // `check` leaves the warnings out, so the error of a missing variable must name the misspelling itself.
        self.ledger.notes.advise(|missing| unknown::misspelling(missing, &unread));
        for variable in &unread {
            if let Some(message) = variable.warning() {
                self.ledger.note(Severity::Warning, &variable.name, Content::Fixed(message));
            }
        }
        self.ledger.into_report(self.env)
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("env", self.env).finish_non_exhaustive()
    }
}
