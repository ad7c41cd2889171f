//! The adapter that makes any linfa classifier a [`Learner`].

use std::marker::PhantomData;

use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use linfa::{Dataset, DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, ArrayView2, Data, Ix2};
use rand::Rng;

use super::{Classification, Learner, Sample, Scorer, Weighting};
use crate::data::{Block, Missing, TrainingSet, scale_free, seeded};
use crate::{Error, Result};

/// Adds each row's class probabilities to `totals`, which has `width` columns.
type AddProbabilities<M> = fn(&M, ArrayView2<'_, f64>, &mut [f64], usize);

/// A linfa classifier, fitted on class indices, whose probabilities [`Linfa::new`] can read.
pub trait Probabilities {
    /// Adds each row's probabilities to that row of `totals`, which has a column for each of `width`
    /// class indices, whether or not the model saw them all.
    fn add_probabilities(&self, rows: ArrayView2<'_, f64>, totals: &mut [f64], width: usize);
}

/// Any linfa classifier's parameters, as the base of an ensemble or as a classifier of ours.
///
/// The wrapped model is fitted on `f64` cells and `usize` class indices, whatever the dataset holds.
/// Most of linfa's classifiers ignore sample weights or mishandle them, so it gets rows resampled
/// in proportion to their weights, unless it is [`trusted`](Self::trusted). It takes no missing
/// values, and is only as repeatable as the wrapped model: linfa's `DecisionTree` breaks ties at random.
///
/// ```
/// # #[cfg(feature = "interop")] {
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let bayes = Linfa::new(linfa_bayes::GaussianNb::params());
/// let bagged = Bagging::params().base(bayes).n_estimators(10).fit(&iris)?;
/// assert_eq!(bagged.predict(&iris)[149], 2);
/// # }
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub struct Linfa<P, M, E> {
    params: P,
    probabilities: Option<AddProbabilities<M>>,
    trusted: bool,
    error: PhantomData<fn() -> E>,
}

impl<P: Clone, M, E> Clone for Linfa<P, M, E> {
    fn clone(&self) -> Self {
        Self {
            params: self.params.clone(),
            ..*self
        }
    }
}

impl<P: std::fmt::Debug, M, E> std::fmt::Debug for Linfa<P, M, E> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Linfa")
            .field("params", &self.params)
            .field("trusted", &self.trusted)
            .finish()
    }
}

impl<P, M, E> Linfa<P, M, E>
where
    P: Fit<Array2<f64>, Array1<usize>, E, Object = M>,
    E: std::error::Error + From<linfa::Error>,
{
    /// Wraps linfa's decision tree, naive Bayes or logistic regression, with its probabilities.
    pub fn new(params: P) -> Self
    where
        M: Probabilities,
    {
        Self {
            probabilities: Some(M::add_probabilities),
            ..Self::labels_only(params)
        }
    }

    /// Wraps any classifier. The class that it predicts has probability 1.
    pub fn labels_only(params: P) -> Self {
        Self {
            params,
            probabilities: None,
            trusted: false,
            error: PhantomData,
        }
    }

    /// Hands the learner sample weights, scaled to a mean of 1, and does not resample.
    pub fn trusted(self) -> Self {
        Self {
            trusted: true,
            ..self
        }
    }
}

/// A fitted linfa classifier as the member of an ensemble.
#[derive(Clone, Debug)]
pub struct LinfaModel<M> {
    /// The model, or else the one class in its sample, on which many learners fail.
    fitted: Result<M, usize>,
    probabilities: Option<AddProbabilities<M>>,
    width: usize,
}

impl<M> LinfaModel<M> {
    /// The linfa model, unless its sample held only one class.
    pub fn inner(&self) -> Option<&M> {
        self.fitted.as_ref().ok()
    }
}

/// The bounds on a model that [`Linfa`] can wrap.
pub trait ForeignModel: PredictInplace<Array2<f64>, Array1<usize>> + Send + Sync {}

impl<M: PredictInplace<Array2<f64>, Array1<usize>> + Send + Sync> ForeignModel for M {}

fn add_labels(
    model: &impl ForeignModel,
    rows: ArrayView2<'_, f64>,
    totals: &mut [f64],
    width: usize,
) {
    let rows = rows.to_owned();
    let mut labels = model.default_target(&rows);
    model.predict_inplace(&rows, &mut labels);
    totals
        .chunks_exact_mut(width)
        .zip(labels)
        .for_each(|(totals, label)| totals[label] += 1.0);
}

impl<M: ForeignModel> Scorer for LinfaModel<M> {
    fn width(&self) -> usize {
        self.width
    }

    fn missing(&self) -> Missing {
        Missing::Refused
    }

    fn row_cost(&self) -> usize {
        100
    }

    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]) {
        match (&self.fitted, self.probabilities) {
            (Ok(model), Some(add)) => add(model, block.view(), totals, self.width),
            (Ok(model), None) => add_labels(model, block.view(), totals, self.width),
            (Err(class), _) => totals
                .chunks_exact_mut(self.width)
                .for_each(|totals| totals[*class] += 1.0),
        }
    }

    /// These models are never loaded from a file.
    fn validate(&self, _: usize) -> Result<()> {
        Ok(())
    }
}

impl<P, M, E> Learner for Linfa<P, M, E>
where
    P: Fit<Array2<f64>, Array1<usize>, E, Object = M> + Sync,
    M: ForeignModel,
    E: std::error::Error + From<linfa::Error> + Send + Sync + 'static,
{
    type Member = LinfaModel<M>;
    type Prepared = ();
    type Workspace = ();

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<()> {
        data.rows().check(Missing::Refused)
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        _: &(),
        _: &mut (),
        sample: Sample<'_>,
    ) -> Result<Self::Member> {
        let dataset = dataset_of(data, sample, self.trusted)?;
        let first = dataset.targets[0];
        let fitted = match dataset.targets.iter().all(|&class| class == first) {
            true => Err(first),
            false => Ok(self
                .params
                .fit(&dataset)
                .map_err(|error| Error::Foreign(error.into()))?),
        };
        Ok(LinfaModel {
            fitted,
            probabilities: self.probabilities,
            width: data.targets().width(),
        })
    }
}

fn dataset_of(
    data: &TrainingSet<'_>,
    sample: Sample<'_>,
    trusted: bool,
) -> Result<Dataset<f64, usize, ndarray::Ix1>> {
    let (classes, _) = data.classes()?;
    let (rows, weights) = if trusted {
        let rows: Vec<usize> = (0..data.nrows())
            .filter(|&row| sample.weights[row] > 0.0)
            .collect();
        let mean = sample.weights.iter().sum::<f64>() / rows.len() as f64;
        let weights = rows
            .iter()
            .map(|&row| (sample.weights[row] / mean) as f32)
            .collect();
        (rows, weights)
    } else {
        (resample(sample), Array1::zeros(0))
    };
    let labels = rows.iter().map(|&row| classes[row] as usize).collect();
    let names = data.features().names().to_vec();
    Ok(Dataset::new(data.rows().select(&rows), labels)
        .with_weights(weights)
        .with_feature_names(names))
}

/// Systematic resampling: each row appears in proportion to its weight, give or take one copy. So
/// equal weights give every row once, and draws or small whole weights give exact repeats.
fn resample(sample: Sample<'_>) -> Vec<usize> {
    /// The most rows, as a multiple of those with any weight, that exact repeats may come to.
    const MOST_GROWTH: f64 = 10.0;
    let weights = match sample.weighting {
        Weighting::Draws => sample.weights.to_vec(),
        _ => scale_free(sample.weights),
    };
    let total: f64 = weights.iter().sum();
    let present = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let repeats = sample.weighting == Weighting::Draws
        || (total <= MOST_GROWTH * present && weights.iter().all(|weight| weight.fract() == 0.0));
    let copies_per_weight = if repeats { 1.0 } else { present / total };
    let mut reached: f64 = if repeats {
        0.0
    } else {
        seeded(sample.seed_or_default()).r#gen()
    };
    let mut rows = Vec::new();
    for (row, weight) in weights.iter().enumerate() {
        reached += weight * copies_per_weight;
        rows.resize(reached as usize, row);
    }
    rows
}

/// A linfa classifier that was fitted through [`Linfa`], with our labels, probabilities and checks.
#[derive(Clone, Debug)]
pub struct FittedLinfa<L, M> {
    model: Classification<L, LinfaModel<M>>,
}

classifier!([L: Label, M: ForeignModel] FittedLinfa<L, M> => L);

impl<P, M, E, D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>>
    Fit<ArrayBase<D, Ix2>, T, Error> for Linfa<P, M, E>
where
    Self: Learner<Member = LinfaModel<M>>,
    M: ForeignModel,
{
    type Object = FittedLinfa<T::Elem, M>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        Ok(FittedLinfa {
            model: Classification::new(&data, classes, self.fit_whole(&data)?),
        })
    }
}

#[cfg(feature = "interop")]
mod upstream {
    use linfa_bayes::{BernoulliNb, GaussianNb, MultinomialNb, NaiveBayes};
    use linfa_logistic::{FittedLogisticRegression, MultiFittedLogisticRegression};
    use linfa_trees::DecisionTree;

    use super::*;
    use crate::model::softmax;

    /// Adds the softmax of each row's `score` for each of `classes`. linfa's own can overflow.
    fn add_softmax(
        classes: &[usize],
        score: impl Fn(usize, usize) -> f64,
        totals: &mut [f64],
        width: usize,
    ) {
        let mut scores = vec![0.0; classes.len()];
        for (row, totals) in totals.chunks_exact_mut(width).enumerate() {
            for (index, slot) in scores.iter_mut().enumerate() {
                let score = score(row, index);
                // A class with no variance scores NaN.
                *slot = if score.is_nan() {
                    f64::MIN
                } else {
                    score.clamp(f64::MIN, f64::MAX)
                };
            }
            softmax(&mut scores, classes.len());
            classes
                .iter()
                .zip(&scores)
                .for_each(|(&class, probability)| totals[class] += probability);
        }
    }

    macro_rules! naive_bayes {
        ($($model:ident),*) => {$(
            impl Probabilities for $model<f64, usize> {
                fn add_probabilities(&self, rows: ArrayView2<'_, f64>, totals: &mut [f64], width: usize) {
                    let mut likelihoods: Vec<_> = self.joint_log_likelihood(rows).into_iter().collect();
                    likelihoods.sort_by_key(|(class, _)| **class);
                    let classes: Vec<usize> = likelihoods.iter().map(|(class, _)| **class).collect();
                    add_softmax(&classes, |row, index| likelihoods[index].1[row], totals, width);
                }
            }
        )*};
    }
    naive_bayes!(GaussianNb, MultinomialNb, BernoulliNb);

    impl Probabilities for MultiFittedLogisticRegression<f64, usize> {
        fn add_probabilities(&self, rows: ArrayView2<'_, f64>, totals: &mut [f64], width: usize) {
            let scores = rows.dot(self.params()) + self.intercept();
            add_softmax(
                self.classes(),
                |row, index| scores[(row, index)],
                totals,
                width,
            );
        }
    }

    impl Probabilities for FittedLogisticRegression<f64, usize> {
        fn add_probabilities(&self, rows: ArrayView2<'_, f64>, totals: &mut [f64], width: usize) {
            let log_odds = rows.dot(self.params()) + self.intercept();
            let classes = [self.labels().neg.class, self.labels().pos.class];
            add_softmax(
                &classes,
                |row, index| [0.0, log_odds[row]][index],
                totals,
                width,
            );
        }
    }

    /// linfa's tree keeps no class frequencies, so the class that it predicts has probability 1.
    impl Probabilities for DecisionTree<f64, usize> {
        fn add_probabilities(&self, rows: ArrayView2<'_, f64>, totals: &mut [f64], width: usize) {
            add_labels(self, rows, totals, width);
        }
    }
}
