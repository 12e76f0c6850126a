//! Weights for summing a whole row, in 10 vector operations where [`Exact`](super::exp::Exact) takes 19.
//!
//! They are as accurate, and have the same bits on every CPU, but not the same bits as `Exact`. Where fused multiply-add
//! is emulated they take several times as long.
//!
//! ```text
//! t = logit scale,   n = round(t),   g = 1 + K (t - n)
//! weight = 2^(n - top) ((((g² + a) g + b) g + c) g + d)        in proportion to 2^t
//! ```
//!
//! Three things save operations. The maximum is not subtracted from each logit: a whole number near it, `top`, comes off
//! the exponent. The polynomial starts with `g⁵`, because a common factor cancels when a sum is divided by the weight of
//! the maximum. And it has no `g⁴`, just as the Taylor polynomial of `e^u` has none when it is written in `1 + u`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u32x16};

use super::lanes::Vector;
use super::softmax::{Softmax, widened};

/// Near `ln 2`, but with so few bits that `K n` is exact.
const K: f32 = 11.0 / 16.0;

/// `a`, `b`, `c` and `d`, fitted for the least relative error (8e-8).
const TERMS: [f32; 4] = [9.718_296, 19.514_217, 43.201_54, 42.002_644];

/// Gives weights in proportion to a [`Softmax`]'s, down to `2^-108` of the maximum's. From `2^-126` down they are 0.
#[derive(Clone, Copy)]
pub(crate) struct Fused {
    /// The logit at which the exponent field is 0. Lower ones are raised to it.
    floor: f32,
    scale: f32,
    /// Adding this to `t` rounds it, and leaves the exponent field of `2^(n - top)` in the low bits.
    round: f32,
}

impl Fused {
    /// `None` if the temperature is extreme, or the maximum too far from zero for `K n` to be exact. It is also `None` if
    /// the maximum is subnormal, since some CPUs multiply such a row very slowly.
    #[inline]
    pub(crate) fn new(softmax: Softmax) -> Option<Self> {
        let (max, scale) = (softmax.max(), softmax.scale());
        if !(1e-6..1e6).contains(&scale) || (max * scale).abs() > 8192.0 || max.is_subnormal() {
            return None;
        }
        // The `n` whose exponent field is 0, which is `top - 127`. As a multiple of 16, it makes `K round` exact too.
        let lowest = (((max * scale) as i32 - 110) & !15) as f32;
        Some(Self { floor: lowest / scale, scale, round: (3 << 22) as f32 - lowest })
    }

    /// One logit's weight.
    #[inline(always)]
    pub(crate) fn weight<S: Simd>(self, simd: S, logit: f32) -> f64 {
        self.add(f32x16::splat(simd, 0.0), f32x16::splat(simd, logit))[0].into()
    }

    /// The weight of up to a block of `logits`, as eight partial sums.
    #[inline(always)]
    pub(crate) fn mass<S: Simd>(self, simd: S, logits: &[Vector]) -> f64x8<S> {
        let mut sums = f32x16::splat(simd, 0.0);
        for logits in logits {
            sums = self.add(sums, f32x16::load_array_ref(simd, logits));
        }
        widened(sums)
    }

    /// `sums` plus the weights of `logits`.
    #[inline(always)]
    fn add<S: Simd>(self, sums: f32x16<S>, logits: f32x16<S>) -> f32x16<S> {
        let logits = logits.max(self.floor);
        let rounded = logits.mul_add_precise(self.scale, self.round);
        // This is `K n - 1`. It is exact either way, and the second is for CPUs that would emulate the first.
        let whole = if S::f32s::LEN >= 8 || cfg!(target_arch = "aarch64") {
            rounded.mul_add_precise(K, -K * self.round - 1.0)
        } else {
            (rounded - self.round) * K - 1.0
        };
        let g = logits.mul_sub_precise(K * self.scale, whole);
        let mut y = g;
        for term in TERMS {
            y = y.mul_add_precise(g, term);
        }
        // A product with a power of two is exact, so the bits are the same whether or not this is fused.
        y.mul_add((rounded.bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>(), sums)
    }
}
