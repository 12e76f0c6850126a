//! The shapes that every kernel works in: vectors of 16 lanes, and blocks of 16 vectors.

/// The entries in a vector, on every CPU; narrower hardware takes them in pieces. Entry `i` is in column `i % LANES`.
pub(crate) const LANES: usize = 16;

/// The entries in a block, which is the unit that is skipped or read.
pub(crate) const BLOCK: usize = 256;

/// The vectors in a block, and so the entries in each of its columns.
pub(crate) const DEPTH: usize = BLOCK / LANES;

/// Kernels take slices of these, so none has a remainder to handle. `-inf` stands for an entry that does not exist.
pub(crate) type Vector = [f32; LANES];

pub(crate) type Block = [Vector; DEPTH];

pub(crate) const NO_ENTRIES: Vector = [f32::NEG_INFINITY; LANES];

/// Room for one block as `f32`.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Buffer(pub(crate) Block);

impl Buffer {
    #[inline]
    pub(crate) fn new() -> Self {
        Self([[0.0; LANES]; DEPTH])
    }
}

/// The first `len` of `logits` as whole vectors, the last one filled with `-inf`. It needs room for `len + LANES`.
#[inline(always)]
pub(crate) fn padded(logits: &mut [f32], len: usize) -> &mut [Vector] {
    logits[len..len + LANES].fill(f32::NEG_INFINITY);
    &mut logits.as_chunks_mut().0[..len.div_ceil(LANES)]
}

/// The positions of the bits that are set, lowest first.
pub(crate) struct Ones(pub(crate) u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

/// The memory of `vectors` from its first whole cache line on, so that no vector straddles two. It may be one shorter.
#[inline(always)]
pub(crate) fn aligned<T>(vectors: &mut [[T; LANES]]) -> &mut [[T; LANES]] {
    let skew = vectors.as_ptr().addr().wrapping_neg() / size_of::<T>() % LANES;
    vectors.as_flattened_mut()[skew..].as_chunks_mut().0
}
