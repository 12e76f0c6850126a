//! How the text of a list splits into items: `a,b`, or `["a", "b"]` as JSON, YAML and Python write it.

use std::ffi::OsStr;

use crate::text::clean::{from_bytes, trim};
use crate::text::number;

/// How much of a list's punctuation counts, besides its commas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Verbatim,
    /// Quotes, and brackets that cannot be part of a single item such as `[DONE]` or `[::1]`.
    Variable,
    /// Quotes, and any brackets, since an option needs them around a list.
    Option,
}

pub(crate) struct List<'a> {
    /// Trimmed, but still in their quotes.
    pub(crate) items: Vec<&'a OsStr>,
    pub(crate) in_brackets: bool,
}

/// `None` where this platform cannot cut text that is not Unicode.
pub(crate) fn split(text: &OsStr, syntax: Syntax) -> Option<List<'_>> {
    let bytes = trim(text).as_encoded_bytes();
    let inside = bytes.strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]")).filter(|inside| match syntax {
        Syntax::Verbatim => false,
        Syntax::Variable => is_a_list(&String::from_utf8_lossy(inside)),
        Syntax::Option => true,
    });
    let (pieces, in_brackets) = match inside.and_then(|inside| pieces(inside, true)) {
        Some(pieces) => (pieces, true),
        None if syntax == Syntax::Verbatim => (bytes.split(|&byte| byte == b',').collect(), false),
        None => (pieces(bytes, false)?, false),
    };
    let items = pieces.into_iter().map(|piece| from_bytes(piece).map(trim)).collect::<Option<_>>()?;
    Some(List { items, in_brackets })
}

/// Why an item of a list in brackets would not be read as its writer meant.
pub(crate) fn flaw(item: &OsStr) -> Option<&'static str> {
    let bytes = item.as_encoded_bytes();
    let count = |quote: u8| bytes.iter().filter(|&&byte| byte == quote).count();
    let is_paired = match bytes {
        [b'"' | b'\'', ..] if bytes.contains(&b'\\') => {
            return Some("has a backslash, but escapes are not read; write the character itself, or drop the brackets");
        }
        [quote @ (b'"' | b'\''), ..] => count(*quote) == 2 && bytes.ends_with(&[*quote]),
        [b'[', ..] => true,
        _ => count(b'"') % 2 == 0,
    };
    (!is_paired).then_some("has a quote out of place; put one pair around each item, and commas between them")
}

fn is_a_list(inside: &str) -> bool {
    let inside = inside.trim();
    let is_number = || inside.contains(|c: char| c.is_ascii_digit()) && number::float::<f64>(inside).is_some();
    inside.is_empty() || inside.contains([',', '"', '\'']) || is_number()
}

/// The pieces between commas, but for commas in a quoted item or, if it `nests`, in brackets.
///
/// `None` if those brackets do not match, as with the inside of `[a],[b]`.
fn pieces(text: &[u8], nests: bool) -> Option<Vec<&[u8]>> {
    let (mut pieces, mut start, mut at, mut depth, mut starts_an_item) = (Vec::new(), 0, 0, 0_usize, true);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' | b'\'' if starts_an_item => at += quoted_length(byte, &text[at + 1..], nests).unwrap_or(0),
            b'[' if nests => depth += 1,
            b']' if nests => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        starts_an_item = byte == b',' || (nests && byte == b'[') || (starts_an_item && byte.is_ascii_whitespace());
        at += 1;
    }
    pieces.push(&text[start..]);
    (depth == 0).then_some(pieces)
}

/// The length of `text` up to and with the next `quote`, if that ends an item.
///
/// In brackets it passes over an escaped quote, so that the list is still recognised, and refused for its [`flaw`].
fn quoted_length(quote: u8, text: &[u8], nests: bool) -> Option<usize> {
    let mut length = 1;
    while *text.get(length - 1)? != quote {
        length += if nests && text[length - 1] == b'\\' { 2 } else { 1 };
    }
    let next = text[length..].trim_ascii_start().first();
    next.is_none_or(|&byte| byte == b',' || (nests && byte == b']')).then_some(length)
}
