//! The candidates for the next token, as the filters see them.
//!
//! They start as the *unread row*: one pass has found the maximum of each column of each block, and nothing has been
//! copied. [`Pool::cut`] turns that into a *list*, and reads only the blocks that can hold a survivor. A mask that
//! allows few tokens gives a list from the start.

mod adjusted;
mod cuts;
mod input;
mod list;
mod memory;
mod nucleus;
mod source;
mod sums;
mod top_k;
mod unread;

use fearless_simd::Level;

pub(super) use self::adjusted::AdjustedRow;
pub(super) use self::cuts::Cuts;
pub(super) use self::input::{Input, check_max};
pub(super) use self::list::TokenList;
pub(super) use self::memory::{Memory, emptied, grow};
pub(super) use self::nucleus::Nucleus;
pub(super) use self::source::Source;
pub(super) use self::top_k::collect_top_k;
pub(super) use self::unread::UnreadRow;
use crate::error::Error;
use crate::row::SparseMask;
use crate::simd::exp::Fused;
use crate::simd::lanes::{DEPTH, Vector, aligned};
use crate::simd::softmax::Softmax;

/// A mask that allows at most one token in this many is gathered into a list, which is quicker than the pass.
pub(super) const SPARSE: usize = 128;

/// The same where every allowed token is then summed, which on the row would take a full softmax.
pub(super) const SPARSE_TO_SUM: usize = 32;

pub(super) enum Candidates<'a> {
    /// Every token of the row. The list is only working memory, until it is read into.
    Row(UnreadRow<'a>, TokenList<'a>),
    List(TokenList<'a>),
}

pub(super) struct Pool<'a> {
    pub(super) candidates: Candidates<'a>,
    /// Weighs a logit against the best candidate's.
    pub(super) softmax: Softmax,
    pub(super) level: Level,
    /// Working memory: a weight for each block.
    pub(super) masses: &'a mut [f64],
    /// The source's flag, to be cleared if the bounds stop holding for the whole row.
    has_bounds: &'a mut bool,
}

impl<'a> Pool<'a> {
    /// Every token of the source's row, weighed at `temperature`. They are a list if a mask allows at most one token in
    /// `sparse`, and otherwise the unread row.
    #[inline(always)]
    pub(super) fn new(source: &'a mut Source<'_>, sparse: usize, temperature: f32) -> Result<Self, Error> {
        let Source { input, memory, has_bounds } = source;
        memory.fit(input.capacity);
        let Memory { words, bounds, buffers, masses, tokens, logits, work } = memory;
        let (row, level) = (input.masked(words), input.row.level);
        let mut list = TokenList::new(level, tokens, logits, work);
        let adjusted = AdjustedRow::new(row, 0, input.adjustments, &mut buffers[0]);
        let (max, candidates) = if let Some(mask) = row.sparse(sparse) {
            (gather(mask, &adjusted, &mut list)?, Candidates::List(list))
        } else {
            let mut row = UnreadRow::new(adjusted, aligned(bounds));
            row.scan(*has_bounds, f32::NEG_INFINITY)?;
            check_max(row.max, || row.argmax())?;
            *has_bounds = true;
            (row.max, Candidates::Row(row, list))
        };
        Ok(Self { candidates, softmax: Softmax::new(max, temperature), level, masses, has_bounds })
    }

    /// Keeps what passes `cuts`, as a list. With no cuts, that is every token.
    #[inline(never)]
    pub(super) fn cut(&mut self, cuts: Cuts) -> &mut TokenList<'a> {
        match &mut self.candidates {
            Candidates::Row(row, list) => cuts.read(row, list, self.masses),
            Candidates::List(list) => cuts.apply(list),
        }
        self.make_list()
    }

    /// The one conversion: what has been read into the working list becomes the candidates.
    fn make_list(&mut self) -> &mut TokenList<'a> {
        if let Candidates::Row(_, list) = &mut self.candidates {
            self.candidates = Candidates::List(list.take());
        }
        let (Candidates::Row(_, list) | Candidates::List(list)) = &mut self.candidates;
        list
    }

    /// A list of every candidate whose logit is at least `floor`, and maybe of others. An unread row stays unread.
    pub(super) fn peek(&mut self, floor: f32) -> &mut TokenList<'a> {
        match &mut self.candidates {
            Candidates::Row(row, list) => {
                row.collect(floor, list);
                list
            }
            Candidates::List(list) => list,
        }
    }

    /// Adopts as the candidates what a filter has left in the list from [`Self::peek`].
    pub(super) fn adopt_peeked(&mut self) {
        let max = self.make_list().max();
        self.softmax = self.softmax.with_max(max);
    }

    /// Drops the tokens that rank before `token`, a candidate whose logit is `logit`.
    pub(super) fn drop_better(&mut self, token: u32, logit: f32) {
        match &mut self.candidates {
            Candidates::Row(row, _) => {
                row.drop_better(token, logit);
                *self.has_bounds = false;
            }
            Candidates::List(list) => {
                list.retain(|other| other.logit < logit || (other.logit == logit && other.token >= token));
            }
        }
        self.softmax = self.softmax.with_max(logit);
    }

    /// Calls `visit` with the candidates' logits, up to a block at a time, among which there may be `-inf`.
    pub(super) fn for_each_block(&mut self, mut visit: impl FnMut(&[Vector])) {
        match &mut self.candidates {
            Candidates::Row(row, _) => (0..row.logits.row.blocks()).for_each(|block| visit(row.logits.block(block))),
            Candidates::List(list) => list.vectors().chunks(DEPTH).for_each(visit),
        }
    }

    /// The candidates' total weight, which is at least 1.
    #[inline]
    pub(super) fn total(&mut self) -> f64 {
        match &mut self.candidates {
            Candidates::Row(row, _) => row.block_masses(self.softmax.using::<Fused>(), self.masses),
            Candidates::List(list) => list.mass(self.softmax),
        }
    }

    /// A token's logit, or `-inf` if it is not a candidate, and the number of candidates that rank before it.
    #[inline]
    pub(super) fn find(&mut self, token: u32) -> (f32, usize) {
        let logit = match &self.candidates {
            Candidates::Row(row, _) => row.logits.get(token as usize),
            Candidates::List(list) => list.get(token),
        };
        // Every candidate ranks before a token that is not one.
        let (token, floor) = if logit == f32::NEG_INFINITY { (u32::MAX, f32::MIN) } else { (token, logit) };
        match &mut self.candidates {
            Candidates::Row(row, _) => (logit, row.count_better(token as usize, floor)),
            Candidates::List(list) => (logit, list.count_better(token, floor)),
        }
    }
}

/// Lists the tokens of a sparse mask, and returns their highest logit.
#[inline(never)]
fn gather(mask: SparseMask<'_>, row: &AdjustedRow<'_>, list: &mut TokenList<'_>) -> Result<f32, Error> {
    let hidden = |index: usize| row.forbids(index);
    mask.for_each_hiding(hidden, |index, logit| list.push(index as u32, row.adjust(index, logit)))?;
    let max = list.max();
    check_max(max, || list.iter().find(|entry| entry.1 == max).map_or(0, |entry| entry.0 as usize))?;
    Ok(max)
}
