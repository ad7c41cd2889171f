//! Row selection that keeps weights and names.

use linfa::dataset::AsSingleTargets;
use linfa::{Dataset, DatasetBase, Float};
use ndarray::{Array2, ArrayBase, Axis, Data, Ix1, Ix2};

use crate::Result;
use crate::error::{check_length, check_parameter};

/// Copies the listed rows of a dataset, with their weights and its names, into standard layout.
///
/// ```
/// let iris = linfa_datasets::iris();
/// let some = linfa_classify::data::select_rows(&iris, &[149, 0, 0])?;
/// assert_eq!(some.targets.to_vec(), [2, 0, 0]);
/// assert_eq!(some.feature_names(), iris.feature_names());
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub fn select_rows<F: Float, T: AsSingleTargets<Elem: Clone>>(
    dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    rows: &[usize],
) -> Result<Dataset<F, T::Elem, Ix1>> {
    let (height, width) = dataset.records.dim();
    let targets = dataset.targets.as_single_targets();
    check_length("targets", height, targets.len())?;
    if let Some(&last) = rows.iter().max() {
        check_parameter(last < height, "rows", last, format_args!("under {height}"))?;
    }
    let mut records = Array2::zeros((rows.len(), width));
    for (mut to, &row) in records.rows_mut().into_iter().zip(rows) {
        to.assign(&dataset.records.row(row));
    }
    let mut selected = Dataset::new(records, targets.select(Axis(0), rows))
        .with_feature_names(super::Features::of(dataset)?.names().to_vec())
        .with_target_names(dataset.target_names().to_vec());
    if !dataset.weights.is_empty() {
        check_length("weights", height, dataset.weights.len())?;
        selected.weights = dataset.weights.select(Axis(0), rows);
    }
    Ok(selected)
}
