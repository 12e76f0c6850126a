//! What a reading has found so far, and how that becomes a report.
//!
//! A later read can make a variable secret, so the ledger holds all text as it was found, and [`Ledger::into_report`]
//! is the one place that redacts it. Nothing prints the ledger, and it does not outlive the reading.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;

use crate::report::diagnostic::Severity;
use crate::report::note::{Content, Notes};
use crate::report::setting::Setting;
use crate::secret::redact::Redactor;
use crate::secret::secrecy::{Secrecy, SecretFlag};
use crate::{Diagnostic, Env, Report};

#[derive(Default)]
pub(crate) struct Ledger {
    /// One for each read, so a variable can be here twice.
    pub(crate) settings: Vec<Setting>,
    pub(crate) notes: Notes,
    secrecy: Secrecy,
}

impl Ledger {
    /// Records the names of a setting that is about to be read, and returns the flag that says if it is secret.
    pub(crate) fn declare(&mut self, env: &Env, setting: &Setting) -> SecretFlag {
        let aliases = setting.legacy.iter().chain(&setting.file).map(|name| env.key(name)).collect();
        self.secrecy.declare(env.key(&setting.name), aliases, setting.secret)
    }

    pub(crate) fn note(&self, severity: Severity, name: &str, content: Content) {
        self.notes.sender().send(severity, name, content);
    }

    pub(crate) fn into_report(self, env: &Env) -> Report {
        let Self { mut settings, notes, secrecy } = self;
        let is_secret = |name: &str| secrecy.is_secret(&env.key(name));

        let (mut secrets, mut urls) = (BTreeSet::new(), BTreeSet::new());
        for setting in &mut settings {
            let found: Vec<_> =
                setting.names().filter_map(|name| env.value(name)).map(OsStr::to_string_lossy).collect();
            if is_secret(&setting.name) {
                secrets.extend(found.into_iter().map(String::from).chain(setting.make_secret()));
            } else {
                let texts = found.iter().map(|text| &**text).chain([&*setting.written.file]);
                urls.extend(texts.chain(setting.shown_default()).filter(|text| text.contains('@')).map(String::from));
            }
        }

        let (mut settings, notes) = (merge_repeats(env, settings), notes.into_vec());
        let messages = notes.iter().flat_map(|note| note.texts(is_secret(&note.name)));
        let texts = settings.iter().flat_map(Setting::texts).chain(messages).collect();
        let redactor = Redactor::new(&secrets, &urls, &texts);
        settings.iter_mut().for_each(|setting| setting.redact(&redactor));

        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for note in notes {
            let secret = is_secret(&note.name);
            diagnostics.extend(note.into_diagnostics(secret, &redactor));
        }
        let mut seen = BTreeSet::new();
        diagnostics.retain(|it| seen.insert((it.name().to_owned(), it.is_error(), it.to_string())));
        Report::new(settings, diagnostics)
    }
}

/// One setting for each variable: its first read, with what later reads add.
fn merge_repeats(env: &Env, reads: Vec<Setting>) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::new();
    let mut places = BTreeMap::new();
    for read in reads {
        match places.entry(env.key(&read.name)) {
            Entry::Vacant(place) => {
                place.insert(settings.len());
                settings.push(read);
            }
            Entry::Occupied(place) => settings[*place.get()].merge(read),
        }
    }
    settings
}
