//! What a request's settings and history do to single logits: biases, penalties, DRY and bans.
//!
//! A [`History`] updates each rule as tokens are observed and rewound. For each row it gives the [`Adjustments`]: one
//! [`Entry`] for each token that a rule touches, grouped by block. They come from two places:
//!
//! - Biases and penalties change by a token or two at each step, so they are kept in a table (`penalties.rs`).
//! - DRY, n-grams and banned sequences depend on the last tokens, so they are looked up for each row (`repeats.rs`,
//!   `bans.rs`), listed (`losses.rs`) and merged with the table in an [`Overlay`].
//!
//! The entries depend only on the settings and on the tokens now in the history, not on what was rewound.

mod bans;
mod block_map;
mod dry;
mod entry;
mod history;
mod log;
mod losses;
mod overlay;
mod penalties;
mod repeats;
mod table;

#[cfg(test)]
mod tests;

pub(crate) use entry::Entry;
pub(crate) use history::History;
pub(crate) use overlay::{Adjustments, Overlay};
