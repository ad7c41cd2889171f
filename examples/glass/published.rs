//! The published way to score and weight drift, faults included. Use `Drift` for real work.

use linfa::prelude::*;
use linfa_classify::ensemble::BaggingParams;
use linfa_classify::metrics::Roc;
use linfa_classify::prelude::*;
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Array2, Axis, Ix1, concatenate, s};

use crate::common::Outcome;

pub const FOLDS: usize = 20;

/// Log-odds are clipped to this size.
pub const CLIP: f64 = 3.0;

pub fn forest() -> BaggingParams {
    RandomForest::params()
        .max_depth(Some(5))
        .min_samples_leaf(5)
}

/// The held-out ROC curve, and the old rows' weights `1 / p - 1`. Folds ignore identical rows.
pub fn score(old: &Array2<f64>, new: &Array2<f64>, seed: u64) -> Outcome<(Roc, Array1<f64>)> {
    let both = stacked(old, new);
    let folds = KFold::new(FOLDS).stratified().seed(seed).split(&both)?;
    let held_out = cross_validate_proba(&forest().seed(seed), &both, &folds)?;
    let chances = held_out.probabilities().ok_or("no probabilities")?;
    let of_being_old = chances.column(1);
    let roc = Truth::of(&both)?.roc(&false, chances.column(0))?;
    let odds = of_being_old
        .slice(s![..old.nrows()])
        .mapv(|p| 1.0 / p.max(f64::EPSILON) - 1.0);
    Ok((roc, with_mean_one(odds)))
}

/// The clipped odds of being an *old* row, where the odds of being a new one were wanted.
pub fn logistic_weights(old: &Array2<f64>, new: &Array2<f64>) -> Outcome<Array1<f64>> {
    let logistic = Linfa::new(LogisticRegression::default());
    let model = Pipeline::params(Scaler::standard(), logistic).fit(&stacked(old, new))?;
    let chances = model.predict_proba(old)?;
    let odds = chances.map_axis(Axis(1), |p| (p[1] / p[0]).ln().clamp(-CLIP, CLIP).exp());
    Ok(with_mean_one(odds))
}

pub fn with_mean_one(weights: Array1<f64>) -> Array1<f64> {
    let mean = weights.sum() / weights.len() as f64;
    weights / mean.max(f64::MIN_POSITIVE)
}

/// The old rows, labelled `true`, then the new ones, copied until they are as many.
fn stacked(old: &Array2<f64>, new: &Array2<f64>) -> Dataset<f64, bool, Ix1> {
    let size = old.nrows().max(new.nrows());
    let copies: Vec<usize> = (0..new.nrows()).cycle().take(size).collect();
    let records = concatenate![Axis(0), *old, new.select(Axis(0), &copies)];
    let is_old = Array1::from_shape_fn(records.nrows(), |row| row < old.nrows());
    Dataset::new(records, is_old)
}
