//! Replaces secrets and the passwords of URLs with `(secret)`.
//!
//! Any [`WINDOW`] bytes of a secret count. That also finds the start of one, which another library's error may quote.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::secret::index::{Index, Match, WINDOW};
use crate::secret::{parts, url};
use crate::text::quoted::MESSAGE_LIMIT;

pub(crate) const MARK: &str = "(secret)";

/// `Redactor::default()` knows no secret, and hides only the passwords of URLs.
#[derive(Default)]
pub(crate) struct Redactor(Option<Index>);

impl Redactor {
    /// A redactor for `texts`, and no others.
    ///
    /// A password in one of `urls` is hidden in messages even without the rest of its URL, since a parser may quote
    /// only a piece of its input.
    pub(crate) fn new(secrets: &BTreeSet<String>, urls: &BTreeSet<String>, texts: &BTreeSet<&str>) -> Self {
        if texts.iter().all(|text| text.is_empty()) {
            return Self(None);
        }
        let passwords = urls.iter().flat_map(|text| url::private_passwords(text)).map(|it| (it, Match::Message));
        let mut index = None;
        for (secret, kind) in secrets.iter().map(|secret| (secret.as_str(), Match::Anywhere)).chain(passwords) {
            parts::mark(index.get_or_insert_with(|| Index::new(texts)), secret, kind);
        }
        Self(index)
    }

    /// A message from the program or its parser, redacted and then cut after `limit` of its characters.
    pub(crate) fn message(&self, text: &str, limit: usize) -> String {
        self.redact(text, limit, Match::Word)
    }

    /// The same for the value, default or description of a variable that is not a secret.
    pub(crate) fn value(&self, text: &str, limit: usize) -> String {
        self.redact(text, limit, Match::Anywhere)
    }

    /// All of a value, redacted, or `None` if it holds no secret.
    pub(crate) fn if_any(&self, text: &str) -> Option<String> {
        Some(self.value(text, usize::MAX)).filter(|redacted| redacted != text)
    }

    /// Searches past `limit`, so that a secret which straddles the cut is hidden too.
    fn redact(&self, text: &str, limit: usize, weakest: Match) -> String {
        let kept = first_characters(text, limit);
        let mut hidden = vec![false; kept.len()];
        let mut hide = |range: Range<usize>| hidden[range.start..range.end.min(kept.len())].fill(true);
        url::passwords(text).take_while(|password| password.start < kept.len()).for_each(&mut hide);
        if let Some(index) = &self.0 {
            for start in 0..kept.len() {
                for (mark, end) in index.marks(&text.as_bytes()[start..]).into_iter().zip(start + 1..) {
                    if mark >= Some(weakest) && (mark > Some(Match::Word) || is_word(text, start..end)) {
                        hide(start..end);
                    }
                }
            }
        }
        let (mut redacted, mut in_secret) = (String::new(), false);
        for (at, c) in kept.char_indices() {
            let hide = hidden[at..at + c.len_utf8()].contains(&true);
            if !hide {
                redacted.push(c);
            } else if !in_secret {
                redacted.push_str(MARK);
            }
            in_secret = hide;
        }
        if kept.len() < text.len() {
            redacted.push('…');
        }
        redacted
    }
}

/// As much of a message as [`Redactor::message`] can look at for secrets.
pub(crate) fn searched(message: &str) -> &str {
    first_characters(message, MESSAGE_LIMIT + WINDOW)
}

fn first_characters(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

fn is_word(text: &str, found: Range<usize>) -> bool {
    text.get(..found.start).is_some_and(|before| !before.ends_with(char::is_alphanumeric))
        && text.get(found.end..).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}
