//! Ranking and choosing features by one-way analysis of variance.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};
use statrs::function::beta::checked_beta_reg;

use super::columns::{Selected, check_enough, names_of};
use super::mapped::{Mapped, overflow};
use super::moments::Moments;
use crate::data::TrainingSet;
use crate::error::check_parameter;
use crate::{Error, Result};

/// The parameters of an [`AnovaSelection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnovaParams(AnovaValidParams);

/// Checked [`AnovaParams`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnovaValidParams {
    n_features: usize,
}

/// Keeps the features whose class means differ most, by the F statistic, best first.
///
/// `F = (between / (K - 1)) / (within / (n - K))`, from the weighted sums of squares between and
/// within the `K` classes. If every weight is a whole number, `n` is their sum; otherwise it is the
/// number of rows that have weight. A tie goes to the earlier column.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let best = AnovaSelection::params(2).fit(&linfa_datasets::iris())?;
/// assert_eq!(best.selected_names(), ["petal length", "petal width"]);
/// assert!(best.scores()[2].f_statistic().unwrap() > 1000.0);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AnovaSelection(Mapped<Selected<Vec<AnovaScore>>>);

/// The analysis of variance of one feature.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AnovaScore {
    between: f64,
    within: f64,
    between_freedom: f64,
    within_freedom: f64,
}

impl AnovaScore {
    /// The F statistic. It is undefined for a constant feature, which ranks last, and infinite for
    /// one that is constant only within each class.
    pub fn f_statistic(&self) -> Option<f64> {
        let statistic = (self.between / self.between_freedom) / (self.within / self.within_freedom);
        (!statistic.is_nan()).then_some(statistic)
    }

    /// The chance of so large an F, if the classes were normal with one mean and one variance.
    pub fn p_value(&self) -> Option<f64> {
        let unexplained = self.within / (self.within + self.between);
        checked_beta_reg(
            self.within_freedom / 2.0,
            self.between_freedom / 2.0,
            unexplained,
        )
        .ok()
    }
}

impl AnovaSelection {
    /// Keeps the best `n_features`. To rank them all, give the number of columns.
    pub fn params(n_features: usize) -> AnovaParams {
        AnovaParams(AnovaValidParams { n_features })
    }

    /// The positions of the columns that are kept, best first.
    pub fn selected(&self) -> &[usize] {
        &self.0.map.columns
    }

    /// The names of the columns that are kept, best first.
    pub fn selected_names(&self) -> Vec<String> {
        names_of(self.selected(), self.features())
    }

    /// The score of every column that went in, in their order.
    pub fn scores(&self) -> &[AnovaScore] {
        &self.0.map.evidence
    }
}

impl AnovaValidParams {
    fn validate(&self) -> Result<()> {
        check_parameter(
            self.n_features > 0,
            "n_features",
            self.n_features,
            "1 or more",
        )
    }

    fn learn(&self, data: &TrainingSet<'_>) -> Result<AnovaSelection> {
        check_enough("n_features", self.n_features, data.features())?;
        let evidence = scores(data)?;
        let score = |column: usize| evidence[column].f_statistic().unwrap_or(-1.0);
        let mut columns: Vec<usize> = (0..evidence.len()).collect();
        columns.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        columns.truncate(self.n_features);
        Mapped::new(data.features(), Selected { columns, evidence }).map(AnovaSelection)
    }
}

fn scores(data: &TrainingSet<'_>) -> Result<Vec<AnovaScore>> {
    let (moments, width) = (Moments::by_class(data)?, data.features().count());
    let classes: Vec<&[Moments]> = moments
        .chunks(width)
        .filter(|it| it[0].weight > 0.0)
        .collect();
    if classes.len() < 2 {
        return Err(Error::TooFewClasses {
            needed: 2,
            found: classes.len(),
        });
    }
    let weights = data.weights().iter();
    let rows: f64 = if weights.clone().all(|weight| weight.fract() == 0.0) {
        weights.sum()
    } else {
        weights.filter(|&&weight| weight > 0.0).count() as f64
    };
    if rows <= classes.len() as f64 {
        return Err(Error::TooFewRows {
            purpose: "the analysis of variance",
            needed: classes.len() + 1,
            found: rows as usize,
        });
    }
    let score = |column: usize| {
        let (mut means, mut within) = (Moments::EMPTY, 0.0);
        for class in &classes {
            means.merge(Moments::of_cell(class[column].mean, class[column].weight));
            within += class[column].squares;
        }
        let score = AnovaScore {
            between: means.squares,
            within,
            between_freedom: (classes.len() - 1) as f64,
            within_freedom: rows - classes.len() as f64,
        };
        (means.squares + within)
            .is_finite()
            .then_some(score)
            .ok_or_else(overflow)
    };
    (0..width).map(score).collect()
}

impl<D, T> Fit<ArrayBase<D, Ix2>, T, Error> for AnovaValidParams
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Label>,
{
    type Object = AnovaSelection;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<AnovaSelection> {
        self.learn(&TrainingSet::classification(dataset)?.0)
    }
}

learned_step!(AnovaValidParams => AnovaSelection);
guarded_step!(AnovaParams => AnovaValidParams);
mapped_step!(AnovaSelection);
