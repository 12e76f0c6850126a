//! The sampler's working memory.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use crate::Candidate;
use crate::format::LANES;
use crate::peaks::{NO_PEAKS, Peaks};
use crate::row::{BLOCK, Buffer};

/// Working memory for a [`Sampler`](crate::Sampler). Keep one for each worker thread, and use it for any request.
///
/// It grows to fit the longest row that it has seen, whatever the logits and the settings, and from then on sampling
/// allocates nothing. That reserves about 16 bytes an entry, of which a typical row touches very few.
/// [`Sampler::distribution`](crate::Sampler::distribution) reserves 8 more.
#[derive(Clone, Default)]
pub struct Scratch {
    pub(crate) memory: Memory,
    pub(crate) candidates: Vec<Candidate>,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// A mask that includes the forbidden tokens.
    pub(crate) words: Vec<u32>,
    /// One for each block.
    pub(crate) bounds: Vec<Peaks>,
    /// One for each block.
    pub(crate) masses: Vec<f64>,
    /// For the shortlist.
    pub(crate) tokens: Vec<u32>,
    pub(crate) logits: Vec<f32>,
    pub(crate) work: Vec<f32>,
    /// Exactly one pair, once grown.
    pub(crate) buffers: Vec<[Buffer; 2]>,
}

impl Memory {
    /// Makes room for a row of `len` entries.
    #[inline]
    pub(crate) fn fit(&mut self, len: usize) {
        let blocks = len.div_ceil(BLOCK);
        let room = blocks * BLOCK + 2 * LANES;
        if self.tokens.len() < room {
            // New zeroed vectors, not resized ones: the system then maps only the pages that are used.
            *self = Self {
                words: vec![0; room / 32],
                bounds: vec![NO_PEAKS; blocks],
                masses: vec![0.0; blocks],
                tokens: vec![0; room],
                logits: vec![0.0; room],
                work: vec![0.0; 2 * room],
                buffers: vec![[Buffer::new(), Buffer::new()]],
            };
        }
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("entries", &(self.memory.bounds.len() * BLOCK)).finish_non_exhaustive()
    }
}
