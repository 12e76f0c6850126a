//! The highest k entries, in order.
//!
//! Each column maximum is a distinct entry, so at least k entries reach the k-th highest of them. Only the blocks that
//! reach that threshold are read again, and the threshold rises as they yield entries.

use alloc::vec::Vec;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::error::Error;
use crate::row::{Forbidden, Row};
use crate::simd::lanes::{BLOCK, Buffer, LANES, Ones, Vector};
use crate::simd::level::dispatch;
use crate::simd::search::vectors_reaching;
use crate::simd::select::kth_highest;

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
    fn keyed(token: usize, logit: f32) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { token: token as u32, logit: descending(logit + 0.0) }
    }

    /// A key that puts higher logits first, and lower tokens first among equal ones.
    #[inline]
    fn rank(&self) -> u64 {
        u64::from(self.logit.to_bits()) << 32 | u64::from(self.token)
    }
}

/// Maps a logit to bits that sort in descending order. It is its own inverse.
#[inline]
fn descending(x: f32) -> f32 {
    // Counting down from infinity, so that the result is never a NaN, whose bits some targets do not keep.
    if x.is_sign_positive() { f32::from_bits(f32::INFINITY.to_bits() - x.to_bits()) } else { x }
}

/// The groups whose column maxima give the first threshold.
const GROUPS: usize = 64;

/// Takes entries in the order of their tokens, and keeps those that can still be among the best `k`.
pub(crate) struct Selection<'o> {
    out: &'o mut Vec<Scored>,
    k: usize,
    /// The length at which `out` is cut back to `k`.
    limit: usize,
    /// What an entry has to reach. NaN, which nothing reaches, once `k` entries are `+inf`.
    floor: f32,
}

impl<'o> Selection<'o> {
    /// `k` is at least 1. It makes room for `limit` entries, so that how much is allocated does not depend on them.
    #[inline]
    pub(crate) fn new(k: usize, limit: usize, out: &'o mut Vec<Scored>) -> Self {
        debug_assert!(k > 0);
        out.clear();
        out.reserve(limit);
        Self { out, k, limit, floor: f32::NEG_INFINITY }
    }

    /// The best `k`, best first. A logit of `-0.0` has become `0.0`.
    pub(crate) fn finish(mut self) -> &'o mut [Scored] {
        self.prune();
        self.out.sort_unstable_by_key(Scored::rank);
        self.out.iter_mut().for_each(|scored| scored.logit = descending(scored.logit));
        self.out
    }

    #[inline]
    pub(crate) fn offer(&mut self, token: usize, logit: f32) {
        if logit >= self.floor {
            self.out.push(Scored::keyed(token, logit));
            if self.out.len() == self.limit {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        if self.out.len() > self.k {
            let last = descending(self.out.select_nth_unstable_by_key(self.k - 1, Scored::rank).1.logit);
            self.out.truncate(self.k);
            self.floor = if last == f32::INFINITY { f32::NAN } else { last.next_up().max(self.floor) };
        }
    }

    fn scan(&mut self, row: Row<'_>, first: usize) -> Result<(), Error> {
        let group = row.blocks().div_ceil(GROUPS).max(1);
        let mut maxima = [[0.0; LANES]; GROUPS];
        let maxima = dispatch!(row.level, simd => row.maxima(simd, &|_| false, group, &mut maxima))?;
        let mut work = [0.0; 2 * (GROUPS + 2) * LANES];
        if let Some(floor) = kth_highest(row.level, maxima.as_flattened(), self.k, &mut work)
            && floor > self.floor
        {
            self.floor = floor;
        }
        let mut buffer = Buffer::new();
        for (start, maxima) in (0..row.blocks()).step_by(group).zip(maxima) {
            if !maxima.iter().fold(false, |any, &max| any | (max >= self.floor)) {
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
    fn scan_block<S: Simd>(&mut self, simd: S, row: &Row<'_>, logits: &[Vector], start: usize, first: usize) {
        for vector in Ones(vectors_reaching(simd, logits, self.floor)) {
            let logits = f32x16::load_array(simd, logits[vector]);
            if logits.simd_gt(self.floor).all_true() && self.out.len() + LANES < self.limit {
                let tokens = first + start + vector * LANES..;
                self.out.extend(logits.iter().zip(tokens).map(|(&logit, token)| Scored::keyed(token, logit)));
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

/// Replaces `out` with the best `k` entries. `k` is at least 1.
pub(crate) fn top_k(row: Row<'_>, forbidden: &Forbidden<'_>, k: usize, out: &mut Vec<Scored>) -> Result<(), Error> {
    let mut selection = Selection::new(k, k.saturating_mul(4).max(128).min(row.len()), out);
    row.raw().in_parts_if_needed(forbidden, |part, first| match part.sparse(256 / part.dtype().width()) {
        Some(sparse) => sparse.for_each(|index, logit| selection.offer(first + index, logit)),
        None => selection.scan(part, first),
    })?;
    selection.finish().iter_mut().for_each(|scored| scored.logit = row.read(scored.token as usize));
    if out.is_empty() { Err(Error::Empty) } else { Ok(()) }
}
