//! The public view of a row.

use alloc::vec::Vec;
use core::fmt;

use crate::dtype::{DType, Logit};
use crate::error::{Error, require};
use crate::reduce::{self, Scored};
use crate::row::{Forbidden, Quantization, Row};
use crate::simd::level;

/// The index of the first maximum of `row`. Short for `Logits::new(row).argmax()`.
///
/// `-0.0` equals `0.0`, and the infinities are ordinary values.
///
/// ```
/// assert_eq!(inferkit_argmax::argmax(&[0.5_f32, 2.0, 2.0]), Ok(1));
/// ```
///
/// # Errors
///
/// [`Error::Empty`] for an empty row, and [`Error::Nan`] with the index of the first NaN.
#[inline]
pub fn argmax<T: Logit>(row: &[T]) -> Result<usize, Error> {
    Logits::new(row).argmax()
}

/// A borrowed row of logits of any type, and which of its entries count. The row is never copied or converted whole.
///
/// An entry that is truncated, masked, forbidden or skipped does not exist for any operation, even if it is NaN. A
/// row may have up to `u32::MAX` entries; operations on a longer one give [`Error::TooLong`].
///
/// ```
/// use inferkit_argmax::Logits;
///
/// let row = [1.0_f32, 5.0, 3.0, 9.0]; // three tokens, and padding
/// let logits = Logits::new(&row).truncate(3);
/// assert_eq!((logits.argmax(), logits.forbid(&[1]).argmax()), (Ok(1), Ok(2)));
/// ```
#[derive(Clone, Copy)]
pub struct Logits<'a> {
    /// With no mask yet, so that its length, which sizes the working memory, does not depend on one.
    pub(crate) row: Row<'a>,
    mask: Option<&'a [u32]>,
    pub(crate) forbidden: Forbidden<'a>,
    /// Whether it was given a third mask or list, for which there is no room.
    is_overfilled: bool,
}

impl<'a> Logits<'a> {
    /// Borrows a typed row.
    #[inline]
    pub fn new<T: Logit>(row: &'a [T]) -> Self {
        Self::of(T::DTYPE, T::bytes(row))
    }

    /// Borrows a raw buffer, in native byte order and at any alignment.
    ///
    /// # Errors
    ///
    /// [`Error::BufferLength`] if the buffer is not a whole number of entries.
    pub fn from_bytes(dtype: DType, bytes: &'a [u8]) -> Result<Self, Error> {
        if !bytes.len().is_multiple_of(dtype.width()) {
            return Err(Error::BufferLength { dtype, len: bytes.len() });
        }
        Ok(Self::of(dtype, bytes))
    }

    #[inline]
    fn of(dtype: DType, bytes: &'a [u8]) -> Self {
        Self {
            row: Row::new(level::detect(), dtype, bytes),
            mask: None,
            forbidden: Forbidden::NONE,
            is_overfilled: false,
        }
    }

    /// Leaves out the padding after the first `vocab` entries. Beyond the row's length it does nothing.
    #[inline]
    #[must_use]
    pub fn truncate(mut self, vocab: usize) -> Self {
        self.row = self.row.truncated(vocab);
        self
    }

    /// Allows only the tokens in a grammar mask: token `i` is bit `i % 32` of word `i / 32`.
    ///
    /// Tokens past the end of the mask are forbidden. After a second call a token must be in both masks. After a third,
    /// operations give [`Error::TooManyMasks`].
    #[inline]
    #[must_use]
    pub fn allow(mut self, mask: &'a [u32]) -> Self {
        match (self.mask, self.forbidden.mask) {
            (None, _) => self.mask = Some(mask),
            (_, None) => self.forbidden.mask = Some(mask),
            _ => self.is_overfilled = true,
        }
        self
    }

    /// Forbids a list of tokens, in any order, on top of the mask. A second list adds to the first. After a third that
    /// is not empty, operations give [`Error::TooManyMasks`].
    ///
    /// Tokens outside the row are ignored. The methods of `Logits` read the list once for every 32,768 entries, so give
    /// them thousands of tokens through [`allow`](Self::allow) instead. A [`Sampler`](crate::Sampler) makes that mask itself.
    #[inline]
    #[must_use]
    pub fn forbid(mut self, tokens: &'a [u32]) -> Self {
        match self.forbidden.lists.iter_mut().find(|list| list.is_empty()) {
            Some(list) => *list = tokens,
            None => self.is_overfilled |= !tokens.is_empty(),
        }
        self
    }

    /// Treats NaN as forbidden instead of as an error.
    #[inline]
    #[must_use]
    pub fn skip_nan(mut self) -> Self {
        self.row.skip_nan = true;
        self
    }

    /// Reads each entry `x` of an integer row as `(x - zero_point) * scale`, in `f32`. This replaces an earlier call.
    ///
    /// # Errors
    ///
    /// [`Error::NotQuantized`] for a row of floats, and [`Error::OutOfRange`] unless `scale` is finite and above 0.
    pub fn dequantize(mut self, scale: f32, zero_point: i32) -> Result<Self, Error> {
        if !self.row.dtype().is_integer() {
            return Err(Error::NotQuantized { dtype: self.row.dtype() });
        }
        require(scale > 0.0 && scale.is_finite(), "scale", scale, "finite and above 0")?;
        self.row.quantization = Quantization { zero_point: zero_point as f32, scale };
        Ok(self)
    }

    /// The index of the first maximum. `-0.0` equals `0.0`, and the infinities are ordinary values.
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] if no entry is allowed, and [`Error::Nan`] with the index of the first NaN that is.
    #[inline]
    pub fn argmax(self) -> Result<usize, Error> {
        reduce::argmax(self.checked()?, &self.forbidden)
    }

    /// Replaces the contents of `out` with the best `k` entries, best first, or with all if there are fewer.
    ///
    /// Ties go to the lower index, and the infinities are ordinary values. `out` doubles as working memory, so it grows
    /// to a few times `k`; keep it between calls, and they allocate nothing.
    ///
    /// # Errors
    ///
    /// As for [`argmax`](Self::argmax), even when `k` is 0. `out` is then empty.
    pub fn top_k(self, k: usize, out: &mut Vec<Scored>) -> Result<(), Error> {
        out.clear();
        if k == 0 {
            return self.argmax().map(drop);
        }
        reduce::top_k(self.checked()?, &self.forbidden, k, out).inspect_err(|_| out.clear())
    }

    /// `ln` of the sum of `exp` of the entries, so that a token's log-probability is its logit minus this.
    ///
    /// It is `+inf` if an entry is, and `-inf` if all are.
    ///
    /// # Errors
    ///
    /// As for [`argmax`](Self::argmax).
    pub fn log_sum_exp(self) -> Result<f32, Error> {
        reduce::log_sum_exp(self.checked()?, &self.forbidden)
    }

    /// One logit, dequantized, or `None` if it is forbidden or outside the row. NaN is returned unless it is skipped.
    ///
    /// It is also `None` where other operations give [`Error::TooLong`] or [`Error::TooManyMasks`].
    pub fn get(self, token: u32) -> Option<f32> {
        self.checked().ok()?.get(token as usize).filter(|_| !self.forbidden.contains(token))
    }

    /// The row under its first mask and no longer than its second, once it is known that every index fits a `u32`.
    #[inline]
    pub(crate) fn checked(&self) -> Result<Row<'a>, Error> {
        u32::try_from(self.row.len()).map_err(|_| Error::TooLong { len: self.row.len() })?;
        if self.is_overfilled {
            return Err(Error::TooManyMasks);
        }
        let row = self.forbidden.mask.map_or(self.row, |second| self.row.with_mask(second));
        Ok(self.mask.map_or(row, |mask| row.with_mask(mask)))
    }
}

impl fmt::Debug for Logits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Logits")
            .field("dtype", &self.row.dtype())
            .field("len", &self.row.len())
            .field("masked", &self.mask.is_some())
            .field("forbidden", &self.forbidden.listed())
            .field("skip_nan", &self.row.skip_nan)
            .finish_non_exhaustive()
    }
}
