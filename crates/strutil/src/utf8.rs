//! UTF-8 that arrives in pieces.

use alloc::string::String;
use core::str;

pub(crate) const REPLACEMENT: &str = "\u{fffd}";

/// `String::from_utf8_lossy` for bytes that arrive in pieces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decoder {
    bytes: [u8; 4],
    len: u8,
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

    pub(crate) fn decode(&mut self, bytes: &[u8], text: &mut String) {
        let mut rest = self.complete_pending(bytes, text);
        for chunk in rest.utf8_chunks() {
            text.push_str(chunk.valid());
            rest = &rest[chunk.valid().len() + chunk.invalid().len()..];
            match chunk.invalid() {
                [] => {}
                // It begins a character, and only the end of the bytes cut it short.
                cut @ [0xc2..=0xf4, ..] if rest.is_empty() => cut.iter().for_each(|&byte| self.hold(byte)),
                _ => text.push_str(REPLACEMENT),
            }
        }
    }

    /// Gives up on the pending character.
    pub(crate) fn flush(&mut self, text: &mut String) {
        if !self.is_empty() {
            text.push_str(REPLACEMENT);
            self.len = 0;
        }
    }

    /// Takes the bytes that belong to the pending character, and returns the others.
    fn complete_pending<'a>(&mut self, mut bytes: &'a [u8], text: &mut String) -> &'a [u8] {
        while let [byte, rest @ ..] = bytes
            && !self.is_empty()
        {
            self.hold(*byte);
            match str::from_utf8(self.pending()) {
                Ok(character) => {
                    text.push_str(character);
                    self.len = 0;
                    bytes = rest;
                }
                Err(error) if error.error_len().is_none() => bytes = rest,
                Err(_) => self.flush(text),
            }
        }
        bytes
    }

    fn hold(&mut self, byte: u8) {
        self.bytes[usize::from(self.len)] = byte;
        self.len += 1;
    }
}
