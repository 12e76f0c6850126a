//! A compiled set of stop strings.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::automaton::Automaton;

/// A state number shifted by the row width, at most 8 bits, must fit a 32-bit `usize`.
pub(crate) const MAX_BYTES: usize = (1 << 24) - 1;

/// The strings that end a [`Reply`](crate::Reply) or a [`TextStream`](crate::TextStream), compiled for matching.
///
/// A clone shares the compiled form, so requests with the same stops can share one. The default has no stops.
/// Two values are equal when they have the same stops in the same order.
///
/// ```
/// use inferkit_strutil::Stops;
///
/// let stops = Stops::new(["\nUser:", "###"])?;
/// assert_eq!((stops.len(), stops.get(1)), (2, Some("###")));
/// assert!(Stops::new([""]).is_err());
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
#[derive(Clone)]
pub struct Stops(Arc<Compiled>);

struct Compiled {
    stops: Vec<Box<str>>,
    automaton: Automaton,
}

/// Why a list of stops, or of [`Tags`](crate::Tags), was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidStop {
    /// A stop or an opening tag is empty, and so would match before the first token.
    #[error("the {} at index {index} is empty; it needs at least one character", if *is_tag { "opening tag" } else { "stop" })]
    #[non_exhaustive]
    Empty {
        /// Its index in the list, from 0.
        index: usize,
        /// Whether the list was of tags.
        is_tag: bool,
    },
    /// The stops, or the tags, come to 16 MiB or more.
    #[error(
        "the {} up to index {index} come to 16 MiB or more; together they must be shorter than that",
        if *is_tag { "tags" } else { "stops" }
    )]
    #[non_exhaustive]
    TooLong {
        /// The index in the list, from 0, at which the limit was reached.
        index: usize,
        /// Whether the list was of tags.
        is_tag: bool,
    },
}

impl Stops {
    /// Compiles the stops, in memory that is linear in their length. They match exactly, letter case included.
    ///
    /// # Errors
    /// If a stop is empty, or the stops come to 16 MiB or more.
    pub fn new(stops: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, InvalidStop> {
        let (mut owned, mut room) = (Vec::new(), MAX_BYTES);
        for (index, stop) in stops.into_iter().enumerate() {
            let stop = stop.as_ref();
            if stop.is_empty() {
                return Err(InvalidStop::Empty { index, is_tag: false });
            }
            room = room.checked_sub(stop.len()).ok_or(InvalidStop::TooLong { index, is_tag: false })?;
            owned.push(stop.into());
        }
        Ok(Self::compile(owned))
    }

    /// The stop at `index` in the list, such as the one in [`Chunk::stop`](crate::Chunk::stop).
    pub fn get(&self, index: usize) -> Option<&str> {
        self.0.stops.get(index).map(AsRef::as_ref)
    }

    /// How many stops there are.
    pub fn len(&self) -> usize {
        self.0.stops.len()
    }

    /// Whether there are no stops.
    pub fn is_empty(&self) -> bool {
        self.0.stops.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.stops.iter().map(AsRef::as_ref)
    }

    fn compile(stops: Vec<Box<str>>) -> Self {
        let automaton = Automaton::new(&stops.iter().map(|stop| stop.as_bytes()).collect::<Vec<_>>());
        Self(Arc::new(Compiled { stops, automaton }))
    }

    #[inline]
    pub(crate) fn automaton(&self) -> &Automaton {
        &self.0.automaton
    }
}

impl Default for Stops {
    fn default() -> Self {
        Self::compile(Vec::new())
    }
}

impl PartialEq for Stops {
    fn eq(&self, other: &Self) -> bool {
        self.0.stops == other.0.stops
    }
}

impl Eq for Stops {}

impl fmt::Debug for Stops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stops").field(&self.0.stops).finish()
    }
}
