//! The best k entries, in order.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use crate::Error;
use crate::cut::{Measure, cut};
use crate::format::LANES;
use crate::mask::Ones;
use crate::peaks::NO_PEAKS;
use crate::row::{BLOCK, Buffer, Row};
use crate::search::vectors_reaching;

/// A token and its logit, from [`Logits::top_k`](crate::Logits::top_k).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scored {
    /// The entry's index in the row.
    pub token: u32,
    /// Its value, dequantized if the row is.
    pub logit: f32,
}

impl Scored {
    /// While it is being ranked, an entry's `logit` holds bits that are lower for a higher logit.
    #[inline]
    fn unranked(token: usize, logit: f32) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { token: token as u32, logit: flip(logit + 0.0) }
    }

    /// A key that puts higher logits first, and lower tokens first among equal ones.
    #[inline]
    fn rank(&self) -> u64 {
        u64::from(self.logit.to_bits()) << 32 | u64::from(self.token)
    }
}

/// Turns the magnitude of a positive number upside down. Doing it twice gives the number back.
#[inline]
fn flip(x: f32) -> f32 {
    // Counting down from infinity, so that the result is never a NaN, whose bits some targets do not keep.
    if x.is_sign_positive() { f32::from_bits(f32::INFINITY.to_bits() - x.to_bits()) } else { x }
}

/// The groups whose peaks give the first threshold.
const GROUPS: usize = 64;

/// Takes entries in the order of their tokens, and keeps those that can still be among the best `k`.
struct Leaders<'o> {
    out: &'o mut Vec<Scored>,
    k: usize,
    /// When `out` is cut back to `k`.
    limit: usize,
    /// What an entry has to reach. NaN, which nothing reaches, once `k` entries are `+inf`.
    floor: f32,
}

impl Leaders<'_> {
    #[inline]
    fn offer(&mut self, token: usize, logit: f32) {
        if logit >= self.floor {
            self.out.push(Scored::unranked(token, logit));
            if self.out.len() == self.limit {
                self.shed();
            }
        }
    }

    fn shed(&mut self) {
        if self.out.len() > self.k {
            let last = flip(self.out.select_nth_unstable_by_key(self.k - 1, Scored::rank).1.logit);
            self.out.truncate(self.k);
            self.floor = if last == f32::INFINITY { f32::NAN } else { last.next_up().max(self.floor) };
        }
    }

    fn scan(&mut self, row: Row<'_>, first: usize) -> Result<(), Error> {
        let group = row.blocks().div_ceil(GROUPS).max(1);
        let mut peaks = [NO_PEAKS; GROUPS];
        let peaks = row.peaks(group, &mut peaks)?;
        // Each peak is another entry, so k entries reach the k-th highest.
        let mut work = [0.0; 2 * (GROUPS + 2) * LANES];
        if let Some(cut) = cut(row.level, peaks.as_flattened(), Measure::Count, self.k as f64, &mut work)
            && cut.short + 1.0 >= self.k as f64
            && cut.logit > self.floor
        {
            self.floor = cut.logit;
        }
        let mut buffer = Buffer::new();
        for (start, peaks) in (0..row.blocks()).step_by(group).zip(peaks) {
            if !peaks.iter().fold(false, |any, &peak| any | (peak >= self.floor)) {
                continue;
            }
            for block in start..(start + group).min(row.blocks()) {
                let logits = row.block(block, &mut buffer);
                dispatch!(row.level, simd => self.scan_block(simd, &row, logits, block * BLOCK, first));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scan_block<S: Simd>(&mut self, simd: S, row: &Row<'_>, logits: &[f32], start: usize, first: usize) {
        for vector in Ones(vectors_reaching(simd, logits, self.floor)) {
            let logits = f32x16::from_slice(simd, &logits[vector * LANES..][..LANES]);
            if logits.simd_gt(self.floor).all_true() && self.out.len() + LANES < self.limit {
                let tokens = first + start + vector * LANES..;
                self.out.extend(logits.iter().zip(tokens).map(|(&logit, token)| Scored::unranked(token, logit)));
                continue;
            }
            for lane in Ones(logits.simd_ge(self.floor).to_bitmask()) {
                let index = start + vector * LANES + lane;
                // In a block, -inf also stands for an entry that does not exist.
                if logits[lane] > f32::NEG_INFINITY || row.get(index).is_some() {
                    self.offer(first + index, logits[lane]);
                }
            }
        }
    }
}

impl Row<'_> {
    /// Adds the best `k` entries to `out`, which is empty. `k` is at least 1.
    pub(crate) fn top_k(self, forbidden: &[u32], k: usize, out: &mut Vec<Scored>) -> Result<(), Error> {
        // Room for the worst case, so that how much is allocated does not depend on the logits.
        let limit = k.saturating_mul(4).max(128).min(self.len);
        out.reserve(limit);
        let mut leaders = Leaders { out, k, limit, floor: f32::NEG_INFINITY };
        self.raw().for_each_part(forbidden, |part, first| match part.few(256 / part.dtype.width()) {
            Some(few) => few.for_each(|index, logit| leaders.offer(first + index, logit)),
            None => leaders.scan(part, first),
        })?;
        leaders.shed();
        out.sort_unstable_by_key(Scored::rank);
        out.iter_mut().for_each(|scored| scored.logit = self.read(scored.token as usize));
        if out.is_empty() { Err(Error::Empty) } else { Ok(()) }
    }
}
