//! From logits to weights: `exp` and `ln`, with the same bits on every CPU.
//!
//! Only additions, multiplications and divisions are used, none of them fused, and every sum is taken in one order.
//! [`Rough`] weights are the exception, and no result depends on their bits.

use core::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, u32x16};

use crate::format::LANES;
use crate::mask::{BlockMask, masked};
use crate::row::BLOCK;

/// A weight is `exp((logit - max) / temperature)`: exactly 1 for the best token, and 0 below about `2^-125`.
#[derive(Clone, Copy)]
pub(crate) struct Weights<const ROUGH: bool = false> {
    max: f32,
    /// From a difference of logits to a power of two.
    scale: f32,
}

/// Weights at about half the cost, from a shorter polynomial that is fused where the CPU can do that.
pub(crate) type Rough = Weights<true>;

impl Rough {
    /// The most that a rough weight differs from the full one, as a fraction of either.
    pub(crate) const ERROR: f64 = 8e-5;

    /// At least the rough weight of any logit up to these: straight lines between the powers of two, raised a little.
    #[inline(always)]
    pub(crate) fn ceiling<S: Simd>(self, logits: f32x16<S>) -> f32x16<S> {
        let power: i32x16<S> = (at_least((logits - self.max) * self.scale, -100.0) * (1 << 23) as f32).to_int();
        (power + 1.001_f32.to_bits().cast_signed()).bitcast()
    }
}

impl Weights {
    /// `max` is finite, and `temperature` is positive.
    pub(crate) fn new(max: f32, temperature: f32) -> Self {
        Self { max, scale: ((LOG2_E / f64::from(temperature)) as f32).min(f32::MAX) }
    }

    /// The lowest logit whose weight is at least `weight`, which is in `0..=1`, and above zero.
    pub(crate) fn floor(self, weight: f64) -> f32 {
        let power = if weight > 0.0 { (ln(weight) * LOG2_E).max(-125.0) } else { -125.0 };
        let exact = f64::from(self.max) + power / f64::from(self.scale);
        let near = exact as f32;
        if f64::from(near) < exact { near.next_up() } else { near }
    }

    pub(crate) fn rough(self) -> Rough {
        Rough { max: self.max, scale: self.scale }
    }
}

impl<const ROUGH: bool> Weights<ROUGH> {
    /// The weights of logits that are at most `max`.
    #[inline(always)]
    pub(crate) fn of<S: Simd>(self, logits: f32x16<S>) -> f32x16<S> {
        self.of_each([logits])[0]
    }

    /// As [`Self::of`], a step at a time across several vectors. Taken one after another, their long chains of
    /// dependent instructions fill the CPU's queues and leave its units half idle.
    #[inline(always)]
    fn of_each<S: Simd, const N: usize>(self, mut x: [f32x16<S>; N]) -> [f32x16<S>; N] {
        // Adding this rounds to a whole number, and leaves that number plus 126 in the low bits.
        const ROUND: f32 = (3 << 22) as f32 + 126.0;
        // 2^(x + 1) on -0.5..=0.5, fitted for the least relative error (9e-8) that leaves it exact at 0. Being above 1,
        // it never makes a subnormal product, which some CPUs are slow at and others flush to zero.
        const TWICE: [f32; 6] = [2.0, 1.386_294, 0.480_444_85, 0.111_014_67, 0.019_343_026, 0.002_652_945_5];
        // The same in four terms, to within 7.5e-5.
        const ROUGHLY_TWICE: [f32; 4] = [1.999_856_1, 1.386_521_9, 0.485_222_34, 0.110_343_38];
        let terms: &[f32] = if ROUGH { &ROUGHLY_TWICE } else { &TWICE };
        let (mut rounded, mut y) = (x, [f32x16::splat(x[0].simd, terms[terms.len() - 1]); N]);
        for x in &mut x {
            *x = at_least((*x - self.max) * self.scale, -126.0);
        }
        for i in 0..N {
            rounded[i] = x[i] + ROUND;
            x[i] -= rounded[i] - ROUND;
        }
        for &term in terms.iter().rev().skip(1) {
            for i in 0..N {
                y[i] = if ROUGH { y[i].mul_add(x[i], term) } else { y[i] * x[i] + term };
            }
        }
        for i in 0..N {
            y[i] *= (rounded[i].bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>();
        }
        y
    }

    /// The total weight of `logits`, which are whole vectors: in `f32` down a block's columns, and in `f64` from there.
    #[inline(always)]
    pub(crate) fn total<S: Simd>(self, simd: S, logits: &[f32]) -> f64 {
        let mut total = f64x8::splat(simd, 0.0);
        for block in logits.chunks(BLOCK) {
            let (low, high) = self.columns(simd, block, None).widen();
            total += low + high;
        }
        total.reduce_sum()
    }

    /// The weight of each column of up to a block of `logits`, which are whole vectors.
    #[inline(always)]
    pub(crate) fn columns<S: Simd>(self, simd: S, logits: &[f32], mask: Option<&BlockMask>) -> f32x16<S> {
        // Eight at once is fastest even on AVX2, where they spill. The order of the additions is the same.
        match S::f32s::LEN {
            8.. => self.columns_by::<S, 8>(simd, logits, mask),
            _ => self.columns_by::<S, 2>(simd, logits, mask),
        }
    }

    #[inline(always)]
    fn columns_by<S: Simd, const N: usize>(self, simd: S, logits: &[f32], mask: Option<&BlockMask>) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        let (batches, rest) = logits.as_chunks::<LANES>().0.as_chunks::<N>();
        for (at, batch) in batches.iter().enumerate() {
            let mut vectors = [sum; N];
            for i in 0..N {
                vectors[i] = masked(f32x16::load_array(simd, batch[i]), mask, at * N + i);
            }
            for weights in self.of_each(vectors) {
                sum += weights;
            }
        }
        for (i, vector) in rest.iter().enumerate() {
            sum += self.of(masked(f32x16::load_array_ref(simd, vector), mask, batches.len() * N + i));
        }
        sum
    }

    /// Writes the weights of `logits`, which are whole vectors, to `out`, and returns their total, all in `f64`.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(self, simd: S, logits: &[f32], out: &mut [f32]) -> f64 {
        let mut total = f64x8::splat(simd, 0.0);
        for (vector, out) in logits.as_chunks::<LANES>().0.iter().zip(out.as_chunks_mut::<LANES>().0) {
            let weights = self.of(f32x16::load_array_ref(simd, vector));
            weights.store_array(out);
            let (low, high) = weights.widen();
            total += low + high;
        }
        total.reduce_sum()
    }
}

/// `x.max(floor)`, where neither is above zero. As an integer operation it stays off the busy floating-point units.
#[inline(always)]
fn at_least<S: Simd>(x: f32x16<S>, floor: f32) -> f32x16<S> {
    x.bitcast::<u32x16<S>>().min(floor.to_bits()).bitcast()
}

/// The natural logarithm of a positive, normal `x`, to within 1e-15 or so.
pub(crate) fn ln(x: f64) -> f64 {
    // x = 2^exponent * mantissa, with the mantissa between 1/sqrt(2) and sqrt(2).
    let exponent = (x.to_bits().cast_signed() - (SQRT_2 / 2.0).to_bits().cast_signed()) >> 52;
    let mantissa = f64::from_bits((x.to_bits().cast_signed() - (exponent << 52)).cast_unsigned());
    // ln(mantissa) = 2 artanh(s), by its series.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let series = (0..9).rev().fold(0.0, |sum, k| sum * (s * s) + 2.0 / f64::from(2 * k + 1));
    exponent as f64 * LN_2 + s * series
}
