//! Matches all the stops at once, a byte at a time.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;
use core::array;
use core::ops::Range;

/// A node of the trie. Nodes are numbered breadth first, so a shorter prefix has a lower number.
pub(crate) type State = u32;

pub(crate) const ROOT: State = 0;

const NO_STOP: u32 = u32::MAX;

/// The most entries that the transition table may have. Only the shallowest states get a row, but text seldom gets more
/// than a few bytes into a stop, so nearly every transition is a look-up.
const TABLE_ENTRIES: usize = 1 << 16;

/// An Aho-Corasick automaton. Its state is the longest suffix of the bytes read so far that is a prefix of a stop.
pub(crate) struct Automaton {
    nodes: Vec<Node>,
    /// The byte that leads to each node. Siblings are adjacent and in order.
    labels: Vec<u8>,
    /// Each byte's column in the table. Bytes that are in no stop share column 0.
    columns: [u8; 256],
    /// Whether each byte is ASCII and begins no stop.
    inert: [bool; 256],
    /// A row has `1 << row_bits` entries.
    row_bits: u32,
    /// The next state for each byte, for the first states only.
    table: Vec<State>,
}

struct Node {
    children: Range<State>,
    /// The longest proper suffix that is also a node.
    fallback: State,
    /// How many bytes of a stop it stands for.
    depth: u32,
    /// The longest stop that ends here.
    stop: u32,
}

impl Automaton {
    /// No stop may be empty, and together they must be shorter than `u32::MAX` bytes.
    pub(crate) fn new(stops: &[&[u8]]) -> Self {
        let (columns, row_bits) = assign_columns(stops);
        let mut inert = array::from_fn(|byte| byte < 0x80);
        stops.iter().for_each(|stop| inert[usize::from(stop[0])] = false);
        let root = Node { children: 0..0, fallback: ROOT, depth: 0, stop: NO_STOP };
        let mut automaton = Self { nodes: vec![root], labels: vec![0], columns, inert, row_bits, table: Vec::new() };

        // The sort is stable, so the first of two equal stops wins.
        let mut sorted: Vec<(&[u8], u32)> = stops.iter().copied().zip(0..).collect();
        sorted.sort_by_key(|&(stop, _)| stop);

        // For each node that has no children yet, the stops that go through it.
        let mut waiting = VecDeque::from([&sorted[..]]);
        let mut state = ROOT;
        while let Some(through) = waiting.pop_front() {
            let (depth, first_child) = (automaton.node(state).depth as usize, automaton.nodes.len() as State);
            for group in through.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                let (shortest, index) = group[0];
                automaton.add_child(state, shortest[depth], (shortest.len() == depth + 1).then_some(index));
                waiting.push_back(&group[group.partition_point(|(stop, _)| stop.len() == depth + 1)..]);
            }
            automaton.nodes[state as usize].children = first_child..automaton.nodes.len() as State;
            automaton.add_row(state);
            state += 1;
        }
        automaton.nodes.shrink_to_fit();
        automaton
    }

    fn add_child(&mut self, parent: State, label: u8, completed: Option<u32>) {
        let fallback = if parent == ROOT { ROOT } else { self.next(self.node(parent).fallback, label) };
        let stop = completed.unwrap_or(self.node(fallback).stop);
        self.nodes.push(Node { children: 0..0, fallback, depth: self.node(parent).depth + 1, stop });
        self.labels.push(label);
    }

    fn add_row(&mut self, state: State) {
        let (row, width) = (self.table.len(), 1 << self.row_bits);
        if row + width > TABLE_ENTRIES {
            return;
        }
        if state == ROOT {
            self.table.resize(width, ROOT);
        } else {
            let inherited = (self.node(state).fallback as usize) << self.row_bits;
            self.table.extend_from_within(inherited..inherited + width);
        }
        for child in self.node(state).children.clone() {
            let column = self.column(self.labels[child as usize]);
            self.table[row + column] = child;
        }
    }

    #[inline]
    pub(crate) fn next(&self, state: State, byte: u8) -> State {
        self.look_up(state, byte).unwrap_or_else(|| self.search(state, byte))
    }

    #[inline]
    fn look_up(&self, state: State, byte: u8) -> Option<State> {
        self.table.get(((state as usize) << self.row_bits) + self.column(byte)).copied()
    }

    /// `next` for a state that has no row. Each fallback lowers the depth, which a byte raises by 1 at most. So the
    /// total time is linear, provided that the caller moves on to the result.
    #[cold]
    fn search(&self, mut state: State, byte: u8) -> State {
        loop {
            if let Some(next) = self.look_up(state, byte).or_else(|| self.child(state, byte)) {
                return next;
            }
            state = self.node(state).fallback;
        }
    }

    /// Falls back from `state` to the longest suffix that, followed by one of `continuations`, is a prefix of a stop.
    pub(crate) fn narrow(&self, mut state: State, continuations: [&[u8]; 2]) -> State {
        let follow = |from: State, bytes: &[u8]| bytes.iter().try_fold(from, |at, &byte| self.child(at, byte));
        while state != ROOT && continuations.iter().all(|bytes| follow(state, bytes).is_none()) {
            state = self.node(state).fallback;
        }
        state
    }

    /// Falls back from `state`, where an ignored stop has ended, to the longest suffix that is a proper prefix of a
    /// stop.
    pub(crate) fn pass_over(&self, mut state: State) -> State {
        while state != ROOT && self.node(state).children.is_empty() {
            state = self.node(state).fallback;
        }
        state
    }

    /// Whether these bytes are all ASCII and none begins a stop. It has no branch.
    #[inline]
    pub(crate) fn all_inert<const N: usize>(&self, bytes: [u8; N]) -> bool {
        bytes.iter().fold(true, |all, &byte| all & self.inert[usize::from(byte)])
    }

    /// The longest stop that ends at `state`.
    #[inline]
    pub(crate) fn stop_at(&self, state: State) -> Option<usize> {
        let stop = self.node(state).stop;
        (stop != NO_STOP).then_some(stop as usize)
    }

    /// How many bytes of a stop `state` stands for.
    #[inline]
    pub(crate) fn depth(&self, state: State) -> usize {
        self.node(state).depth as usize
    }

    /// The state after `byte`, if that continues the same stop.
    pub(crate) fn child(&self, state: State, byte: u8) -> Option<State> {
        let Range { start, end } = self.node(state).children;
        let nth = self.labels[start as usize..end as usize].binary_search(&byte).ok()?;
        Some(start + nth as State)
    }

    #[inline]
    fn node(&self, state: State) -> &Node {
        &self.nodes[state as usize]
    }

    #[inline]
    fn column(&self, byte: u8) -> usize {
        self.columns[usize::from(byte)].into()
    }
}

/// Gives each byte value in the stops a column, counting from 1, and returns the bits that a column needs. UTF-8 uses
/// only 243 byte values and tags two more, so a `u8` is enough.
fn assign_columns(stops: &[&[u8]]) -> ([u8; 256], u32) {
    let (mut columns, mut used) = ([0; 256], 0_u8);
    for &byte in stops.iter().copied().flatten() {
        if columns[usize::from(byte)] == 0 {
            used += 1;
            columns[usize::from(byte)] = used;
        }
    }
    (columns, u8::BITS - used.leading_zeros())
}
