//! Property tests against plain loops. They are inside the crate so that they can choose the instruction set.

mod cases;
#[cfg(feature = "sampler")]
mod fast_paths;
mod kernels;
mod levels;
#[cfg(feature = "sampler")]
mod logprobs;
pub(crate) mod model;
#[cfg(feature = "sampler")]
mod picking;
mod reductions;
#[cfg(feature = "sampler")]
pub(crate) mod requests;
#[cfg(feature = "sampler")]
mod sampling;
