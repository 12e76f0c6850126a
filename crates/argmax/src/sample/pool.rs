//! The candidates for the next token, as the filters see them.
//!
//! They start as the unread row. [`Pool::cut`] turns that into a list, and reads only the blocks that can hold a
//! survivor. A mask that allows few tokens gives a list from the start.
//!
//! | Word | Meaning |
//! |---|---|
//! | block, column | 256 consecutive entries, and the 16 of them whose indices are equal modulo 16 |
//! | the pass | The one read of the whole row, which finds the maximum of each column of each block |
//! | bounds | Those maxima, as upper bounds on the logits after the adjustments (biases, penalties and bans) |
//! | to tighten | To read a block again with its adjustments, which makes its bounds exact |
//! | unread row | A row of which only the bounds are known. Nothing has been copied. |
//! | list | Tokens and their logits, copied out of the row, in the order of the tokens |
//! | to rank before | To have a higher logit, or an equal logit and a lower token |
//! | floor | The lowest logit that is kept, as min-p and top-n-sigma set it |
//! | cuts | Top-k, top-p and a floor, which are noted and then applied together while the row is read |
//! | weight, mass | `exp((logit - max) / temperature)`, and a sum of weights |
//! | bracket | A lower and an upper bound on the row's mass, from cheaper weights |
//! | units | A bound's weight, rounded up to a whole number of small steps, by which `draw/envelope.rs` draws a column |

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
use self::top_k::collect_at_least;
pub(super) use self::top_k::collect_top_k;
pub(super) use self::unread::UnreadRow;
use crate::error::Error;
use crate::row::SparseMask;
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
    /// The source's, to be cleared if the bounds stop holding for the whole row.
    scanned_max: &'a mut Option<f32>,
}

impl<'a> Pool<'a> {
    /// Every token of the source's row, weighed at `temperature`. They are a list if a mask allows at most one token in
    /// `sparse`, and otherwise the unread row.
    #[inline(always)]
    pub(super) fn new(source: &'a mut Source<'_>, sparse: usize, temperature: f32) -> Result<Self, Error> {
        let Source { input, memory, scanned_max } = source;
        memory.fit(input.capacity);
        let Memory { words, bounds, buffers, masses, tokens, logits, work } = memory;
        let (row, level) = (input.masked(words), input.row.level);
        let (buffers, bounds) = (&mut buffers[0], aligned(bounds));
        // The row and the list that do the reading are temporary, and the pool gets new ones. Moving them into it would
        // take a call to `memcpy`, which after a model has run is slow to fetch.
        let adjusted = AdjustedRow::new(row, 0, input.adjustments, buffers);
        let (max, candidates) = if let Some(mask) = row.sparse(sparse) {
            let (max, len) = gather(mask, &adjusted, TokenList::new(level, tokens, logits, work, 0))?;
            (max, Candidates::List(TokenList::new(level, tokens, logits, work, len)))
        } else {
            let max = match *scanned_max {
                Some(max) => max,
                None => *scanned_max.insert(UnreadRow::new(adjusted, bounds, f32::NEG_INFINITY).checked_max()?),
            };
            let row = UnreadRow::new(AdjustedRow::new(row, 0, input.adjustments, buffers), bounds, max);
            (max, Candidates::Row(row, TokenList::new(level, tokens, logits, work, 0)))
        };
        Ok(Self { candidates, softmax: Softmax::new(max, temperature), level, masses, scanned_max })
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
                *self.scanned_max = None;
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
            Candidates::Row(row, _) => {
                row.fused_total(self.softmax, &mut []).unwrap_or_else(|| row.block_masses(self.softmax, self.masses))
            }
            Candidates::List(list) => list.mass(self.softmax),
        }
    }

    /// A list of the best `k` candidates, and maybe of others. An unread row stays unread.
    #[inline]
    pub(super) fn peek_best(&mut self, k: usize) -> &mut TokenList<'a> {
        match &mut self.candidates {
            Candidates::Row(row, list) => {
                collect_at_least(row, k, f32::MIN, list);
                list
            }
            Candidates::List(list) => list,
        }
    }

    /// A token's logit, or `-inf` if it is not a candidate.
    #[inline]
    pub(super) fn get(&self, token: u32) -> f32 {
        match &self.candidates {
            Candidates::Row(row, _) => row.logits.get(token as usize),
            Candidates::List(list) => list.get(token),
        }
    }

    /// The number of candidates that rank before `token`, whose logit is `logit`.
    #[inline(never)]
    pub(super) fn count_better(&mut self, token: u32, logit: f32) -> usize {
        // Every candidate ranks before a token that is not one.
        let (token, floor) = if logit == f32::NEG_INFINITY { (u32::MAX, f32::MIN) } else { (token, logit) };
        match &mut self.candidates {
            Candidates::Row(row, _) => row.count_better(token as usize, floor),
            Candidates::List(list) => list.count_better(token, floor),
        }
    }
}

/// Lists the tokens of a sparse mask, and returns their highest logit and their number.
#[inline(never)]
fn gather(mask: SparseMask<'_>, row: &AdjustedRow<'_>, mut list: TokenList<'_>) -> Result<(f32, usize), Error> {
    let hidden = |index: usize| row.forbids(index);
    mask.for_each_hiding(hidden, |index, logit| list.push(index as u32, row.adjust(index, logit)))?;
    let max = list.max();
    check_max(max, || list.iter().find(|entry| entry.1 == max).map_or(0, |entry| entry.0 as usize))?;
    Ok((max, list.len()))
}
