//! Checks one JSON value as it streams, in constant memory. serde_json needs the whole text.

use std::task::Poll;

use crate::input::{Halt, Input};

/// The most lists and objects that serde_json reads inside one another.
const MAX_DEPTH: u8 = 127;

#[derive(Clone, Debug, Default)]
pub(crate) struct Json {
    next: Next,
    /// A bit for each open list (0) or object (1). The lowest is the innermost.
    open: u128,
    depth: u8,
    /// How many objects will stand around this value.
    outer_depth: u8,
    is_in_key: bool,
}

/// What may come next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Next {
    #[default]
    Value,
    ValueOrEnd,
    Key,
    KeyOrEnd,
    Colon,
    CommaOrEnd,
    String,
    Escape(Escape),
    /// The rest of `true`, `false` or `null`.
    Word(&'static [u8]),
    Number(Number),
}

/// The last part of a number that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Number {
    Minus,
    Zero,
    Integer,
    Point,
    Fraction,
    E,
    Sign,
    Exponent,
}

/// Decodes what follows a backslash. Half a surrogate pair is refused, as serde_json refuses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Escape {
    len: u8,
    units: u32,
}

impl Json {
    /// For the value of one argument.
    pub(crate) fn argument() -> Self {
        Self { outer_depth: 1, ..Self::default() }
    }

    /// Accepts only this word, and white space after it.
    pub(crate) fn word(word: &'static str) -> Self {
        Self { next: Next::Word(word.as_bytes()), ..Self::default() }
    }

    pub(crate) fn is_in_string(&self) -> bool {
        matches!(self.next, Next::String | Next::Escape(_))
    }

    pub(crate) fn wants_key(&self) -> bool {
        matches!(self.next, Next::Key | Next::KeyOrEnd)
    }

    /// Whether the text so far is a whole value. A number may still go on.
    pub(crate) fn is_whole(&self) -> bool {
        self.depth == 0 && (self.next == Next::CommaOrEnd || matches!(self.next, Next::Number(last) if last.can_end()))
    }

    /// Takes as much of the value as has come. It is broken at a `marker` outside a string.
    #[inline]
    pub(crate) fn read<'a>(&mut self, input: &mut Input<'a>, marker: &'static str) -> (&'a str, Result<(), Halt>) {
        let start = input.rest;
        let mut advance = || {
            while self.depth > 0 || self.next != Next::CommaOrEnd {
                if self.next == Next::String {
                    input.take(plain_len(input.rest));
                } else if !self.is_in_string() && input.peek(&[marker])?.is_some() {
                    return Err(Halt::Broken);
                }
                if !self.push(input.rest.bytes().next().ok_or(Halt::Wait)?) {
                    return if self.is_whole() { Ok(()) } else { Err(Halt::Broken) };
                }
                input.take(1);
            }
            Ok(())
        };
        let result = advance();
        (&start[..start.len() - input.rest.len()], result)
    }

    /// Whether the value may go on with all of `text`.
    pub(crate) fn accepts(&mut self, text: &str) -> bool {
        text.bytes().all(|byte| self.push(byte))
    }

    /// Whether the value may go on with `byte`. If not, nothing changes.
    pub(crate) fn push(&mut self, byte: u8) -> bool {
        self.after(byte).map(|next| self.next = next).is_some()
    }

    fn after(&mut self, byte: u8) -> Option<Next> {
        Some(match (self.next, byte) {
            (Next::String, b'"') if self.is_in_key => Next::Colon,
            (Next::String, b'"') => Next::CommaOrEnd,
            (Next::String, b'\\') => Next::Escape(Escape::default()),
            (Next::String, _) => (byte >= b' ').then_some(Next::String)?,
            (Next::Escape(mut escape), _) => match escape.push(byte)? {
                Poll::Ready(_) => Next::String,
                Poll::Pending => Next::Escape(escape),
            },
            (Next::Word(word), _) => match word.strip_prefix(&[byte])? {
                [] => Next::CommaOrEnd,
                rest => Next::Word(rest),
            },
            (Next::Number(last), _) => match last.after(byte) {
                Some(part) => Next::Number(part),
                None if last.can_end() => self.after_value(byte)?,
                None => return None,
            },
            (next, _) if is_space(byte.into()) => next,
            (Next::CommaOrEnd, _) | (Next::ValueOrEnd, b']') | (Next::KeyOrEnd, b'}') => self.after_value(byte)?,
            (Next::Colon, b':') => Next::Value,
            (Next::Key | Next::KeyOrEnd | Next::Value | Next::ValueOrEnd, b'"') => {
                self.is_in_key = self.wants_key();
                Next::String
            }
            (Next::Value | Next::ValueOrEnd, _) => self.start_value(byte)?,
            _ => return None,
        })
    }

    fn start_value(&mut self, byte: u8) -> Option<Next> {
        Some(match byte {
            b'{' | b'[' if self.outer_depth + self.depth < MAX_DEPTH => {
                (self.open, self.depth) = (self.open << 1 | u128::from(byte == b'{'), self.depth + 1);
                if byte == b'{' { Next::KeyOrEnd } else { Next::ValueOrEnd }
            }
            b't' => Next::Word(b"rue"),
            b'f' => Next::Word(b"alse"),
            b'n' => Next::Word(b"ull"),
            b'-' => Next::Number(Number::Minus),
            _ => Next::Number(Number::Minus.after(byte)?),
        })
    }

    fn after_value(&mut self, byte: u8) -> Option<Next> {
        Some(match (byte, self.open & 1 == 1) {
            _ if is_space(byte.into()) => Next::CommaOrEnd,
            _ if self.depth == 0 => return None,
            (b',', true) => Next::Key,
            (b',', false) => Next::Value,
            (b'}', true) | (b']', false) => {
                (self.open, self.depth) = (self.open >> 1, self.depth - 1);
                Next::CommaOrEnd
            }
            _ => return None,
        })
    }
}

impl Number {
    fn after(self, byte: u8) -> Option<Self> {
        Some(match (self, byte) {
            (Self::Minus, b'0') => Self::Zero,
            (Self::Minus | Self::Integer, b'0'..=b'9') => Self::Integer,
            (Self::Zero | Self::Integer, b'.') => Self::Point,
            (Self::Point | Self::Fraction, b'0'..=b'9') => Self::Fraction,
            (Self::Zero | Self::Integer | Self::Fraction, b'e' | b'E') => Self::E,
            (Self::E, b'+' | b'-') => Self::Sign,
            (Self::E | Self::Sign | Self::Exponent, b'0'..=b'9') => Self::Exponent,
            _ => return None,
        })
    }

    fn can_end(self) -> bool {
        matches!(self, Self::Zero | Self::Integer | Self::Fraction | Self::Exponent)
    }
}

impl Escape {
    /// Takes the next byte, or returns `None` if no escape has it. The longest is like `ud83c\udf19`.
    pub(crate) fn push(&mut self, byte: u8) -> Option<Poll<char>> {
        self.len += 1;
        match (self.len, byte) {
            (1 | 7, b'u') | (6, b'\\') => return Some(Poll::Pending),
            (1, _) => {
                let at = br#""\/bfnrt"#.iter().position(|&letter| letter == byte)?;
                return Some(Poll::Ready(b"\"\\/\x08\x0c\n\r\t"[at].into()));
            }
            (6 | 7, _) => return None,
            _ => self.units = self.units << 4 | char::from(byte).to_digit(16)?,
        }
        match self.len {
            5 if !(0xd800..0xdc00).contains(&self.units) => char::from_u32(self.units).map(Poll::Ready),
            11 => char::decode_utf16([(self.units >> 16) as u16, self.units as u16]).next()?.ok().map(Poll::Ready),
            _ => Some(Poll::Pending),
        }
    }
}

pub(crate) fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\n' | '\r' | '\t')
}

/// How many of the first bytes stand for themselves in a JSON string.
#[inline]
pub(crate) fn plain_len(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(text.len())
}

/// Python's words, which some templates write, and JSON's for them.
pub(crate) const PYTHON: [(&str, &str); 3] = [("True", "true"), ("False", "false"), ("None", "null")];
