//! Recognises a `# comment` that an env file left in a value.
//!
//! `docker --env-file` takes all that follows the `=` as the value, where a shell would stop at the comment.

use crate::text::clean::is_padding;

/// The text before the comment, if `raw` appears to end in one. `raw` is the value before any cleaning.
///
/// A comment starts with a `#` outside quotes that begins a word. `#general`, `#a, #b` and `issue #42` are not
/// comments. Text of several lines has none either, since it cannot have come from an env file. Nor has text that
/// starts with `##`, as the stop `### Human:` does.
pub(crate) fn before_comment(raw: &str) -> Option<&str> {
    let text = raw.trim_end_matches(is_padding);
    if text.contains('\n') || text.trim_start_matches(is_padding).starts_with("##") {
        return None;
    }
    let mut quoted_until = 0;
    for (at, mark) in text.match_indices(['#', '"', '\'']) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if at < quoted_until {
            continue;
        } else if mark == "#" && starts_a_comment(before, after) {
            return Some(before);
        } else if mark != "#" && !before.ends_with(char::is_alphanumeric) {
            quoted_until = after.find(mark).map_or(0, |length| at + length + 2);
        }
    }
    None
}

fn starts_a_comment(before: &str, after: &str) -> bool {
    let spaced = || after.trim_start_matches('#').starts_with(is_padding);
    if before.ends_with(is_padding) {
        let is_item = before.trim_end_matches(is_padding).ends_with(',');
        spaced() || !(is_item || after.starts_with(|c: char| c.is_ascii_digit()))
    } else {
        before.is_empty() && spaced()
    }
}
