//! Where to cut a list so that its highest entries reach a count or a mass: quickselect on vectors, with no sorting.
//!
//! ```text
//! kept = 0
//! loop: split the list at a pivot into above, ties and below
//!       if kept + measure(above) >= target:            go on in above
//!       else if kept + measure(above, ties) >= target: cut at the pivot
//!       else: add both to kept, and go on in below
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i32x16};

use super::lanes::{LANES, Vector, padded};
use super::level::dispatch;
use super::softmax::Softmax;

/// What each entry contributes towards the target.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Count,
    Mass(Softmax),
}

/// Keep every entry above `logit`, and the first `ties` that equal it.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub(crate) logit: f32,
    pub(crate) ties: usize,
    /// The measure of what is kept, without the last of the ties.
    pub(crate) before_last: f64,
}

/// A mass reaches a target that it misses by this fraction, so that top-p 0.8 keeps four of five equal tokens.
pub(crate) const TOLERANCE: f64 = 1e-6;

/// In a [`cut`], the miss must also be under this fraction of the next entry. In a long tail of light entries a miss of
/// [`TOLERANCE`] is chance, and no sign that the target was meant to fall between two of them.
const SLIVER: f64 = 1.0 / 256.0;

/// After this many rounds the pivots are true medians, which keeps the time linear on any input.
pub(crate) const GUESSED_ROUNDS: u32 = 32;

/// The `k`th highest of `logits`, if that many are above `-inf`. `work` is as for [`cut`].
#[inline]
pub(crate) fn kth_highest(level: Level, logits: &[f32], k: usize, work: &mut [f32]) -> Option<f32> {
    cut(level, logits, Measure::Count, k as f64, work)
        .filter(|cut| cut.before_last + 1.0 >= k as f64)
        .map(|cut| cut.logit)
}

/// The fewest highest of `logits` whose measure reaches `target`: at least one, and all if they fall short.
///
/// Entries of `-inf` do not count, and `None` means that there are no others.
#[inline(never)]
pub(crate) fn cut(level: Level, logits: &[f32], measure: Measure, target: f64, work: &mut [f32]) -> Option<Cut> {
    debug_assert!(work.len() >= 2 * (logits.len() + 2 * LANES));
    let (list, spare) = work.split_at_mut(logits.len() + 2 * LANES);
    list[..logits.len()].copy_from_slice(logits);
    dispatch!(level, simd => quickselect(simd, list, spare, logits.len(), measure, target))
}

#[inline(always)]
fn quickselect<'w, S: Simd>(
    simd: S,
    mut list: &'w mut [f32],
    mut spare: &'w mut [f32],
    mut len: usize,
    measure: Measure,
    target: f64,
) -> Option<Cut> {
    let mut kept = 0.0;
    let mut round = 0;
    while len > 0 {
        round += 1;
        let pivot = match measure {
            Measure::Count if len <= 8 * S::f32s::LEN => kth_by_counting(simd, padded(list, len), target - kept),
            _ => pivot(&list[..len], round),
        };
        let (above, ties, below) = partition(simd, list, spare, len, pivot);
        let (mass, each) = match measure {
            Measure::Count => (above as f64, 1.0),
            Measure::Mass(softmax) => (softmax.total(simd, padded(list, above)), softmax.weight(simd, pivot)),
        };
        if pivot == f32::NEG_INFINITY || (above > 0 && kept + mass >= target) {
            len = above;
            continue;
        }
        kept += mass;
        if below == 0 || kept + ties as f64 * each >= target {
            let wanted = (target - kept) / each - (TOLERANCE * target / each).min(SLIVER);
            let wanted = (wanted as usize).saturating_add(usize::from((wanted as usize as f64) < wanted));
            let ties = wanted.clamp(usize::from(kept == 0.0), ties);
            return Some(Cut { logit: pivot, ties, before_last: kept + ties.saturating_sub(1) as f64 * each });
        }
        kept += ties as f64 * each;
        (list, spare, len) = (spare, list, below);
    }
    None
}

/// The lowest of `logits` that fewer than `k` are above, leaving out `-inf` unless there is no other. As a pivot it ends
/// the search. Comparing every pair of a short list takes no branch, and so less time than a few more rounds.
#[inline(always)]
pub(crate) fn kth_by_counting<S: Simd>(simd: S, logits: &[Vector], k: f64) -> f32 {
    let mut lowest = f32x16::splat(simd, f32::INFINITY);
    let mut highest = f32x16::splat(simd, f32::NEG_INFINITY);
    for vector in logits {
        let (vector, mut above) = (f32x16::load_array_ref(simd, vector), i32x16::splat(simd, 0));
        for &other in logits.as_flattened() {
            // A lane that compares true is -1.
            above -= vector.simd_lt(other).to_vector();
        }
        let counts = above.simd_lt(k as i32) & vector.simd_gt(f32::NEG_INFINITY);
        (lowest, highest) = (counts.select(lowest.min(vector), lowest), highest.max(vector));
    }
    lowest.reduce_min().min(highest.reduce_max())
}

#[inline]
fn pivot(list: &[f32], round: u32) -> f32 {
    if round > GUESSED_ROUNDS {
        return median(list);
    }
    let [a, b, c] = guesses(list.len(), round).map(|at| list[at]);
    a.min(b).max(a.max(b).min(c))
}

/// The median, a bit at a time from the top. It takes 32 passes, but far less code than `select_nth_unstable`.
#[cold]
fn median(list: &[f32]) -> f32 {
    const SIGN: u32 = 1 << 31;
    // Keys are in the order of the values.
    let key = |x: f32| if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | SIGN };
    let is_not_past = |trial: &u32| list.iter().filter(|&&x| key(x) < *trial).count() <= list.len() / 2;
    let found = (0..32).rev().fold(0, |found, bit| Some(found | 1 << bit).filter(is_not_past).unwrap_or(found));
    f32::from_bits(if found & SIGN == 0 { !found } else { found & !SIGN })
}

/// Three places in a list, spread out by the golden ratio.
#[inline]
pub(crate) fn guesses(len: usize, round: u32) -> [usize; 3] {
    [0, 1, 2].map(|i| ((u64::from((3 * round + i).wrapping_mul(0x9e37_79b9)) * len as u64) >> 32) as usize)
}

/// Keeps the entries above `pivot` in `list`, and moves those between `-inf` and it to `spare`, each in their order.
/// Returns how many are above, equal and below.
#[inline(always)]
fn partition<S: Simd>(simd: S, list: &mut [f32], spare: &mut [f32], len: usize, pivot: f32) -> (usize, usize, usize) {
    let width = S::f32s::LEN;
    padded(list, len);
    let (mut above, mut ties, mut below) = (0, 0, 0);
    for at in (0..len).step_by(width) {
        let logits = S::f32s::from_slice(simd, &list[at..at + width]);
        let higher = logits.simd_gt(pivot);
        let lower = logits.simd_lt(pivot) & logits.simd_gt(f32::NEG_INFINITY);
        above = append(list, above, logits, higher);
        below = append(spare, below, logits, lower);
        ties += logits.simd_eq(pivot).to_bitmask().count_ones() as usize;
    }
    (above, ties, below)
}

/// Writes the chosen lanes to `list` from `len` on, and returns its new length. It needs room for a whole vector.
#[inline(always)]
fn append<S: Simd, V: SimdBase<S>>(list: &mut [V::Element], len: usize, lanes: V, chosen: V::Mask) -> usize {
    let count = chosen.to_bitmask().count_ones() as usize;
    if count > 0 {
        lanes.compress(chosen).store_slice(&mut list[len..len + V::LEN]);
    }
    len + count
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    #[test]
    fn the_median_is_the_middle_of_the_sorted_list() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 1..200 {
            let choices = [f32::NEG_INFINITY, -0.0, 0.0, rng.f32(), rng.f32() * -1e9, rng.f32() * 1e-40, f32::MAX];
            let mut list: Vec<f32> = (0..len).map(|_| choices[rng.usize(..=len % 7)]).collect();
            let found = super::median(&list);
            list.sort_by(f32::total_cmp);
            assert_eq!(found.to_bits(), list[len / 2].to_bits(), "{list:?}");
        }
    }
}
