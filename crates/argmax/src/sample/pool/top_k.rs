//! Top-k over an unread row.
//!
//! Each column maximum is a distinct token, so k tokens reach the k-th highest bound, and only the blocks that reach it
//! are read. If adjustments have lowered some of those tokens, a lower bound is tried.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::list::TokenList;
use super::unread::UnreadRow;
use crate::simd::lanes::{LANES, Vector};
use crate::simd::level::dispatch;
use crate::simd::search::count_reaching;
use crate::simd::select::{Measure, kth_by_counting, kth_highest};

/// Up to this many tokens are quicker to adjust one by one than in a copy of each of their blocks.
const FEW: usize = 1024;

/// Replaces `list` with the best `k` of the tokens whose logit is at least `floor`.
#[inline(always)]
pub(crate) fn collect_top_k(row: &mut UnreadRow<'_>, k: usize, floor: f32, list: &mut TokenList<'_>) {
    collect_at_least(row, k, floor, list);
    if list.len() > k {
        list.keep_best(Measure::Count, k as f64);
    }
}

/// As [`collect_top_k`], but the list may have some of the next best tokens too.
#[inline(never)]
pub(super) fn collect_at_least(row: &mut UnreadRow<'_>, k: usize, floor: f32, list: &mut TokenList<'_>) {
    let adjustments = row.logits.adjustments;
    // If no logit rises, then those that reach a floor after the adjustments reached it before them.
    let may_adjust_last = !adjustments.is_empty() && !adjustments.may_rise() && row.logits.ceiling.is_none();
    // Penalties tend to fall on likely tokens, and a second try costs more than a longer first list.
    let mut rank = k + k.min(adjustments.count() / 4);
    dispatch!(row.level(), simd => loop {
        let guess = bound_of_rank(simd, row.columns(), rank, floor, list).map_or(floor, |bound| bound.max(floor));
        let adjust_last = may_adjust_last && rank <= FEW;
        row.collect_with(simd, !adjust_last, guess, list);
        if adjust_last {
            list.adjust(&row.logits, guess);
        }
        if list.len() >= k || guess == floor {
            break;
        }
        rank = rank.saturating_add(k - list.len()).saturating_mul(3) / 2;
    });
}

/// A logit that at least `rank` of `bounds` reach, and not many more, or `None` if that could not be above `floor`. This
/// uses `list` as working memory.
#[inline(always)]
fn bound_of_rank<S: Simd>(
    simd: S,
    bounds: &[Vector],
    rank: usize,
    floor: f32,
    list: &mut TokenList<'_>,
) -> Option<f32> {
    if rank > bounds.len() * LANES || (floor > f32::MIN && count_reaching(simd, bounds, floor.next_up()) < rank) {
        return None;
    }
    // Selecting among all the bounds would cost more than the few extra tokens that merging them lets through.
    // Blocks that are far apart are merged, since the best tokens of a real row tend to be neighbours.
    let merged = (rank / 2).clamp(1, bounds.len());
    let (room, work) = list.working_memory();
    let room = &mut room.as_chunks_mut::<LANES>().0[..merged];
    room.copy_from_slice(&bounds[..merged]);
    for bounds in bounds[merged..].chunks(merged) {
        for (max, bounds) in room.iter_mut().zip(bounds) {
            f32x16::load_array_ref(simd, bounds).max(*max).store_array(max);
        }
    }
    // For a few tokens this saves fetching quickselect's code, which takes longer than running it.
    if merged <= 2 {
        return Some(kth_by_counting(simd, room, rank as f64));
    }
    kth_highest(simd.level(), room.as_flattened(), rank, work)
}
