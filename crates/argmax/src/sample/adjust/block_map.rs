//! A value for each block that is in use. Real token ids index a vector, and a stray id costs one entry of a map.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// The blocks that are indexed directly: a million tokens. With a map alone, a pick under penalties is 3 to 9% slower.
const NEAR: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct BlockMap<T> {
    near: Vec<T>,
    far: BTreeMap<usize, T>,
}

impl<T: Default> BlockMap<T> {
    pub(super) const EMPTY: Self = Self { near: Vec::new(), far: BTreeMap::new() };

    #[inline(always)]
    pub(super) fn get(&self, block: usize) -> Option<&T> {
        if block < NEAR { self.near.get(block) } else { self.far(block) }
    }

    #[cold]
    fn far(&self, block: usize) -> Option<&T> {
        self.far.get(&block)
    }

    #[inline]
    pub(super) fn get_or_default(&mut self, block: usize) -> &mut T {
        if block >= NEAR {
            return self.far.entry(block).or_default();
        }
        if block >= self.near.len() {
            self.near.resize_with(block + 1, T::default);
        }
        &mut self.near[block]
    }
}
