//! Removes the white space, byte-order marks and quotes that env files and shells leave around a value.
//!
//! This works on `OsStr`, so that a path that is not UTF-8 is cleaned like any other.

use std::ffi::OsStr;

/// `text` without surrounding white space, byte-order marks and one pair of quotes.
pub(crate) fn clean(text: &OsStr) -> &OsStr {
    unquote(trim(text))
}

pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

pub(crate) fn trim(text: &OsStr) -> &OsStr {
    let mut bytes = text.as_encoded_bytes();
    if let Some(first) = bytes.utf8_chunks().next().map(|chunk| chunk.valid()) {
        bytes = &bytes[first.len() - first.trim_start_matches(is_padding).len()..];
    }
    if let Some(last) = bytes.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty()) {
        let padding = last.valid().len() - last.valid().trim_end_matches(is_padding).len();
        bytes = &bytes[..bytes.len() - padding];
    }
    from_bytes(bytes).unwrap_or(text)
}

pub(crate) fn unquote(text: &OsStr) -> &OsStr {
    match text.as_encoded_bytes() {
        [open @ (b'"' | b'\''), inner @ .., close] if open == close && !ends_an_item(inner, *open) => {
            from_bytes(inner).unwrap_or(text)
        }
        _ => text,
    }
}

/// Whether the opening quote closes before a comma, as in `"a","b"`. The outer quotes are then not a pair.
fn ends_an_item(inner: &[u8], quote: u8) -> bool {
    let next = inner.iter().position(|&byte| byte == quote);
    next.is_some_and(|at| inner[at + 1..].trim_ascii_start().starts_with(b","))
}

/// `None` for bytes that are not UTF-8, except on Unix, where any bytes make an `OsStr` without `unsafe`.
pub(crate) fn from_bytes(bytes: &[u8]) -> Option<&OsStr> {
    #[cfg(unix)]
    return Some(std::os::unix::ffi::OsStrExt::from_bytes(bytes));
    #[cfg(not(unix))]
    return str::from_utf8(bytes).ok().map(OsStr::new);
}
