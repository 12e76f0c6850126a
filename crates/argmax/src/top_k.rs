//! The best k entries, in order.

use crate::Error;
use crate::cut::{Measure, cut};
use crate::format::LANES;
use crate::mask::Ones;
use crate::peaks::NO_PEAKS;
use crate::row::{BLOCK, Buffer, Row};
use alloc::vec::Vec;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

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
    /// A key that puts higher logits first, and lower tokens first among equal ones.
    #[inline]
    fn rank(&self) -> u64 {
        // Adding zero turns -0.0 into 0.0.
        let bits = (self.logit + 0.0).to_bits();
        let descending = bits ^ (!(bits.cast_signed() >> 31).cast_unsigned() >> 1);
        u64::from(descending) << 32 | u64::from(self.token)
    }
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
            self.out.push(Scored { token: token as u32, logit });
            if self.out.len() == self.limit {
                self.shed();
            }
        }
    }

    fn shed(&mut self) {
        if self.out.len() > self.k {
            let last = self.out.select_nth_unstable_by_key(self.k - 1, Scored::rank).1.logit;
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

/// One bit for each of up to 64 vectors of `logits`, set where an entry is at least `floor`.
#[inline(always)]
pub(crate) fn vectors_reaching<S: Simd>(simd: S, logits: &[f32], floor: f32) -> u64 {
    let mut bits = 0;
    for vector in logits.as_chunks::<LANES>().0.iter().rev() {
        bits = bits << 1 | u64::from(f32x16::load_array_ref(simd, vector).simd_ge(floor).any_true());
    }
    bits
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
        out.iter_mut().for_each(|scored| scored.logit = self.quantization.apply(scored.logit));
        if out.is_empty() { Err(Error::Empty) } else { Ok(()) }
    }
}
