//! linfa's scalers, PCA and k-means as steps. Only their numbers are kept, so loading can check them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use linfa::traits::Fit;
use linfa::{DatasetBase, ParamGuard};
use linfa_clustering::KMeansParams;
use linfa_nn::distance::L2Dist;
use linfa_preprocessing::linear_scaling::{LinearScalerParams, ScalingMethod};
use linfa_reduction::{Pca, PcaParams};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::Rng;

use super::axes::PrincipalAxes;
use super::mapped::{Mapped, RowMap};
use super::projection::{Linear, has_finite_rows};
use super::scaler::Method;
use super::step::apply;
use super::{PcaMatrix, Projection, Scaler, ScalerParams, Step, rows_of_equal_weight};
use crate::data::{Block, Features, Missing, TrainingSet};
use crate::{Error, Result};

/// Lets linfa's PCA or k-means be fitted on rows of unequal weight, as if they weighed the same.
///
/// Neither can use weights, so without this wrapper such rows are refused. Rows of weight zero are
/// left out either way, and the weights go on to the next step unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Unweighted<P>(pub P);

/// The rows to fit an unweighted method on. With `advice`, unequal weights are an error.
fn unweighted_rows(data: &TrainingSet<'_>, advice: Option<&str>) -> Result<Array2<f64>> {
    data.rows().check(Missing::Refused)?;
    let weights = data.weights();
    let rows = match advice {
        None => (0..weights.len())
            .filter(|&row| weights[row] > 0.0)
            .collect(),
        Some(advice) => rows_of_equal_weight(weights).ok_or_else(|| Error::incompatible(advice))?,
    };
    Ok(data.rows().select(&rows))
}

fn foreign(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Foreign(Box::new(error))
}

/// Fits the [`Scaler`] of the same kind, which uses the sample weights and allows missing values.
impl Step for LinearScalerParams<f64> {
    type Fitted = Scaler;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Scaler, TrainingSet<'a>)> {
        // Only a fitted scaler tells its method. Fitting one cell fails only on a falling range.
        let falling = |_| Error::parameter("min_max_range", "a falling range", "a rising one");
        let probe = self
            .fit(&DatasetBase::from(Array2::zeros((1, 1))))
            .map_err(falling)?;
        let method = match *probe.method() {
            ScalingMethod::Standard(centred, scaled) => Method::Standard { centred, scaled },
            ScalingMethod::MinMax(low, high) => Method::Range { low, high },
            ScalingMethod::MaxAbs => Method::MaxAbs,
        };
        ScalerParams(method).fit_step(data)
    }
}

/// Fits linfa's PCA, and refuses components that are not the principal ones, which its iterative
/// solver can return when many are asked for. [`ExactPca`](super::ExactPca) has no such limit.
impl Step for PcaParams {
    type Fitted = Projection;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Projection, TrainingSet<'a>)> {
        let advice = "linfa's `Pca` ignores sample weights, and these are unequal: use `ExactPca`, \
                      or wrap the step in `Unweighted`";
        apply(checked_pca(self, &data, Some(advice))?, data)
    }
}

impl Step for Unweighted<PcaParams> {
    type Fitted = Projection;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Projection, TrainingSet<'a>)> {
        apply(checked_pca(&self.0, &data, None)?, data)
    }
}

fn checked_pca(
    params: &PcaParams,
    data: &TrainingSet<'_>,
    advice: Option<&str>,
) -> Result<Projection> {
    let failed = |problem: &str| Error::Numerical {
        routine: "linfa's `Pca`",
        reason: format!("{problem}: use `ExactPca` instead"),
    };
    let rows = DatasetBase::from(unweighted_rows(data, advice)?);
    let pca = catch_unwind(AssertUnwindSafe(|| params.fit(&rows)))
        .map_err(|_| failed("its solver panicked"))?
        .map_err(|error| failed(&error.to_string()))?;
    let components = pca.components().as_standard_layout().into_owned();
    // The number that was asked for can be read only by comparing parameters.
    let complete = params.clone().whiten(false) == Pca::params(components.nrows());
    let (unweighted, count) = (TrainingSet::unlabelled(&rows)?, components.nrows());
    let exact = || PrincipalAxes::of(&unweighted, PcaMatrix::Covariance, count);
    if !complete || !are_principal(&components, &exact()?) {
        return Err(failed("it did not find the principal components"));
    }
    let map = Linear {
        scales: Array1::ones(components.ncols()),
        mean: pca.mean().clone(),
        components,
        evidence: (),
        packed: Default::default(),
    };
    Mapped::new(data.features(), map).map(Projection)
}

/// Whether the components are at right angles, and each carries the variance that it should.
fn are_principal(components: &Array2<f64>, exact: &PrincipalAxes) -> bool {
    /// Of a cosine, and of a variance as a share of the right one.
    const SLACK: f64 = 1e-3;
    let lengths = components.map_axis(Axis(1), |axis| axis.dot(&axis).sqrt());
    let axes = components / &lengths.insert_axis(Axis(1));
    let variances = (axes.dot(&exact.matrix) * &axes).sum_axis(Axis(1));
    let cosines = axes.dot(&axes.t()) - Array2::<f64>::eye(axes.nrows());
    cosines.iter().all(|cosine| cosine.abs() <= SLACK)
        && (variances.iter().zip(&exact.variances))
            .all(|(found, right)| (found - right).abs() <= SLACK * right + exact.noise())
}

/// What a pipeline keeps of linfa's `KMeans`: it replaces a row with its Euclidean distance to each
/// centroid.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CentroidDistances(Mapped<Centroids>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Centroids(Array2<f64>);

impl CentroidDistances {
    /// One centroid in each row.
    pub fn centroids(&self) -> ArrayView2<'_, f64> {
        self.0.map.0.view()
    }

    fn learn<R: Rng + Clone>(
        params: &KMeansParams<f64, R, L2Dist>,
        data: &TrainingSet<'_>,
        advice: Option<&str>,
    ) -> Result<Self> {
        let params = params.check_ref().map_err(foreign)?;
        let repeatable = !matches!(
            params.init_method(),
            linfa_clustering::KMeansInit::KMeansPara
        );
        crate::error::check_parameter(
            repeatable,
            "init_method",
            "KMeansPara",
            "a method whose result does not depend on the threads",
        )?;
        let rows = unweighted_rows(data, advice)?;
        let (needed, found) = (params.n_clusters(), rows.nrows());
        if found < needed {
            return Err(Error::TooFewRows {
                purpose: "k-means",
                needed,
                found,
            });
        }
        let model = params.fit(&DatasetBase::from(rows)).map_err(foreign)?;
        Mapped::new(data.features(), Centroids(model.centroids().clone())).map(Self)
    }
}

mapped_step!(CentroidDistances);

impl<R: Rng + Clone + Sync> Step for KMeansParams<f64, R, L2Dist> {
    type Fitted = CentroidDistances;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self::Fitted, TrainingSet<'a>)> {
        let advice = "linfa's `KMeans` ignores sample weights, and these are unequal: wrap the step \
                      in `Unweighted` to accept that";
        apply(CentroidDistances::learn(self, &data, Some(advice))?, data)
    }
}

impl<R: Rng + Clone + Sync> Step for Unweighted<KMeansParams<f64, R, L2Dist>> {
    type Fitted = CentroidDistances;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self::Fitted, TrainingSet<'a>)> {
        apply(CentroidDistances::learn(&self.0, &data, None)?, data)
    }
}

impl RowMap for Centroids {
    const MISSING: Missing = Missing::Refused;

    fn width(&self) -> usize {
        self.0.nrows()
    }

    fn names(&self, _: &Features) -> Vec<String> {
        (0..self.width())
            .map(|cluster| format!("distance to centroid {cluster}"))
            .collect()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        for (row, out) in block.rows().zip(out.chunks_exact_mut(self.width())) {
            for (out, centroid) in out.iter_mut().zip(self.0.rows()) {
                let squares = row.iter().zip(centroid).map(|(a, b)| (a - b).powi(2));
                *out = squares.sum::<f64>().sqrt();
            }
        }
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        has_finite_rows(&self.0, n_features)
    }
}
