//! A snapshot of environment variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;

/// A snapshot of environment variables: this process's, or any pairs of name and value.
///
/// Of two pairs with one name, the later wins, so `chain` lets one source override another.
/// Names match in any letter case on Windows, and exactly elsewhere. `Debug` shows the names alone.
///
/// ```
/// use inferkit_envcfg::Env;
///
/// let from_file = [("APP_STEPS", "10"), ("APP_SEED", "7")];
/// let env: Env = from_file.into_iter().chain([("APP_STEPS", "20")]).collect();
/// let (values, _) = env.load(|env| (env.var("APP_STEPS").or(1), env.var("APP_SEED").or(0)))?;
/// assert_eq!(values, (20, 7));
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Env {
    /// By [`Env::key`].
    vars: BTreeMap<OsString, OsString>,
    ignore_case: bool,
}

impl Env {
    /// This process's variables as they are now. Names and values that are not UTF-8 are kept.
    pub fn process() -> Self {
        std::env::vars_os().collect()
    }

    fn new(pairs: impl IntoIterator<Item = (OsString, OsString)>, ignore_case: bool) -> Self {
        let mut env = Self { vars: BTreeMap::new(), ignore_case };
        for (name, value) in pairs {
            env.vars.insert(env.key(name), value);
        }
        env
    }

    /// The name as it is stored: in capitals where letter case is ignored.
    pub(crate) fn key(&self, name: impl Into<OsString>) -> OsString {
        let name = name.into();
        match name.to_str() {
            Some(text) if self.ignore_case => text.to_uppercase().into(),
            _ => name,
        }
    }

    pub(crate) fn value(&self, name: &str) -> Option<&OsStr> {
        self.vars.get(&self.key(name)).map(OsString::as_os_str)
    }

    pub(crate) fn keys_and_values(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.vars.iter()
    }
}

impl Default for Env {
    /// No variables: reading it gives every default.
    fn default() -> Self {
        Self::new([], cfg!(windows))
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Env {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self::new(pairs.into_iter().map(|(name, value)| (name.into(), value.into())), cfg!(windows))
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Env").field("names", &self.vars.keys()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::Env;

    fn as_on_windows(pairs: &[(&str, &str)]) -> Env {
        Env::new(pairs.iter().map(|&(name, value)| (name.into(), value.into())), true)
    }

    #[test]
    fn on_windows_names_match_in_any_letter_case() {
        let env = as_on_windows(&[("APP_STEPS", "1"), ("App_Steps", "2"), ("old_größe", "3"), ("app_stesp", "4")]);
        let (values, report) = env.read(|env| {
            env.warn_unknown("App_");
            (env.var("app_steps").or(0), env.var("APP_SIZE").legacy("OLD_GRÖßE").or(0))
        });
        assert_eq!(values, (2, 3));
        assert_eq!(report.diagnostics().len(), 2);
        assert_eq!(
            report.diagnostics()[1].to_string(),
            "APP_STESP is set, but nothing reads it; did you mean app_steps?"
        );
    }

    #[test]
    fn on_windows_a_secret_is_secret_in_any_letter_case() {
        let (_, report) = as_on_windows(&[("Pin", "hunter2")])
            .read(|env| (env.var("pin").get::<u8>(), env.var("PIN").secret().get::<String>()));
        assert!(report.check().is_err());
        assert!(!format!("{report} {report:?}").contains("hunter2"));
    }
}
