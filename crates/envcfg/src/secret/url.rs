//! Finds the passwords of URLs in any text.
//!
//! People paste passwords into URLs without encoding them, so a URL parser would miss many. Where a URL can be read in
//! two ways, this hides the most: in `https://me:a@b/c@d` the password is `a@b/c`.

use std::ops::Range;

/// Where each URL's password is, or its user if it has none, since that may be a token. They are in order.
pub(super) fn passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    // In a sentence, a space ends a URL. In a value that starts with one, it may be part of a password.
    let is_sentence = text.split("://").next().is_some_and(|start| start.contains(char::is_whitespace));
    let urls = text.match_indices("://").map(|(at, mark)| at + mark.len()).zip(text.split("://").skip(1));
    urls.filter_map(move |(start, rest)| {
        let found = password(rest, !is_sentence).filter(|found| !found.is_empty())?;
        Some(start + found.start..start + found.end)
    })
}

/// The passwords, but for those that repeat their user or scheme, as in `postgres://postgres:postgres@db`. Hiding such
/// a word wherever it occurs would only give it away.
pub(super) fn private_passwords(text: &str) -> impl Iterator<Item = &str> {
    passwords(text).filter_map(|found| {
        let words = text[..found.start].rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Some(&text[found]).filter(|&password| words.take(2).all(|word| word != password))
    })
}

/// `rest` is what follows a `://`, up to the next one.
fn password(rest: &str, may_hold_spaces: bool) -> Option<Range<usize>> {
    let word = rest.split(char::is_whitespace).next()?;
    // `[` starts an IPv6 host, and `,` or `"` ends a URL in a list.
    let head = word.split(['/', '?', '#', '[', ',', '"']).next()?;
    let user = head.rfind('@').map(|at| 0..at);
    let Some(colon) = head.find(':').filter(|&colon| colon == 0 || !is_port(&word[colon + 1..])) else { return user };
    let start = colon + 1;
    let goes_on = may_hold_spaces && word[start..].starts_with(|c: char| !c.is_ascii_digit());
    match word[start..].rfind('@').or_else(|| rest[start..].rfind('@').filter(|_| goes_on)) {
        Some(0) => Some(0..colon),
        Some(length) => Some(start..start + length),
        None => user,
    }
}

/// Whether `text` starts with a port, and what may follow one. A password is far likelier than a port of one digit.
fn is_port(text: &str) -> bool {
    let (digits, after) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let ends = after.is_empty() || after.starts_with(['/', '?', ',', ';', '"', '\'', ']', ')']);
    digits.len() > 1 && digits.parse::<u16>().is_ok() && ends
}
