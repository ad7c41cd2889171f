//! The samples that a detector takes, and the checks on them.

use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};

use crate::data::{AsRows, Categories, Missing, Rows, checked_weights};

use crate::{Error, Result};

/// Rows to compare with a reference: an array, a view, or a dataset with any targets or none.
pub trait Batch: AsRows {
    /// The sample weights; empty if there are none.
    fn row_weights(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl<F: Float, D: Data<Elem = F>> Batch for ArrayBase<D, Ix2> {}

impl<F: Float, D: Data<Elem = F>, T> Batch for DatasetBase<ArrayBase<D, Ix2>, T> {
    fn row_weights(&self) -> Vec<f64> {
        self.weights.iter().map(|&weight| weight.into()).collect()
    }
}

/// Refuses a sample that is too small, or whose rows do not all count alike.
pub(super) fn check_sample(purpose: &'static str, rows: usize, weights: Vec<f64>) -> Result<()> {
    match rows {
        0 => return Err(Error::Empty { what: "rows" }),
        1 => {
            return Err(Error::TooFewRows {
                purpose,
                needed: 2,
                found: rows,
            });
        }
        _ => {}
    }
    let weights = checked_weights(weights, rows)?;
    if weights.iter().any(|&weight| weight != weights[0]) {
        return Err(Error::incompatible(
            "the sample weights are unequal, but a drift test holds only for rows that count \
             alike: pass the records without their weights",
        ));
    }
    Ok(())
}

/// Refuses infinite cells, and categorical ones that are not level codes.
pub(super) fn check_cells(rows: &Rows<'_>, categorical: &Categories) -> Result<()> {
    rows.check(Missing::Allowed)?;
    categorical.check_codes(rows)
}
