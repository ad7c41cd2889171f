//! Random forests: bagged trees that draw features for each split.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use super::{Bag, Bagging, BaggingParams, BaggingValidParams, OutOfBag};
use crate::data::{TrainingSet, from_f64, to_f64};
use crate::ensemble::{Committee, StopReason};
use crate::model::{Learner, Regress, Regression, Sample};
use crate::tree::{MaxFeatures, RegressionTree, TreeModel, TreeParams};
use crate::{Error, Result};

/// Bagged trees that try the square root of the features at each split. Fitting gives a [`Bagging`].
///
/// Features that are constant in a node do not count toward its draw.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let forest = RandomForest::params().n_estimators(50).max_depth(Some(4)).fit(&iris)?;
/// let importances = forest.feature_importances();
/// assert!(importances[2] + importances[3] > 0.7);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RandomForest;

impl RandomForest {
    /// The mean probabilities of 100 fully grown trees.
    pub fn params() -> BaggingParams {
        Bagging::params().max_features(MaxFeatures::Sqrt)
    }
}

/// The mean of bagged regression trees that try a third of the features at each split.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let diabetes = linfa_datasets::diabetes();
/// let forest = RegressionForest::params().min_samples_leaf(5).fit(&diabetes)?;
/// assert!(forest.out_of_bag(&diabetes)?.score.unwrap() > 0.4);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields, bound(serialize = "", deserialize = "F: Float"))
)]
pub struct RegressionForest<F> {
    model: Regression<F, Committee<TreeModel, Bag>>,
}

predictor!([F: Float] RegressionForest<F> => F);

impl RegressionForest<f64> {
    /// The mean of 100 fully grown trees.
    pub fn params() -> BaggingParams<TreeParams<Regress>, Regress> {
        BaggingParams::new(RegressionTree::params().max_features(MaxFeatures::Fraction(1.0 / 3.0)))
    }
}

impl<F: Float> RegressionForest<F> {
    /// The trees, in the order of their fitting.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &TreeModel> {
        self.model.scorer.seats.iter().map(|seat| &seat.member)
    }

    /// Why there are no more trees.
    pub fn stop_reason(&self) -> StopReason {
        self.model.scorer.stop
    }

    /// Fits `more` further trees; see [`Bagging::grow`].
    pub fn grow(
        &mut self,
        params: &BaggingParams<TreeParams<Regress>, Regress>,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = F>,
        >,
        more: usize,
    ) -> Result<()> {
        let data = TrainingSet::regression(dataset)?;
        self.model.features.check_width(data.rows())?;
        params.0.bag(
            &mut self.model.scorer,
            (&data, &params.prepare(&data)?),
            Sample::whole(&data),
            more,
        )
    }

    /// Adds copies of the trees of `other`; see [`Bagging::merge`].
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.model
            .features
            .check_columns(other.features().count(), other.features().names())?;
        self.model.scorer.merge(&other.model.scorer)
    }

    /// The mean of the trees' impurity importances. They sum to 1, or are all zero.
    pub fn feature_importances(&self) -> Array1<f64> {
        self.model
            .scorer
            .importances(self.model.features.count())
            .into()
    }

    /// The out-of-bag predictions and R². `train` must be the dataset that was fitted on.
    pub fn out_of_bag(
        &self,
        train: &DatasetBase<ArrayBase<impl Data<Elem: Float>, Ix2>, impl AsSingleTargets<Elem = F>>,
    ) -> Result<OutOfBag<F>> {
        let data = TrainingSet::regression(train)?;
        self.model.features.check_width(data.rows())?;
        let outputs = self.model.scorer.out_of_bag(&data)?;
        let targets = train.targets.as_single_targets();
        let rows = outputs
            .iter()
            .zip(targets)
            .zip(data.weights())
            .filter(|((output, _), _)| !output.is_nan());
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            rows.clone()
                .map(|((&output, &target), weight)| weight * term(output, to_f64(target)))
                .sum()
        };
        let mean = sum(&|_, target| target) / sum(&|_, _| 1.0);
        let unexplained = sum(&|output, target| (target - output).powi(2))
            / sum(&|_, target| (target - mean).powi(2));
        Ok(OutOfBag {
            predictions: outputs
                .iter()
                .map(|&output| (!output.is_nan()).then(|| from_f64(output)))
                .collect(),
            score: unexplained.is_finite().then_some(1.0 - unexplained),
            outputs,
        })
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Float>> Fit<ArrayBase<D, Ix2>, T, Error>
    for BaggingValidParams<TreeParams<Regress>, Regress>
{
    type Object = RegressionForest<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let data = TrainingSet::regression(dataset)?;
        let committee =
            self.fit_committee(&data, &self.base.prepare(&data)?, Sample::whole(&data))?;
        Ok(RegressionForest {
            model: Regression::new(data.features().clone(), committee),
        })
    }
}
