//! Every token's bytes in one block, with a table of offsets.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::mem;

/// No token has this id.
const ABSENT: u64 = 1;
const SPECIAL: u64 = 2;
/// At the start of a text the token loses its first byte, a space.
const LOSES_SPACE: u64 = 4;
/// Every special token has this too.
const ADDED: u64 = 8;
const FLAG_BITS: u32 = 4;

/// How the tokenizer finds a token in a text, and whether the token is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Ordinary,
    Added,
    Special,
}

#[derive(PartialEq, Eq)]
pub(crate) struct Table {
    bytes: Vec<u8>,
    /// For each id, its offset in `bytes` shifted left by `FLAG_BITS`, and its flags. A last entry marks the end.
    entries: Vec<u64>,
    /// The few tokens that lose more than one space at the start of a text, in order of id, with what is left of each.
    irregular: Vec<(usize, Box<[u8]>)>,
    /// The ids of the added tokens. `finish` sorts them by their bytes.
    added: Vec<u32>,
}

impl Table {
    pub(crate) fn with_capacity(tokens: usize) -> Self {
        let mut entries = vec![0];
        entries.reserve_exact(tokens);
        Self { bytes: Vec::new(), entries, irregular: Vec::new(), added: Vec::new() }
    }

    /// Adds the next token. `first` is what it decodes to at the start of a text.
    pub(crate) fn push(&mut self, bytes: &[u8], first: &[u8], class: Class) {
        let loses_space = bytes.strip_prefix(b" ") == Some(first);
        if class != Class::Special && !loses_space && first != bytes {
            self.irregular.push((self.len(), first.into()));
        }
        if class != Class::Ordinary {
            self.added.push(self.len() as u32);
        }
        let flags = match class {
            Class::Ordinary => u64::from(loses_space) * LOSES_SPACE,
            Class::Added => ADDED | (u64::from(loses_space) * LOSES_SPACE),
            Class::Special => ADDED | SPECIAL,
        };
        self.push_entry(bytes, flags);
    }

    /// Leaves the next id unused.
    #[cfg(feature = "json")]
    pub(crate) fn skip(&mut self) {
        self.push_entry(&[], ABSENT);
    }

    fn push_entry(&mut self, bytes: &[u8], flags: u64) {
        let id = self.len();
        self.entries[id] |= flags;
        self.bytes.extend_from_slice(bytes);
        self.entries.push((self.bytes.len() as u64) << FLAG_BITS);
    }

    /// Call it after the last token.
    pub(crate) fn finish(&mut self) {
        let mut added = mem::take(&mut self.added);
        added.sort_unstable_by_key(|&id| (self.bytes(id as usize), id));
        self.added = added;
        self.bytes.shrink_to_fit();
        self.entries.shrink_to_fit();
        self.added.shrink_to_fit();
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entries.len() - 1
    }

    #[inline]
    pub(crate) fn bytes(&self, id: usize) -> Option<&[u8]> {
        self.get_unless(id, ABSENT)
    }

    #[inline]
    pub(crate) fn is_special(&self, id: usize) -> bool {
        self.has(id, SPECIAL)
    }

    #[inline]
    pub(crate) fn is_added(&self, id: usize) -> bool {
        self.has(id, ADDED)
    }

    pub(crate) fn added(&self) -> &[u32] {
        &self.added
    }

    #[inline]
    pub(crate) fn ordinary(&self, id: usize) -> &[u8] {
        self.get_unless(id, ADDED).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn visible(&self, id: usize) -> &[u8] {
        self.get_unless(id, SPECIAL).unwrap_or_default()
    }

    pub(crate) fn visible_first(&self, id: usize) -> &[u8] {
        match self.irregular.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(at) => &self.irregular[at].1,
            Err(_) => &self.visible(id)[usize::from(self.has(id, LOSES_SPACE))..],
        }
    }

    #[inline]
    fn has(&self, id: usize, flag: u64) -> bool {
        self.entries.get(id).is_some_and(|entry| entry & flag != 0)
    }

    #[inline]
    fn get_unless(&self, id: usize, flag: u64) -> Option<&[u8]> {
        let &[entry, next] = self.entries.get(id..)?.first_chunk()?;
        (entry & flag == 0).then(|| &self.bytes[(entry >> FLAG_BITS) as usize..(next >> FLAG_BITS) as usize])
    }
}
