//! Finds a setting's text under its names or in its file, has it parsed, and writes the outcome to the ledger.

use std::ffi::{OsStr, OsString};

use crate::Env;
use crate::read::origin::Origin;
use crate::read::value::Context;
use crate::read::{file, kubernetes};
use crate::report::diagnostic::Severity;
use crate::report::fault::Fault;
use crate::report::ledger::Ledger;
use crate::report::note::{Content, Place};
use crate::report::setting::{Fallback, Outcome, Setting};
use crate::secret::secrecy::{SecretFlag, names_a_secret};
use crate::text::clean::clean;
use crate::text::comment::before_comment;
use crate::text::list::Syntax;
use crate::text::quoted::Name;

const COMMENT: &str = "seems to hold a # comment; \
    with docker --env-file, put a comment on its own line, or quote the value if the # is meant";

/// What a [`Var`](crate::Var) has been told of one setting.
pub(crate) struct Lookup<'reader> {
    pub(crate) env: &'reader Env,
    pub(crate) ledger: &'reader mut Ledger,
    pub(crate) setting: Setting,
    pub(crate) public: bool,
    pub(crate) verbatim: bool,
    pub(crate) unset_if: fn(&str) -> bool,
    /// What would be valid, for the error of a required variable that is unset.
    pub(crate) expected: Option<String>,
}

/// A name that is set.
struct Found {
    name: String,
    /// Its cleaned text, or `None` if its file is at fault, which has been noted.
    text: Option<OsString>,
    /// Whether nothing was left after cleaning.
    is_blank: bool,
}

impl Lookup<'_> {
    /// Tells the ledger of the setting's names, and returns the flag that says if it is secret.
    pub(crate) fn declare(&mut self) -> SecretFlag {
        let seems_secret = self.setting.file.is_some() || self.setting.names().any(names_a_secret);
        self.setting.secret |= seems_secret && !self.public;
        self.ledger.declare(self.env, &self.setting)
    }

    /// `parse` returns the text to show in the report's table, and the value.
    pub(crate) fn read<T>(
        mut self,
        parse: impl FnOnce(&OsStr, &mut Context<'_>) -> Result<(String, T), Fault>,
    ) -> Option<T> {
        let flag = self.declare();
        let value = self.find().and_then(|Found { name, text, .. }| {
            self.setting.outcome = Outcome::Invalid;
            self.parse(name, &text?, flag, parse)
        });
        if self.setting.outcome == Outcome::Unset && self.setting.fallback == Fallback::Required {
            self.note_missing();
        }
        self.ledger.settings.push(self.setting);
        value
    }

    /// The first name that has a value: the current one or its file, and then the legacy ones. Failing that, the first
    /// that is blank, if the setting takes that.
    fn find(&mut self) -> Option<Found> {
        let own = self.in_variable(&self.setting.name);
        let file = self.in_file(own.as_ref().is_some_and(|own| !own.is_blank));
        let legacy = self.setting.legacy.iter().filter_map(|name| self.in_variable(name));
        let (blank, set): (Vec<_>, Vec<_>) = file.into_iter().chain(own).chain(legacy).partition(|it| it.is_blank);
        let found = if set.is_empty() && self.setting.takes_empty { blank } else { set };
        let used = found.first()?;
        for old in found.iter().filter(|it| self.setting.legacy.contains(&it.name)) {
            let advice = if old.name == used.name {
                "; use the new one".to_owned()
            } else {
                format!(", and is ignored because {} is set", Name(&used.name))
            };
            let message = format!("{} is an old name for {}{advice}", Name(&old.name), Name(&self.setting.name));
            self.ledger.note(Severity::Warning, &old.name, Content::Fixed(message));
        }
        found.into_iter().next()
    }

    fn in_variable(&self, name: &str) -> Option<Found> {
        self.unless_unset(name, self.env.value(name)?)
    }

    fn in_file(&mut self, has_own_value: bool) -> Option<Found> {
        let name = self.setting.file.clone()?;
        let path = self.env.value(&name).map(clean).filter(|path| !path.is_empty())?;
        // Read it even if it will not be used, so that its text is redacted from other variables.
        let result = if self.has_comment(&name) {
            Err(Fault::new(COMMENT))
        } else {
            file::read(path).map_err(|fault| with_likely_cause(fault, &name, &path.to_string_lossy()))
        };
        self.setting.written.file = result.as_deref().unwrap_or(path).to_string_lossy().into_owned();
        match result {
            _ if has_own_value => {
                let message = format!("{} and {} are both set; set only one", Name(&self.setting.name), Name(&name));
                self.ledger.note(Severity::Error, &self.setting.name, Content::Fixed(message));
            }
            Ok(text) => return self.unless_unset(&name, &text),
            Err(fault) => self.note_faults(Severity::Error, &name, Place::Value, &path.to_string_lossy(), vec![fault]),
        }
        Some(Found { name, text: None, is_blank: false })
    }

    fn unless_unset(&self, name: &str, raw: &OsStr) -> Option<Found> {
        let text = if self.verbatim { raw } else { clean(raw) };
        let is_blank = text.is_empty() && !self.verbatim;
        let is_unset = (self.setting.takes_empty || !is_blank) && text.to_str().is_some_and(self.unset_if);
        (!is_unset).then(|| Found { name: name.to_owned(), text: Some(text.into()), is_blank })
    }

    fn has_comment(&self, name: &str) -> bool {
        !self.verbatim && self.env.value(name).is_some_and(|raw| before_comment(&raw.to_string_lossy()).is_some())
    }

    fn parse<T>(
        &mut self,
        name: String,
        text: &OsStr,
        flag: SecretFlag,
        parse: impl FnOnce(&OsStr, &mut Context<'_>) -> Result<(String, T), Fault>,
    ) -> Option<T> {
        let origin = Origin { variable: Some(name.clone()), flags: vec![flag], notes: self.ledger.notes.sender() };
        let mut context = Context::new(&origin, if self.verbatim { Syntax::Verbatim } else { Syntax::Variable });
        // The mistakes of env files and of Kubernetes cannot explain a file's text.
        let in_file = self.setting.file.as_ref() == Some(&name);
        let place = || if in_file { Place::File } else { Place::Value };
        let written = text.to_string_lossy();
        let result = if in_file {
            parse(text, &mut context)
        } else if self.has_comment(&name) {
            Err(Fault::new(COMMENT))
        } else {
            parse(text, &mut context).map_err(|fault| with_likely_cause(fault, &name, &written))
        };
        self.note_faults(Severity::Warning, &name, place(), &written, context.warnings);
        match result {
            Ok((shown, value)) => {
                // A presence flag shows nothing of its text.
                if self.setting.fallback != Fallback::Off {
                    self.setting.written.value = written.into_owned();
                }
                self.setting.outcome = Outcome::Set { by: name, value: Some(shown) };
                Some(value)
            }
            Err(fault) => {
                self.note_faults(Severity::Error, &name, place(), &written, vec![fault]);
                None
            }
        }
    }

    fn note_missing(&self) {
        let name = &self.setting.name;
        let state = if self.env.value(name).is_some() { "has no value" } else { "is not set" };
        let mut message = format!("{} is required but {state}", Name(name));
        if let Some(file) = &self.setting.file {
            let has_path = self.env.value(file).is_some_and(|path| !clean(path).is_empty());
            let state = if has_path { "names a file with no value" } else { "names no file" };
            message += &format!(", and {} {state}", Name(file));
        }
        message.extend(self.expected.iter().map(|expected| format!("; it takes {expected}")));
        self.ledger.note(Severity::Error, name, Content::Missing(message));
    }

    pub(crate) fn note_faults(&self, severity: Severity, name: &str, place: Place, value: &str, faults: Vec<Fault>) {
        if !faults.is_empty() {
            self.ledger.note(severity, name, Content::Faults { place, value: value.to_owned(), faults });
        }
    }
}

/// Adds the likely cause of an invalid value: a Kubernetes Service, an unexpanded `$NAME`, or a comment.
fn with_likely_cause(fault: Fault, name: &str, text: &str) -> Fault {
    let starts_a_name = |c: char| c.is_ascii_alphabetic() || "_{(".contains(c);
    if kubernetes::is_address(name, text) {
        fault.because(kubernetes::CAUSE)
    } else if text.strip_prefix('$').is_some_and(|rest| rest.starts_with(starts_a_name)) {
        fault.hint("it looks like a reference to a variable that nothing expanded")
    } else if text.contains(" #") || text.contains("\t#") {
        fault.hint("with docker --env-file, a comment needs a line of its own")
    } else {
        fault
    }
}
