//! Questions about a short list of `f32`: a block, or a row's peaks.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::format::LANES;
use crate::peaks::{NO_PEAKS, Peaks};

/// The first NaN in `logits`, which are whole vectors.
#[inline(always)]
pub(crate) fn first_nan<S: Simd>(simd: S, logits: &[f32]) -> Option<usize> {
    for (i, vector) in logits.as_chunks::<LANES>().0.iter().enumerate() {
        let nan = f32x16::load_array_ref(simd, vector).is_nan();
        if nan.any_true() {
            return Some(i * LANES + nan.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}

/// The maximum of each column of `logits`, which are whole vectors with no NaN.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, logits: &[f32]) -> f32x16<S> {
    let mut max = [f32x16::load_array(simd, NO_PEAKS); 4];
    let (fours, rest) = logits.as_chunks::<LANES>().0.as_chunks::<4>();
    for four in fours {
        for i in 0..4 {
            max[i] = max[i].max(four[i]);
        }
    }
    for vector in rest {
        max[0] = max[0].max(*vector);
    }
    max[0].max(max[1]).max(max[2].max(max[3]))
}

/// The first of `logits`, which are whole vectors, that is at least `floor`.
#[inline(always)]
pub(crate) fn first_reaching<S: Simd>(simd: S, logits: &[f32], floor: f32) -> Option<usize> {
    for (i, vector) in logits.as_chunks::<LANES>().0.iter().enumerate() {
        let reached = f32x16::load_array_ref(simd, vector).simd_ge(floor);
        if reached.any_true() {
            return Some(i * LANES + reached.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}

/// The first of `peaks` that holds their maximum, and that maximum.
#[inline(always)]
pub(crate) fn highest<S: Simd>(simd: S, peaks: &[Peaks]) -> (usize, f32) {
    let max = columns(simd, peaks.as_flattened()).reduce_max();
    (first_reaching(simd, peaks.as_flattened(), max).unwrap_or(0) / LANES, max)
}

/// One bit for each of up to 64 vectors of `logits`, set where an entry is at least `floor`.
#[inline(always)]
pub(crate) fn vectors_reaching<S: Simd>(simd: S, logits: &[f32], floor: f32) -> u64 {
    let mut bits = 0;
    for vector in logits.as_chunks::<LANES>().0.iter().rev() {
        bits = bits << 1 | u64::from(f32x16::load_array_ref(simd, vector).simd_ge(floor).any_true());
    }
    bits
}
