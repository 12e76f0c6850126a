//! The tokens that a request has biased or seen, and what that does to their logits.

use crate::row::BLOCK;
use crate::sampling::Penalties;
use alloc::vec::Vec;

#[derive(Clone, Copy, Debug)]
struct Entry {
    token: u32,
    generated: u32,
    in_prompt: bool,
    bias: f32,
    /// The repetition penalty, or 1.
    factor: f32,
    /// The frequency and presence penalties together.
    deduction: f32,
}

impl Entry {
    fn new(token: u32) -> Self {
        Self { token, generated: 0, in_prompt: false, bias: 0.0, factor: 1.0, deduction: 0.0 }
    }

    /// A finite logit stays finite, however large the settings, unless its bias is `-inf`.
    #[inline(always)]
    fn apply(&self, logit: f32) -> f32 {
        let biased = logit + self.bias;
        let adjusted = if biased > 0.0 { biased / self.factor } else { biased * self.factor } - self.deduction;
        if adjusted.is_finite() {
            adjusted
        } else if self.bias == f32::NEG_INFINITY {
            self.bias
        } else if logit.is_finite() {
            adjusted.clamp(f32::MIN, f32::MAX)
        } else {
            logit
        }
    }
}

/// Up to this many entries, shifting them all to insert one is cheap.
const SHORT: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct History {
    penalties: Penalties,
    /// Two lists, each sorted by token, with no token in both. Once the first is long, new tokens gather in the second
    /// and join it in bulk, so that a long prompt does not take quadratic time.
    lists: [Vec<Entry>; 2],
    /// Oldest first.
    generated: Vec<u32>,
    /// The blocks with a positive bias.
    boosted: Vec<usize>,
}

fn saturate(x: f64) -> f32 {
    (x as f32).clamp(f32::MIN, f32::MAX)
}

impl History {
    pub(crate) fn new(penalties: Penalties, mut biases: Vec<(u32, f32)>) -> Self {
        biases.sort_by_key(|&(token, _)| token);
        let entries: Vec<Entry> = biases
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| {
                let sum: f64 = same.iter().map(|&(_, bias)| f64::from(bias)).sum();
                Entry { bias: if sum.is_finite() { saturate(sum) } else { f32::NEG_INFINITY }, ..Entry::new(same[0].0) }
            })
            .collect();
        let mut boosted: Vec<usize> =
            entries.iter().filter(|e| e.bias > 0.0).map(|e| e.token as usize / BLOCK).collect();
        boosted.dedup();
        Self { penalties, lists: [entries, Vec::new()], generated: Vec::new(), boosted }
    }

    pub(crate) fn observe_prompt(&mut self, token: u32) {
        if self.penalties.repetition != 1.0 {
            self.update(token, |entry| entry.in_prompt = true);
        }
    }

    pub(crate) fn observe(&mut self, token: u32) {
        if self.penalties != Penalties::NONE {
            self.generated.push(token);
            self.update(token, |entry| entry.generated = entry.generated.saturating_add(1));
        }
    }

    pub(crate) fn rewind(&mut self, n: usize) {
        for _ in 0..n {
            let Some(token) = self.generated.pop() else { return };
            self.update(token, |entry| entry.generated = entry.generated.saturating_sub(1));
        }
    }

    fn update(&mut self, token: u32, change: impl FnOnce(&mut Entry)) {
        let Penalties { repetition, frequency, presence } = self.penalties;
        let entry = self.entry(token);
        change(entry);
        entry.factor = if entry.in_prompt || entry.generated > 0 { repetition } else { 1.0 };
        entry.deduction = match entry.generated {
            0 => 0.0,
            times => saturate(f64::from(frequency) * f64::from(times) + f64::from(presence)),
        };
    }

    fn entry(&mut self, token: u32) -> &mut Entry {
        let [main, recent] = &mut self.lists;
        if recent.len() > 8 * main.len().isqrt() {
            main.append(recent);
            main.sort_by_key(|entry| entry.token);
        }
        let list = if main.len() < SHORT || find(main, token).is_ok() { main } else { recent };
        let at = find(list, token).unwrap_or_else(|at| {
            list.insert(at, Entry::new(token));
            at
        });
        &mut list[at]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lists[0].is_empty()
    }

    /// The blocks in which a logit may go up, or `None` if that can happen anywhere.
    pub(crate) fn rising(&self) -> Option<&[usize]> {
        let Penalties { repetition, frequency, presence } = self.penalties;
        (repetition >= 1.0 && frequency >= 0.0 && presence >= 0.0).then_some(&self.boosted)
    }

    /// One logit, adjusted.
    #[inline]
    pub(crate) fn adjust(&self, token: u32, logit: f32) -> f32 {
        self.lists.iter().find_map(|list| Some(list[find(list, token).ok()?].apply(logit))).unwrap_or(logit)
    }

    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor { history: self, next: [0; 2] }
    }
}

#[inline]
fn find(list: &[Entry], token: u32) -> Result<usize, usize> {
    list.binary_search_by_key(&token, |entry| entry.token)
}

/// A place in a history, so that going through the blocks in order needs no search.
pub(crate) struct Cursor<'h> {
    history: &'h History,
    next: [usize; 2],
}

impl Cursor<'_> {
    /// Moves to `block`, and says whether it has any entry.
    #[inline]
    pub(crate) fn seek(&mut self, block: usize) -> bool {
        let before = |entry: &Entry| (entry.token as usize) < block * BLOCK;
        let mut any = false;
        for (list, next) in self.history.lists.iter().zip(&mut self.next) {
            if list.get(*next).is_some_and(before) || list[..*next].last().is_some_and(|entry| !before(entry)) {
                *next = list.partition_point(before);
            }
            any |= list.get(*next).is_some_and(|entry| entry.token as usize / BLOCK == block);
        }
        any
    }

    /// Adjusts the logits of the block that was sought, and moves past it.
    #[inline]
    pub(crate) fn adjust(&mut self, block: usize, logits: &mut [f32]) {
        for (list, next) in self.history.lists.iter().zip(&mut self.next) {
            for entry in &list[*next..] {
                let Some(logit) = logits.get_mut(entry.token as usize - block * BLOCK) else { break };
                *logit = entry.apply(*logit);
                *next += 1;
            }
        }
    }
}
