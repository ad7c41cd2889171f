//! The fitted detector.

use std::sync::OnceLock;

use ndarray::{Array1, Array2};

use super::batch::{check_cells, check_sample};
use super::contest::Contest;
use super::novelty::Novelty;
use super::pool::Pool;
use super::weights::importance_weights;
use super::{Batch, DriftParams, DriftReport, DriftValidParams, WeightModel, features};
use crate::data::{Features, Rows};
use crate::ensemble::RandomForest;
use crate::metrics::Truth;
use crate::model::{Learner, Predictor};
use crate::{Error, Result};

/// A reference sample, against which new rows are judged.
///
/// [`score`](Self::score) compares a whole sample with it. `predict` gives `true` for each row
/// whose [`row_p_values`](Self::row_p_values) is at most the significance level.
///
/// NaN is a missing value. Unequal sample weights are an error, as the tests hold only for rows
/// that count alike.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let detector = Drift::params().seed(7).fit(&iris)?;
/// assert!(!detector.score(&iris)?.drifted());
///
/// let mut wider = iris.records.clone();
/// wider.column_mut(1).mapv_inplace(|width| width + 0.5);
/// let report = detector.score(&wider)?;
/// assert!(report.p_value() < 0.01 && report.auc() > 0.7);
/// assert_eq!(report.ranked_features()[0].name, "sepal width");
///
/// let flags = detector.predict(&ndarray::array![[5.0, 3.4, 1.5, 0.2], [5.0, 3.4, 6.0, 0.2]]);
/// assert_eq!(flags.to_vec(), [false, true]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone)]
pub struct Drift {
    pub(super) params: DriftValidParams,
    pub(super) features: Features,
    /// In standard layout.
    pub(super) reference: Array2<f64>,
    /// Built when a single row is first judged, which comparing samples never needs.
    novelty: OnceLock<Novelty>,
}

impl Drift {
    /// A forest under five folds, at the 5% level.
    pub fn params() -> DriftParams {
        DriftParams::default()
    }

    pub(super) fn new(
        params: DriftValidParams,
        features: Features,
        reference: Array2<f64>,
        weights: Vec<f64>,
    ) -> Result<Self> {
        let (height, width) = reference.dim();
        check_sample("a drift reference", height, weights)?;
        if width == 0 {
            return Err(Error::Empty { what: "columns" });
        }
        check_cells(&Rows::new(reference.view()), &params.categorical)?;
        Ok(Self {
            params,
            features,
            reference,
            novelty: OnceLock::new(),
        })
    }

    /// The columns of the reference.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Compares two or more new rows with the reference, by a forest of 100 trees.
    ///
    /// Large leaves give steady odds, so a leaf holds at least the square root of the larger
    /// sample's size, or the smaller sample's size if that is less.
    pub fn score(&self, new: &impl Batch) -> Result<DriftReport> {
        self.compare_by_forest(&self.pool(&new.as_rows(), new.row_weights())?)
    }

    /// As [`score`](Self::score), by any classifier. The detector's seed replaces its own, and it
    /// must be told of categorical columns itself.
    pub fn score_with(
        &self,
        classifier: &impl Learner<Member: 'static>,
        new: &impl Batch,
    ) -> Result<DriftReport> {
        let pool = self.pool(&new.as_rows(), new.row_weights())?;
        self.compare(classifier, &pool)
    }

    /// Each row's conformal p-value: small if the row is far from its five nearest reference rows.
    ///
    /// A row drawn as the reference was has a p-value of `α` or less with probability at most `α`.
    /// Up to half of the reference is set aside to calibrate the distances. One that is too small
    /// for any row to reach the significance level is an error.
    pub fn row_p_values(&self, new: &impl Batch) -> Result<Array1<f64>> {
        self.p_values(&new.as_rows())
    }

    fn p_values(&self, rows: &Rows<'_>) -> Result<Array1<f64>> {
        self.features.check_width(rows)?;
        check_cells(rows, &self.params.categorical)?;
        let calibration = Novelty::calibration_size(self.reference.nrows(), &self.params)?;
        // Not `get_or_init`: a pool thread that waits inside it may take up a task that calls it.
        let novelty = self.novelty.get().unwrap_or_else(|| {
            let built = Novelty::new(self.reference.view(), calibration, &self.params);
            self.novelty.get_or_init(|| built)
        });
        Ok(novelty.p_values(rows.to_standard().view()))
    }

    fn pool(&self, new: &Rows<'_>, weights: Vec<f64>) -> Result<Pool> {
        self.features.check_width(new)?;
        let purpose = "a drift report (`predict` judges single rows)";
        check_sample(purpose, new.nrows(), weights)?;
        check_cells(new, &self.params.categorical)?;
        Ok(Pool::new(self.reference.view(), new))
    }

    fn compare_by_forest(&self, pool: &Pool) -> Result<DriftReport> {
        let (old, new) = (pool.n_reference, pool.n_new());
        let forest = RandomForest::params()
            .min_samples_leaf(old.max(new).isqrt().min(old.min(new)))
            .categorical(&self.params.categorical);
        self.compare(&forest, pool)
    }

    fn compare(&self, learner: &impl Learner<Member: 'static>, pool: &Pool) -> Result<DriftReport> {
        let params = &self.params;
        let contest = Contest::new(learner, pool, pool.cells.view(), params.seed)?;
        let held_out = contest.cross_validate(params.folds)?;
        let p_value = contest.p_value()?;
        drop(contest);

        let weights = match params.weight_model {
            WeightModel::Classifier => importance_weights(&held_out.scores, pool, params),
            #[cfg(feature = "interop")]
            WeightModel::Logistic => super::weights::logistic_weights(pool, params)?,
        };
        let is_new: Vec<bool> = (0..pool.len()).map(|row| pool.is_new(row)).collect();
        Ok(DriftReport {
            roc: Truth::new(&is_new).roc(&true, &held_out.standings)?,
            p_value,
            significance: params.significance,
            features: features::compare(pool, &self.features, held_out.importances, params)?,
            weights,
            n_new: pool.n_new(),
        })
    }
}

impl Predictor for Drift {
    type Target = bool;

    fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<bool>> {
        Ok(self.p_values(rows)?.mapv(|p| p <= self.params.significance))
    }
}

predict_inplace!([] Drift => bool);

impl PartialEq for Drift {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        (&self.params, &self.features) == (&other.params, &other.features)
            && self.reference.dim() == other.reference.dim()
            && self.reference.iter().zip(&other.reference).all(same)
    }
}

impl std::fmt::Debug for Drift {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Drift")
            .field("params", &self.params)
            .field("features", &self.features)
            .field("rows", &self.reference.nrows())
            .finish_non_exhaustive()
    }
}
