//! The parameters of a drift detector.

use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};

use super::{Batch, Drift};
use crate::data::{AsRows, Categories, DEFAULT_SEED, Features};
use crate::error::check_parameter;
use crate::{Error, Result};

/// The model whose held-out odds become the importance weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum WeightModel {
    /// The classifier that tells the samples apart.
    Classifier,
    /// linfa's logistic regression, on standardised numbers and indicators of levels and gaps. Its
    /// weights are smoother, but follow only changes in the means.
    #[cfg(feature = "interop")]
    Logistic,
}

/// Checked [`DriftParams`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct DriftValidParams {
    pub(super) folds: usize,
    pub(super) significance: f64,
    pub(super) categorical: Categories,
    pub(super) weight_model: WeightModel,
    pub(super) max_ratio: f64,
    pub(super) seed: u64,
}

/// The parameters of a [`Drift`] detector.
#[derive(Clone, Debug, PartialEq)]
pub struct DriftParams(DriftValidParams);

param_guard!([] DriftParams => DriftValidParams);

impl Default for DriftParams {
    fn default() -> Self {
        Self(DriftValidParams {
            folds: 5,
            significance: 0.05,
            categorical: Categories::new(),
            weight_model: WeightModel::Classifier,
            max_ratio: 20.0,
            seed: DEFAULT_SEED,
        })
    }
}

impl DriftParams {
    /// The folds behind the ROC curve and the weights; 5 by default. The p-value has its own.
    pub fn folds(mut self, folds: usize) -> Self {
        self.0.folds = folds;
        self
    }

    /// The rate of false alarms that verdicts and flags allow; 0.05 by default.
    pub fn significance(mut self, level: f64) -> Self {
        self.0.significance = level;
        self
    }

    /// The columns that hold level codes.
    pub fn categorical(mut self, columns: impl Into<Categories>) -> Self {
        self.0.categorical = columns.into();
        self
    }

    /// Where the importance weights come from; the classifier by default.
    pub fn weight_model(mut self, model: WeightModel) -> Self {
        self.0.weight_model = model;
        self
    }

    /// Density ratios are clipped to `[1 / ratio, ratio]` before they are scaled to a mean of 1;
    /// 20 by default.
    pub fn max_ratio(mut self, ratio: f64) -> Self {
        self.0.max_ratio = ratio;
        self
    }

    /// The seed of the folds, the classifier and the permutations.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}

impl DriftValidParams {
    pub(super) fn validate(&self) -> Result<()> {
        check_parameter(self.folds >= 2, "folds", self.folds, "2 or more")?;
        check_parameter(
            self.significance > 0.0 && self.significance < 1.0,
            "significance",
            self.significance,
            "a number between 0 and 1",
        )?;
        check_parameter(
            (1.0..=1e30).contains(&self.max_ratio),
            "max_ratio",
            self.max_ratio,
            "a number from 1 to 1e30",
        )
    }
}

impl<D: Data<Elem: Float>, T> Fit<ArrayBase<D, Ix2>, T, Error> for DriftValidParams {
    type Object = Drift;

    fn fit(&self, reference: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Drift> {
        let cells = reference.as_rows().to_standard().into_owned();
        let features = Features::of(reference)?;
        Drift::new(self.clone(), features, cells, reference.row_weights())
    }
}
