//! The bottom layer: vector kernels over slices of `f32`. They know nothing of rows or requests, though
//! `select.rs` holds the tolerance with which a sum reaches top-p's target.
//!
//! Three rules hold for vector code, here and in the layers above.
//!
//! **Inlining.** `dispatch!` compiles its body once for each instruction set, with that set's features on. A function
//! that takes a `simd` token gets those features only if it is inlined into that body, so every one of them is
//! `#[inline(always)]`. If it is not, the result is the same, but each vector operation becomes a function call.
//!
//! **Few kernels.** After a model has run, none of this code is in the caches, and each function that a pick enters costs
//! a trip to memory and often a page walk. So the common path is a few large `dispatch!` bodies, each compiled once
//! (`#[inline(never)]` on the function that holds it), with the glue between them inlined and the rare cases called.
//!
//! **The same bits on every CPU.** A sum goes down the same 16 columns whatever the hardware's width, `exp` and `ln` are
//! this crate's own polynomials, and whether a multiplication is fused with an addition never depends on the CPU. A
//! change to any of these changes the digests in the tests, and seeded users' text with them. Rough and coarse weights
//! are exempt, because they only confirm what the exact sum would decide.

pub(crate) mod blend;
pub(crate) mod exp;
pub(crate) mod fused;
pub(crate) mod lanes;
pub(crate) mod level;
pub(crate) mod ln;
pub(crate) mod search;
pub(crate) mod select;
pub(crate) mod softmax;
