//! What each token adds to a reply.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

use super::finder::Finder;
use super::modes::Kind;
use crate::stream::Stops;
use crate::vocabulary::Vocabulary;

#[derive(Clone, Debug)]
pub(super) struct Spelling {
    pub(super) vocabulary: Vocabulary,
    pub(super) show_special: bool,
    /// Whether a new text loses the tokenizer's leading space.
    pub(super) trim_first: bool,
    /// Whether the next token that is not special begins a new text.
    pub(super) is_first: bool,
    /// For each of the vocabulary's added tokens, whether a section's tag or a stop contains its text. Finding out reads
    /// them all, so it is done when the token first comes, and only once.
    named: Vec<Option<bool>>,
}

/// One token, as the splitter reads it.
#[derive(Clone, Copy, Default)]
pub(super) struct Spelt<'a> {
    /// Empty if the token is hidden.
    pub(super) bytes: &'a [u8],
    /// Its text, if it is an added token that is part of a tag.
    pub(super) marker: Option<&'a str>,
}

impl<'a> From<&'a [u8]> for Spelt<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { bytes, marker: None }
    }
}

impl Spelling {
    pub(super) fn new(vocabulary: Vocabulary) -> Self {
        let named = vec![None; vocabulary.added_count()];
        Self { vocabulary, show_special: false, trim_first: false, is_first: true, named }
    }

    /// Spells the next token. `stops` and the finder's tags must be the same at every call.
    pub(super) fn next(&mut self, token: u32, finder: &Finder, stops: &Stops) -> Spelt<'_> {
        let (vocabulary, kind) = (&self.vocabulary, finder.mode().kind);
        let marker = vocabulary.added_text(token).filter(|text| finder.modes.is_marker(text));
        let bytes = vocabulary.bytes(token).unwrap_or_default();
        // The body that follows a header is a new text.
        self.is_first |= kind == Kind::Header;
        if !vocabulary.is_special(token) {
            let is_first = kind != Kind::Header && mem::take(&mut self.is_first);
            let trims = is_first && self.trim_first && marker.is_none() && kind != Kind::Calls;
            return Spelt { bytes: if trims { vocabulary.visible_first(token) } else { bytes }, marker };
        }
        let is_named = || {
            let tags = finder.modes.layout.sections().flat_map(|(_, open, close)| [open, close]);
            str::from_utf8(bytes).is_ok_and(|text| tags.chain(stops.iter()).any(|name| name.contains(text)))
        };
        let is_shown = match kind {
            Kind::Section | Kind::Calls => true,
            Kind::Answer if !self.show_special => {
                *self.named[vocabulary.added_index(bytes)].get_or_insert_with(is_named)
            }
            _ => self.show_special,
        };
        Spelt { bytes: if is_shown { bytes } else { &[] }, marker }
    }
}
