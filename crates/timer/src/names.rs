//! A histogram for each name, up to a limit.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::sync::Arc;
use std::time::Duration;

use crate::Latencies;
use crate::hash::WordHasher;

const MAX_NAMES: usize = 1024;
const MAX_NAME_BYTES: usize = 256;

/// Each name's row in [`Names`].
pub(crate) type Index = HashMap<Arc<str>, usize, BuildHasherDefault<WordHasher>>;

/// The durations under each name, for a bounded number of names.
#[derive(Default)]
pub(crate) struct Names {
    index: Index,
    /// In the order of their first spans.
    pub(crate) rows: Vec<(Arc<str>, Latencies)>,
    /// The durations under all the names that came too late for a row.
    pub(crate) others: Option<Latencies>,
}

impl Names {
    pub(crate) fn get(&self, name: &str) -> Option<&Latencies> {
        self.index.get(name).map(|&row| &self.rows[row].1)
    }

    /// Records a duration, and gives the name's entry for an [`Index`] if it has a row.
    pub(crate) fn record(&mut self, name: &str, duration: Duration) -> Option<(Arc<str>, usize)> {
        let row = match self.index.get(name) {
            Some(&row) => row,
            None if self.rows.len() == MAX_NAMES => {
                self.others.get_or_insert_default().record(duration);
                return None;
            }
            None => {
                let name = Arc::<str>::from(name);
                self.index.insert(name.clone(), self.rows.len());
                self.rows.push((name, Latencies::default()));
                self.rows.len() - 1
            }
        };
        let (name, latencies) = &mut self.rows[row];
        latencies.record(duration);
        Some((name.clone(), row))
    }

    /// Empties `batch`, which holds rows and their durations.
    pub(crate) fn record_batch(&mut self, batch: &mut Vec<(usize, Duration)>) {
        batch.drain(..).for_each(|(row, duration)| self.rows[row].1.record(duration));
    }
}

/// As much of a name as is kept.
#[inline]
pub(crate) fn cut(name: &str) -> &str {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    &name[..(0..=MAX_NAME_BYTES).rfind(|&end| name.is_char_boundary(end)).unwrap_or(0)]
}
