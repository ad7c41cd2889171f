//! Choosing features by their principal-component loadings.

use super::PcaMatrix;
use super::axes::PrincipalAxes;
use super::columns::{Selected, check_enough, names_of};
use super::mapped::Mapped;
use crate::Result;
use crate::data::TrainingSet;
use crate::error::check_parameter;
use crate::model::arg_max;

/// The parameters of a [`LoadingSelection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadingParams(LoadingValidParams);

/// Checked [`LoadingParams`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadingValidParams {
    n_features: usize,
    matrix: PcaMatrix,
}

/// Keeps one feature for each of the first components of an [`ExactPca`](super::ExactPca): the one
/// with the largest squared loading that is not taken yet.
///
/// The columns that come out are original features, so they keep their meaning. A constant column
/// is taken only when no other is left.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let chosen = LoadingSelection::params(2).fit(&linfa_datasets::iris())?;
/// assert_eq!(chosen.selected_names(), ["petal length", "sepal width"]);
/// assert!(chosen.explained_variance_ratio() > 0.95);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LoadingSelection(Mapped<Selected<f64>>);

impl LoadingSelection {
    /// Keeps `n_features`, by as many components of the correlation matrix.
    pub fn params(n_features: usize) -> LoadingParams {
        LoadingParams(LoadingValidParams {
            n_features,
            matrix: PcaMatrix::Correlation,
        })
    }

    /// The positions of the columns that are kept, in the order of the components.
    pub fn selected(&self) -> &[usize] {
        &self.0.map.columns
    }

    /// The names of the columns that are kept, in the order of the components.
    pub fn selected_names(&self) -> Vec<String> {
        names_of(self.selected(), self.features())
    }

    /// The share of the variance that the components which chose the features explain together.
    pub fn explained_variance_ratio(&self) -> f64 {
        self.0.map.evidence
    }
}

impl LoadingParams {
    /// Sets the matrix to decompose.
    pub fn matrix(mut self, matrix: PcaMatrix) -> Self {
        self.0.matrix = matrix;
        self
    }
}

impl LoadingValidParams {
    fn validate(&self) -> Result<()> {
        check_parameter(
            self.n_features > 0,
            "n_features",
            self.n_features,
            "1 or more",
        )
    }

    fn learn(&self, data: &TrainingSet<'_>) -> Result<LoadingSelection> {
        check_enough("n_features", self.n_features, data.features())?;
        let all = PrincipalAxes::of(data, self.matrix, self.n_features)?;
        let mut columns: Vec<usize> = Vec::new();
        for axis in all.axes.rows() {
            let mut claims: Vec<f64> = (axis.iter().zip(all.matrix.diag()))
                .map(|(loading, &variance)| if variance > 0.0 { loading.abs() } else { -1.0 })
                .collect();
            for &taken in &columns {
                claims[taken] = f64::NEG_INFINITY;
            }
            columns.push(arg_max(&claims));
        }
        let evidence = all.variances.sum() / all.total();
        Mapped::new(data.features(), Selected { columns, evidence }).map(LoadingSelection)
    }
}

unsupervised_step!(LoadingValidParams => LoadingSelection);
guarded_step!(LoadingParams => LoadingValidParams);
mapped_step!(LoadingSelection);
