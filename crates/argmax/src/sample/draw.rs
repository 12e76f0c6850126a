//! Drawing a token where its probability is not needed, in the way that the plan chose.
//!
//! All four ways give the same distribution. They differ in how little of the row they read after the pass, and in which
//! token a seed gives, so moving a request to another way changes its seeded text.

mod ahead;
mod candidate;
mod envelope;
mod greedy;
mod rejection;
mod walk;

use alloc::vec::Vec;

pub use self::candidate::Candidate;
pub(super) use self::envelope::RunningUnits;
pub(super) use self::greedy::greedy;
pub(super) use self::walk::{Goal, Walk};
use super::plan::{Plan, Way};
use super::pool::{Pool, SPARSE, Source, grow};
use super::random::Stream;
use crate::error::Error;
use crate::simd::lanes::{BLOCK, LANES, aligned};

/// A token from the plan's distribution. `units` is working memory for the way by rejection.
#[inline(always)]
pub(super) fn draw(
    plan: &Plan,
    source: &mut Source<'_>,
    mut random: Stream,
    units: &mut Vec<RunningUnits>,
) -> Result<u32, Error> {
    let input = source.input();
    let (len, way) = (input.row.len(), plan.way(input.row.len()));
    if way == Way::Greedy {
        return greedy(input, source.memory());
    }
    grow(units, input.capacity.div_ceil(BLOCK) + 1, [0; LANES]);
    let mut pool = Pool::new(source, SPARSE, plan.filter_temperature)?;
    let mut cuts = plan.filter(&mut pool, len, random.uniform() < plan.xtc_probability);
    let token = match way {
        Way::Rejection => rejection::draw(&mut pool, &cuts, &mut random, aligned(units)),
        Way::Ahead => ahead::draw(&mut pool, &mut cuts, &mut random),
        Way::Walk | Way::Greedy => None,
    };
    // The first two need an unread row, and can have every try rejected. A try is either from the right distribution or
    // rejected, so giving up on them biases nothing.
    match token {
        Some(token) => Ok(token),
        None => Ok(walk::draw(pool, &cuts, random.uniform())),
    }
}
