//! Training rows in the form that an index is built from.

use ndarray::{Array2, CowArray, Ix2};

use crate::Result;
use crate::data::{Missing, Rows};

/// Proof that rows are finite, with a copy of them unless they are row-major `f64` already.
#[derive(Debug)]
pub struct Cells(Option<Array2<f64>>);

impl Cells {
    pub(super) fn checked(rows: &Rows<'_>) -> Result<Self> {
        let cells = rows.to_standard();
        Rows::new(cells.view()).check(Missing::Refused)?;
        Ok(Self(cells.is_owned().then(|| cells.into_owned())))
    }

    /// The cells of the `rows` that were checked, in standard layout.
    pub(super) fn of<'a>(&'a self, rows: &'a Rows<'_>) -> CowArray<'a, f64, Ix2> {
        match &self.0 {
            Some(copy) => copy.view().into(),
            None => rows.to_standard(),
        }
    }
}
