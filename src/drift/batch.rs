//! The samples that a detector takes, and the checks on them.

use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};

use crate::data::{AsRows, Categories, Features, Missing, Rows, checked_weights};
use crate::error::check_length;
use crate::{Error, Result};

/// Rows to compare with a reference: an array, a view, or a dataset with any targets or none.
pub trait Batch: AsRows {
    /// The columns' names; empty if there are none.
    fn column_names(&self) -> &[String] {
        &[]
    }

    /// The sample weights; empty if there are none.
    fn row_weights(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl<F: Float, D: Data<Elem = F>> Batch for ArrayBase<D, Ix2> {}

impl<F: Float, D: Data<Elem = F>, T> Batch for DatasetBase<ArrayBase<D, Ix2>, T> {
    fn column_names(&self) -> &[String] {
        self.feature_names()
    }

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
    for column in categorical.columns() {
        let mut cells = ndarray::Array2::zeros((rows.nrows(), 1));
        rows.copy_to(0, column, cells.view_mut());
        let is_code = |value: f64| value.is_nan() || f64::from(value as u32) == value;
        if let Some(row) = cells.iter().position(|&value| !is_code(value)) {
            return Err(Error::InvalidValue {
                row,
                column,
                value: cells[(row, 0)],
                expected: "a level code, which is a whole number from 0, as the column is categorical",
            });
        }
    }
    Ok(())
}

/// Refuses names that differ from the reference's, if both samples have names.
pub(super) fn check_names(reference: &Features, names: &[String]) -> Result<()> {
    if reference.names().is_empty() || names.is_empty() {
        return Ok(());
    }
    check_length("feature names", reference.count(), names.len())?;
    let mut pairs = reference.names().iter().zip(names).enumerate();
    match pairs.find(|(_, (expected, found))| expected != found) {
        None => Ok(()),
        Some((column, (expected, found))) => Err(Error::InvalidColumn {
            column: column.to_string(),
            problem: format!("is named {found:?}, but {expected:?} in the reference"),
        }),
    }
}
