//! Takes secrets out of a message that the caller wrote.

use std::collections::BTreeSet;

use crate::clean::clean;

/// A secret of fewer bytes, such as the key `x` on a laptop, is taken out only where it stands as a word.
const SHORT: usize = 4;

/// `message` with `(secret)` in place of each secret, cut after `limit` characters.
///
/// Only the part that is kept is searched, so the time is linear in the secrets however long the message is.
pub(crate) fn redact(message: &str, secrets: &[String], limit: usize) -> String {
    let kept = message.char_indices().nth(limit).map_or(message.len(), |(at, _)| at);
    let mut hidden = vec![false; kept];
    for form in forms(secrets) {
        let starts = (0..kept).filter(|&at| message.as_bytes()[at..].starts_with(form.as_bytes()));
        for at in starts.filter(|&at| form.len() >= SHORT || is_word(message, at, at + form.len())) {
            hidden[at..kept.min(at + form.len())].fill(true);
        }
    }
    let mut redacted = String::new();
    for (at, c) in message[..kept].char_indices() {
        if !hidden[at] {
            redacted.push(c);
        } else if at == 0 || !hidden[at - 1] {
            redacted.push_str("(secret)");
        }
    }
    if kept < message.len() {
        redacted.push('…');
    }
    redacted
}

/// What a caller can hold of each secret: all of it, a list's item or an option's value, as `{}` or `{:?}` writes it.
fn forms(secrets: &[String]) -> BTreeSet<String> {
    let cleaned = |text: &str| clean(text.as_ref()).to_string_lossy().into_owned();
    let mut forms = BTreeSet::new();
    for secret in secrets {
        let whole = cleaned(secret);
        let items = secret.split([',', ';']).chain(whole.split([',', ';']));
        let parts = items.flat_map(|item| [item, item.split_once(':').map_or("", |(_, value)| value)]);
        for form in parts.chain([secret.as_str()]).map(cleaned).filter(|form| !form.is_empty()) {
            let debug = format!("{form:?}");
            forms.extend([debug[1..debug.len() - 1].to_owned(), form]);
        }
    }
    forms
}

fn is_word(text: &str, start: usize, end: usize) -> bool {
    !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric)
}
