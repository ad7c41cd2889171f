//! The principal axes of a training set.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1};

use super::PcaMatrix;
use super::eigen::{leading_pairs, noise};
use super::mapped::overflow;
use super::moments::{Moments, fold_parts, spread_or_one};
use crate::data::{Missing, TrainingSet};
use crate::{Error, Result};

/// The leading eigenvectors of a weighted covariance or correlation matrix.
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
    /// The first `count` axes, which is from 1 to the number of columns.
    pub(super) fn of(data: &TrainingSet<'_>, kind: PcaMatrix, count: usize) -> Result<Self> {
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
        if matrix.diag().sum() == 0.0 {
            return Err(Error::Numerical {
                routine: "PCA",
                reason: "every column is constant".to_owned(),
            });
        }
        let (variances, mut axes) = leading_pairs(&matrix, count)?;
        axes.rows_mut().into_iter().for_each(make_largest_positive);
        Ok(Self {
            variances: variances.mapv(|variance| variance.max(0.0)),
            mean,
            scales,
            matrix,
            axes,
        })
    }

    /// The variance of all the columns together.
    pub(super) fn total(&self) -> f64 {
        self.matrix.diag().sum()
    }

    /// The variance below which an axis is only rounding error.
    pub(super) fn noise(&self) -> f64 {
        noise(&self.matrix)
    }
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

fn make_largest_positive(mut axis: ArrayViewMut1<'_, f64>) {
    let largest = axis.fold(
        0.0f64,
        |best, &next| if next.abs() > best.abs() { next } else { best },
    );
    axis *= largest.signum();
}
