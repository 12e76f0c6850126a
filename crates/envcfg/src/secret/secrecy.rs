//! Which variables are secret.
//!
//! A variable is secret once any read of it is. Names that `legacy` or `or_file` links, directly or through other
//! names, belong to one setting, so all of them become secret together.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether a name says that its value is a secret. Some words count only whole, for `MAX_TOKENS` and `MONKEY`.
pub(crate) fn names_a_secret(name: &str) -> bool {
    let word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    let word = word.to_ascii_uppercase();
    ["SECRET", "PASSWORD", "PASSWD", "APIKEY"].iter().any(|ending| word.ends_with(ending))
        || ["TOKEN", "KEY", "KEYS", "CREDENTIALS"].contains(&word.as_str())
}

/// Whether one variable is secret. Clones share the answer, so a value that was read earlier sees a later `secret()`.
#[derive(Clone, Default)]
pub(crate) struct SecretFlag(Arc<AtomicBool>);

impl SecretFlag {
    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Every name that has been read, by [`Env::key`](crate::Env::key).
#[derive(Default)]
pub(crate) struct Secrecy {
    names: BTreeMap<OsString, Entry>,
}

#[derive(Default)]
struct Entry {
    flag: SecretFlag,
    aliases: Vec<OsString>,
}

impl Secrecy {
    /// Records that `name` and `aliases` are one setting, which may be `secret`, and returns its flag.
    pub(crate) fn declare(&mut self, name: OsString, aliases: Vec<OsString>, secret: bool) -> SecretFlag {
        for alias in &aliases {
            self.names.entry(alias.clone()).or_default().aliases.push(name.clone());
        }
        let entry = self.names.entry(name.clone()).or_default();
        entry.aliases.extend_from_slice(&aliases);
        let flag = entry.flag.clone();

        let mut pending = aliases;
        pending.push(name);
        if secret || pending.iter().any(|key| self.is_secret(key)) {
            while let Some(key) = pending.pop() {
                let entry = &self.names[&key];
                if !entry.flag.0.swap(true, Ordering::Relaxed) {
                    pending.extend_from_slice(&entry.aliases);
                }
            }
        }
        flag
    }

    pub(crate) fn is_secret(&self, key: &OsStr) -> bool {
        self.names.get(key).is_some_and(|entry| entry.flag.is_set())
    }
}
