//! The texts that a program can get out of a secret.
//!
//! It can hold more than the whole value: a list's item, an option at any depth, or a number without its `_`. Which
//! punctuation separates items and which belongs to one depends on how the secret is read: `x7{Qp}9z` may be one
//! password. So a *part* is any text from one separator to a later one, whatever lies between. A part of [`WINDOW`]
//! bytes or more is found through the windows of the whole secret, so each separator starts only a few parts.

use crate::secret::index::{Index, Match, WINDOW};
use crate::text::clean::{clean, is_padding};
use crate::text::comment::before_comment;
use crate::text::number;

/// A part with fewer bytes than this, such as the placeholder key `x`, is hidden only as a [`Match::Word`].
const SHORT: usize = 4;

const SEPARATORS: [char; 10] = [',', ';', '[', ']', '{', '}', ':', '=', '@', '\n'];

/// Marks every spelling of every part of `secret`, as `kind` at the most.
pub(super) fn mark(index: &mut Index, secret: &str, kind: Match) {
    mark_text(index, secret, kind);
    for text in [secret].into_iter().chain(before_comment(secret)) {
        for start in text.match_indices(SEPARATORS).map(|(at, _)| at + 1).chain([0]) {
            mark_parts(index, &text[start..], kind);
        }
    }
}

/// Marks the parts that `text` starts with.
fn mark_parts(index: &mut Index, text: &str, kind: Match) {
    let ends = text.match_indices(SEPARATORS).map(|(at, _)| at).chain([text.len()]);
    for (joined, end) in ends.take(WINDOW).enumerate() {
        let (part, after) = (bare(&text[..end]), &text[end..]);
        if joined == 0 {
            mark_number(index, part, kind);
        }
        // Hiding these would only garble messages about lists and URLs.
        let is_punctuation = part.len() < SHORT && part.chars().all(|c| SEPARATORS.contains(&c));
        let is_scheme = matches!(part, "http" | "https") && after.starts_with(':');
        if is_punctuation || is_scheme {
            continue;
        }
        let kind = if is_name(part, after) { Match::Word } else { kind };
        // Where a part does not occur, nor do the longer ones that start with it.
        if part.len() >= WINDOW || !mark_text(index, &text[..end], kind) {
            break;
        }
    }
}

/// A key may itself be the secret, as in `sk-1a2b:alice`. A short one made only of letters is more often a name.
fn is_name(part: &str, after: &str) -> bool {
    after.starts_with([':', '=']) && part.chars().all(|c| c.is_alphabetic() || c == '_')
}

/// Marks what `{}` and `{:?}` write for a part that has been read as text, and says whether any of that occurs.
fn mark_text(index: &mut Index, part: &str, kind: Match) -> bool {
    let (bare, mut occurs) = (bare(part), false);
    let cleaned = Some(part).filter(|&part| part != bare).and_then(|part| clean(part.as_ref()).to_str());
    for text in cleaned.filter(|&cleaned| cleaned != bare).into_iter().chain([bare]) {
        occurs |= mark_spelling(index, text, kind);
        // Twice, for the `Debug` of an error whose message quotes the text.
        for escaped in std::iter::successors(escaped(text), |once| escaped(once)).take(2) {
            occurs |= mark_spelling(index, &escaped, kind);
        }
    }
    occurs
}

/// The same for a part that has been read as a number.
fn mark_number(index: &mut Index, part: &str, kind: Match) {
    if part.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        let integer = number::integer::<i128>(part).map(|integer| integer.to_string());
        let floats = number::float::<f64>(part).map(|float| [format!("{float}"), format!("{float:?}")]);
        for spelling in integer.into_iter().chain(floats.into_iter().flatten()) {
            mark_spelling(index, &spelling, kind);
        }
    }
}

fn mark_spelling(index: &mut Index, text: &str, kind: Match) -> bool {
    let is_common = text.len() < SHORT || matches!(text, "true" | "True" | "false" | "False");
    index.mark(text, if is_common { Match::Word } else { kind })
}

/// What `{:?}` writes between its quotes, if that is not `text` itself.
fn escaped(text: &str) -> Option<String> {
    if text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte)) {
        return None;
    }
    let mut debug = format!("{text:?}");
    debug.pop();
    debug.remove(0);
    (debug != text).then_some(debug)
}

fn bare(part: &str) -> &str {
    part.trim_matches(|c: char| is_padding(c) || c == '"' || c == '\'')
}
