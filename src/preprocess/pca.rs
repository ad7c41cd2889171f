//! Principal components, to rounding error.

use ndarray::{Array1, ArrayView1, ArrayView2};

use super::axes::PrincipalAxes;
use super::columns::check_enough;
use super::mapped::Mapped;
use super::projection::Linear;
use crate::Result;
use crate::data::TrainingSet;
use crate::error::check_parameter;

/// The matrix whose eigenvectors are the principal components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PcaMatrix {
    /// Columns are centred, and keep their units.
    Covariance,
    /// Columns are centred and scaled to variance 1, so their units do not matter.
    Correlation,
}

/// The parameters of an [`ExactPca`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExactPcaParams(ExactPcaValidParams);

/// Checked [`ExactPcaParams`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExactPcaValidParams {
    n_components: usize,
    matrix: PcaMatrix,
    whiten: bool,
}

/// Principal component analysis that is right for any number of components, and uses the weights.
///
/// Variances have the total weight as their divisor. Each component's largest loading is positive.
/// Fitting takes time in proportion to `rows × columns²`, and `columns³` more unless the
/// components are few.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let pca = ExactPca::params(2).matrix(PcaMatrix::Correlation).fit(&iris)?;
/// assert!(pca.explained_variance_ratio().sum() > 0.95);
/// assert_eq!(pca.transform(iris)?.feature_names(), ["PC1", "PC2"]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactPca(Mapped<Linear<Variances>>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Variances {
    kept: Array1<f64>,
    total: f64,
}

impl ExactPca {
    /// Keeps the first `n_components` of the covariance matrix, unwhitened.
    pub fn params(n_components: usize) -> ExactPcaParams {
        ExactPcaParams(ExactPcaValidParams {
            n_components,
            matrix: PcaMatrix::Covariance,
            whiten: false,
        })
    }

    /// The loadings, one component in each row. Rows have length 1, unless they are whitened.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.0.map.components.view()
    }

    /// The mean of each column that goes in.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.0.map.mean.view()
    }

    /// The variance along each component, before any whitening.
    pub fn explained_variance(&self) -> ArrayView1<'_, f64> {
        self.0.map.evidence.kept.view()
    }

    /// Each component's share of the variance of all the columns.
    pub fn explained_variance_ratio(&self) -> Array1<f64> {
        &self.explained_variance() / self.0.map.evidence.total
    }
}

impl ExactPcaParams {
    /// Sets the matrix to decompose.
    pub fn matrix(mut self, matrix: PcaMatrix) -> Self {
        self.0.matrix = matrix;
        self
    }

    /// Sets whether each score is scaled to variance 1.
    pub fn whiten(mut self, whiten: bool) -> Self {
        self.0.whiten = whiten;
        self
    }
}

impl ExactPcaValidParams {
    fn validate(&self) -> Result<()> {
        check_parameter(
            self.n_components > 0,
            "n_components",
            self.n_components,
            "1 or more",
        )
    }

    fn learn(&self, data: &TrainingSet<'_>) -> Result<ExactPca> {
        let count = self.n_components;
        check_enough("n_components", count, data.features())?;
        let all = PrincipalAxes::of(data, self.matrix, count)?;
        let mut components = all.axes.clone();
        if self.whiten {
            let rank = all.variances.iter().filter(|&&it| it > all.noise()).count();
            let most = format_args!("at most {rank} with `whiten`, as the rest have no variance");
            check_parameter(count <= rank, "n_components", count, most)?;
            for (mut component, variance) in components.rows_mut().into_iter().zip(&all.variances) {
                component /= variance.sqrt();
            }
        }
        let evidence = Variances {
            total: all.total(),
            kept: all.variances,
        };
        let map = Linear {
            mean: all.mean,
            scales: all.scales,
            components,
            evidence,
            packed: Default::default(),
        };
        Mapped::new(data.features(), map).map(ExactPca)
    }
}

unsupervised_step!(ExactPcaValidParams => ExactPca);
guarded_step!(ExactPcaParams => ExactPcaValidParams);
mapped_step!(ExactPca);
