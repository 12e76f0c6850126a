//! Three ways to turn logits into weights, from the one that defines results to the quickest. `fused.rs` has a
//! fourth, which only sums.
//!
//! With `t = (logit - max) log2(e) / temperature`, a weight is `2^n 2^f`, where `n` is `t` rounded to a whole number and
//! `f = t - n`. `2^n` is written straight into a float's exponent, and `2^f` is a polynomial on `-0.5..=0.5`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

pub(crate) trait Exp: Copy {
    /// `2^(f + 1)` on `-0.5..=0.5`, fitted for the least relative error (9e-8) that leaves it exact at 0. Being above 1,
    /// it never makes a subnormal product, which some CPUs are slow at and others flush to zero.
    const TERMS: &[f32] = &[2.0, 1.386_294, 0.480_444_85, 0.111_014_67, 0.019_343_026, 0.002_652_945_5];

    /// One step of the polynomial. By default it is fused or not as the CPU prefers.
    #[inline(always)]
    fn mul_add<S: Simd>(y: f32x16<S>, x: f32x16<S>, term: f32) -> f32x16<S> {
        y.mul_add(x, term)
    }

    /// `2^(x scale)`, for `x` up to 0.
    ///
    /// It goes a step at a time across several vectors. Taken one after another, their long chains of dependent
    /// instructions fill the CPU's queues and leave its units half idle.
    #[inline(always)]
    fn of_each<S: Simd, const N: usize>(mut x: [f32x16<S>; N], scale: f32) -> [f32x16<S>; N] {
        // Adding this rounds to a whole number, and leaves that number plus 126 in the low bits.
        const ROUND: f32 = (3 << 22) as f32 + 126.0;
        let (mut rounded, mut y) = (x, [f32x16::splat(x[0].simd, Self::TERMS[Self::TERMS.len() - 1]); N]);
        for x in &mut x {
            *x = at_least(*x * scale, -126.0);
        }
        for i in 0..N {
            rounded[i] = x[i] + ROUND;
            x[i] -= rounded[i] - ROUND;
        }
        for &term in Self::TERMS.iter().rev().skip(1) {
            for i in 0..N {
                y[i] = Self::mul_add(y[i], x[i], term);
            }
        }
        for i in 0..N {
            y[i] *= (rounded[i].bitcast::<u32x16<S>>() << 23).bitcast::<f32x16<S>>();
        }
        y
    }
}

/// The weights that define a distribution.
#[derive(Clone, Copy)]
pub(crate) struct Exact;

impl Exp for Exact {
    #[inline(always)]
    fn mul_add<S: Simd>(y: f32x16<S>, x: f32x16<S>, term: f32) -> f32x16<S> {
        y * x + term
    }
}

/// A shorter polynomial, at about half the cost.
#[derive(Clone, Copy)]
pub(crate) struct Rough;

impl Rough {
    /// The most that a rough weight differs from the exact one, as a fraction of either.
    pub(crate) const ERROR: f64 = 8e-5;
}

impl Exp for Rough {
    const TERMS: &[f32] = &[1.999_856_1, 1.386_521_9, 0.485_222_34, 0.110_343_38];
}

/// Straight lines between the powers of two, at about a quarter of the cost.
#[derive(Clone, Copy)]
pub(crate) struct Coarse;

impl Coarse {
    /// The ratio of two sums of coarse weights is within this factor of the exact ratio.
    pub(crate) const SPREAD: f64 = 1.063;
}

impl Exp for Coarse {
    /// From 512 up, a float's low bits are its excess over 512 in units of 2^-14. Shifted left, the whole part of
    /// `t + 127` becomes an exponent, and the rest a mantissa.
    #[inline(always)]
    fn of_each<S: Simd, const N: usize>(mut x: [f32x16<S>; N], scale: f32) -> [f32x16<S>; N] {
        for x in &mut x {
            *x = (x.mul_add(scale, 512.0 + 127.0).max(512.0).bitcast::<u32x16<S>>() << 9).bitcast();
        }
        x
    }
}

/// `x.max(floor)`, where neither is above zero. As an integer operation it stays off the busy floating-point units.
#[inline(always)]
pub(super) fn at_least<S: Simd>(x: f32x16<S>, floor: f32) -> f32x16<S> {
    x.bitcast::<u32x16<S>>().min(floor.to_bits()).bitcast()
}
