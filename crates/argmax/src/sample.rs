//! The sampler: from a row and a request's history to a token.
//!
//! ```text
//! random         seeded numbers, and where one falls among weights
//! adjust         the history, as changes to single logits: biases, penalties, DRY and bans
//! pool           the candidates: the unread row or a list, and top-k, top-p and a floor on either
//! filter         the other filters, and each runtime's order
//! plan           what a request's settings come to: which filters are lazy, which follow, and the way to draw
//! draw           one file for each way to draw
//! distribution   the same survivors with their probabilities, for `sample` and for the next two
//! verify         speculative decoding
//! logprobs       log-probabilities and ranks
//! scratch        the working memory
//! sampler        the public calls
//! ```
//!
//! Each line imports only from those before it.

mod adjust;
mod distribution;
mod draw;
mod filter;
mod logprobs;
mod plan;
mod pool;
mod random;
mod sampler;
mod scratch;
mod verify;

pub use self::draw::Candidate;
pub use self::logprobs::{Logprob, Logprobs};
pub use self::sampler::{Picked, Sampler};
pub use self::scratch::Scratch;
