//! What cross-validation predicted, and its scores.

use linfa::Label;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::{Fold, Folds, Scores};
use crate::Result;
use crate::metrics::{Confusion, Metric, Outcome, Truth};
use crate::preprocess::renumber_rows;

/// Each row's prediction by the model that was fitted without it, for every repeat of the folds.
///
/// [`cross_validate`](super::cross_validate) makes one. Any number of metrics can be read from it
/// without fitting again.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold<T> {
    pub(super) folds: Folds,
    pub(super) truth: Array1<T>,
    pub(super) weights: Array1<f64>,
    /// The classes of the whole dataset; empty if there are no probabilities.
    pub(super) classes: Vec<T>,
    /// For each row of each repeat, one repeat after another.
    pub(super) predicted: Array1<T>,
    /// As `predicted`, with a column for each of `classes`.
    pub(super) proba: Array2<f64>,
}

impl<T: Clone> OutOfFold<T> {
    /// The folds.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    /// Each row's prediction, in the dataset's order, from the first repeat.
    pub fn predictions(&self) -> ArrayView1<'_, T> {
        self.predicted.view().split_at(Axis(0), self.truth.len()).0
    }

    /// Each row's probabilities from the first repeat, with a column for each of
    /// [`classes`](Self::classes); `None` unless they were asked for.
    pub fn probabilities(&self) -> Option<ArrayView2<'_, f64>> {
        let first = self.proba.view().split_at(Axis(0), self.truth.len()).0;
        (!self.classes.is_empty()).then_some(first)
    }

    /// The sorted classes of the whole dataset, if there are probabilities. A class that a fold's
    /// model never saw has probability 0 in that fold.
    pub fn classes(&self) -> &[T] {
        &self.classes
    }

    /// The truth, predictions and probabilities of each repeat, in the dataset's order.
    pub fn repeats(&self) -> impl Iterator<Item = Outcome<'_, T>> {
        let nrows = self.truth.len();
        let predicted = self.predicted.axis_chunks_iter(Axis(0), nrows);
        predicted.enumerate().map(move |(repeat, predicted)| {
            let proba = self.proba.view().split_at(Axis(0), repeat * nrows).1;
            let truth = Truth::new(&self.truth).weighted(&self.weights);
            let truth = truth.expect("the weights were checked");
            self.outcome(truth, predicted, proba.split_at(Axis(0), nrows).0)
        })
    }

    /// The score of each fold, with their mean and variance. A mean over classes, such as balanced
    /// accuracy, is undefined in a fold that lacks a class.
    pub fn scores(&self, metric: &Metric<T>) -> Result<Scores> {
        let whole = Truth::new(&self.truth).weighted(&self.weights)?;
        let classes = metric.classes_present.map(|count| count(&whole));
        let folds = self.folds.iter().enumerate();
        folds
            .map(|(index, fold)| self.score(metric, classes, index, fold))
            .collect()
    }

    /// The score of each repeat, with all of its rows scored together.
    ///
    /// This is defined where folds are too small for their own scores, as in leave-one-out.
    pub fn pooled(&self, metric: &Metric<T>) -> Result<Scores> {
        self.repeats()
            .map(|outcome| Ok((metric.score(&outcome)?, 1.0)))
            .collect()
    }

    /// Converts the truth and the predictions, such as class codes to numbers or to names. The
    /// probabilities are not kept.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> OutOfFold<U> {
        OutOfFold {
            folds: self.folds.clone(),
            truth: self.truth.map(&convert),
            weights: self.weights.clone(),
            classes: Vec::new(),
            predicted: self.predicted.map(&convert),
            proba: Array2::zeros((self.predicted.len(), 0)),
        }
    }

    /// [`scores`](Self::scores), or [`pooled`](Self::pooled) if some fold has no score of its own.
    pub fn summary(&self, metric: &Metric<T>) -> Result<Scores> {
        let scores = self.scores(metric)?;
        if scores.mean().is_some() {
            Ok(scores)
        } else {
            self.pooled(metric)
        }
    }

    fn score(
        &self,
        metric: &Metric<T>,
        classes: Option<usize>,
        index: usize,
        fold: Fold<'_>,
    ) -> Result<(Option<f64>, f64)> {
        let rows = fold.test_rows();
        let weights = self.weights.select(Axis(0), rows);
        if weights.sum() == 0.0 {
            return Ok((None, 0.0));
        }
        let start = index / self.folds.n_folds() * self.truth.len();
        let place = |position: usize| start + rows[position];
        let truth = Array1::from_iter(rows.iter().map(|&row| self.truth[row].clone()));
        let predicted = Array1::from_shape_fn(rows.len(), |at| self.predicted[place(at)].clone());
        let proba = Array2::from_shape_fn((rows.len(), self.classes.len()), |(at, class)| {
            self.proba[[place(at), class]]
        });
        let truth = Truth::new(&truth).weighted(&weights)?;
        if metric.classes_present.map(|count| count(&truth)) != classes {
            return Ok((None, weights.sum()));
        }
        let score = metric.score(&self.outcome(truth, predicted.view(), proba.view()));
        let score = score.map_err(|error| renumber_rows(error, |row| rows.get(row).copied()))?;
        Ok((score, weights.sum()))
    }

    fn outcome<'a>(
        &'a self,
        truth: Truth<'a, T>,
        predicted: ArrayView1<'a, T>,
        proba: ArrayView2<'a, f64>,
    ) -> Outcome<'a, T> {
        let proba = (!self.classes.is_empty()).then_some((&self.classes[..], proba));
        Outcome {
            truth,
            predicted,
            proba,
        }
    }
}

impl<L: Label> OutOfFold<L> {
    /// The confusion matrix of the first repeat.
    pub fn confusion(&self) -> Result<Confusion<L>> {
        Truth::new(&self.truth)
            .weighted(&self.weights)?
            .confusion(self.predictions())
    }
}
