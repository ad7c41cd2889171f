//! The confusion matrix, and the scores of labels.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use linfa::Label;
use ndarray::{Array2, ArrayView1, ArrayView2, AsArray};

use super::text::{TextTable, count, label};
use super::{ClassCounts, Truth, ratio, weighted_mean};
use crate::data::{checked_weights, class_index, class_name};
use crate::error::{check_length, check_parameter};
use crate::{Error, Result};

/// The matrix is dense, and 200 MB at this size.
const MAX_CLASSES: usize = 5_000;

/// The weight of the rows for each true class and predicted class. [`Truth::confusion`] makes one.
///
/// It prints with the true classes down the side and the predicted ones along the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion<L> {
    classes: Vec<L>,
    cells: Array2<f64>,
    counts: Vec<ClassCounts>,
}

impl<L: Label> Truth<'_, L> {
    /// Counts the predicted labels against the true ones. There may be up to 5,000 classes.
    pub fn confusion<'p>(&self, predicted: impl AsArray<'p, L>) -> Result<Confusion<L>>
    where
        L: 'p,
    {
        let predicted = predicted.into();
        self.check_paired("predictions", predicted.len())?;
        // A few hundred spread rows nearly always hold every class, which saves a pass.
        for step in [predicted.len().div_ceil(256), 1] {
            let classes: BTreeSet<&L> = (0..predicted.len())
                .step_by(step)
                .filter(|&row| self.weight(row) > 0.0)
                .flat_map(|row| [&self.targets[row], &predicted[row]])
                .collect();
            if classes.len() > MAX_CLASSES {
                break;
            }
            let classes: Vec<L> = classes.into_iter().cloned().collect();
            if let Some(cells) = self.tally(predicted.view(), &classes) {
                return Ok(Confusion::new(classes, cells));
            }
        }
        Err(Error::LimitExceeded {
            what: "classes",
            limit: MAX_CLASSES as u64,
        })
    }

    /// The cells, unless a label is not among `classes`.
    fn tally(&self, predicted: ArrayView1<'_, L>, classes: &[L]) -> Option<Array2<f64>> {
        let mut cells = Array2::zeros((classes.len(), classes.len()));
        for row in 0..predicted.len() {
            let weight = self.weight(row);
            if weight > 0.0 {
                let truth = classes.binary_search(&self.targets[row]).ok()?;
                let guess = classes.binary_search(&predicted[row]).ok()?;
                cells[[truth, guess]] += weight;
            }
        }
        Some(cells)
    }
}

impl<L: Label> Confusion<L> {
    /// A matrix that is counted already: `cells[[truth, predicted]]`, for distinct `classes` in any
    /// order.
    pub fn from_counts(classes: Vec<L>, cells: Array2<f64>) -> Result<Self> {
        if classes.is_empty() {
            return Err(Error::Empty { what: "classes" });
        }
        check_length("rows of counts", classes.len(), cells.nrows())?;
        check_length("columns of counts", classes.len(), cells.ncols())?;
        for ((row, column), &value) in cells.indexed_iter() {
            if !(value.is_finite() && value >= 0.0) {
                return Err(Error::InvalidValue {
                    row,
                    column,
                    value,
                    expected: "a finite count of 0 or more",
                });
            }
        }
        checked_weights(vec![cells.sum()], 1)?;
        let order = sorted_order(&classes)?;
        let sorted = |(truth, guess): (usize, usize)| cells[[order[truth], order[guess]]];
        Ok(Self::new(
            order.iter().map(|&class| classes[class].clone()).collect(),
            Array2::from_shape_fn(cells.dim(), sorted),
        ))
    }

    fn new(classes: Vec<L>, cells: Array2<f64>) -> Self {
        let off_diagonal = |line: ArrayView1<'_, f64>, class: usize| {
            let others = line.iter().enumerate().filter(|&(other, _)| other != class);
            others.fold(0.0, |sum, (_, weight)| sum + weight)
        };
        let supports: Vec<f64> = cells.rows().into_iter().map(|row| row.sum()).collect();
        // Each true class's share is taken apart, so that a cell with no rows is exactly zero.
        let counts = (0..classes.len()).map(|class| ClassCounts {
            true_positives: cells[[class, class]],
            false_positives: off_diagonal(cells.column(class), class),
            false_negatives: off_diagonal(cells.row(class), class),
            true_negatives: off_diagonal(
                (&ArrayView1::from(&supports) - &cells.column(class)).view(),
                class,
            ),
        });
        Self {
            counts: counts.collect(),
            classes,
            cells,
        }
    }

    /// The classes that occur in the truth or the predictions, sorted.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// The cells, indexed by `[truth, predicted]` in the order of [`classes`](Self::classes).
    pub fn cells(&self) -> ArrayView2<'_, f64> {
        self.cells.view()
    }

    /// One class against the rest: its precision, recall, specificity and so on.
    pub fn class(&self, class: &L) -> Result<ClassCounts> {
        Ok(self.counts[class_index(&self.classes, class)?])
    }

    /// Each class against the rest, in the order of [`classes`](Self::classes).
    pub fn per_class(&self) -> &[ClassCounts] {
        &self.counts
    }

    /// The weight of all rows.
    pub fn total(&self) -> f64 {
        self.sum(ClassCounts::support)
    }

    /// The share of the rows that are predicted correctly.
    pub fn accuracy(&self) -> f64 {
        self.sum(|class| class.true_positives) / self.total()
    }

    /// The share of the rows that are predicted wrongly.
    pub fn error_rate(&self) -> f64 {
        self.sum(|class| class.false_negatives) / self.total()
    }

    /// The mean recall of the classes that occur in the truth.
    pub fn balanced_accuracy(&self) -> f64 {
        self.recalls().sum::<f64>() / self.recalls().count() as f64
    }

    /// The geometric mean of the recalls of the classes that occur in the truth.
    pub fn geometric_mean(&self) -> f64 {
        (self.recalls().map(f64::ln).sum::<f64>() / self.recalls().count() as f64).exp()
    }

    /// Cohen's kappa, `(accuracy - chance) / (1 - chance)`, where chance is the accuracy of the
    /// same predictions in random order. Undefined if truth and predictions are all one class.
    pub fn kappa(&self) -> Option<f64> {
        let chance_error = self.mean_product(ClassCounts::support, ClassCounts::predicted_others);
        ratio(self.error_rate(), chance_error).map(|share| 1.0 - share)
    }

    /// Matthews' correlation coefficient, in Gorodkin's form for any number of classes. Undefined
    /// if the truth or the predictions are all one class.
    pub fn matthews_correlation(&self) -> Option<f64> {
        let covariance = self.mean_product(|c| c.true_positives, |c| c.true_negatives)
            - self.mean_product(|c| c.false_positives, |c| c.false_negatives);
        let truth = self.mean_product(ClassCounts::support, ClassCounts::others);
        let predicted = self.mean_product(ClassCounts::predicted, ClassCounts::predicted_others);
        ratio(covariance, (truth * predicted).sqrt())
    }

    /// The mean of a score over the classes, each with the given weight.
    pub(super) fn mean(
        &self,
        score: impl Fn(&ClassCounts) -> Option<f64>,
        weight: impl Fn(&ClassCounts) -> f64,
    ) -> Option<f64> {
        weighted_mean(
            self.counts
                .iter()
                .map(|class| (score(class), weight(class))),
        )
    }

    fn recalls(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().filter_map(ClassCounts::recall)
    }

    fn sum(&self, term: impl Fn(&ClassCounts) -> f64) -> f64 {
        self.counts.iter().map(term).sum()
    }

    /// The sum over the classes of a product of two counts, each as a share of all rows.
    fn mean_product(&self, a: fn(&ClassCounts) -> f64, b: fn(&ClassCounts) -> f64) -> f64 {
        let total = self.total();
        self.sum(|class| (a(class) / total) * (b(class) / total))
    }
}

/// The positions of `classes` in sorted order. None may be listed twice.
pub(super) fn sorted_order<L: Label>(classes: &[L]) -> Result<Vec<usize>> {
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.sort_by_key(|&class| &classes[class]);
    for pair in order.windows(2) {
        let (class, next) = (&classes[pair[0]], &classes[pair[1]]);
        let twice = format_args!("{} twice", class_name(class));
        check_parameter(class != next, "classes", twice, "each class once")?;
    }
    Ok(order)
}

impl<L: Label> Display for Confusion<L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::default();
        table.row("truth \\ predicted", self.classes.iter().map(label));
        for (class, row) in self.classes.iter().zip(self.cells.rows()) {
            table.row(label(class), row.iter().map(|&cell| count(cell, out)));
        }
        table.fmt(out)
    }
}
