//! A row as the sampler sees it: a block at a time, after biases and penalties.

use crate::history::{Cursor, History};
use crate::row::{Buffer, Row};

pub(crate) struct Adjusted<'a> {
    pub(crate) row: Row<'a>,
    cursor: Cursor<'a>,
    buffer: &'a mut Buffer,
}

impl<'a> Adjusted<'a> {
    pub(crate) fn new(row: Row<'a>, history: &'a History, buffer: &'a mut Buffer) -> Self {
        Self { row, cursor: history.cursor(), buffer }
    }

    /// A block's logits, with `-inf` for those that do not exist, in whole vectors.
    #[inline(always)]
    pub(crate) fn block(&mut self, block: usize) -> &[f32] {
        if !self.cursor.seek(block) {
            return self.row.block(block, self.buffer);
        }
        let logits = self.row.decode(block, self.buffer);
        self.cursor.adjust(block, logits);
        logits
    }
}
