//! Checks one JSON value as it streams, in constant memory. serde_json needs the whole text.

/// The most lists and objects that serde_json reads inside one another.
const MAX_DEPTH: u8 = 127;

/// Python's words, which some templates write, and JSON's for them.
pub(crate) const PYTHON: [(&str, &str); 3] = [("True", "true"), ("False", "false"), ("None", "null")];

#[derive(Clone, Debug, Default)]
pub(crate) struct Json {
    pub(crate) at: At,
    pub(crate) depth: u8,
    /// What the last character or escape of a string stands for.
    pub(crate) decoded: char,
    /// A bit for each open list (0) or object (1). The lowest is the innermost.
    open: u128,
    /// Whether this is one argument's value, which has an object around it.
    is_argument: bool,
    is_in_key: bool,
}

/// A place in JSON's grammar. Those up to `String` say what must come, and the rest what part of a number came last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum At {
    #[default]
    Object,
    Value, ValueOrEnd, Key, KeyOrEnd, Colon, CommaOrEnd,
    /// The rest of a word such as `true`.
    Word(&'static str),
    /// How many characters have followed the backslash, and the value of the hexadecimal ones.
    Escape(u8, u32),
    String,
    Minus, Zero, Integer, Point, Fraction, E, Sign, Exponent,
}

impl Json {
    /// For one argument's value. The default is for an object.
    pub(crate) fn argument(at: At) -> Self {
        Self { at, is_argument: true, ..Self::default() }
    }

    pub(crate) fn is_in_string(&self) -> bool {
        matches!(self.at, At::String | At::Escape(..))
    }

    /// Whether the text so far is a whole value. A number may still go on.
    pub(crate) fn is_whole(&self) -> bool {
        self.depth == 0 && self.is_after_value()
    }

    /// Whether the value may go on with `text`. A character that is refused changes nothing.
    pub(crate) fn push(&mut self, text: &str) -> bool {
        text.chars().all(|character| self.after(character).map(|at| self.at = at).is_some())
    }

    fn is_after_value(&self) -> bool {
        matches!(self.at, At::CommaOrEnd | At::Zero | At::Integer | At::Fraction | At::Exponent)
    }

    fn after(&mut self, character: char) -> Option<At> {
        use At::*;
        let (is_after_value, innermost) = (self.is_after_value(), (self.depth > 0).then_some(self.open & 1));
        self.decoded = character;
        Some(match (self.at, character) {
            (String, '"') if self.is_in_key => Colon,
            (String, '"') => CommaOrEnd,
            (String, '\\') => Escape(0, 0),
            (String, ' '..) => String,
            (Escape(len, units), _) => self.escape(len + 1, units, character)?,
            (Word(word), _) => {
                word.strip_prefix(character).map(|rest| if rest.is_empty() { CommaOrEnd } else { Word(rest) })?
            }

            (Value | ValueOrEnd, '-') => Minus,
            (Value | ValueOrEnd | Minus, '0') => Zero,
            (Value | ValueOrEnd | Minus | Integer, '0'..='9') => Integer,
            (Zero | Integer, '.') => Point,
            (Point | Fraction, '0'..='9') => Fraction,
            (Zero | Integer | Fraction, 'e' | 'E') => E,
            (E, '+' | '-') => Sign,
            (E | Sign | Exponent, '0'..='9') => Exponent,

            (Value | ValueOrEnd, 't') => Word("rue"),
            (Value | ValueOrEnd, 'f') => Word("alse"),
            (Value | ValueOrEnd, 'n') => Word("ull"),
            (Value | ValueOrEnd | Key | KeyOrEnd, '"') => {
                self.is_in_key = matches!(self.at, Key | KeyOrEnd);
                String
            }
            (Value | ValueOrEnd, '{' | '[') | (Object, '{') if self.depth + u8::from(self.is_argument) < MAX_DEPTH => {
                (self.open, self.depth) = (self.open << 1 | u128::from(character == '{'), self.depth + 1);
                if character == '{' { KeyOrEnd } else { ValueOrEnd }
            }
            (at, '}' | ']') if is_after_value || matches!(at, KeyOrEnd | ValueOrEnd) => {
                innermost.filter(|&bit| bit == u128::from(character == '}'))?;
                (self.open, self.depth) = (self.open >> 1, self.depth - 1);
                CommaOrEnd
            }
            (_, ',') if is_after_value => innermost.map(|bit| if bit == 1 { Key } else { Value })?,
            (Colon, ':') => Value,
            (Object | Value | ValueOrEnd | Key | KeyOrEnd | Colon, _) if is_space(character) => self.at,
            _ if is_after_value && is_space(character) => CommaOrEnd,
            _ => return None,
        })
    }

    /// The longest escape is like `ud83c\udf19`. Half such a pair is refused, as serde_json refuses it.
    fn escape(&mut self, len: u8, units: u32, character: char) -> Option<At> {
        let units = character.to_digit(16).map(|digit| units << 4 | digit).ok_or(units);
        self.decoded = match (len, character, units) {
            (1 | 7, 'u', Err(units)) | (6, '\\', Err(units)) => return Some(At::Escape(len, units)),
            (2..=4 | 8..=10, _, Ok(units)) | (5, _, Ok(units @ 0xd800..0xdc00)) => return Some(At::Escape(len, units)),
            (1, ..) => b"\"\\/\x08\x0c\n\r\t"[r#""\/bfnrt"#.find(character)?].into(),
            (5, _, Ok(units)) => char::from_u32(units)?,
            (11, _, Ok(units)) => char::decode_utf16([(units >> 16) as u16, units as u16]).next()?.ok()?,
            _ => return None,
        };
        Some(At::String)
    }
}

pub(crate) fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\n' | '\r' | '\t')
}

/// How many of the first bytes stand for themselves in a JSON string.
pub(crate) fn plain_len(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(text.len())
}
