//! Recorded logits, the peers that the benchmarks run, and the way that they are timed.

#[cfg(feature = "candle")]
pub mod candle;
pub mod chain;
pub mod heap;
pub mod llama;
pub mod plain;
pub mod recording;
pub mod rows;
#[cfg(feature = "rten")]
pub mod rten;
pub mod timing;
