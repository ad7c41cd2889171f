//! From held-out scores to importance weights.

use ndarray::Array1;

use super::DriftValidParams;
use super::pool::Pool;

/// The clipped density ratio of each reference row, scaled to a mean of 1.
///
/// The scores are calibrated first, so a classifier that has learnt only noise gives even weights.
pub(super) fn importance_weights(
    scores: &[f64],
    pool: &Pool,
    params: &DriftValidParams,
) -> Array1<f64> {
    let (reference, new) = scores.split_at(pool.n_reference);
    let [intercept, slope] = calibrate(reference, new);
    let sizes = (new.len() as f64 / reference.len() as f64).ln();
    let limit = params.max_ratio.ln();
    let ratio = |score: &f64| {
        (intercept + slope * score - sizes)
            .clamp(-limit, limit)
            .exp()
    };
    let ratios: Array1<f64> = reference.iter().map(ratio).collect();
    let mean = ratios.sum() / ratios.len() as f64;
    ratios / mean
}

/// The weights that a cross-validated logistic regression gives.
#[cfg(feature = "interop")]
pub(super) fn logistic_weights(
    pool: &Pool,
    params: &DriftValidParams,
) -> crate::Result<Array1<f64>> {
    use super::{contest::Contest, embedding::Embedding};

    let cells = Embedding::new(pool.cells.view(), &params.categorical).apply(pool.cells.view());
    let learner = crate::model::Linfa::new(linfa_logistic::LogisticRegression::default());
    let contest = Contest::new(&learner, pool, cells.view(), params.seed)?;
    let held_out = contest.cross_validate(params.folds)?;
    Ok(importance_weights(&held_out.scores, pool, params))
}

/// Platt's scaling: the intercept and slope, never negative, of the log-odds that a row is new.
fn calibrate(reference: &[f64], new: &[f64]) -> [f64; 2] {
    const MOST_STEPS: usize = 100;
    let (n_old, n_new) = (reference.len() as f64, new.len() as f64);
    let flat = [(n_new / n_old).ln(), 0.0];
    if new.iter().sum::<f64>() / n_new <= reference.iter().sum::<f64>() / n_old {
        return flat;
    }
    // Targets short of 0 and 1 keep the slope finite when the samples do not overlap.
    let old_rows = reference.iter().map(|&score| (score, 1.0 / (n_old + 2.0)));
    let rows = old_rows.chain(new.iter().map(|&score| (score, 1.0 - 1.0 / (n_new + 2.0))));
    let loss = |[intercept, slope]: [f64; 2]| -> f64 {
        let term = |(score, target): (f64, f64)| {
            let odds = intercept + slope * score;
            odds.max(0.0) + (-odds.abs()).exp().ln_1p() - target * odds
        };
        rows.clone().map(term).sum()
    };

    let (mut line, mut least) = (flat, loss(flat));
    for _ in 0..MOST_STEPS {
        let (mut gradient, mut curvature) = ([0.0; 2], [0.0; 3]);
        for (score, target) in rows.clone() {
            let chance = 1.0 / (1.0 + (-line[0] - line[1] * score).exp());
            let (error, variance) = (chance - target, chance * (1.0 - chance));
            gradient = [gradient[0] + error, gradient[1] + error * score];
            curvature[0] += variance;
            curvature[1] += variance * score;
            curvature[2] += variance * score * score;
        }
        let determinant = curvature[0] * curvature[2] - curvature[1] * curvature[1];
        let step = [
            (curvature[2] * gradient[0] - curvature[1] * gradient[1]) / determinant,
            (curvature[0] * gradient[1] - curvature[1] * gradient[0]) / determinant,
        ];
        // Newton's step is halved until it helps, or until it promises less than can be measured.
        let promise = step[0] * gradient[0] + step[1] * gradient[1];
        let better = std::iter::successors(Some(1.0), |length| Some(length / 2.0))
            .take_while(|length| length * promise > least * 1e-10)
            .map(|length| [line[0] - length * step[0], line[1] - length * step[1]])
            .map(|line| (line, loss(line)))
            .find(|&(_, loss)| loss < least);
        let Some(better) = better else { break };
        (line, least) = better;
    }
    if line[1] > 0.0 { line } else { flat }
}
