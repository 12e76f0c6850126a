//! Token ids to bytes.

mod added;
mod piece;
mod table;
#[cfg(feature = "json")]
mod tokenizer_json;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

pub use self::piece::Piece;
use self::table::Table;
#[cfg(feature = "json")]
pub use self::tokenizer_json::InvalidVocabulary;

/// The bytes of each of a model's tokens, ready for a [`Reply`](crate::Reply).
///
/// Read one from a `tokenizer.json` with `from_tokenizer_json` (feature `json`), or collect [`Piece`]s in the order of
/// their ids. It takes 8 bytes an id, or 12 for an added token, plus the tokens' own bytes. A clone shares them.
///
/// ```
/// use inferkit_strutil::{Piece, Vocabulary};
///
/// let pieces = [Piece::Special("</s>"), Piece::SentencePiece("▁Hello"), Piece::SentencePiece("<0x0A>")];
/// let vocabulary: Vocabulary = pieces.into_iter().collect();
///
/// assert_eq!(vocabulary.visible(1), b" Hello");
/// assert_eq!(vocabulary.visible_first(1), b"Hello");
/// assert_eq!(vocabulary.visible(2), b"\n");
/// assert_eq!(vocabulary.visible(0), b"");
/// assert_eq!(vocabulary.bytes(0), Some(&b"</s>"[..]));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Vocabulary(Arc<Table>);

impl Vocabulary {
    /// Reads the text of a Hugging Face `tokenizer.json`. Needs the `json` feature.
    ///
    /// ```
    /// let json = r#"{"model": {"vocab": {"Hi": 0, "Ġthere": 1}}, "decoder": {"type": "ByteLevel"}}"#;
    /// let vocabulary = inferkit_strutil::Vocabulary::from_tokenizer_json(json)?;
    /// assert_eq!([vocabulary.visible(0), vocabulary.visible(1)].concat(), b"Hi there");
    /// # Ok::<(), inferkit_strutil::InvalidVocabulary>(())
    /// ```
    ///
    /// The file's `decoder` says how its pieces are written, and what `visible_first` drops:
    ///
    /// | Decoder | Models | `visible_first` drops |
    /// |---|---|---|
    /// | `ByteLevel` | GPT-2, Llama 3, Qwen, SmolLM2, RoBERTa | Nothing |
    /// | `Replace`, `ByteFallback`, `Fuse`, `Strip` | Llama 2, Mistral 7B | One leading space |
    /// | `Replace`, `ByteFallback`, `Fuse` | Gemma | Nothing |
    /// | `Metaspace` | T5, XLM-RoBERTa | Every `▁`, unless `prepend_scheme` is `never` |
    ///
    /// Other sequences of these steps are accepted if they say how spaces or bytes are written, which `Fuse` alone does
    /// not, and if a token's bytes do not depend on its neighbours, as they do when `Fuse` comes before `ByteLevel`.
    ///
    /// # Differences from the tokenizers library
    ///
    /// For any text that the library encoded, `visible_first` of the first token that is not special, followed by
    /// `visible` of the rest, equals the library's `decode` with special tokens skipped. The exceptions are:
    ///
    /// - Invalid UTF-8, such as a character that is cut short. Under `ByteFallback` the library writes one U+FFFD for
    ///   every byte token in the run. A `TextStream` writes one for each invalid sequence, and keeps the valid ones.
    /// - Where `ByteLevel` follows `ByteFallback`, a byte token is its byte. The library decodes it a second time.
    /// - transformers' `clean_up_tokenization_spaces`, which turns `" ."` into `"."`, is not applied.
    /// - An added token that is not also one of the model's pieces is literal text, except that `▁` is a space where
    ///   the decoder says so. Under `ByteLevel` the library reads an added `ü` as the byte 0xFC, and writes U+FFFD.
    /// - An added token marked `normalized` gets the `▁` of a `Prepend` normalizer, as in the library, but no other
    ///   normalization, such as lower-casing. If it is special it stays invisible.
    /// - An added token has the id that the file gives it. The library renumbers added tokens to close gaps.
    ///
    /// # Errors
    /// If the text is cut short, is not JSON or is not a tokenizer; if the decoder is missing or of another kind, such
    /// as `WordPiece`; or if an id is 2^24 or more.
    #[cfg(feature = "json")]
    pub fn from_tokenizer_json(json: &str) -> Result<Self, InvalidVocabulary> {
        tokenizer_json::read(json).map(Self::new)
    }

    fn new(mut table: Table) -> Self {
        table.finish();
        Self(Arc::new(table))
    }

    /// The highest id plus one. Ids below that may be unused, and a model's row of logits is often padded beyond it.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A token's bytes, special or not, or `None` if no token has this id. They may be only part of a character.
    #[inline]
    pub fn bytes(&self, token: u32) -> Option<&[u8]> {
        self.0.bytes(token as usize)
    }

    /// Whether this is a control token, such as `</s>`.
    #[inline]
    pub fn is_special(&self, token: u32) -> bool {
        self.0.is_special(token as usize)
    }

    /// Whether this is one of the tokenizer's added tokens, which it finds whole in a text before it splits the rest.
    /// Every special token is one.
    #[inline]
    pub fn is_added(&self, token: u32) -> bool {
        self.0.is_added(token as usize)
    }

    /// The bytes to show for a token. They are empty for a special token, and for an id that no token has.
    #[inline]
    pub fn visible(&self, token: u32) -> &[u8] {
        self.0.visible(token as usize)
    }

    /// As [`visible`](Self::visible), without the space that the tokenizer puts before a text.
    ///
    /// Use it for the first token that is not special in a new text, such as a chat reply. Do not use it when the
    /// output continues the prompt: there the space separates two words.
    pub fn visible_first(&self, token: u32) -> &[u8] {
        self.0.visible_first(token as usize)
    }

    /// A token's bytes, unless it is an added token.
    #[inline]
    pub(crate) fn ordinary(&self, token: u32) -> &[u8] {
        self.0.ordinary(token as usize)
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<'a> FromIterator<Piece<'a>> for Vocabulary {
    fn from_iter<I: IntoIterator<Item = Piece<'a>>>(pieces: I) -> Self {
        let (mut table, mut bytes) = (Table::with_capacity(0), Vec::new());
        for piece in pieces {
            bytes.clear();
            piece.decode(&mut bytes);
            let stripped = bytes.strip_prefix(b" ").filter(|_| matches!(piece, Piece::SentencePiece(_)));
            table.push(&bytes, stripped.unwrap_or(&bytes), piece.class());
        }
        Self::new(table)
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vocabulary").field("len", &self.len()).finish_non_exhaustive()
    }
}
