//! A score as a value, to hand to cross-validation and search.

use std::fmt;
use std::sync::Arc;

use linfa::{Float, Label};
use ndarray::{ArrayView1, ArrayView2};

use super::{Average, Confusion, Probabilities, Truth};
use crate::{Error, Result};

/// Which way a score is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Higher, as for accuracy.
    Maximize,
    /// Lower, as for a loss.
    Minimize,
}

impl Goal {
    /// How much better `score` is than `other`; negative if it is worse.
    pub fn advantage(self, score: f64, other: f64) -> f64 {
        match self {
            Self::Maximize => score - other,
            Self::Minimize => other - score,
        }
    }
}

/// What a model said about some rows, beside the truth: the input of a [`Metric`].
#[derive(Clone, Debug)]
pub struct Outcome<'a, T> {
    /// The true targets and their weights.
    pub truth: Truth<'a, T>,
    /// The predicted targets.
    pub predicted: ArrayView1<'a, T>,
    /// The classes and each row's probabilities of them, if those were asked for.
    pub proba: Option<(&'a [T], ArrayView2<'a, f64>)>,
}

impl<L: Label> Outcome<'_, L> {
    /// The predicted labels, counted against the true ones.
    pub fn confusion(&self) -> Result<Confusion<L>> {
        self.truth.confusion(self.predicted)
    }

    /// The probabilities, paired with the truth; an error if there are none.
    pub fn probabilities(&self) -> Result<Probabilities<'_, L>> {
        let Some((classes, proba)) = &self.proba else {
            return Err(Error::incompatible(
                "this metric needs class probabilities: use `cross_validate_proba`, \
                 `measure_proba`, or a grid search's `with_probabilities`",
            ));
        };
        self.truth.probabilities(classes, proba)
    }
}

type Formula<T> = dyn Fn(&Outcome<'_, T>) -> Result<Option<f64>> + Send + Sync;

/// A named score of predictions of type `T`, which knows whether higher is better.
///
/// ```
/// use linfa_classify::metrics::{Goal, Metric};
///
/// let ready_made = Metric::<bool>::kappa();
/// let own = Metric::new("recall", Goal::Maximize, |outcome| {
///     Ok(outcome.confusion()?.class(&true)?.recall())
/// });
/// assert_eq!(own.goal(), ready_made.goal());
/// ```
#[derive(Clone)]
pub struct Metric<T> {
    name: String,
    goal: Goal,
    formula: Arc<Formula<T>>,
    /// For a mean over classes, which changes its meaning when one is absent: how many are present.
    pub(crate) classes_present: Option<fn(&Truth<'_, T>) -> usize>,
}

impl<T> Metric<T> {
    /// A metric of your own. `formula` gives `None` where the score is undefined.
    pub fn new(
        name: impl Into<String>,
        goal: Goal,
        formula: impl Fn(&Outcome<'_, T>) -> Result<Option<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            goal,
            formula: Arc::new(formula),
            classes_present: None,
        }
    }

    /// The name that tables print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which way the score is better.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// The score of an outcome, or `None` if it is undefined.
    pub fn score(&self, outcome: &Outcome<'_, T>) -> Result<Option<f64>> {
        Ok((self.formula)(outcome)?.filter(|score| !score.is_nan()))
    }
}

impl<T> fmt::Debug for Metric<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Metric({:?}, {:?})", self.name, self.goal)
    }
}

/// Defines a constructor for each metric.
macro_rules! metrics {
    ($($(#[$doc:meta])* $method:ident: $name:literal, $goal:ident, |$it:ident| $score:expr $(, $classes:ident)?;)*) => {$(
        $(#[$doc])*
        pub fn $method() -> Self {
            Self::new($name, Goal::$goal, |$it| Ok($score.into()))$(.$classes())?
        }
    )*};
}

impl<L: Label> Metric<L> {
    fn over_classes(self) -> Self {
        let count = |truth: &Truth<'_, L>| {
            let weighted = truth
                .targets()
                .into_iter()
                .enumerate()
                .filter(|&(row, _)| truth.weight(row) > 0.0);
            weighted
                .map(|(_, class)| class)
                .collect::<rustc_hash::FxHashSet<_>>()
                .len()
        };
        Self {
            classes_present: Some(count),
            ..self
        }
    }

    metrics! {
        /// [`Confusion::accuracy`].
        accuracy: "accuracy", Maximize, |it| it.confusion()?.accuracy();
        /// [`Confusion::error_rate`].
        error_rate: "error rate", Minimize, |it| it.confusion()?.error_rate();
        /// [`Confusion::balanced_accuracy`].
        balanced_accuracy: "balanced accuracy", Maximize, |it| it.confusion()?.balanced_accuracy(), over_classes;
        /// [`Confusion::geometric_mean`].
        geometric_mean: "geometric mean", Maximize, |it| it.confusion()?.geometric_mean(), over_classes;
        /// [`Confusion::kappa`].
        kappa: "kappa", Maximize, |it| it.confusion()?.kappa();
        /// [`Confusion::matthews_correlation`].
        matthews_correlation: "MCC", Maximize, |it| it.confusion()?.matthews_correlation();
        /// [`Confusion::f1`], with every class counting the same.
        macro_f1: "macro F1", Maximize, |it| it.confusion()?.f1(Average::Macro), over_classes;
        /// [`Confusion::f1`], with each class counting by its size.
        weighted_f1: "weighted F1", Maximize, |it| it.confusion()?.f1(Average::Weighted);
        /// [`Probabilities::log_loss`].
        log_loss: "log loss", Minimize, |it| it.probabilities()?.log_loss();
        /// [`Probabilities::brier_score`].
        brier_score: "Brier score", Minimize, |it| it.probabilities()?.brier_score();
        /// [`Probabilities::roc_area`], with every class counting the same.
        roc_area: "ROC area", Maximize, |it| it.probabilities()?.roc_area(Average::Macro);
    }

    /// The area under the precision-recall curve of the `positive` class.
    pub fn average_precision(positive: L) -> Self
    where
        L: Send + Sync + 'static,
    {
        Self::new("average precision", Goal::Maximize, move |outcome| {
            Ok(outcome.probabilities()?.precision_recall(&positive)?.area())
        })
    }
}

impl<F: Float> Metric<F> {
    metrics! {
        /// [`Truth::mean_squared_error`].
        mean_squared_error: "squared error", Minimize, |it| it.truth.mean_squared_error(it.predicted)?;
        /// [`Truth::mean_absolute_error`].
        mean_absolute_error: "absolute error", Minimize, |it| it.truth.mean_absolute_error(it.predicted)?;
        /// [`Truth::r_squared`].
        r_squared: "R squared", Maximize, |it| it.truth.r_squared(it.predicted)?;
    }
}
