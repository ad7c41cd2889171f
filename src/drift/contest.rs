//! A classifier that tries to tell the samples apart, on rows that it has not seen.

use std::any::Any;

use ndarray::ArrayView2;

use super::pool::Pool;
use super::significance::{combine, rank_test};
use crate::data::{Rows, Targets, TrainingSet, child_seed};
use crate::ensemble::{Bag, Committee, Round};
use crate::model::{Learner, Sample, Weighting, outputs};
use crate::parallel::Threads;
use crate::tree::{TreeModel, shares_of};
use crate::{Error, Result};

/// The blocks of the test. More would test more rows, but with weaker classifiers and more fits.
const BLOCKS: usize = 3;

/// Added to both densities of a ratio, so that a probability of 0 or 1 gives a finite score.
const DENSITY_FLOOR: f64 = 0.01;

/// A learner, prepared on a pool.
pub(super) struct Contest<'a, B: Learner> {
    learner: &'a B,
    pool: &'a Pool,
    data: TrainingSet<'a>,
    prepared: B::Prepared,
    seed: u64,
}

/// What classifiers made of rows that they had not seen.
pub(super) struct HeldOut {
    /// Each row's estimate of `ln(p(new) / p(reference))`.
    pub(super) scores: Vec<f64>,
    /// The share of its fold's reference rows that each row outscores. Unlike scores, these can be
    /// compared between folds, whose classifiers may have seen very different numbers of new rows.
    pub(super) standings: Vec<f64>,
    pub(super) importances: Option<Vec<f64>>,
}

impl<'a, B: Learner<Member: 'static>> Contest<'a, B> {
    /// `cells` has a row for each of the pool's.
    pub(super) fn new(
        learner: &'a B,
        pool: &'a Pool,
        cells: ArrayView2<'a, f64>,
        seed: u64,
    ) -> Result<Self> {
        let targets = Targets::Classes {
            indices: (0..pool.len()).map(|row| pool.is_new(row).into()).collect(),
            names: vec!["false".to_owned(), "true".to_owned()],
        };
        let data = TrainingSet::new(Rows::new(cells), targets, Vec::new(), Vec::new())?;
        let prepared = learner.prepare(&data).map_err(|cause| Error::Within {
            part: "the classifier of the reference rows followed by the new ones".to_owned(),
            cause: cause.into(),
        })?;
        Ok(Self {
            learner,
            pool,
            data,
            prepared,
            seed,
        })
    }

    /// Scores each fold by a classifier of the others.
    pub(super) fn cross_validate(&self, folds: usize) -> Result<HeldOut> {
        let seed = child_seed(self.seed, 0);
        let folds = self.pool.folds(folds, seed);
        let results = Threads::Many.map(0..folds.len(), |fold| {
            let others = [&folds[..fold], &folds[fold + 1..]].concat().concat();
            self.hold_out(&others, &folds[fold], child_seed(seed, fold))
        });
        let mut scores = vec![0.0; self.pool.len()];
        let mut standings = vec![0.5; self.pool.len()];
        let mut totals: Option<Vec<f64>> = None;
        for (rows, result) in folds.iter().zip(results) {
            let Some(fold) = result? else { continue };
            for (place, &row) in rows.iter().enumerate() {
                (scores[row], standings[row]) = (fold.scores[place], fold.standings[place]);
            }
            if let Some(own) = fold.importances {
                let totals = totals.get_or_insert_with(|| vec![0.0; own.len()]);
                totals
                    .iter_mut()
                    .zip(own)
                    .for_each(|(sum, own)| *sum += own);
            }
        }
        Ok(HeldOut {
            scores,
            standings,
            importances: totals.map(shares_of),
        })
    }

    /// Tests each block by a classifier of the blocks before it.
    ///
    /// Folds of a cross-validation train on each other, so their tests are dependent. Here each
    /// p-value is valid given all the earlier ones, which is what Fisher's rule needs.
    pub(super) fn p_value(&self) -> Result<f64> {
        let seed = child_seed(self.seed, 1);
        let blocks = self.pool.blocks(BLOCKS, seed);
        let is_mixed = |rows: &[usize]| (1..rows.len()).contains(&self.pool.count_new(rows));
        let testable = (1..blocks.len()).filter(|&block| is_mixed(&blocks[block]));
        let tests = Threads::Many.map(testable, |block| {
            let (rows, seed) = (&blocks[block], child_seed(seed, block));
            let held_out = self.hold_out(&blocks[..block].concat(), rows, seed)?;
            let n_reference = rows.len() - self.pool.count_new(rows);
            Ok(held_out.map(|held_out| rank_test(&held_out.scores, n_reference, seed)))
        });
        let p_values: Result<Vec<f64>> = tests.into_iter().filter_map(Result::transpose).collect();
        Ok(combine(&p_values?))
    }

    /// Scores the `test` rows, which rise, unless `train` lacks one of the samples.
    fn hold_out(&self, train: &[usize], test: &[usize], seed: u64) -> Result<Option<HeldOut>> {
        let n_new = self.pool.count_new(train);
        if n_new == 0 || n_new == train.len() {
            return Ok(None);
        }
        let mut weights = vec![0.0; self.pool.len()];
        train.iter().for_each(|&row| weights[row] = 1.0);
        let sample = Sample {
            weights: &weights,
            weighting: Weighting::Draws,
            seed: Some(seed),
            concurrent: false,
        };
        let workspace = &mut B::Workspace::default();
        let member = (self.learner).fit_member(&self.data, &self.prepared, workspace, sample)?;
        let chances = outputs(&member, &self.data.rows().select(test).into())?;
        if !chances.iter().all(|chance| (0.0..2.0).contains(chance)) {
            return Err(Error::Numerical {
                routine: "the drift classifier",
                reason: "its outputs are not probabilities".to_owned(),
            });
        }
        // Dividing by each sample's share of the training rows takes out the samples' sizes.
        let share = n_new as f64 / train.len() as f64;
        let density = |chance: f64, share: f64| chance / share + DENSITY_FLOOR;
        let scores = (chances.rows().into_iter())
            .map(|chances| (density(chances[1], share) / density(chances[0], 1.0 - share)).ln());
        let scores: Vec<f64> = scores.collect();
        Ok(Some(HeldOut {
            standings: standings(&scores, test.len() - self.pool.count_new(test)),
            scores,
            importances: importances(&member, self.data.features().count()),
        }))
    }
}

/// The share of the first `n_reference` scores that each score beats.
///
/// Each sample's tied rows are spread evenly over the range that the tie covers. The reference
/// rows of every fold are then uniform, and the pooled ROC curve is the mean of the folds' curves.
fn standings(scores: &[f64], n_reference: usize) -> Vec<f64> {
    let mut standings = vec![0.5; scores.len()];
    if n_reference == 0 {
        return standings;
    }
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let mut below = 0;
    for ties in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
        let (old, new) = ties.split_at(ties.partition_point(|&row| row < n_reference));
        for rows in [old, new] {
            for (place, &row) in rows.iter().enumerate() {
                let within = (place as f64 + 0.5) * old.len() as f64 / rows.len() as f64;
                standings[row] = (below as f64 + within) / n_reference as f64;
            }
        }
        below += old.len();
    }
    standings
}

/// The impurity importances of a model made of trees. No other kind has any.
fn importances(model: &dyn Any, width: usize) -> Option<Vec<f64>> {
    if let Some(forest) = model.downcast_ref::<Committee<TreeModel, Bag>>() {
        Some(forest.importances(width))
    } else if let Some(boosted) = model.downcast_ref::<Committee<TreeModel, Round>>() {
        Some(boosted.importances(width))
    } else {
        Some(model.downcast_ref::<TreeModel>()?.importances(width))
    }
}
