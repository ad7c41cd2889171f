//! Rows that must stay on one side of a split.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use crate::Result;
use crate::data::{AsRows, Rows, canonical, first_copies};
use crate::error::check_length;
use crate::parallel::Threads;

/// Which rows belong together, such as the samples of one patient. No split parts them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups(Option<Arc<[usize]>>);

impl Groups {
    /// One identifier for each row. Rows with equal identifiers form a group.
    pub fn new(identifiers: impl IntoIterator<Item: Hash + Eq>) -> Self {
        Self(Some(number(identifiers)))
    }

    /// Rows with the same cells form a group, in whichever dataset is split. NaN equals NaN here.
    pub fn identical_rows() -> Self {
        Self(None)
    }

    /// Rows form a group if they are the same in `rows`, which may be some of a dataset's columns.
    pub fn identical_in(rows: &impl AsRows) -> Self {
        Self(Some(number_rows(&rows.as_rows())))
    }

    /// Each row's group, numbered from 0 in order of appearance.
    pub(super) fn of(&self, rows: &Rows<'_>) -> Result<Arc<[usize]>> {
        let groups = self.0.clone().unwrap_or_else(|| number_rows(rows));
        check_length("group identifiers", rows.nrows(), groups.len())?;
        Ok(groups)
    }
}

fn number(identifiers: impl IntoIterator<Item: Hash + Eq>) -> Arc<[usize]> {
    let mut numbers = HashMap::new();
    let number = |identifier| {
        let next = numbers.len();
        *numbers.entry(identifier).or_insert(next)
    };
    identifiers.into_iter().map(number).collect()
}

fn number_rows(rows: &Rows<'_>) -> Arc<[usize]> {
    let cells = Vec::from_iter(rows.to_standard().iter().copied().map(canonical));
    let row_at = |row: u32| &cells[row as usize * rows.ncols()..][..rows.ncols()];
    number(first_copies(
        rows.nrows(),
        row_at,
        Threads::for_nanoseconds(cells.len()),
    ))
}
