//! From bytes to text: joining characters, and finding stops.

mod automaton;
mod matcher;
mod short;
mod stops;
mod utf8;

pub(crate) use self::automaton::{Automaton, ROOT, State};
pub use self::matcher::Matcher;
pub(crate) use self::short::Short;
pub(crate) use self::stops::MAX_BYTES;
pub use self::stops::{InvalidStop, Stops};
pub(crate) use self::utf8::{Decoder, REPLACEMENT, Step};
