//! A careful top-k sampler in plain Rust, as the fastest on-device runtimes write it: one pass over the row with a
//! threshold and a heap, and then the other filters on those k tokens alone. Nothing is allocated after the first row.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use crate::chain::Link;

/// How many logits are tested against the threshold at once. With no branch among them, the compiler uses vectors.
const CHUNK: usize = 32;

/// Top-k, then any of temperature, top-p and min-p, then a seeded draw.
#[derive(Debug)]
pub struct HeapSampler<'a> {
    k: usize,
    links: &'a [Link],
    rng: Rng,
    /// Each token's key. The worst is on top: the lowest logit and, at a tie, the highest token.
    heap: BinaryHeap<(Reverse<i32>, u32)>,
    /// The tokens that are left, best first, each with its logit less the best one.
    kept: Vec<(u32, f32)>,
    weights: Vec<f32>,
}

impl<'a> HeapSampler<'a> {
    /// The sampler that does the work of `links`, if their first filter is top-k and it has the others.
    pub fn new(links: &'a [Link]) -> Option<Self> {
        let mut filters = links.iter().filter(|link| !matches!(link, Link::Temperature(_)));
        let Some(&Link::TopK(k)) = filters.next() else { return None };
        filters.all(|link| matches!(link, Link::TopP(_) | Link::MinP(_))).then(|| Self {
            k: k.into(),
            links,
            rng: Rng::with_seed(1),
            heap: BinaryHeap::new(),
            kept: Vec::new(),
            weights: Vec::new(),
        })
    }

    /// Draws a token from a row of more than k logits, and gives its probability.
    pub fn sample(&mut self, row: &[f32]) -> (u32, f32) {
        self.select(row);
        for link in self.links {
            match *link {
                Link::Temperature(temperature) => self.kept.iter_mut().for_each(|(_, logit)| *logit /= temperature),
                Link::TopP(p) => {
                    let target = p * self.weigh();
                    self.kept.truncate(self.reaching(target) + 1);
                }
                Link::MinP(p) => self.kept.truncate(self.kept.partition_point(|&(_, logit)| logit >= p.ln())),
                _ => {}
            }
        }
        let (total, uniform) = (self.weigh(), self.rng.f32());
        let at = self.reaching(uniform * total);
        (self.kept[at].0, self.weights[at] / total)
    }

    /// Leaves the best k tokens in `kept`.
    fn select(&mut self, row: &[f32]) {
        let key = |token: usize| (Reverse(ordered(row[token])), token as u32);
        self.heap.extend((0..self.k).map(key));
        let worst = |heap: &BinaryHeap<(Reverse<i32>, u32)>| row[heap.peek().expect("k is at least 1").1 as usize];
        let mut threshold = worst(&self.heap);
        let mut scan = |first: usize, logits: &[f32]| {
            if logits.iter().fold(false, |any, &logit| any | (logit > threshold)) {
                for (token, &logit) in (first..).zip(logits) {
                    if logit > threshold {
                        *self.heap.peek_mut().expect("k is at least 1") = key(token);
                        threshold = worst(&self.heap);
                    }
                }
            }
        };
        let (chunks, rest) = row[self.k..].as_chunks::<CHUNK>();
        chunks.iter().enumerate().for_each(|(i, chunk)| scan(self.k + i * CHUNK, chunk));
        scan(row.len() - rest.len(), rest);

        self.kept.clear();
        self.kept.extend(self.heap.drain().map(|(_, token)| (token, row[token as usize])));
        self.kept.sort_unstable_by_key(|&(token, logit)| (Reverse(ordered(logit)), token));
        let best = self.kept[0].1;
        self.kept.iter_mut().for_each(|(_, logit)| *logit -= best);
    }

    /// Works out the weights of `kept`, and returns their total.
    fn weigh(&mut self) -> f32 {
        self.weights.clear();
        self.weights.extend(self.kept.iter().map(|(_, logit)| logit.exp()));
        self.weights.iter().sum()
    }

    /// The position at which the running total of the weights reaches `target`, or else the last.
    fn reaching(&self, mut target: f32) -> usize {
        let reaches = |weight: &f32| {
            target -= weight;
            target <= 0.0
        };
        self.weights.iter().position(reaches).unwrap_or(self.weights.len() - 1)
    }
}

/// An integer that sorts as `logit` does.
fn ordered(logit: f32) -> i32 {
    let bits = logit.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    #[test]
    fn the_heap_keeps_the_same_tokens_as_a_sort_with_ties_and_either_sign() {
        let (mut rng, mut sorted) = (Rng::with_seed(1), Vec::new());
        let mut sampler = HeapSampler::new(&[Link::TopK(7)]).unwrap();
        for len in 8..200 {
            let row: Vec<f32> = (0..len).map(|_| rng.i8(-40..4).into()).collect();
            sampler.select(&row);
            plain::select(&row, 7, &mut sorted);
            assert!(sampler.kept.iter().map(|kept| kept.0).eq(sorted.iter().map(|best| best.0)), "{row:?}");
        }
    }
}
