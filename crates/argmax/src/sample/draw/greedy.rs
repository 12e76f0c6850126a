//! The best token after the adjustments, in memory that does not grow with the row.
//!
//! With no adjustments it is the row's argmax. With some, the row is taken in parts of a fixed size: the pass bounds a
//! part, and only blocks whose bound beats the best logit so far are read again with their adjustments.

use crate::error::Error;
use crate::reduce::argmax;
use crate::row::{Forbidden, Row};
use crate::sample::adjust::Adjustments;
use crate::sample::pool::{AdjustedRow, Input, Memory, SPARSE, UnreadRow, check_max, grow};
use crate::simd::lanes::{Buffer, Vector};

/// A list of forbidden tokens up to this long is read again for each part of the row. A longer one becomes a mask.
const SHORT_LIST: usize = 256;

#[inline(never)]
pub(crate) fn greedy(input: &Input<'_>, memory: &mut Memory) -> Result<u32, Error> {
    if !input.adjustments.is_empty() {
        memory.fit_part();
    }
    let (mut row, mut forbidden) = (input.row, input.forbidden);
    if forbidden.listed() > SHORT_LIST || input.allowed.is_some() {
        grow(&mut memory.words, input.capacity.div_ceil(32), 0);
        (row, forbidden) = (input.masked(&mut memory.words), &Forbidden::NONE);
    }
    let (best, max) = if input.adjustments.is_empty() {
        argmax(row, forbidden).map(|best| (best, row.read(best)))?
    } else {
        best_adjusted(row, forbidden, input.adjustments, &mut memory.bounds, &mut memory.buffers[0])?
    };
    check_max(max, || best)?;
    Ok(best as u32)
}

/// The first maximum and its logit, which is `-inf` if no token is left.
fn best_adjusted(
    row: Row<'_>,
    forbidden: &Forbidden<'_>,
    adjustments: Adjustments<'_>,
    bounds: &mut [Vector],
    buffers: &mut [Buffer; 2],
) -> Result<(usize, f32), Error> {
    let (mut best, mut max) = (0, f32::NEG_INFINITY);
    row.for_each_part(forbidden, |part, first| {
        let adjusted = AdjustedRow::new(part, first, adjustments, buffers);
        if let Some(sparse) = part.sparse(SPARSE) {
            let hidden = |index: usize| adjusted.forbids(index);
            return sparse.for_each_hiding(hidden, |index, logit| {
                let logit = adjusted.adjust(index, logit);
                if logit > max {
                    (best, max) = (first + index, logit);
                }
            });
        }
        let mut part = UnreadRow::new(adjusted, bounds, max);
        part.scan(max)?;
        if part.max > max {
            (best, max) = (first + part.argmax(), part.max);
        }
        Ok(())
    })?;
    Ok((best, max))
}
