//! What the filters leave, with probabilities: it can be drawn from, listed, or asked for one token's probability.

use alloc::vec::Vec;
use core::iter;

use super::draw::{Candidate, Goal, Walk, greedy};
use super::plan::{Plan, Way};
use super::pool::{Memory, Pool, SPARSE, SPARSE_TO_SUM, Source, emptied};
use super::random::locate;
use crate::error::Error;

/// The memory that one distribution borrows.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    pub(super) pool: Memory,
    pub(super) listed: Vec<Candidate>,
}

/// Room for listing two distributions.
pub(super) type Lists = [Vec<Candidate>; 2];

pub(super) enum Distribution<'a> {
    Walk(Walk<'a>),
    /// In the order of the tokens.
    Listed(&'a [Candidate]),
}

impl<'a> Distribution<'a> {
    pub(super) fn new(
        plan: &Plan,
        source: &'a mut Source<'_>,
        goal: Goal,
        listed: &'a mut Vec<Candidate>,
        lists: &mut Lists,
    ) -> Result<Self, Error> {
        let (input, chance) = (source.input(), plan.xtc_probability);
        if plan.way(input.row.len()) == Way::Greedy {
            emptied(listed, 1).push(Candidate::new(greedy(input, source.memory())?, 1.0));
        } else if chance == 0.0 || chance == 1.0 {
            return survivors(plan, source, chance == 1.0, goal).map(Self::Walk);
        } else {
            // XTC applies to some draws and not to others, so this is the mixture of both outcomes.
            for (xtc, list) in [false, true].into_iter().zip(&mut *lists) {
                survivors(plan, source, xtc, Goal::List)?.list(emptied(list, input.capacity));
            }
            let mixed = side_by_side(&lists[0], &lists[1])
                .map(|(token, without, with)| Candidate::new(token, (1.0 - chance) * without + chance * with));
            emptied(listed, input.capacity).extend(mixed);
        }
        Ok(Self::Listed(listed))
    }

    /// The first token whose running probability exceeds `uniform`.
    pub(super) fn draw(&mut self, uniform: f64) -> Candidate {
        match self {
            Self::Walk(walk) => walk.draw(uniform),
            Self::Listed(list) => {
                let probabilities = list.iter().map(|candidate| f64::from(candidate.probability));
                list[locate(probabilities.clone(), uniform * probabilities.sum::<f64>()).0]
            }
        }
    }

    /// A token's probability, which may be 0.
    pub(super) fn probability(&self, token: u32) -> f32 {
        match self {
            Self::Walk(walk) => walk.probability(token),
            Self::Listed(list) => {
                list.binary_search_by_key(&token, |candidate| candidate.token).map_or(0.0, |at| list[at].probability)
            }
        }
    }

    /// Adds every token that can be drawn to `out`, in order.
    pub(super) fn list(&mut self, out: &mut Vec<Candidate>) {
        match self {
            Self::Walk(walk) => walk.list(out),
            Self::Listed(list) => out.extend_from_slice(list),
        }
    }
}

/// What the filters leave, with XTC applied or not.
#[inline(never)]
fn survivors<'a>(plan: &Plan, source: &'a mut Source<'_>, xtc: bool, goal: Goal) -> Result<Walk<'a>, Error> {
    let len = source.input().row.len();
    let sparse = if plan.keeps_all(len, xtc) { SPARSE_TO_SUM } else { SPARSE };
    let mut pool = Pool::new(source, sparse, plan.filter_temperature)?;
    let cuts = plan.filter(&mut pool, len, xtc);
    Ok(Walk::new(pool, &cuts, goal))
}

/// Each token of two lists that are in order, with its probability in the one and in the other.
pub(super) fn side_by_side<'l>(
    mut a: &'l [Candidate],
    mut b: &'l [Candidate],
) -> impl Iterator<Item = (u32, f64, f64)> + Clone + 'l {
    iter::from_fn(move || {
        let token = a.first().into_iter().chain(b.first()).map(|candidate| candidate.token).min()?;
        let take = |list: &mut &[Candidate]| match list.split_first() {
            Some((first, rest)) if first.token == token => {
                *list = rest;
                f64::from(first.probability)
            }
            _ => 0.0,
        };
        Some((token, take(&mut a), take(&mut b)))
    })
}
