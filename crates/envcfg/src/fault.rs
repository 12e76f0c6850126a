//! What is wrong with a value, in a form that can be told with or without the value.

use std::ffi::OsStr;

use crate::quoted::Quoted;

/// The fields keep the fixed words apart from those that may repeat the value, which a secret's message leaves out.
pub(crate) struct Fault {
    /// Follows the subject, as in "is not a number". It never holds any of the value.
    problem: String,
    /// Follows the problem, and starts with its own punctuation. It may hold or describe the value.
    detail: String,
    /// The item at fault, in a value of several: its number from 1, and its quoted text.
    item: Option<(usize, String)>,
}

impl Fault {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), detail: String::new(), item: None }
    }

    /// Adds a cause that says nothing of the value.
    pub(crate) fn because(mut self, cause: &str) -> Self {
        self.problem = format!("{} ({cause})", self.problem);
        self
    }

    pub(crate) fn detail(mut self, detail: &str) -> Self {
        self.detail.push_str(detail);
        self
    }

    /// Places the fault in the item at `index`, unless that item is all of the value.
    pub(crate) fn in_item(mut self, index: usize, item: &OsStr, whole: &OsStr) -> Self {
        if item.len() != whole.len() {
            self.item = Some((index + 1, Quoted(&item.to_string_lossy()).to_string()));
        }
        self
    }

    /// The message, where `subject` is the name and the value.
    pub(crate) fn open(&self, subject: &str) -> String {
        let Self { problem, detail, item } = self;
        match item {
            Some((number, text)) => format!("{subject}: item {number}, {text}, {problem}{detail}"),
            None => format!("{subject} {problem}{detail}"),
        }
    }

    /// The message for a secret.
    pub(crate) fn guarded(&self, name: &str) -> String {
        match &self.item {
            Some((number, _)) => format!("{name} (a secret): item {number} {}", self.problem),
            None => format!("{name} (a secret) {}", self.problem),
        }
    }
}
