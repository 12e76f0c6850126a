//! A model's `tokenizer.json`: from the prompt to tokens, and from a token to its bytes.
//!
//! The tokenizer's own decoding gives text, in which a token that holds part of a character is already spoilt.

use std::collections::HashMap;

use inferkit::strutil::read_file;
use tokenizers::{DecoderWrapper, Tokenizer};

use super::files::{Files, unreadable};
use crate::Result;

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    bytes: HashMap<u32, Vec<u8>>,
    len: usize,
}

impl Vocabulary {
    pub(super) fn read(files: &Files) -> Result<Self> {
        let path = files.require("tokenizer.json")?;
        let mut tokenizer = Tokenizer::from_bytes(read_file(&path)?).map_err(|error| unreadable(&path, error))?;
        // Some are saved with the settings of their training, which would cut or pad the prompt.
        tokenizer.with_padding(None).with_truncation(None)?;

        let spelling = tokenizer.get_decoder().and_then(spelling);
        let to_bytes =
            spelling.ok_or_else(|| format!("the tokenizer of {files} is neither byte-level nor SentencePiece"))?;
        let pieces = tokenizer.get_vocab(false).into_iter().map(|(piece, id)| (id, to_bytes(&piece)));
        let added = tokenizer.get_added_tokens_decoder().into_iter().map(|(id, token)| (id, token.content.into()));
        let bytes: HashMap<_, _> = pieces.chain(added).collect();
        let len = bytes.keys().max().map_or(0, |&last| last as usize + 1);
        Ok(Self { tokenizer, bytes, len })
    }

    /// Adds no special tokens, but reads those that are written out in the text.
    pub(super) fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false)?.get_ids().to_vec())
    }

    pub(super) fn bytes(&self, token: u32) -> Option<&[u8]> {
        self.bytes.get(&token).map(Vec::as_slice)
    }

    /// One more than the last token.
    pub(super) fn len(&self) -> usize {
        self.len
    }
}

/// Gives the bytes that an entry of the vocabulary stands for.
type Spelling = fn(&str) -> Vec<u8>;

fn spelling(decoder: &DecoderWrapper) -> Option<Spelling> {
    match decoder {
        DecoderWrapper::ByteLevel(_) => Some(byte_level),
        DecoderWrapper::ByteFallback(_) | DecoderWrapper::Metaspace(_) => Some(sentence_piece),
        DecoderWrapper::Sequence(sequence) => sequence.get_decoders().iter().find_map(spelling),
        _ => None,
    }
}

/// A printable byte is written as that character of Latin-1, and the other 68, in order, as U+0100 and on.
fn byte_level(piece: &str) -> Vec<u8> {
    let byte = |c: char| match u32::from(c) {
        code @ ..0x100 => Some(code as u8),
        code => (0x00..=0x20).chain(0x7f..=0xa0).chain([0xad]).nth(code as usize - 0x100),
    };
    piece.chars().map(byte).collect::<Option<_>>().unwrap_or_else(|| piece.into())
}

/// A space is written as `▁`, and a byte of a character that has no token as `<0xF0>`.
fn sentence_piece(piece: &str) -> Vec<u8> {
    let hex = piece.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>')).filter(|hex| hex.len() == 2);
    match hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
        Some(byte) => vec![byte],
        None => piece.replace('▁', " ").into(),
    }
}
