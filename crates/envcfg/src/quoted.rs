//! Shows other people's text so that it cannot drive a terminal, start a line or reverse its neighbours.

use std::borrow::Cow;
use std::fmt;

/// Characters kept of a value or a name in a message.
const LIMIT: usize = 64;

/// Text in a message: in double quotes, escaped as `{:?}` does it, and cut where it is long.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", cut(self.0, LIMIT))
    }
}

/// A variable's or an option's name: bare if it is an ordinary one, and otherwise quoted.
pub(crate) struct Name<'a>(pub(crate) &'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ordinary = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if (1..=2 * LIMIT).contains(&self.0.len()) && self.0.bytes().all(ordinary) {
            f.write_str(self.0)
        } else {
            Quoted(self.0).fmt(f)
        }
    }
}

/// A whole value in a table: bare where it cannot be misread or pass for a remark in brackets, and otherwise quoted.
pub(crate) struct Cell<'a>(pub(crate) &'a str);

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        if text.is_empty() || text.starts_with(['(', '"']) || text.contains(' ') || Escaped(text).to_string() != text {
            write!(f, "{text:?}")
        } else {
            f.write_str(text)
        }
    }
}

/// Prose: only what does not print is escaped, so a message that already quotes something reads as it was written.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const KEPT: [char; 3] = ['\\', '"', '\''];
        for piece in self.0.split_inclusive(KEPT) {
            let body = piece.strip_suffix(KEPT).unwrap_or(piece);
            write!(f, "{}{}", body.escape_debug(), &piece[body.len()..])?;
        }
        Ok(())
    }
}

/// The first `limit` characters, and `…` if there were more.
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
