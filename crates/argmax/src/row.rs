//! From a row's bytes to blocks of `f32`: the types of entry, masks, and the one pass that reads every entry.
//!
//! This layer has every method of [`Row`]. The layers above take a `Row` as an argument.

mod forbidden;
mod format;
mod mask;
mod maxima;
mod view;

pub(crate) use self::forbidden::{Forbidden, clear};
pub(crate) use self::mask::{MaskWord, PART, SparseMask};
#[cfg(test)]
pub(crate) use self::view::BLOCKS_READ;
pub(crate) use self::view::{Quantization, Row, count_read};
