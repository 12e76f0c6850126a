//! Recorded logits, and the peers that the benchmarks run.

#[cfg(feature = "candle")]
pub mod candle;
pub mod llama;
pub mod plain;
pub mod rows;
pub mod timing;
