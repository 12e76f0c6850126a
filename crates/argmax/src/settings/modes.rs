//! The settings that choose among a few modes.

/// Which distribution log-probabilities are taken from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LogprobMode {
    /// The log-softmax of the logits as given, masks included. No setting affects it.
    #[default]
    Raw,
    /// After the biases, penalties, bans and temperature (1 if that is 0), but before the filters.
    Tempered,
    /// After every step: the distribution that the token is drawn from.
    Filtered,
}

/// The runtime whose rules apply. `rules.rs` has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rules {
    LlamaCpp,
    Vllm,
    Transformers,
}
