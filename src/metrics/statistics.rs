//! What R's caret prints beside a confusion matrix.

use std::fmt::{self, Display};

use linfa::Label;
use statrs::function::gamma::checked_gamma_ur;

use super::binomial::{exact_interval, upper_tail};
use super::text::{TextTable, decimal, label};
use super::{ClassCounts, Confusion};
use crate::Result;

/// The statistics of caret's `confusionMatrix`. [`Confusion::statistics`] makes them.
///
/// The interval and the tests need counts of rows, so they are undefined unless every cell of the
/// matrix is a whole number, and the total is under 2³².
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics<L> {
    /// The share of the rows that are predicted correctly.
    pub accuracy: f64,
    /// The exact (Clopper-Pearson) 95% interval of the accuracy.
    pub accuracy_interval: Option<(f64, f64)>,
    /// The share of the largest class: the accuracy of always predicting it.
    pub no_information_rate: f64,
    /// The exact one-sided p-value for an accuracy above the no-information rate.
    pub accuracy_p_value: Option<f64>,
    /// Cohen's kappa.
    pub kappa: Option<f64>,
    /// The p-value of McNemar's test that each mistake is as common as its reverse: with the
    /// continuity correction for two classes, and in Bowker's form for more. Undefined if some
    /// pair of classes is never confused.
    pub mcnemar_p_value: Option<f64>,
    /// The classes to show, each against the rest.
    pub classes: Vec<(L, ClassCounts)>,
}

impl<L: Label> Confusion<L> {
    /// caret's statistics, with a column for every class.
    pub fn statistics(&self) -> Statistics<L> {
        let total = self.total();
        let are_counts =
            total <= f64::from(u32::MAX) && self.cells().iter().all(|cell| cell.fract() == 0.0);
        let (right, rows) = (self.cells().diag().sum() as u64, total as u64);
        let counts = self.per_class().iter().copied();
        let largest = counts.clone().map(|class| class.support());
        let no_information_rate = largest.fold(0.0, f64::max) / total;
        Statistics {
            accuracy: self.accuracy(),
            accuracy_interval: are_counts.then(|| exact_interval(right, rows, 0.025)),
            no_information_rate,
            accuracy_p_value: are_counts.then(|| upper_tail(right, rows, no_information_rate)),
            kappa: self.kappa(),
            mcnemar_p_value: self.mcnemar_p_value().filter(|_| are_counts),
            classes: self.classes().iter().cloned().zip(counts).collect(),
        }
    }

    /// caret's statistics, with a column for the `positive` class only.
    pub fn statistics_for(&self, positive: &L) -> Result<Statistics<L>> {
        Ok(Statistics {
            classes: vec![(positive.clone(), self.class(positive)?)],
            ..self.statistics()
        })
    }

    fn mcnemar_p_value(&self) -> Option<f64> {
        let (cells, size) = (self.cells(), self.classes().len());
        let correction = if size == 2 { 1.0 } else { 0.0 };
        let (mut statistic, mut pairs) = (0.0, 0.0);
        for truth in 0..size {
            for guess in 0..truth {
                let (one_way, reverse) = (cells[[truth, guess]], cells[[guess, truth]]);
                let gap = ((one_way - reverse).abs() - correction).max(0.0);
                statistic += super::ratio(gap * gap, one_way + reverse)?;
                pairs += 1.0;
            }
        }
        if pairs > 0.0 && statistic == 0.0 {
            return Some(1.0);
        }
        checked_gamma_ur(pairs / 2.0, statistic / 2.0).ok()
    }
}

type Rate = fn(&ClassCounts) -> Option<f64>;

const RATES: [(&str, Rate); 9] = [
    ("sensitivity (recall)", ClassCounts::recall),
    ("specificity", ClassCounts::specificity),
    ("positive predictive value", ClassCounts::precision),
    (
        "negative predictive value",
        ClassCounts::negative_predictive_value,
    ),
    ("F1", ClassCounts::f1),
    ("prevalence", ClassCounts::prevalence),
    ("detection rate", ClassCounts::detection_rate),
    ("detection prevalence", ClassCounts::detection_prevalence),
    ("balanced accuracy", ClassCounts::balanced_accuracy),
];

impl<L: Label> Display for Statistics<L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lower, upper) = self.accuracy_interval.unzip();
        let mut table = TextTable::default();
        for (name, score) in [
            ("accuracy", Some(self.accuracy)),
            ("95% interval, from", lower),
            ("95% interval, to", upper),
            ("no-information rate", Some(self.no_information_rate)),
            ("p-value, accuracy above it", self.accuracy_p_value),
            ("kappa", self.kappa),
            ("McNemar's p-value", self.mcnemar_p_value),
        ] {
            table.row(name, [decimal(score, out)]);
        }
        table.gap();
        let classes = self.classes.iter();
        table.row(
            "positive class",
            classes.clone().map(|(class, _)| label(class)),
        );
        for (name, rate) in RATES {
            let rates = classes
                .clone()
                .map(|(_, counts)| decimal(rate(counts), out));
            table.row(name, rates);
        }
        table.fmt(out)
    }
}
