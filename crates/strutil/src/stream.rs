//! Token bytes in, printable text out.

use alloc::string::String;
use core::array;

use crate::Stops;
use crate::automaton::{ROOT, State};
use crate::utf8::{Decoder, REPLACEMENT};

/// Most tokens are no longer than this. A larger figure costs them more than it saves the rest.
const SHORT: usize = 8;

/// Turns a model's token bytes into text that is safe to print, and ends it at a stop.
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
/// Time is linear in the bytes, however many or long the stops are. One buffer is used again for every chunk, so a
/// stream allocates only for a chunk longer than any before it.
#[derive(Clone, Debug, Default)]
pub struct TextStream {
    stops: Stops,
    decoder: Decoder,
    /// Text is held back only while it begins a stop, so the state says what it is, and it is never stored or moved.
    /// After a stop the state stays there, away from the root.
    state: State,
    stop: Option<usize>,
    text: String,
}

/// What a [`TextStream`] has ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "the stream does not give this text again"]
pub struct Chunk<'a> {
    /// The text to print, which may be empty.
    pub text: &'a str,
    /// The index of the stop that has ended the stream. Every later chunk has it too, and no text.
    pub stop: Option<usize>,
}

impl TextStream {
    /// A stream with nothing in it. It does not allocate.
    pub fn new(stops: Stops) -> Self {
        Self { stops, decoder: Decoder::default(), state: ROOT, stop: None, text: String::new() }
    }

    /// Takes one token's bytes, and gives the text that is now certain.
    ///
    /// It holds back only what could still become a stop, and an unfinished character.
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Chunk<'_> {
        self.text.clear();
        if !self.pass_through(bytes) && self.stop.is_none() {
            self.take(bytes);
        }
        Chunk { text: &self.text, stop: self.stop }
    }

    /// Gives what was held back, when no more bytes will come.
    ///
    /// An unfinished character becomes U+FFFD. Unless a stop has matched, the stream is then as good as new.
    pub fn finish(&mut self) -> Chunk<'_> {
        self.text.clear();
        if self.stop.is_none() {
            let held = self.state;
            self.decoder.flush(&mut self.text);
            self.scan(0);
            if self.stop.is_none() {
                self.state = ROOT;
            }
            self.release(held, self.withheld());
        }
        Chunk { text: &self.text, stop: self.stop }
    }

    /// How many bytes are held back: the beginning of a stop, then the beginning of a character. After a stop, none.
    pub fn held_back(&self) -> usize {
        if self.stop.is_some() { 0 } else { self.withheld() + self.decoder.pending().len() }
    }

    /// The common token: short, all ASCII, with no part in any stop, and nothing held back before it.
    ///
    /// It is read as `SHORT` bytes, by repeating its last one. A loop over its true length would end in a branch that
    /// no processor can predict, and that costs more than all the rest.
    #[inline]
    fn pass_through(&mut self, bytes: &[u8]) -> bool {
        if self.state != ROOT || !self.decoder.is_empty() || !(1..=SHORT).contains(&bytes.len()) {
            return false;
        }
        let padded: [u8; SHORT] = array::from_fn(|at| bytes[at.min(bytes.len() - 1)]);
        if !self.stops.automaton().all_inert(padded) {
            return false;
        }
        self.text.reserve(SHORT);
        // The mask changes nothing, but shows the compiler that each character is one byte.
        padded.iter().for_each(|byte| self.text.push(char::from(byte & 0x7f)));
        self.text.truncate(bytes.len());
        true
    }

    fn take(&mut self, bytes: &[u8]) {
        let held = self.state;
        let taken = if self.decoder.is_empty() { self.take_ascii(bytes) } else { 0 };
        if taken < bytes.len() {
            self.take_any(&bytes[taken..]);
        }
        if held != ROOT || self.state != ROOT {
            self.release(held, self.withheld());
        }
    }

    /// Copies and matches in one pass, up to a byte that is not ASCII or that completes a stop. Gives the number of
    /// bytes taken.
    #[inline]
    fn take_ascii(&mut self, bytes: &[u8]) -> usize {
        let (automaton, mut state) = (self.stops.automaton(), self.state);
        for &byte in bytes {
            let next = automaton.next(state, byte);
            if !byte.is_ascii() || automaton.stop_at(next).is_some() {
                break;
            }
            self.text.push(byte.into());
            state = next;
        }
        self.state = state;
        self.text.len()
    }

    fn take_any(&mut self, bytes: &[u8]) {
        let scanned = self.text.len();
        self.decoder.decode(bytes, &mut self.text);
        self.scan(scanned);
        if self.stop.is_none() && !self.decoder.is_empty() {
            // The first bytes of a character can already rule a stop out.
            self.state = self.stops.automaton().narrow(self.state, [self.decoder.pending(), REPLACEMENT.as_bytes()]);
        }
    }

    /// Matches the new text from byte `from` on, and drops whatever follows a stop.
    fn scan(&mut self, from: usize) {
        let automaton = self.stops.automaton();
        for (at, &byte) in self.text.as_bytes().iter().enumerate().skip(from) {
            self.state = automaton.next(self.state, byte);
            if let Some(stop) = automaton.stop_at(self.state) {
                self.stop = Some(stop);
                self.text.truncate(at + 1);
                return;
            }
        }
    }

    /// How many bytes at the end of all the text so far are not to be printed.
    fn withheld(&self) -> usize {
        match self.stop.and_then(|stop| self.stops.get(stop)) {
            Some(stop) => stop.len(),
            None => self.stops.automaton().depth(self.state),
        }
    }

    /// Turns the new text into the chunk: what the state `held` stood for comes first, and `withheld` bytes come off.
    fn release(&mut self, held: State, withheld: usize) {
        let held = self.stops.prefix(held);
        let ready = held.len() + self.text.len() - withheld;
        self.text.truncate(ready.saturating_sub(held.len()));
        self.text.insert_str(0, &held[..ready.min(held.len())]);
    }
}
