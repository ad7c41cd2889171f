//! How much a fitted model leans on each feature.

use std::fmt::{self, Display};

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array2, ArrayBase, Axis, Data, Ix2};
use rand::Rng;
use rand::distributions::WeightedIndex;
use rand::seq::SliceRandom;

use super::Scores;
use super::cross::aligned_proba;
use crate::data::{
    AsRows, DEFAULT_SEED, Features, Random, Rows, child_seed, encode_classes, seeded,
};
use crate::error::check_parameter;
use crate::metrics::{Metric, Outcome, TextTable, Truth};
use crate::model::{Classifier, Predictor};
use crate::parallel::Threads;
use crate::{Error, Result};

/// The parameters of a [`PermutationImportance`].
#[derive(Clone, Debug)]
pub struct PermutationParams<T> {
    metric: Metric<T>,
    repeats: usize,
    seed: u64,
}

/// How much worse a fitted model scores when one column is shuffled, for each column.
///
/// A positive figure means that the model needs the feature, whichever way the metric runs. Measure
/// it on rows that the model was not fitted on. Features that stand in for each other all get small
/// figures. Under unequal sample weights, the column is redrawn from its rows by their weights.
///
/// It prints as a table, from the most important feature.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let (train, test) = TrainTest::new(0.3).split(&linfa_datasets::diabetes())?;
/// let model = External::params(linfa_linear::LinearRegression::new()).fit(&train)?;
/// let importance = PermutationImportance::params(Metric::r_squared()).measure(&model, &test)?;
/// println!("{importance}");
/// assert!(importance.scores()[2].mean() > Some(0.05));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PermutationImportance {
    features: Features,
    metric: String,
    baseline: f64,
    scores: Vec<Scores>,
}

impl PermutationImportance {
    /// Measures by `metric`, over 5 shuffles of each column.
    pub fn params<T>(metric: Metric<T>) -> PermutationParams<T> {
        PermutationParams {
            metric,
            repeats: 5,
            seed: DEFAULT_SEED,
        }
    }

    /// The columns.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The score with nothing shuffled.
    pub fn baseline(&self) -> f64 {
        self.baseline
    }

    /// For each column, how much worse the score is under each shuffle.
    pub fn scores(&self) -> &[Scores] {
        &self.scores
    }

    /// The columns by falling mean importance, with undefined ones last.
    pub fn ranking(&self) -> Vec<usize> {
        let mean = |column: usize| self.scores[column].mean().unwrap_or(f64::NEG_INFINITY);
        let mut columns: Vec<usize> = (0..self.scores.len()).collect();
        columns.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        columns
    }
}

type ReadProba<'a> = dyn Fn(&Rows<'_>) -> Result<Array2<f64>> + Sync + 'a;

impl<T: Clone + Sync> PermutationParams<T> {
    /// Sets how often each column is shuffled.
    pub fn repeats(mut self, repeats: usize) -> Self {
        self.repeats = repeats;
        self
    }

    /// Sets the seed of the shuffles.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Measures the importance of each column of `dataset` to `model`.
    pub fn measure<F: Float>(
        &self,
        model: &(impl Predictor<Target = T> + Sync),
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = T>>,
    ) -> Result<PermutationImportance> {
        self.run(
            model,
            None,
            Truth::of(dataset)?,
            &dataset.as_rows(),
            Features::of(dataset)?,
        )
    }

    /// As [`measure`](Self::measure), for a metric that needs class probabilities.
    pub fn measure_proba<F: Float>(
        &self,
        model: &(impl Classifier<Target = T> + Sync),
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = T>>,
    ) -> Result<PermutationImportance>
    where
        T: Label,
    {
        let truth = Truth::of(dataset)?;
        let mut classes = [&encode_classes(truth.targets()).0, model.classes()].concat();
        classes.sort();
        classes.dedup();
        let read = |rows: &Rows<'_>| aligned_proba(model, rows, &classes);
        self.run(
            model,
            Some((&classes, &read)),
            truth,
            &dataset.as_rows(),
            Features::of(dataset)?,
        )
    }

    fn run(
        &self,
        model: &(dyn Predictor<Target = T> + Sync),
        reader: Option<(&[T], &ReadProba<'_>)>,
        truth: Truth<'_, T>,
        rows: &Rows<'_>,
        features: Features,
    ) -> Result<PermutationImportance> {
        check_parameter(self.repeats > 0, "repeats", self.repeats, "1 or more")?;
        let score = |rows: &Rows<'_>| {
            let predicted = model.predict_rows(rows)?;
            let proba = reader.map(|(_, read)| read(rows)).transpose()?;
            self.metric.score(&Outcome {
                truth: truth.view(),
                predicted: predicted.view(),
                proba: reader
                    .zip(proba.as_ref())
                    .map(|((classes, _), it)| (classes, it.view())),
            })
        };
        let metric = self.metric.name().to_owned();
        let baseline = score(rows)?
            .ok_or_else(|| Error::incompatible(format!("{metric} is undefined on these rows")))?;
        let donors = Donors::new((0..rows.nrows()).map(|row| truth.weight(row)).collect());

        // One copy of the rows serves each thread, as every column is put back after its turn.
        let measure_columns = |columns: &[usize]| {
            let mut cells = rows.to_standard().into_owned();
            let measure = |&column: &usize| {
                let original = cells.column(column).to_owned();
                let mut random = seeded(child_seed(self.seed, column));
                let shuffle = |_| {
                    let shuffled =
                        original.select(Axis(0), &donors.draw(rows.nrows(), &mut random));
                    cells.column_mut(column).assign(&shuffled);
                    let score = score(&cells.as_rows())?;
                    Ok((
                        score.map(|score| self.metric.goal().advantage(baseline, score)),
                        1.0,
                    ))
                };
                let losses: Result<Scores> = (0..self.repeats).map(shuffle).collect();
                cells.column_mut(column).assign(&original);
                losses
            };
            columns.iter().map(measure).collect::<Vec<_>>()
        };
        let columns: Vec<usize> = (0..rows.ncols()).collect();
        let shares = columns.chunks(columns.len().div_ceil(Threads::Many.count()).max(1));
        let scores = Threads::Many
            .map(shares, measure_columns)
            .into_iter()
            .flatten();
        Ok(PermutationImportance {
            scores: scores.collect::<Result<_>>()?,
            features,
            metric,
            baseline,
        })
    }
}

/// Which rows give their cells to a shuffled column: all alike, or each by its weight.
struct Donors(Option<WeightedIndex<f64>>);

impl Donors {
    fn new(weights: Vec<f64>) -> Self {
        let unequal = weights.iter().any(|&weight| weight != weights[0]);
        Self(unequal.then(|| WeightedIndex::new(weights).expect("the weights were checked")))
    }

    fn draw(&self, nrows: usize, random: &mut Random) -> Vec<usize> {
        if let Some(by_weight) = &self.0 {
            return random.sample_iter(by_weight).take(nrows).collect();
        }
        let mut rows: Vec<usize> = (0..nrows).collect();
        rows.shuffle(random);
        rows
    }
}

impl Display for PermutationImportance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::default();
        table.row("feature", [&format!("harm to {}", self.metric), "sd"]);
        for column in self.ranking() {
            table.row(self.features.name(column), self.scores[column].cells(out));
        }
        table.fmt(out)
    }
}
