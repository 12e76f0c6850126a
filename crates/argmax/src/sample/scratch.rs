//! The sampler's working memory.

use alloc::vec::Vec;
use core::fmt;

use super::adjust::Overlay;
use super::distribution::{Lists, Workspace};
use super::draw::RunningUnits;
use super::logprobs::Top;
use crate::simd::lanes::BLOCK;

/// Working memory for a [`Sampler`](crate::Sampler). Keep one for each worker thread, and use it for any request.
///
/// No result depends on what it has held. The first call of each kind reserves enough for any row of that length,
/// whatever its logits and its mask, and a typical row touches very little of that:
///
/// | Call | Bytes reserved for each entry of the row |
/// |---|---|
/// | Greedy `pick` or `sample` | None, or 1/8 with `allow_only` or over 256 tokens in [`forbid`](crate::Logits::forbid) |
/// | Any other `pick`, `sample` or `score` | About 17 |
/// | `distribution`, and `Filtered` log-probabilities | 8 more |
/// | `verify` | About 50 |
/// | XTC, where a probability is needed | Up to 24 more |
///
/// DRY and n-grams add room in proportion to the history, and a request's bans and end tokens in proportion to their
/// number. It never shrinks, so replace it after a request that was unusually large.
///
/// ```
/// use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};
///
/// let mut scratch = Scratch::default();
/// for sampling in [Sampling::llama_cpp(), Sampling::transformers()] {
///     let picked = Sampler::new(sampling.seed(1))?.pick(Logits::new(&[0.0_f32, 30.0]), &mut scratch)?;
///     assert_eq!(picked.token, 1);
/// }
/// # Ok::<(), inferkit_argmax::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Scratch {
    /// For the adjustments of the row, and of `verify`'s draft row.
    pub(super) overlays: [Overlay; 2],
    pub(super) target: Workspace,
    pub(super) draft: Workspace,
    pub(super) lists: Lists,
    pub(super) units: Vec<RunningUnits>,
    pub(super) top: Top,
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("entries", &(self.target.pool.bounds.len() * BLOCK)).finish_non_exhaustive()
    }
}
