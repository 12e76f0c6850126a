//! A quick hash, for names and threads.

use std::hash::{Hash, Hasher};
use std::thread;

/// A hasher of one multiplication a word. The standard one would cost a span as much as a clock read.
///
/// Chosen names could collide, but a table of them is too small for that to matter.
#[derive(Default)]
pub(crate) struct WordHasher(u64);

impl Hasher for WordHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        self.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn finish(&self) -> u64 {
        // A product's best bits are its high ones, and a table indexes by the low ones.
        self.0.rotate_left(26)
    }
}

/// A number for this thread. Ids count up and the multiplier is odd, so threads that start one after another differ
/// in its lowest bits.
#[inline]
pub(crate) fn thread_number() -> usize {
    thread_local! {
        static NUMBER: usize = {
            let mut hasher = WordHasher::default();
            thread::current().id().hash(&mut hasher);
            hasher.0 as usize
        };
    }
    NUMBER.with(|&number| number)
}
