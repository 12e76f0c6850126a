//! What can go wrong.

use alloc::format;
use alloc::string::String;
use core::fmt::Debug;

use crate::dtype::DType;

/// Why a row or a setting was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The row has no entries, or none that is allowed.
    #[error("there is no token to choose: the row is empty, or every entry is forbidden")]
    Empty,
    /// An allowed entry is NaN.
    #[error("logit {index} is NaN; a logit must be a number, unless skip_nan() leaves it out")]
    Nan {
        /// The first such entry.
        index: usize,
    },
    /// An allowed entry is `+inf`, which gives a [`Sampler`](crate::Sampler) no distribution.
    #[error("logit {index} is +inf; sampling needs logits that are finite or -inf")]
    #[non_exhaustive]
    Infinite {
        /// The first such entry.
        index: usize,
    },
    /// A raw buffer ends in the middle of an entry.
    #[error("a buffer of {len} bytes is no row of {dtype}: its length must be a multiple of {}", dtype.width())]
    #[non_exhaustive]
    BufferLength {
        /// The type that the buffer was said to hold.
        dtype: DType,
        /// Its length in bytes.
        len: usize,
    },
    /// A row has more entries than a `u32` can number.
    #[error("the row has {len} entries; the most is {}", u32::MAX)]
    #[non_exhaustive]
    TooLong {
        /// Its length in entries.
        len: usize,
    },
    /// A row was given three masks, or three lists of forbidden tokens.
    #[error(
        "the row was given a third mask or list; it takes two for allow() and two for forbid(), so join the others"
    )]
    TooManyMasks,
    /// [`dequantize`](crate::Logits::dequantize) was called on a row of floats.
    #[error("a row of {dtype} cannot be dequantized; only i16, u16, i8 and u8 can")]
    #[non_exhaustive]
    NotQuantized {
        /// The row's type.
        dtype: DType,
    },
    /// A setting or an argument is outside its range.
    #[error("{name} is {found}; it must be {valid}")]
    #[non_exhaustive]
    OutOfRange {
        /// The setting, as its method or parameter is named.
        name: &'static str,
        /// The value that it was given.
        found: String,
        /// The values that it may have, in words.
        valid: &'static str,
    },
    /// [`Sampling::validate`](crate::Sampling::validate) found a token that the model does not have.
    #[error("{} names token {token}; a token must be below the vocabulary's size, {vocabulary}", fields.unwrap_or(name))]
    #[non_exhaustive]
    UnknownToken {
        /// The setting, as its method is named.
        name: &'static str,
        /// The JSON fields that feed it, if any of the settings were read from JSON. The message then names these.
        fields: Option<&'static str>,
        /// The token that it names.
        token: u32,
        /// The number of tokens that the model has.
        vocabulary: usize,
    },
}

/// `Ok` if `holds`, and otherwise [`Error::OutOfRange`].
#[inline]
pub(crate) fn require(holds: bool, name: &'static str, found: impl Debug, valid: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, found: format!("{found:?}"), valid }) }
}
