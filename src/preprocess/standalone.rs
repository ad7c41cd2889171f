//! Between steps and linfa's datasets.

use linfa::dataset::AsTargets;
use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, Data, Ix2};

use super::FittedStep;
use crate::Result;
use crate::data::{Features, from_f64};

/// Cells in the caller's float type; not copied if that is `f64`.
pub(crate) fn narrow<F: Float>(cells: Array2<f64>) -> Array2<F> {
    cells.mapv_into_any(from_f64)
}

/// Replaces a dataset's records and feature names, and keeps everything else.
pub(super) fn transform_dataset<F: Float, D: Data<Elem = F>, T: AsTargets>(
    step: &dyn FittedStep,
    dataset: DatasetBase<ArrayBase<D, Ix2>, T>,
    transform: impl FnOnce(&ArrayBase<D, Ix2>) -> Result<Array2<F>>,
) -> Result<DatasetBase<Array2<F>, T>> {
    let features = step.output_features(&Features::of(&dataset)?)?;
    let target_names = dataset.target_names().to_vec();
    Ok(
        DatasetBase::new(transform(&dataset.records)?, dataset.targets)
            .with_weights(dataset.weights)
            .with_feature_names(features.names().to_vec())
            .with_target_names(target_names),
    )
}

/// The rows whose weight is not zero, if those all weigh the same. Code that knows nothing of
/// weights is right on just these rows.
pub(crate) fn rows_of_equal_weight(weights: &[f64]) -> Option<Vec<usize>> {
    let rows: Vec<usize> = (0..weights.len())
        .filter(|&row| weights[row] > 0.0)
        .collect();
    let equal = rows.iter().all(|&row| weights[row] == weights[rows[0]]);
    equal.then_some(rows)
}
