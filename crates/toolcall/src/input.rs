//! Text that may stop in the middle of a marker.

/// Why a reader stopped before the end of its part of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// It needs more text.
    Wait,
    /// What comes next does not fit. That is text, and so is what the reader held back.
    Text,
    /// The same, but both go to the call's arguments. They must be such that no more text can make those valid.
    Broken,
}

/// The text that is yet to be read. In a list of markers an empty one is never found, and the first that fits wins.
#[derive(Debug)]
pub(crate) struct Input<'a> {
    pub(crate) rest: &'a str,
    /// Whether the reply ends here, so that half a marker is no marker.
    pub(crate) is_last: bool,
}

impl<'a> Input<'a> {
    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    pub(crate) fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !fits(character)).unwrap_or(self.rest.len()))
    }

    /// The marker that comes next, if any. It is not taken.
    #[inline]
    pub(crate) fn peek(&self, markers: &[&'static str]) -> Result<Option<&'static str>, Halt> {
        self.marker_at(0, markers)
    }

    /// Takes the text before the first marker, or before what may become one. The marker is not taken.
    #[inline]
    pub(crate) fn until(&mut self, markers: &[&'static str]) -> (&'a str, Result<&'static str, Halt>) {
        let found = (0..self.rest.len()).find_map(|at| Some((at, self.marker_at(at, markers).transpose()?)));
        let (at, marker) = found.unwrap_or((self.rest.len(), Err(Halt::Wait)));
        (self.take(at), marker)
    }

    /// Moves white space to `held`, and returns the marker that must follow. It is not taken.
    pub(crate) fn find(&mut self, markers: &[&'static str], held: &mut String) -> Result<&'static str, Halt> {
        held.push_str(self.take_while(char::is_whitespace));
        self.peek(markers)?.ok_or(Halt::Text)
    }

    /// Moves white space, and then the marker that must follow, to `held`.
    pub(crate) fn expect(&mut self, markers: &[&'static str], held: &mut String) -> Result<&'static str, Halt> {
        let marker = self.find(markers, held)?;
        held.push_str(self.take(marker.len()));
        Ok(marker)
    }

    #[inline]
    fn marker_at(&self, at: usize, markers: &[&'static str]) -> Result<Option<&'static str>, Halt> {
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
