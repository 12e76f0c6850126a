//! One position of speculative decoding: a draft drawn from `q` becomes a draw from `p`.
//!
//! The draft is accepted with probability `min(1, p / q)`, which gives each token `min(p, q)`. Otherwise the token comes
//! from the residual `max(0, p - q)`, which gives it the rest of `p`.

use alloc::vec::Vec;

use super::distribution::{Distribution, Lists, side_by_side};
use super::random::{Stream, locate};

/// The tries at drawing from the residual by rejection, before it is listed. A try succeeds as often as a draft fails,
/// so on average `verify` makes one.
const TRIES: usize = 256;

/// Whether [`verify`] would accept `draft` whatever `q` is, which spares working `q` out. It is so with probability `p`.
pub(super) fn is_sure(p: &Distribution<'_>, draft: u32, mut random: Stream) -> bool {
    random.uniform() < f64::from(p.probability(draft))
}

/// `draft` was drawn from `q`. `lists` are working memory.
pub(super) fn verify(
    p: &mut Distribution<'_>,
    q: &mut Distribution<'_>,
    draft: u32,
    mut random: Stream,
    lists: &mut Lists,
) -> u32 {
    if random.uniform() * f64::from(q.probability(draft)) < f64::from(p.probability(draft)) {
        return draft;
    }
    for _ in 0..TRIES {
        // Keeping a draw from p with probability 1 - q / p leaves it in proportion to max(0, p - q).
        let drawn = p.draw(random.uniform());
        if random.uniform() * f64::from(drawn.probability) >= f64::from(q.probability(drawn.token)) {
            return drawn.token;
        }
    }
    lists.iter_mut().for_each(Vec::clear);
    p.list(&mut lists[0]);
    q.list(&mut lists[1]);
    let mut both = side_by_side(&lists[0], &lists[1]);
    let residual = both.clone().map(|(_, p, q)| (p - q).max(0.0));
    let total: f64 = residual.clone().sum();
    let (at, _) = locate(residual, random.uniform() * total);
    both.nth(at).filter(|_| total > 0.0).map_or(draft, |(token, ..)| token)
}
