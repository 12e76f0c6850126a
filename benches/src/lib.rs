//! Recorded logits, and the peers that the benchmarks run.
