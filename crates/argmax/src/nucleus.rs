//! Top-p over a whole row.
//!
//! The row's total weight matters only for where the nucleus ends. So the total is first bracketed cheaply, and worked
//! out in full only if the two ends of the bracket would end the nucleus at different tokens.

use crate::cut::Measure;
use crate::shortlist::Shortlist;
use crate::survey::Survey;
use crate::weights::{Rough, Weights};

/// For each attempt at a bracket, the weight that a block's best token needs for the block to be read.
const NEGLIGIBLE: [f64; 5] = [2e-4, 1e-5, 1e-6, 1e-7, 1e-9];

/// How much wider the bracket is made, for rounding: six sums meet in a comparison, and each is within 1e-6.
const MARGIN: f64 = 6e-6;

/// The weight that a token needs falls by this factor each time that the list turns out too light.
const STRIDE: f64 = 16.0;

/// Replaces `list` with the fewest best tokens that hold `p` of the weight, less those below `floor`.
pub(crate) fn nucleus(
    survey: &mut Survey<'_>,
    weights: Weights,
    p: f64,
    floor: f32,
    list: &mut Shortlist<'_>,
    masses: &mut [f64],
) {
    let row = survey.logits.row;
    let mut search = Search { survey, weights, floor, list, least: (1.0 - p) / 8.0, mass: 0.0, complete: false };
    search.widen();
    let whole_row = search.list.len() == row.len;
    // With more heavy tokens than this, a bracket would read nearly every block, and the last token is likely to be
    // too light for it to settle.
    let few = search.list.len() <= 32 + row.blocks() / 8;
    if few && search.settle_roughly(p) {
        return;
    }
    let target = p * if whole_row { search.mass } else { search.survey.weigh(weights, masses) };
    while search.mass <= target && !search.complete {
        search.widen();
    }
    search.list.keep_best(Measure::Mass(weights), target);
}

struct Search<'s, 'a, 'b> {
    survey: &'s mut Survey<'a>,
    weights: Weights,
    floor: f32,
    list: &'s mut Shortlist<'b>,
    /// The weight that a token needs for the next list.
    least: f64,
    /// The weight of the list.
    mass: f64,
    /// Whether the list has every token that reaches `floor`.
    complete: bool,
}

impl Search<'_, '_, '_> {
    fn widen(&mut self) {
        let floor = self.weights.floor(self.least).max(self.floor);
        self.survey.collect(floor, self.list);
        self.mass = self.list.mass(self.weights);
        self.complete = floor == self.floor || self.list.len() == self.survey.logits.row.len;
        self.least /= STRIDE;
    }

    /// Cuts the list and returns true, if a bracket is enough to tell where.
    fn settle_roughly(&mut self, p: f64) -> bool {
        let rough = self.weights.rough();
        let (mut read, mut unread_below) = (0.0, f32::INFINITY);
        for negligible in NEGLIGIBLE {
            let band = self.weights.floor(negligible)..unread_below;
            unread_below = band.start;
            let (more, unread) = self.survey.weigh_roughly(rough, band);
            read += more;
            let (low, high) = loop {
                // The list's own weight is known in full, so only the rest is in doubt.
                let rest = read - self.list.mass(rough);
                let low = p * (self.mass + rest.max(0.0) * (1.0 - Rough::ERROR)) * (1.0 - MARGIN);
                let high = p * (self.mass + (rest + unread) * (1.0 + Rough::ERROR)) * (1.0 + MARGIN);
                // The list grows only when the full total would grow it too, so rough weights leave no trace in it.
                if self.mass > low || self.complete {
                    break (low, high);
                }
                self.widen();
            };
            if (self.mass >= high || self.complete)
                && let Some(cut) = self.list.find_cut(Measure::Mass(self.weights), high)
                && cut.short < low
            {
                self.list.keep(cut.logit, cut.ties);
                return true;
            }
        }
        false
    }
}
