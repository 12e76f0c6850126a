//! Text that may stop in the middle of a marker.

/// Why reading stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// It needs more text.
    Wait,
    /// What comes next does not fit. That is text, and so is what was held back.
    Text,
    /// The same, but both go to the call's arguments. They must be such that nothing can make those valid.
    Broken,
}

/// The text that is yet to be read. In a list of markers an empty one is never found, and the first that fits wins.
pub(crate) struct Input<'a> {
    pub(crate) rest: &'a str,
    /// Whether the reply ends here, so that half a marker is no marker.
    pub(crate) is_last: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn first(&self) -> Result<char, Halt> {
        self.rest.chars().next().ok_or(Halt::Wait)
    }

    pub(crate) fn take(&mut self, len: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    pub(crate) fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !fits(character)).unwrap_or(self.rest.len()))
    }

    /// Takes the text before the first marker, or before what may become one. The marker is not taken.
    pub(crate) fn until(&mut self, markers: &[&'static str]) -> (&'a str, Result<&'static str, Halt>) {
        let bit = |byte: u8| 1_u64 << (byte % 64);
        // A bit for each marker's first byte, modulo 64, rules out most places at once.
        let firsts = markers.iter().filter_map(|marker| marker.bytes().next()).fold(0, |set, byte| set | bit(byte));
        let mut places = self.rest.bytes().enumerate().filter(|&(_, byte)| firsts & bit(byte) != 0);
        let found = places.find_map(|(at, _)| Some((at, self.marker_at(at, markers).transpose()?)));
        let (at, marker) = found.unwrap_or((self.rest.len(), Err(Halt::Wait)));
        (self.take(at), marker)
    }

    /// The marker that starts at this byte, if any.
    pub(crate) fn marker_at(&self, at: usize, markers: &[&'static str]) -> Result<Option<&'static str>, Halt> {
        let rest = &self.rest.as_bytes()[at..];
        let first = rest.first().ok_or(Halt::Wait)?;
        for &marker in markers.iter().filter(|marker| marker.as_bytes().first() == Some(first)) {
            if rest.starts_with(marker.as_bytes()) {
                return Ok(Some(marker));
            } else if !self.is_last && marker.as_bytes().starts_with(rest) {
                return Err(Halt::Wait);
            }
        }
        Ok(None)
    }
}
