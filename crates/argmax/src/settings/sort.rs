//! Sorting, in little code. The standard sort takes about 4 KB for each type and order that it is used with.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

/// The tokens in order, with no repeats.
pub(super) fn token_set(mut tokens: Vec<u32>) -> Vec<u32> {
    if !tokens.is_sorted() {
        let mut pairs: Vec<(u32, f32)> = tokens.iter().map(|&token| (token, 0.0)).collect();
        sort_by_token(&mut pairs);
        tokens.iter_mut().zip(pairs).for_each(|(token, pair)| *token = pair.0);
    }
    tokens.dedup();
    tokens
}

/// The same for any other type, by heapsort, which is slower but a tenth of the size.
pub(crate) fn into_set<T: Ord>(items: Vec<T>) -> Vec<T> {
    let mut items = BinaryHeap::from(items).into_sorted_vec();
    items.dedup();
    items
}

/// Sorts by token. Among the values of one token, those above 0 come largest first.
#[inline(never)]
pub(crate) fn sort_by_token(pairs: &mut [(u32, f32)]) {
    // The bits of positive floats are in the order of their values.
    pairs.sort_unstable_by_key(|&(token, value)| u64::from(token) << 32 | u64::from(!value.to_bits()));
}
