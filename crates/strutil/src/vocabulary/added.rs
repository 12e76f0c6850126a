//! Finding a vocabulary's added tokens in a text. One of only white space is taken for ordinary text.

use core::iter;

use super::Vocabulary;

impl Vocabulary {
    /// The text of an added token.
    #[inline]
    pub(crate) fn added_text(&self, token: u32) -> Option<&str> {
        self.bytes(token).filter(|_| self.is_added(token)).and_then(as_text)
    }

    pub(crate) fn added_count(&self) -> usize {
        self.0.added().len()
    }

    /// A number below `added_count` for the added token that has these bytes.
    pub(crate) fn added_index(&self, bytes: &[u8]) -> usize {
        self.0.added().partition_point(|&token| self.bytes(token) < Some(bytes))
    }

    /// The longest added token that `text` begins with.
    pub(crate) fn added_prefix(&self, text: &str) -> Option<&str> {
        let (mut tokens, mut longest) = (self.0.added(), None);
        for (at, byte) in text.bytes().enumerate() {
            let byte_of = |&token: &u32| self.bytes(token)?.get(at).copied();
            tokens = &tokens[tokens.partition_point(|token| byte_of(token) < Some(byte))..];
            tokens = &tokens[..tokens.partition_point(|token| byte_of(token) == Some(byte))];
            let Some(shortest) = tokens.first().and_then(|&token| self.bytes(token)) else { break };
            longest = Some(shortest).filter(|bytes| bytes.len() == at + 1).and_then(as_text).or(longest);
        }
        longest
    }

    /// Cuts a text into added tokens and single other characters, as a tokenizer first does. The flag marks the former.
    pub(crate) fn split_added<'a>(&self, mut text: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
        iter::from_fn(move || {
            let (first, added) = (text.chars().next()?, self.added_prefix(text));
            let piece;
            (piece, text) = text.split_at(added.map_or(first.len_utf8(), str::len));
            Some((piece, added.is_some()))
        })
    }
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.trim_start().is_empty())
}
