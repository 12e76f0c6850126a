#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod format;
mod quoted;
mod reply;
mod stream;
mod vocabulary;

#[cfg(feature = "std")]
pub use format::CStrRing;
pub use format::{
    Braced, ByteSize, DivideByZero, ParseSizeError, PrettyCount, PrettySize, Split, braced, div_round_up, pretty_count,
    pretty_size, split,
};
#[cfg(feature = "fs")]
pub use format::{ReadError, read_file};
#[cfg(feature = "regex")]
pub use format::{SplitRegex, split_regex};
pub use reply::{Chunk, Delta, Finish, Opening, Part, Parts, Reply, Tags, TextStream};
pub use stream::{InvalidStop, Matcher, Stops};
#[cfg(feature = "json")]
pub use vocabulary::InvalidVocabulary;
pub use vocabulary::{Piece, Vocabulary};
