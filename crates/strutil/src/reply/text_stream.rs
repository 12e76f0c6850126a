//! Token bytes in, printable text out.

use super::splitter::Splitter;
use crate::stream::Stops;

/// A buffer that has grown beyond this is freed once it is no longer needed.
const MAX_IDLE_CAPACITY: usize = 64 << 10;

/// Turns bytes into whole characters, and ends the text at a stop string.
///
/// It is [`Reply`](crate::Reply)'s engine for bytes that have no token ids, with no tags and no limit.
///
/// Joined together, the chunks are `String::from_utf8_lossy` of all the bytes, up to the stop that ends first. Of two
/// stops that end together the longer wins, and of two equal ones the first. How the bytes were cut into tokens makes
/// no difference. The stop itself is left out.
///
/// ```
/// use inferkit_strutil::{Stops, TextStream};
///
/// let mut stream = TextStream::new(Stops::new(["</s>"])?);
/// assert_eq!(stream.push(b"caf\xC3").text, "caf"); // half of an é
/// assert_eq!(stream.push(b"\xA9 <").text, "é "); // perhaps a stop
/// assert_eq!(stream.push(b"3").text, "<3"); // it was not
/// assert_eq!(stream.push(b"</s>and on").stop, Some(0));
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
///
/// Time is linear in the bytes, however many or long the stops are. A push allocates only when its text or the
/// held-back text outgrows the stream's buffers. Those that grew beyond 64 KiB are freed at the next call that needs
/// much less, if nothing is held back.
#[derive(Clone, Debug)]
pub struct TextStream {
    splitter: Splitter,
    stop: Option<usize>,
    /// Whether the next push may take the fast path.
    is_idle: bool,
}

/// The text that a [`TextStream`] has ready, and whether it has reached a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "the stream does not give this text again"]
pub struct Chunk<'a> {
    /// The text to print, which may be empty.
    pub text: &'a str,
    /// The index of the stop that has ended the stream. Every later chunk has it too, and no text.
    pub stop: Option<usize>,
    /// The stop string, in the one chunk in which it matched. Otherwise it is empty. To keep the stop in the output,
    /// print this after `text`.
    pub matched: &'a str,
}

impl TextStream {
    /// An empty stream.
    pub fn new(stops: Stops) -> Self {
        Self { splitter: Splitter::new(stops), stop: None, is_idle: true }
    }

    /// Takes one token's bytes, and returns the text that is now certain.
    ///
    /// It holds back only what could still become a stop, and an unfinished character. What follows a stop is dropped.
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Chunk<'_> {
        if self.is_idle && self.splitter.pass_through(bytes) {
            return Chunk { text: self.splitter.output.answer(), stop: None, matched: "" };
        }
        self.advance(bytes, false)
    }

    /// Returns what was held back, when no more bytes will come.
    ///
    /// An unfinished character becomes U+FFFD. Unless a stop has matched, the stream is then as good as new.
    pub fn finish(&mut self) -> Chunk<'_> {
        self.advance(&[], true)
    }

    fn advance(&mut self, bytes: &[u8], is_last: bool) -> Chunk<'_> {
        // Invalid bytes triple in length and a buffer grows by doubling, so the bytes may need 6 times their length.
        let is_oversized = self.splitter.capacity() > MAX_IDLE_CAPACITY.max(bytes.len().saturating_mul(8));
        if is_oversized && (self.stop.is_some() || self.splitter.is_idle()) {
            self.splitter = Splitter::new(self.splitter.stops.clone());
        }
        if self.stop.is_some() {
            return Chunk { text: "", stop: self.stop, matched: "" };
        }
        self.stop = self.splitter.push(bytes.into(), 0, is_last);
        self.is_idle = self.stop.is_none() && self.splitter.is_idle() && self.splitter.capacity() <= MAX_IDLE_CAPACITY;
        let matched = self.stop.and_then(|stop| self.splitter.stops.get(stop)).unwrap_or_default();
        Chunk { text: self.splitter.output.answer(), stop: self.stop, matched }
    }
}

impl Default for TextStream {
    fn default() -> Self {
        Self::new(Stops::default())
    }
}
