//! What the decode loop needs of a model.

use inferkit::generate::{Logits, Vocabulary};
use inferkit_demo::Result;

/// A model starts with its prompt, and with room for at least one more token.
pub(crate) trait Model {
    fn vocabulary(&self) -> &Vocabulary;
    /// The logits of the next token.
    fn forward(&mut self) -> Result<Logits<'_>>;
    /// Adds a token to the text.
    fn push(&mut self, token: u32);
    /// Whether there is no room for another token.
    fn is_full(&self) -> bool;
}
