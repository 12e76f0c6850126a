//! The weight of an unread row, summed a block at a time. The bounds say which blocks can be skipped.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};

use super::adjusted::Terms;
use super::unread::{UnreadRow, for_blocks_reaching};
use crate::row::count_read;
use crate::simd::exp::Exp;
use crate::simd::fused::Fused;
use crate::simd::lanes::{Block, DEPTH, Ones, Vector};
use crate::simd::level::dispatch;
use crate::simd::softmax::{Softmax, widened};

impl<'a> UnreadRow<'a> {
    /// Writes the weight of each block to `masses`, and returns their total.
    #[inline(never)]
    pub(crate) fn block_masses(&mut self, softmax: Softmax, masses: &mut [f64]) -> f64 {
        let (floor, plain) = (weightless(softmax), self.logits.plain_blocks());
        masses[..self.columns().len()].fill(0.0);
        let mut total = 0.0;
        dispatch!(self.level(), simd => for_blocks_reaching!(self, simd, floor, block => {
            masses[block] = self.block_mass(simd, softmax, plain, block).reduce_sum();
            total += masses[block];
        }));
        total
    }

    /// The total by [`Fused`] weights, if they take this `softmax`. It writes the weight of each block that `masses` has
    /// room for, so pass none where they are not needed: they add about 10%.
    #[inline(never)]
    pub(crate) fn fused_total(&mut self, softmax: Softmax, masses: &mut [f64]) -> Option<f64> {
        let (fused, floor, plain) = (Fused::new(softmax)?, weightless(softmax), self.logits.plain_blocks());
        dispatch!(self.level(), simd => {
            let (unit, zero) = (fused.weight(simd, softmax.max()), f64x8::splat(simd, 0.0));
            let mut total = zero;
            for block in 0..self.columns().len() {
                let sums = if let Some(logits) = plain.get(block) {
                    count_read();
                    fused.mass(simd, logits)
                } else if f32x16::load_array(simd, self.columns()[block]).simd_ge(floor).any_true() {
                    fused.mass(simd, self.logits.block(block))
                } else {
                    zero
                };
                total += sums;
                if let Some(mass) = masses.get_mut(block) {
                    *mass = sums.reduce_sum() * unit.recip();
                }
            }
            Some(total.reduce_sum() / unit)
        })
    }

    /// As [`Self::block_masses`], but it also writes each token's weight to `weights`. The sums have the same bits only
    /// if nothing is adjusted, since an adjusted block's terms are added in another order.
    pub(crate) fn block_weights(&mut self, softmax: Softmax, masses: &mut [f64], weights: &mut [Vector]) -> f64 {
        let masses = &mut masses[..self.columns().len()];
        dispatch!(self.level(), simd => {
            for (block, (mass, weights)) in masses.iter_mut().zip(weights.chunks_mut(DEPTH)).enumerate() {
                softmax.fill(simd, self.logits.block(block), weights);
                let mut sums = f32x16::splat(simd, 0.0);
                for weights in weights {
                    sums += f32x16::load_array_ref(simd, weights);
                }
                *mass = widened(sums).reduce_sum();
            }
        });
        masses.iter().sum()
    }

    /// The approximate weight of the blocks whose highest bound is in `band`, and an upper bound on the weight of those
    /// below it, which are not read: each of their entries is taken to weigh as much as its column's bound.
    #[inline(never)]
    pub(super) fn rough_mass<E: Exp>(&mut self, rough: Softmax<E>, band: Range<f32>) -> (f64, f64) {
        let plain = self.logits.plain_blocks();
        dispatch!(self.level(), simd => {
            let (mut read, mut lower) = (f64x8::splat(simd, 0.0), 0.0);
            for first in (0..self.columns().len()).step_by(64) {
                let all = u64::MAX >> (first + 64).saturating_sub(self.columns().len());
                let reaching = self.blocks_reaching(simd, first, band.start).0;
                let above = if band.end.is_finite() { self.blocks_reaching(simd, first, band.end).0 } else { 0 };
                for block in Ones(reaching & !above) {
                    read += self.block_mass(simd, rough, plain, first + block);
                }
                let mut sum = f32x16::splat(simd, 0.0);
                for block in Ones(all & !reaching) {
                    sum += rough.ceiling(f32x16::load_array(simd, self.columns()[first + block]));
                }
                lower += f64::from(sum.reduce_sum());
            }
            (read.reduce_sum(), lower * DEPTH as f64)
        })
    }

    /// A block's weight, as eight partial sums.
    #[inline(always)]
    fn block_mass<S: Simd, E: Exp>(
        &mut self,
        simd: S,
        softmax: Softmax<E>,
        plain: &'a [Block],
        block: usize,
    ) -> f64x8<S> {
        let Terms { stored, mask, adjusted } = self.logits.terms(plain, block);
        widened(match mask {
            None => softmax.column_sums(simd, stored, None),
            Some(mask) => softmax.column_sums(simd, stored, Some(mask)) + softmax.short_sums(simd, adjusted),
        })
    }
}

/// A logit below which no token has any weight. To allow for rounding, it is twice as far down as the lowest that has.
#[inline]
fn weightless(softmax: Softmax) -> f32 {
    let floor = softmax.floor(0.0).next_down();
    (floor - (softmax.max() - floor)).max(f32::MIN)
}
