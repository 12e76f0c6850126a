//! From logits to weights, which are softmax's numerators: `exp((logit - max) / temperature)`.

use core::f64::consts::LOG2_E;
use core::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, f64x8, i32x16};

use super::blend::{BlockMask, masked};
use super::exp::{Exact, Exp, at_least};
use super::lanes::{DEPTH, Vector};
use super::level::dispatch;
use super::ln::ln;

/// Gives the weight of any logit up to a maximum: exactly 1 at the maximum, and 0 below about `2^-125`.
#[derive(Clone, Copy)]
pub(crate) struct Softmax<E: Exp = Exact> {
    max: f32,
    /// What is subtracted from each logit: `max`, unless that is next to zero.
    origin: f32,
    /// From a difference of logits to a power of two.
    scale: f32,
    exp: PhantomData<E>,
}

impl Softmax {
    #[inline(always)]
    pub(crate) fn new(max: f32, temperature: f32) -> Self {
        debug_assert!(temperature > 0.0);
        let scale = ((LOG2_E / f64::from(temperature)) as f32).min(f32::MAX);
        Self { max, origin: max, scale, exp: PhantomData }.with_max(max)
    }

    /// At the same temperature, for logits up to `max`.
    #[inline(always)]
    pub(crate) fn with_max(self, max: f32) -> Self {
        debug_assert!(max.is_finite());
        // Only next to zero can `logit - max` be subnormal, which some CPUs multiply a hundred times more slowly. Moving
        // the origin by so little changes no weight.
        let tiny = 1.0 / (1u64 << 60) as f32 / self.scale;
        Self { max, origin: if max.abs() < tiny { 2.0 * tiny } else { max }, ..self }
    }

    /// The same weights, worked out another way.
    #[inline(always)]
    pub(crate) fn using<E: Exp>(self) -> Softmax<E> {
        Softmax { max: self.max, origin: self.origin, scale: self.scale, exp: PhantomData }
    }

    /// Writes the weights of `logits` to `out`.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(self, simd: S, logits: &[Vector], out: &mut [Vector]) {
        let out = &mut out[..logits.len()];
        let ((batches, rest), (out_batches, out_rest)) = (logits.as_chunks::<4>(), out.as_chunks_mut::<4>());
        for (batch, out) in batches.iter().zip(out_batches) {
            let mut vectors = [f32x16::splat(simd, 0.0); 4];
            for i in 0..4 {
                vectors[i] = f32x16::load_array(simd, batch[i]);
            }
            for (weights, out) in self.weights_of_each(vectors).iter().zip(out) {
                weights.store_array(out);
            }
        }
        for (vector, out) in rest.iter().zip(out_rest) {
            self.weights(f32x16::load_array_ref(simd, vector)).store_array(out);
        }
    }
}

impl<E: Exp> Softmax<E> {
    #[inline(always)]
    pub(crate) fn max(self) -> f32 {
        self.max
    }

    #[inline(always)]
    pub(super) fn scale(self) -> f32 {
        self.scale
    }

    /// The lowest logit whose weight is at least `weight`, which is at most 1. For 0, the lowest that has any weight.
    #[inline(always)]
    pub(crate) fn floor(self, weight: f64) -> f32 {
        self.floor_of_power(if weight > 0.0 { ln(weight) * LOG2_E } else { -125.0 })
    }

    /// The lowest logit whose weight is at least `2^power`.
    #[inline(always)]
    pub(crate) fn floor_of_power(self, power: f64) -> f32 {
        round_up(f64::from(self.max) + power / f64::from(self.scale))
    }

    /// One logit's weight.
    #[inline(always)]
    pub(crate) fn weight<S: Simd>(self, simd: S, logit: f32) -> f64 {
        self.weights(f32x16::splat(simd, logit))[0].into()
    }

    /// The weights of logits that are at most `max`.
    #[inline(always)]
    pub(crate) fn weights<S: Simd>(self, logits: f32x16<S>) -> f32x16<S> {
        self.weights_of_each([logits])[0]
    }

    /// The base 2 logarithms of the weights, or -126 where they are lower.
    #[inline(always)]
    pub(crate) fn powers<S: Simd>(self, logits: f32x16<S>) -> f32x16<S> {
        at_least((logits - self.origin) * self.scale, -126.0)
    }

    /// An upper bound on the weight, exact or rough, of any logit up to these, and above `2^-100` at most 7% too high.
    ///
    /// Adding `t 2^23` to the bits of 1.0 gives straight lines between the powers of two, which lie above `2^t`. Starting
    /// from 1.001 covers the errors of the polynomials.
    #[inline(always)]
    pub(crate) fn ceiling<S: Simd>(self, logits: f32x16<S>) -> f32x16<S> {
        let power: i32x16<S> = (at_least((logits - self.origin) * self.scale, -100.0) * (1 << 23) as f32).to_int();
        (power + 1.001_f32.to_bits().cast_signed()).bitcast()
    }

    #[inline(always)]
    fn weights_of_each<S: Simd, const N: usize>(self, mut logits: [f32x16<S>; N]) -> [f32x16<S>; N] {
        for logits in &mut logits {
            *logits -= self.origin;
        }
        E::of_each(logits, self.scale)
    }

    /// The total weight of `logits`, summed in `f32` down a block's columns and in `f64` from there.
    #[inline(always)]
    pub(crate) fn total<S: Simd>(self, simd: S, logits: &[Vector]) -> f64 {
        let mut total = f64x8::splat(simd, 0.0);
        for block in logits.chunks(DEPTH) {
            total += widened(self.column_sums(simd, block, None));
        }
        total.reduce_sum()
    }

    /// The same from outside a kernel.
    #[inline(never)]
    pub(crate) fn total_at(self, level: Level, logits: &[Vector]) -> f64 {
        dispatch!(level, simd => self.total(simd, logits))
    }

    /// The weight of each column of up to a block of `logits`.
    #[inline(always)]
    pub(crate) fn column_sums<S: Simd>(self, simd: S, logits: &[Vector], mask: Option<&BlockMask>) -> f32x16<S> {
        // Eight at once is fastest even on AVX2, where they spill. The order of the additions is the same.
        match S::f32s::LEN {
            8.. => self.column_sums_by::<S, 8>(simd, logits, mask),
            _ => self.column_sums_by::<S, 2>(simd, logits, mask),
        }
    }

    /// The same in less code, for a vector or two.
    #[inline(always)]
    pub(crate) fn short_sums<S: Simd>(self, simd: S, logits: &[Vector]) -> f32x16<S> {
        self.column_sums_by::<S, 1>(simd, logits, None)
    }

    /// The weight of each column of up to a block of `logits`: of those that are at least `floor`, and of all.
    #[inline(always)]
    pub(crate) fn split_sums<S: Simd>(self, simd: S, logits: &[Vector], floor: f32) -> (f32x16<S>, f32x16<S>) {
        let zero = f32x16::splat(simd, 0.0);
        let (mut reaching, mut all) = (zero, zero);
        for vector in logits {
            let logits = f32x16::load_array_ref(simd, vector);
            let weights = self.weights(logits);
            reaching += logits.simd_ge(floor).select(weights, zero);
            all += weights;
        }
        (reaching, all)
    }

    #[inline(always)]
    fn column_sums_by<S: Simd, const N: usize>(
        self,
        simd: S,
        logits: &[Vector],
        mask: Option<&BlockMask>,
    ) -> f32x16<S> {
        debug_assert!(logits.len() <= DEPTH);
        let mut sum = f32x16::splat(simd, 0.0);
        let (batches, rest) = logits.as_chunks::<N>();
        for (at, batch) in batches.iter().enumerate() {
            let mut vectors = [sum; N];
            for i in 0..N {
                vectors[i] = masked(f32x16::load_array(simd, batch[i]), mask, at * N + i);
            }
            for weights in self.weights_of_each(vectors) {
                sum += weights;
            }
        }
        for (i, vector) in rest.iter().enumerate() {
            sum += self.weights(masked(f32x16::load_array_ref(simd, vector), mask, batches.len() * N + i));
        }
        sum
    }
}

/// The sum of a vector's two halves, in `f64`.
#[inline(always)]
pub(crate) fn widened<S: Simd>(vector: f32x16<S>) -> f64x8<S> {
    let (low, high) = vector.widen();
    low + high
}

/// The lowest finite `f32` that is at least `x`.
#[inline]
pub(crate) fn round_up(x: f64) -> f32 {
    let near = x as f32;
    if f64::from(near) < x { near.next_up() } else { near.max(f32::MIN) }
}
