//! An error or a warning as it is recorded during a reading, before secrets are redacted from it.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::report::diagnostic::{Diagnostic, Severity};
use crate::report::fault::Fault;
use crate::secret::quoter::Quoter;
use crate::secret::redact::{Redactor, searched};
use crate::text::quoted::{Escaped, MESSAGE_LIMIT, Name};

pub(crate) struct Note {
    /// The variable that it is about.
    pub(crate) name: String,
    pub(crate) severity: Severity,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    /// A whole message that holds names but no value.
    Fixed(String),
    /// The same for a required variable that is unset. It may gain a misspelling at the end of the reading.
    Missing(String),
    /// A message that the program wrote, which may hold anything.
    Custom(String),
    /// What is wrong with `value`.
    Faults { place: Place, value: String, faults: Vec<Fault> },
}

/// Which of a variable's texts is at fault.
pub(crate) enum Place {
    Value,
    /// The text of the file that it names.
    File,
    Default,
    /// The value of this key in its list.
    Option(String),
}

impl Note {
    /// The texts that [`into_diagnostics`](Self::into_diagnostics) redacts.
    pub(crate) fn texts(&self, secret: bool) -> Vec<&str> {
        match &self.content {
            Content::Custom(text) => vec![searched(text)],
            Content::Faults { place, value, faults } if !secret => {
                let key = if let Place::Option(key) = place { key } else { "" };
                faults.iter().flat_map(Fault::texts).chain([value, key]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Turns the note into messages. `secret` says whether the variable that it is about is a secret.
    pub(crate) fn into_diagnostics(self, secret: bool, redactor: &Redactor) -> Vec<Diagnostic> {
        let name = Name(&self.name);
        let messages = match self.content {
            Content::Fixed(message) | Content::Missing(message) => vec![message],
            Content::Custom(text) => vec![format!("{name}: {}", Escaped(&redactor.message(&text, MESSAGE_LIMIT)))],
            Content::Faults { place, value, faults } => {
                let (subject, separator) = match place {
                    Place::Value => (name.to_string(), '='),
                    Place::File => (format!("{name}'s text"), ' '),
                    Place::Default => (format!("{name}'s default"), ' '),
                    Place::Option(_) if secret => (format!("{name} nested list"), ':'),
                    Place::Option(key) => (format!("{name} option {}", Name(&redactor.value(&key, usize::MAX))), ':'),
                };
                if secret {
                    faults.iter().map(|fault| fault.for_secret(&subject)).collect()
                } else {
                    let (subject, quoter) = (format!("{subject}{separator}"), Quoter::new(&value, redactor));
                    faults.iter().map(|fault| fault.in_full(&subject, &quoter)).collect()
                }
            }
        };
        messages.into_iter().map(|message| Diagnostic::new(self.name.clone(), self.severity, message)).collect()
    }
}

/// The notes of one reading, in order.
#[derive(Default)]
pub(crate) struct Notes(Arc<Mutex<Vec<Note>>>);

/// Adds to [`Notes`] while that reading lasts, and does nothing afterwards.
#[derive(Clone, Default)]
pub(crate) struct NoteSender(Weak<Mutex<Vec<Note>>>);

impl Notes {
    pub(crate) fn sender(&self) -> NoteSender {
        NoteSender(Arc::downgrade(&self.0))
    }

    /// Adds to the message of each missing variable what `advice` returns for its name.
    pub(crate) fn advise(&self, advice: impl Fn(&str) -> Option<String>) {
        for note in self.0.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            if let Content::Missing(message) = &mut note.content {
                message.extend(advice(&note.name));
            }
        }
    }

    pub(crate) fn into_vec(self) -> Vec<Note> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl NoteSender {
    pub(crate) fn send(&self, severity: Severity, name: &str, content: Content) {
        if let Some(notes) = self.0.upgrade() {
            notes.lock().unwrap_or_else(PoisonError::into_inner).push(Note {
                name: name.to_owned(),
                severity,
                content,
            });
        }
    }
}
