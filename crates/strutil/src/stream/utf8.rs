//! UTF-8 that arrives in pieces.

use alloc::string::String;
use core::{mem, str};

pub(crate) const REPLACEMENT: &str = "\u{fffd}";

/// `String::from_utf8_lossy` for bytes that arrive in pieces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decoder {
    bytes: [u8; 4],
    len: u8,
}

/// What one step of decoding did. It appended valid text, or one U+FFFD, or nothing.
pub(crate) struct Step {
    /// How many of the given bytes it consumed.
    pub(crate) taken: usize,
    /// How many invalid bytes, pending ones included, the U+FFFD stands for. It is 0 if there is none.
    pub(crate) replaced: usize,
}

impl Decoder {
    /// The beginning of a character whose end has not arrived.
    #[inline]
    pub(crate) fn pending(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Decodes from the front of `bytes`, and appends to `text`.
    #[inline]
    pub(crate) fn step(&mut self, bytes: &[u8], text: &mut String) -> Step {
        if !self.is_empty() {
            return self.complete_pending(bytes, text);
        }
        let chunk = bytes.utf8_chunks().next();
        match chunk.map_or(("", &[][..]), |chunk| (chunk.valid(), chunk.invalid())) {
            // It begins a character, and only the end of the bytes cut it short.
            ("", cut @ [0xc2..=0xf4, ..]) if cut.len() == bytes.len() => {
                cut.iter().for_each(|&byte| self.hold(byte));
                Step { taken: cut.len(), replaced: 0 }
            }
            ("", invalid @ [_, ..]) => {
                text.push_str(REPLACEMENT);
                Step { taken: invalid.len(), replaced: invalid.len() }
            }
            (valid, _) => {
                text.push_str(valid);
                Step { taken: valid.len(), replaced: 0 }
            }
        }
    }

    /// Replaces the pending bytes, if there are any, with U+FFFD.
    pub(crate) fn flush(&mut self, text: &mut String) -> Step {
        if !self.is_empty() {
            text.push_str(REPLACEMENT);
        }
        Step { taken: 0, replaced: mem::take(&mut self.len).into() }
    }

    /// Takes the bytes that belong to the pending character.
    fn complete_pending(&mut self, bytes: &[u8], text: &mut String) -> Step {
        for (at, &byte) in bytes.iter().enumerate() {
            self.hold(byte);
            match str::from_utf8(self.pending()) {
                Ok(character) => {
                    text.push_str(character);
                    self.len = 0;
                    return Step { taken: at + 1, replaced: 0 };
                }
                Err(error) if error.error_len().is_none() => {}
                Err(_) => {
                    self.len -= 1;
                    return Step { taken: at, ..self.flush(text) };
                }
            }
        }
        Step { taken: bytes.len(), replaced: 0 }
    }

    fn hold(&mut self, byte: u8) {
        self.bytes[usize::from(self.len)] = byte;
        self.len += 1;
    }
}
