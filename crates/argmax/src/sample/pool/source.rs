//! A row and its working memory, held together so that a second pool of that row can skip the pass.

use super::input::Input;
use super::memory::Memory;

/// What a [`Pool`](super::Pool) is made from. It borrows both parts, so the bounds that one pool leaves in the memory can
/// only be used again for the same input.
pub(crate) struct Source<'a> {
    pub(super) input: &'a Input<'a>,
    pub(super) memory: &'a mut Memory,
    /// The highest adjusted logit, while `memory` has bounds that hold for the whole of `input`.
    pub(super) scanned_max: Option<f32>,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub(crate) fn new(input: &'a Input<'a>, memory: &'a mut Memory) -> Self {
        Self { input, memory, scanned_max: None }
    }

    #[inline(always)]
    pub(crate) fn input(&self) -> &'a Input<'a> {
        self.input
    }

    /// Lends the memory for other work, which may overwrite the bounds.
    #[inline(always)]
    pub(crate) fn memory(&mut self) -> &mut Memory {
        self.scanned_max = None;
        self.memory
    }

    /// Calls `work` with a source of the [raw](Input::raw) input. If that is the same input, it keeps the bounds.
    #[inline]
    pub(crate) fn with_raw<T>(&mut self, work: impl FnOnce(&mut Source<'_>) -> T) -> T {
        if self.input.adjustments.is_empty() && self.input.allowed.is_none() {
            return work(self);
        }
        work(&mut Source::new(&self.input.raw(), self.memory()))
    }
}
