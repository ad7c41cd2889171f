//! The principal axes of a training set.

use std::ops::Range;

use linfa_linalg::eigh::Eigh;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, Zip, s};

use super::PcaMatrix;
use super::mapped::overflow;
use super::moments::{Moments, fold_parts, spread_or_one};
use crate::data::{Missing, TrainingSet};
use crate::{Error, Result};

/// The eigendecomposition of a weighted covariance or correlation matrix.
pub(super) struct PrincipalAxes {
    pub(super) mean: Array1<f64>,
    /// What each centred column was divided by.
    pub(super) scales: Array1<f64>,
    pub(super) matrix: Array2<f64>,
    /// Falling, and not negative.
    pub(super) variances: Array1<f64>,
    /// One axis in each row: of length 1, and with its largest entry positive.
    pub(super) axes: Array2<f64>,
}

impl PrincipalAxes {
    pub(super) fn of(data: &TrainingSet<'_>, kind: PcaMatrix) -> Result<Self> {
        let moments = Moments::of_columns(data, Missing::Refused)?;
        let mean = moments.iter().map(|column| column.mean).collect();
        let scales: Array1<f64> = (moments.iter())
            .map(|column| match kind {
                PcaMatrix::Covariance => 1.0,
                PcaMatrix::Correlation => spread_or_one(column.deviation()),
            })
            .collect();
        let matrix = covariance(data, &moments, &scales)?;
        if !matrix.iter().chain(&scales).all(|cell| cell.is_finite()) {
            return Err(overflow());
        }
        let failed = |reason: String| Error::Numerical {
            routine: "PCA",
            reason,
        };
        if matrix.diag().sum() == 0.0 {
            return Err(failed("every column is constant".to_owned()));
        }
        let (_, vectors) = matrix.eigh().map_err(|error| failed(error.to_string()))?;
        let mut axes = vectors.t().as_standard_layout().into_owned();
        let variances = polish(&matrix, &mut axes);
        let mut order: Vec<usize> = (0..variances.len()).collect();
        order.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
        let mut axes = axes.select(Axis(0), &order);
        axes.rows_mut().into_iter().for_each(make_largest_positive);
        Ok(Self {
            variances: variances
                .select(Axis(0), &order)
                .mapv(|variance| variance.max(0.0)),
            mean,
            scales,
            matrix,
            axes,
        })
    }

    /// The variance below which an axis is only rounding error.
    pub(super) fn noise(&self) -> f64 {
        noise(&self.matrix)
    }
}

fn noise(matrix: &Array2<f64>) -> f64 {
    matrix.nrows() as f64 * f64::EPSILON * matrix.diag().sum()
}

fn covariance(
    data: &TrainingSet<'_>,
    moments: &[Moments],
    scales: &Array1<f64>,
) -> Result<Array2<f64>> {
    let (width, total) = (moments.len(), moments[0].weight);
    let means: Vec<f64> = moments.iter().map(|column| column.mean).collect();
    let factors: Vec<f64> = scales
        .iter()
        .map(|scale| 1.0 / (scale * total.sqrt()))
        .collect();
    let add = |(sum, centred): &mut (Array2<f64>, Vec<f64>), rows: Range<usize>, cells: &[f64]| {
        centred.clear();
        for (row, weight) in cells.chunks_exact(width).zip(&data.weights()[rows.clone()]) {
            let (root, terms) = (weight.sqrt(), row.iter().zip(&means).zip(&factors));
            centred.extend(terms.map(|((cell, mean), factor)| (cell - mean) * factor * root));
        }
        let block = ArrayView2::from_shape((rows.len(), width), centred).expect("rows are whole");
        general_mat_mul(1.0, &block.t(), &block, 1.0, sum);
    };
    let empty = || (Array2::zeros((width, width)), Vec::new());
    let parts = fold_parts(
        data,
        Missing::Refused,
        width + width * width / 8,
        empty,
        add,
    )?;
    Ok(parts
        .into_iter()
        .fold(empty().0, |sum, (part, _)| sum + part))
}

/// Turns pairs of `axes` by Jacobi's rotations until they are uncorrelated, and gives the variances.
///
/// linfa-linalg's last rotation cancels badly when two axes are uncorrelated but for rounding, and
/// can then leave them mixed or swapped. Anything else is right already, and is left alone.
fn polish(matrix: &Array2<f64>, axes: &mut Array2<f64>) -> Array1<f64> {
    const MOST_SWEEPS: usize = 30;
    let noise = noise(matrix);
    let mut inner = axes.dot(matrix).dot(&axes.t());
    for _ in 0..MOST_SWEEPS {
        let mut turned = false;
        for (a, b) in (0..matrix.nrows()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if inner[[a, b]].abs() > noise {
                let angle = (2.0 * inner[[a, b]] / (inner[[a, a]] - inner[[b, b]])).atan() / 2.0;
                let (sine, cosine) = angle.sin_cos();
                let turn = |(first, second): (ArrayViewMut1<'_, f64>, ArrayViewMut1<'_, f64>)| {
                    Zip::from(first).and(second).for_each(|x, y| {
                        (*x, *y) = (cosine * *x + sine * *y, cosine * *y - sine * *x);
                    });
                };
                turn(axes.multi_slice_mut((s![a, ..], s![b, ..])));
                turn(inner.multi_slice_mut((s![a, ..], s![b, ..])));
                turn(inner.multi_slice_mut((s![.., a], s![.., b])));
                turned = true;
            }
        }
        if !turned {
            break;
        }
    }
    inner.diag().to_owned()
}

fn make_largest_positive(mut axis: ArrayViewMut1<'_, f64>) {
    let largest = axis.fold(
        0.0f64,
        |best, &next| if next.abs() > best.abs() { next } else { best },
    );
    axis *= largest.signum();
}
