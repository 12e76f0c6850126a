//! The ways in which tokenizers write a token's bytes as text.

use alloc::vec::Vec;

use super::table::Class;

/// SentencePiece's stand-in for a space: U+2581, not an underscore.
const SPACE_MARKER: char = '▁';

/// One token as its source writes it. Collect them, in the order of their ids, into a
/// [`Vocabulary`](crate::Vocabulary).
///
/// | Source | Piece |
/// |---|---|
/// | GGUF, token type 2, 3 or 5 (unknown, control, unused) | `Special` |
/// | GGUF, token type 4 (user-defined) | `Added`. In a `llama` or `t5` vocabulary, first replace each `▁` with a space |
/// | GGUF, other types, where `tokenizer.ggml.model` is `gpt2` | `ByteLevel` |
/// | GGUF, other types, where it is `llama` or `t5` | `SentencePiece` |
/// | tiktoken, once its base64 is decoded | `Bytes` |
///
/// ```
/// use inferkit_strutil::{Piece, Vocabulary};
///
/// let pieces = [Piece::ByteLevel("Ġhi"), Piece::SentencePiece("▁hi"), Piece::Bytes(b" hi")];
/// let vocabulary: Vocabulary = pieces.into_iter().collect();
/// assert_eq!([0, 1, 2].map(|token| vocabulary.visible(token)), [b" hi"; 3]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece<'a> {
    /// Written in GPT-2's alphabet, which has one printable character for each byte: `Ġ` is a space and `Ċ` a newline.
    /// A piece with any character outside that alphabet is literal text.
    ByteLevel(&'a str),
    /// Text in which `▁` is a space, or one byte written as `<0xF0>`.
    ///
    /// [`visible_first`](crate::Vocabulary::visible_first) drops one leading space from it, as Llama 2 needs. For a
    /// model that puts no space before a text, such as Gemma, use `visible` for the first token too.
    SentencePiece(&'a str),
    /// The token's own bytes.
    Bytes(&'a [u8]),
    /// A control token, such as `</s>`. It is literal text, and is not visible.
    Special(&'a str),
    /// A token that was added to the tokenizer and is not special, such as Qwen's `<think>`. It is literal text, and is
    /// visible. As part of a [tag](crate::Tags), it counts only as this token.
    Added(&'a str),
}

impl Piece<'_> {
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Special(_) => Class::Special,
            Self::Added(_) => Class::Added,
            _ => Class::Ordinary,
        }
    }

    /// Appends the bytes that the piece stands for.
    pub(crate) fn decode(self, bytes: &mut Vec<u8>) {
        match self {
            Self::ByteLevel(text) => decode_byte_level(text, bytes),
            Self::SentencePiece(text) => match fallback_byte(text) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend_from_slice(text.replace(SPACE_MARKER, " ").as_bytes()),
            },
            Self::Bytes(literal) => bytes.extend_from_slice(literal),
            Self::Special(text) | Self::Added(text) => bytes.extend_from_slice(text.as_bytes()),
        }
    }
}

/// The byte that a piece such as `<0xF0>` stands for.
pub(crate) fn fallback_byte(piece: &str) -> Option<u8> {
    let digits = piece.strip_prefix("<0x")?.strip_suffix('>').filter(|digits| digits.len() == 2)?;
    u8::from_str_radix(digits, 16).ok()
}

fn decode_byte_level(piece: &str, bytes: &mut Vec<u8>) {
    if piece.chars().all(|letter| alphabet_byte(letter).is_some()) {
        bytes.extend(piece.chars().filter_map(alphabet_byte));
    } else {
        bytes.extend_from_slice(piece.as_bytes());
    }
}

/// In GPT-2's alphabet a byte that is printable in Latin-1 is itself, and the other 68 count up from U+0100.
fn alphabet_byte(letter: char) -> Option<u8> {
    match u32::from(letter) {
        code @ (0x21..=0x7e | 0xa1..=0xac | 0xae..=0xff) => Some(code as u8),
        code @ 0x100..=0x120 => Some((code - 0x100) as u8),
        code @ 0x121..=0x142 => Some((code - 0x121) as u8 + 0x7f),
        0x143 => Some(0xad),
        _ => None,
    }
}
