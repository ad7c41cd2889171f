//! A linear map of centred rows.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2};

use super::mapped::{Mapped, RowMap, all_finite};
use crate::Result;
use crate::data::{Block, Features, Missing};

/// What a pipeline keeps of linfa's `Pca`: `(row - mean) · componentsᵀ`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Projection(pub(super) Mapped<Linear<()>>);

impl Projection {
    /// The mean of each column that goes in.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.0.map.mean.view()
    }

    /// One component in each row.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.0.map.components.view()
    }
}

mapped_step!(Projection);

/// `((row - mean) / scales) · componentsᵀ`, with figures that describe the components.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Linear<E> {
    pub(super) mean: Array1<f64>,
    pub(super) scales: Array1<f64>,
    pub(super) components: Array2<f64>,
    pub(super) evidence: E,
}

impl<E: Send + Sync> RowMap for Linear<E> {
    const MISSING: Missing = Missing::Refused;

    fn width(&self) -> usize {
        self.components.nrows()
    }

    fn names(&self, _: &Features) -> Vec<String> {
        (1..=self.width()).map(|rank| format!("PC{rank}")).collect()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        let centred = (&block.view() - &self.mean) / &self.scales;
        let mut out = ArrayViewMut2::from_shape((block.nrows(), self.width()), out)
            .expect("the cells were sized to fit");
        general_mat_mul(1.0, &centred, &self.components.t(), 0.0, &mut out);
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        all_finite(&self.mean, n_features)
            && all_finite(&self.scales, n_features)
            && self.scales.iter().all(|&scale| scale > 0.0)
            && has_finite_rows(&self.components, n_features)
    }
}

/// Whether there is at least one row, and each has `width` finite cells.
pub(super) fn has_finite_rows(matrix: &Array2<f64>, width: usize) -> bool {
    !matrix.is_empty() && matrix.ncols() == width && all_finite(matrix, matrix.len())
}
