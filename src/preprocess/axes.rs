//! The principal axes of a training set.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayViewMut1};

use super::PcaMatrix;
use super::eigen::{leading_pairs, noise};
use super::mapped::overflow;
use super::moments::{Moments, fold_parts, spread_or_one};
use crate::algebra::{Lanes, PANEL_ROWS, Panel, Triangle, accumulate};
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
        let Scatter {
            weight,
            mean,
            products,
        } = Scatter::of(data)?;
        let mut matrix = products.to_symmetric() / weight;
        let mut scales = Array1::ones(mean.len());
        if kind == PcaMatrix::Correlation {
            let moments = Moments::of_columns(data, Missing::Refused)?;
            scales = moments
                .iter()
                .map(|column| spread_or_one(column.deviation()))
                .collect();
            for ((row, column), cell) in matrix.indexed_iter_mut() {
                *cell /= scales[row] * scales[column];
            }
        }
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
            mean: mean.into(),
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

/// The weighted sums of products of some rows about their mean.
struct Scatter {
    weight: f64,
    mean: Vec<f64>,
    products: Triangle,
}

impl Scatter {
    fn of(data: &TrainingSet<'_>) -> Result<Self> {
        let width = data.features().count();
        let empty = || Self {
            weight: 0.0,
            mean: vec![0.0; width],
            products: Triangle::zeros(width),
        };
        let add = |(sum, strips): &mut (Self, Vec<Lanes>), rows: Range<usize>, cells: &[f64]| {
            let weighted = data.weights()[rows]
                .iter()
                .enumerate()
                .filter(|row| *row.1 > 0.0);
            let (rows, weights): (Vec<usize>, Vec<f64>) = weighted.unzip();
            for (rows, weights) in rows.chunks(PANEL_ROWS).zip(weights.chunks(PANEL_ROWS)) {
                let total_weight = weights.iter().sum();
                let panel = Panel {
                    cells,
                    rows,
                    weights,
                    total_weight,
                };
                accumulate(&panel, sum.weight, &mut sum.mean, &mut sum.products, strips);
                sum.weight += total_weight;
            }
        };
        let cost = width + width * width / 32;
        let parts = fold_parts(data, Missing::Refused, cost, || (empty(), Vec::new()), add)?;
        let parts = parts
            .into_iter()
            .map(|part| part.0)
            .filter(|part| part.weight > 0.0);
        Ok(parts.reduce(Self::merged).expect("some row has weight"))
    }

    fn merged(mut self, other: Self) -> Self {
        self.products.add(1.0, &other.products);
        self.products
            .join_means((&mut self.mean, self.weight), (&other.mean, other.weight));
        self.weight += other.weight;
        self
    }
}

fn make_largest_positive(mut axis: ArrayViewMut1<'_, f64>) {
    let largest = axis.fold(
        0.0f64,
        |best, &next| if next.abs() > best.abs() { next } else { best },
    );
    axis *= largest.signum();
}
