//! Argmax: the column maxima of a few groups of blocks, then a search of the highest group alone.

use crate::error::Error;
use crate::row::{Forbidden, Row};
use crate::simd::lanes::NO_ENTRIES;
use crate::simd::level::dispatch;
use crate::simd::search::highest_vector;

const GROUPS: usize = 24;

/// The index of the first maximum, among the entries that exist and are not in `forbidden`.
#[inline(always)]
pub(crate) fn argmax(row: Row<'_>, forbidden: &Forbidden<'_>) -> Result<usize, Error> {
    let row = row.raw();
    let best = if row.mask().is_none() && forbidden.is_empty() { scan(&row) } else { scan_parts(row, forbidden) };
    best?.map(|(index, _)| index).ok_or(Error::Empty)
}

/// The first maximum and its value, if any entry exists.
#[inline(never)]
fn scan(row: &Row<'_>) -> Result<Option<(usize, f32)>, Error> {
    dispatch!(row.level, simd => {
        let group = row.blocks().div_ceil(GROUPS).max(1);
        let (block, max) = if row.is_plain() {
            row.highest_group(simd, group)?
        } else {
            let (highest, max) = highest_vector(simd, row.maxima(simd, &|_| false, group, &mut [NO_ENTRIES; GROUPS])?);
            (highest * group, max)
        };
        // This looks past the group only if `max` is the type's lowest value, standing for a masked entry.
        Ok(row.find(simd, block, max).map(|index| (index, max)))
    })
}

/// The same under a mask, which may be sparse, or a list.
#[inline(never)]
fn scan_parts(row: Row<'_>, forbidden: &Forbidden<'_>) -> Result<Option<(usize, f32)>, Error> {
    let mut best: Option<(usize, f32)> = None;
    let mut offer = |index: usize, entry: f32| {
        if best.is_none_or(|(_, max)| entry > max) {
            best = Some((index, entry));
        }
    };
    row.in_parts_if_needed(forbidden, |part, first| match part.sparse(512 / part.dtype().width()) {
        Some(sparse) => sparse.for_each(|index, entry| offer(first + index, entry)),
        None => scan(&part).map(|found| found.into_iter().for_each(|(index, entry)| offer(first + index, entry))),
    })?;
    Ok(best)
}
