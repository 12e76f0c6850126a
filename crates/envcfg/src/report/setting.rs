//! One variable, as it was declared and as it was found: a row of the table and of the reference.

use crate::secret::redact::{MARK, Redactor};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) name: String,
    pub(crate) legacy: Vec<String>,
    /// The variable that may name a file with the value.
    pub(crate) file: Option<String>,
    pub(crate) doc: String,
    /// The valid words, or none if it is not a choice.
    pub(crate) choices: Vec<String>,
    pub(crate) secret: bool,
    /// Whether an empty value counts as set.
    pub(crate) takes_empty: bool,
    pub(crate) fallback: Fallback,
    pub(crate) outcome: Outcome,
    pub(crate) written: Written,
}

/// A setting's texts before the crate reprinted them. They are there to be searched for secrets, and redaction removes
/// them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Written {
    pub(crate) value: String,
    pub(crate) default: String,
    /// The text of its file, even if that is not in use. If there is no such file, its name, which may be the secret
    /// itself.
    pub(crate) file: String,
}

/// What applies where a variable is unset or invalid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fallback {
    #[default]
    Nothing,
    Required,
    /// A presence flag.
    Off,
    Value(String),
    /// A default that was redacted.
    Secret,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outcome {
    #[default]
    Unset,
    Invalid,
    /// `by` is the name that held it. `value` is `None` once it is redacted.
    Set {
        by: String,
        value: Option<String>,
    },
}

impl Setting {
    /// The current name, and then the legacy ones.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.legacy).map(String::as_str)
    }

    /// Marks this as a secret, and removes and returns its value, its default and its file's text.
    pub(crate) fn make_secret(&mut self) -> Vec<String> {
        self.secret = true;
        self.choices.clear();
        let Written { default, file, .. } = std::mem::take(&mut self.written);
        let mut values = vec![default, file];
        if let Outcome::Set { value, .. } = &mut self.outcome {
            values.extend(value.take());
        }
        if let Fallback::Value(default) = &mut self.fallback {
            values.push(std::mem::take(default));
            self.fallback = Fallback::Secret;
        }
        values
    }

    pub(crate) fn shown_default(&self) -> Option<&str> {
        if let Fallback::Value(default) = &self.fallback { Some(default) } else { None }
    }

    /// The texts that [`redact`](Self::redact) searches.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let value = if let Outcome::Set { value, .. } = &self.outcome { value.as_ref() } else { None };
        let texts = [&self.written.value, &self.written.default, &self.doc].into_iter().chain(&self.choices);
        texts.chain(value).map(String::as_str).chain(self.shown_default())
    }

    /// Adds what a later read of the same variable declared or found.
    pub(crate) fn merge(&mut self, later: Self) {
        if self.doc.is_empty() {
            self.doc = later.doc;
        }
        if self.choices.is_empty() {
            self.choices = later.choices;
        }
        for name in later.legacy {
            if !self.legacy.contains(&name) {
                self.legacy.push(name);
            }
        }
        self.file = self.file.take().or(later.file);
        if later.fallback == Fallback::Required {
            self.fallback = Fallback::Required;
        }
        // It may have looked in more places: a file, or a legacy name.
        if self.outcome == Outcome::Unset {
            (self.outcome, self.written.value) = (later.outcome, later.written.value);
        }
    }

    /// Redacts URLs' passwords and other variables' secrets from the value, the default and the description.
    ///
    /// Reprinting a list can break a secret into fragments, so text that holds one is shown as it was written.
    pub(crate) fn redact(&mut self, redactor: &Redactor) {
        // `None` if the whole text is a secret.
        let redact = |written: &str, printed: &str| match redactor.if_any(written).or_else(|| redactor.if_any(printed))
        {
            Some(redacted) => (redacted != MARK).then_some(redacted),
            None => Some(printed.to_owned()),
        };
        let written = std::mem::take(&mut self.written);
        if let Outcome::Set { value, .. } = &mut self.outcome {
            *value = value.as_deref().and_then(|printed| redact(&written.value, printed));
        }
        if let Fallback::Value(printed) = &self.fallback {
            self.fallback = redact(&written.default, printed).map_or(Fallback::Secret, Fallback::Value);
        }
        for text in self.choices.iter_mut().chain([&mut self.doc]) {
            *text = redactor.value(text, usize::MAX);
        }
    }
}
