//! What the sampler is given for one token.

use crate::error::Error;
use crate::row::{Forbidden, MaskWord, Row};
use crate::sample::adjust::Adjustments;

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    /// Under the caller's mask.
    pub(crate) row: Row<'a>,
    pub(crate) forbidden: &'a Forbidden<'a>,
    /// The request's `allow_only`.
    pub(crate) allowed: Option<&'a [MaskWord]>,
    pub(crate) adjustments: Adjustments<'a>,
    /// The row's length before a short mask ends it. Memory is sized by this, so that it does not depend on the mask.
    pub(crate) capacity: usize,
}

impl<'a> Input<'a> {
    /// The row as the caller gave it, without the request's adjustments and allowed tokens.
    #[inline]
    pub(crate) fn raw(&self) -> Self {
        Self { adjustments: Adjustments::NONE, allowed: None, ..*self }
    }

    /// The row under one mask, kept in `words`, that also applies `forbidden` and `allowed`.
    #[inline(always)]
    pub(crate) fn masked(&self, words: &'a mut [u32]) -> Row<'a> {
        if self.forbidden.is_empty() && self.allowed.is_none() {
            return self.row;
        }
        self.row.restricted(self.allowed, |words| self.forbidden.apply(0, words), words)
    }
}

/// Refuses a row whose maximum is infinite. `argmax` finds the first maximum.
#[inline]
pub(crate) fn check_max(max: f32, argmax: impl FnOnce() -> usize) -> Result<(), Error> {
    match max {
        f32::NEG_INFINITY => Err(Error::Empty),
        f32::INFINITY => Err(Error::Infinite { index: argmax() }),
        _ => Ok(()),
    }
}
