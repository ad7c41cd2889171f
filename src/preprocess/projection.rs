//! A linear map of centred rows.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::mapped::{Mapped, RowMap, all_finite};
use crate::Result;
use crate::algebra::LinearMap;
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
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) packed: Packed,
}

/// The fast form of a [`Linear`] map, made when it is first used, by which time it has been checked.
#[derive(Clone, Debug, Default)]
pub(super) struct Packed(OnceLock<LinearMap>);

impl PartialEq for Packed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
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
        let pack = || {
            let factors = Vec::from_iter(&self.components / &self.scales);
            LinearMap::new(&factors, &self.mean.to_vec())
        };
        self.packed.0.get_or_init(pack).apply(block.cells(), out);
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
