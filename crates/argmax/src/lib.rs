// The README's first example needs the sampler.
#![cfg_attr(feature = "sampler", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "sampler"), doc = "Argmax, top-k and log-sum-exp over a row of logits. Start at [`Logits`].")]
// The lower layers have kernels that only the sampler calls, and docs that link to it.
#![cfg_attr(not(feature = "sampler"), allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links))]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// The layers, lowest first. Each imports only from those before it.
mod dtype;
mod error;
#[cfg(feature = "sampler")]
mod settings;

mod simd;

mod row;

mod reduce;

mod logits;

#[cfg(feature = "sampler")]
mod sample;

#[cfg(test)]
mod tests;

pub use dtype::{DType, Logit};
pub use error::Error;
pub use logits::{Logits, argmax};
pub use reduce::Scored;
#[cfg(feature = "sampler")]
pub use sample::{Candidate, Logprob, Logprobs, Picked, Sampler, Scratch};
#[cfg(feature = "sampler")]
pub use settings::{LogprobMode, Order, SamplerStep, Sampling, Settings};
pub use simd::level::{f16_supported, simd_level};
