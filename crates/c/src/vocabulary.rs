//! A model's vocabulary.

use std::mem::MaybeUninit;

use inferkit_strutil::{Piece, Vocabulary};

use crate::pointer::{array, each, inferkit_str, required, utf8};
use crate::status::{Failure, guard, inferkit_status};

/// The token's own bytes, as from llama_token_to_piece. They may be part of a character.
pub const INFERKIT_PIECE_BYTES: u8 = 0;
/// A control token, such as `</s>`, which a reply hides.
pub const INFERKIT_PIECE_SPECIAL: u8 = 1;
/// In GPT-2's alphabet, which has a printable character for each byte.
pub const INFERKIT_PIECE_BYTE_LEVEL: u8 = 2;
/// Text in which U+2581 is a space, or one byte written as `<0xF0>`.
pub const INFERKIT_PIECE_SENTENCEPIECE: u8 = 3;
/// A token that was added to the tokenizer and is not special, such as Qwen's `<think>`. It is shown, and as part of a
/// tag it counts only as this token. llama.cpp calls it user-defined.
pub const INFERKIT_PIECE_ADDED: u8 = 4;

/// What a message calls an entry of `pieces`.
const PIECE: &str = "the piece";

/// The bytes of each token. It never changes, so threads can share one.
#[derive(Debug)]
pub struct inferkit_vocabulary(pub(crate) Vocabulary);

/// Creates a vocabulary from `len` pieces, in the order of their ids. `kinds` has an INFERKIT_PIECE_ constant for each,
/// or is NULL if all are INFERKIT_PIECE_BYTES. A piece of any other kind must be UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_vocabulary_new(
    pieces: *const inferkit_str,
    kinds: *const u8,
    len: usize,
    out: Option<&mut MaybeUninit<Box<inferkit_vocabulary>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for `len` pieces, which last for the call.
        let (pieces, out) = (unsafe { array(pieces, len, "pieces") }?, required(out, "out")?);
        // SAFETY: it asks the same of the kinds, if there are any.
        let kinds = unsafe { array(kinds, if kinds.is_null() { 0 } else { len }, "kinds") }?;
        let kinds = kinds.iter().copied().chain(std::iter::repeat(INFERKIT_PIECE_BYTES));
        // SAFETY: and of each piece's bytes.
        let pieces =
            each(pieces.iter().zip(kinds), "pieces", |(text, kind)| piece(unsafe { text.bytes(PIECE) }?, kind))?;
        out.write(Box::new(inferkit_vocabulary(pieces.into_iter().collect())));
        Ok(())
    })
}

fn piece(bytes: &[u8], kind: u8) -> Result<Piece<'_>, Failure> {
    match kind {
        INFERKIT_PIECE_BYTES => Ok(Piece::Bytes(bytes)),
        INFERKIT_PIECE_SPECIAL => utf8(bytes, PIECE).map(Piece::Special),
        INFERKIT_PIECE_BYTE_LEVEL => utf8(bytes, PIECE).map(Piece::ByteLevel),
        INFERKIT_PIECE_SENTENCEPIECE => utf8(bytes, PIECE).map(Piece::SentencePiece),
        INFERKIT_PIECE_ADDED => utf8(bytes, PIECE).map(Piece::Added),
        _ => Err(Failure::argument(format_args!("the kind is {kind}; it must be an INFERKIT_PIECE_ constant"))),
    }
}

/// Creates a vocabulary from the text of a Hugging Face tokenizer.json, of the byte-level or SentencePiece kind.
/// Fails with ERROR_SETTING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_vocabulary_from_json(
    tokenizer_json: inferkit_str,
    out: Option<&mut MaybeUninit<Box<inferkit_vocabulary>>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for text of the stated length, which lasts for the call.
        let (json, out) = (unsafe { tokenizer_json.text("tokenizer_json") }?, required(out, "out")?);
        out.write(Box::new(inferkit_vocabulary(Vocabulary::from_tokenizer_json(json).map_err(Failure::setting)?)));
        Ok(())
    })
}

/// The highest id that has a token, plus 1.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_vocabulary_len(vocabulary: Option<&inferkit_vocabulary>) -> usize {
    vocabulary.map_or(0, |vocabulary| vocabulary.0.len())
}

/// Gives a token's bytes, special or not. They need not be UTF-8, and last until the vocabulary is freed.
/// Fails with ERROR_ARGUMENT for an id that has no token.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_vocabulary_bytes(
    vocabulary: Option<&inferkit_vocabulary>,
    token: u32,
    out: Option<&mut MaybeUninit<inferkit_str>>,
) -> inferkit_status {
    guard(|| {
        let (vocabulary, out) = (required(vocabulary, "vocabulary")?, required(out, "out")?);
        let missing = || Failure::argument(format_args!("the vocabulary has no token {token}"));
        out.write(inferkit_str::new(vocabulary.0.bytes(token).ok_or_else(missing)?));
        Ok(())
    })
}

/// Frees the vocabulary. Models and replies that were made from it keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_vocabulary_free(vocabulary: Option<Box<inferkit_vocabulary>>) {
    drop(vocabulary);
}
