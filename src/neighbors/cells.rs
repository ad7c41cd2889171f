//! Training rows in the form that an index is built from.

use ndarray::{Array2, Axis, CowArray, Ix2};

use crate::Result;
use crate::data::{Missing, Rows};
use crate::parallel::Threads;

/// Proof that rows are finite, with a copy of them unless they are row-major `f64` already.
#[derive(Debug)]
pub struct Cells(Option<Array2<f64>>);

impl Cells {
    pub(super) fn checked(rows: &Rows<'_>) -> Result<Self> {
        let mut buffer = Vec::new();
        rows.block(0..1, Missing::Refused, &mut buffer)?;
        if buffer.is_empty() {
            // The row was lent as it is, and so can all be.
            return rows.check(Missing::Refused).map(|()| Self(None));
        }
        // With wide rows this copy is much of a fit, so the threads share it.
        let mut copy = Array2::zeros((rows.nrows(), rows.ncols()));
        let step = (1 << 15) / rows.ncols() + 1;
        let threads = Threads::for_nanoseconds(copy.len());
        let tasks = copy.axis_chunks_iter_mut(Axis(0), step).enumerate();
        threads.map(tasks, |(task, to)| rows.copy_to(task * step, 0, to));
        Rows::new(copy.view()).check(Missing::Refused)?;
        Ok(Self(Some(copy)))
    }

    /// The cells of the `rows` that were checked, in standard layout.
    pub(super) fn of<'a>(&'a self, rows: &'a Rows<'_>) -> CowArray<'a, f64, Ix2> {
        match &self.0 {
            Some(copy) => copy.view().into(),
            None => rows.to_standard(),
        }
    }
}
