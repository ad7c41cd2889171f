//! Choosing parameters by cross-validation.

use std::fmt::{self, Debug, Display};

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::cross::{ProbaReader, run};
use super::scores::best;
use super::{KFold, Scores};
use crate::data::TrainingSet;
use crate::data::{Rows, select_rows};
use crate::error::check_parameter;
use crate::metrics::{Metric, TextTable};
use crate::model::{Classifier, Predictor};
use crate::{Error, Result};

/// The parameters of a [`GridSearch`].
pub struct GridSearchParams<V, P, T, M> {
    candidates: Vec<(V, P)>,
    metric: Metric<T>,
    folds: KFold,
    reader: Option<ProbaReader<M, T>>,
}

/// The model of the candidate that did best under cross-validation, refitted on all the rows.
///
/// All candidates meet the same folds, and a tie goes to the first. The winner's score is flattered
/// by having been chosen. For a fair one, use a test set, or cross-validate the search itself.
///
/// Put a sampler inside the candidates' pipeline, not before the search, or copies of a row will sit
/// on both sides of its folds.
///
/// It prints as a table of the candidates' scores.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use linfa_elasticnet::ElasticNet;
///
/// let lasso = |&penalty: &f64| External::params(ElasticNet::lasso().penalty(penalty));
/// let search = GridSearch::params([3.0, 1.0, 0.03], lasso, Metric::mean_squared_error())
///     .folds(KFold::new(10))
///     .fit(&linfa_datasets::diabetes())?;
/// assert_eq!(*search.best(), 0.03);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GridSearch<V, M> {
    metric: String,
    scores: Vec<(V, Scores)>,
    best: (V, Scores),
    model: M,
}

impl GridSearch<(), ()> {
    /// Tries `params(candidate)` for each candidate, on 5 stratified folds. For a grid of several
    /// parameters, let the candidates be tuples.
    pub fn params<V, P, T, M>(
        candidates: impl IntoIterator<Item = V>,
        params: impl Fn(&V) -> P,
        metric: Metric<T>,
    ) -> GridSearchParams<V, P, T, M> {
        let with_params = |candidate| {
            let params = params(&candidate);
            (candidate, params)
        };
        GridSearchParams {
            candidates: candidates.into_iter().map(with_params).collect(),
            metric,
            folds: KFold::new(5).stratified(),
            reader: None,
        }
    }
}

impl<V, P, T, M> GridSearchParams<V, P, T, M> {
    /// Sets how the rows are split.
    pub fn folds(mut self, folds: KFold) -> Self {
        self.folds = folds;
        self
    }

    /// Gives the metric class probabilities, which log loss and ROC area need.
    pub fn with_probabilities(mut self) -> Self
    where
        T: Label,
        M: Classifier<Target = T>,
    {
        self.reader = Some(ProbaReader::new());
        self
    }
}

impl<V: Clone, P: Clone, T: Clone, M> Clone for GridSearchParams<V, P, T, M> {
    fn clone(&self) -> Self {
        Self {
            candidates: self.candidates.clone(),
            metric: self.metric.clone(),
            folds: self.folds.clone(),
            reader: self.reader.clone(),
        }
    }
}

impl<V: Debug, P: Debug, T, M> Debug for GridSearchParams<V, P, T, M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GridSearchParams")
            .field("candidates", &self.candidates)
            .field("metric", &self.metric)
            .field("folds", &self.folds)
            .finish_non_exhaustive()
    }
}

impl<F, D, Y, V, P, T, M> Fit<ArrayBase<D, Ix2>, Y, Error> for GridSearchParams<V, P, T, M>
where
    F: Float,
    D: Data<Elem = F>,
    Y: AsSingleTargets<Elem = T>,
    V: Clone + Debug,
    P: Fit<Array2<F>, Array1<T>, Error, Object = M> + Sync,
    T: Clone + PartialOrd + Send + Sync,
    M: Predictor<Target = T>,
{
    type Object = GridSearch<V, M>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, Y>) -> Result<Self::Object> {
        check_parameter(
            !self.candidates.is_empty(),
            "candidates",
            "none",
            "1 or more",
        )?;
        TrainingSet::unlabelled(dataset)?;
        let folds = self.folds.split(dataset)?;
        let mut scores = Vec::new();
        for (candidate, params) in &self.candidates {
            let score = run(
                &|train| params.fit(train),
                self.reader.as_ref(),
                dataset,
                &folds,
            )
            .and_then(|results| results.summary(&self.metric))
            .map_err(|cause| Error::Within {
                part: format!("candidate {candidate:?}"),
                cause: Box::new(cause),
            })?;
            scores.push((candidate.clone(), score));
        }
        let metric = self.metric.name().to_owned();
        let best = best(self.metric.goal(), scores.iter().map(|(_, scores)| scores));
        let best = best.ok_or_else(|| {
            Error::incompatible(format!(
                "for every candidate, {metric} is undefined: use another metric"
            ))
        })?;
        let all_rows: Vec<usize> = (0..folds.nrows()).collect();
        let model = self.candidates[best]
            .1
            .fit(&select_rows(dataset, &all_rows)?)?;
        Ok(GridSearch {
            metric,
            best: scores[best].clone(),
            scores,
            model,
        })
    }
}

impl<V, M> GridSearch<V, M> {
    /// The candidate that won.
    pub fn best(&self) -> &V {
        &self.best.0
    }

    /// The winner's scores.
    pub fn best_scores(&self) -> &Scores {
        &self.best.1
    }

    /// Every candidate with its scores, in the order given.
    pub fn scores(&self) -> &[(V, Scores)] {
        &self.scores
    }

    /// The winner's model, fitted on all the rows.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// Takes the winner's model.
    pub fn into_model(self) -> M {
        self.model
    }
}

impl<V, M: Predictor> Predictor for GridSearch<V, M> {
    type Target = M::Target;

    fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<M::Target>> {
        self.model.predict_rows(rows)
    }
}

impl<V, M: Classifier> Classifier for GridSearch<V, M> {
    fn classes(&self) -> &[M::Target] {
        self.model.classes()
    }

    fn proba_rows(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        self.model.proba_rows(rows)
    }
}

predict_inplace!([V, T: Default, M: Predictor<Target = T>] GridSearch<V, M> => T);

impl<V: Debug, M> Display for GridSearch<V, M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::default();
        table.row("candidate", [&self.metric, "sd"]);
        for (candidate, scores) in &self.scores {
            table.row(format_args!("{candidate:?}"), scores.cells(out));
        }
        writeln!(out, "{table}best: {:?}", self.best())
    }
}
