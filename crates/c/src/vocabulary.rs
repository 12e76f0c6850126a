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

/// Frees the vocabulary. Replies that were made from it keep working.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_vocabulary_free(vocabulary: Option<Box<inferkit_vocabulary>>) {
    drop(vocabulary);
}
