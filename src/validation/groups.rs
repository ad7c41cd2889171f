//! Rows that must stay on one side of a split.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::Result;
use crate::data::{AsRows, Rows};
use crate::error::check_length;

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
    let cells = rows.to_standard();
    let rows = cells.rows().into_iter();
    number(rows.map(|row| RowKey(row.to_slice().expect("the layout is standard"))))
}

/// A row in which both zeros are equal, and so are all NaNs.
struct RowKey<'a>(&'a [f64]);

impl RowKey<'_> {
    fn bits(&self) -> impl Iterator<Item = u64> {
        let canonical = |cell: &f64| if cell.is_nan() { f64::NAN } else { cell + 0.0 };
        self.0.iter().map(canonical).map(f64::to_bits)
    }
}

impl Hash for RowKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().for_each(|bits| state.write_u64(bits));
    }
}

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for RowKey<'_> {}
