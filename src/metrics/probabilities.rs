//! Scores of class probabilities.

use linfa::Label;
use ndarray::{Array1, Axis};

use super::confusion::sorted_order;
use super::curves::Ranking;
use super::{Average, PrecisionRecall, Roc, Truth, ratio, weighted_mean};
use crate::data::{AsRows, Missing, Rows, class_name};
use crate::error::check_length;
use crate::parallel::Threads;
use crate::{Error, Result};

/// Class probabilities, checked and paired with the truth. [`Truth::probabilities`] makes them.
///
/// The areas for many classes are means over the classes that occur in the truth.
///
/// ```
/// use linfa_classify::prelude::*;
///
/// let proba = ndarray::array![[0.75, 0.25], [0.25, 0.75]];
/// let scored = Truth::new(&["no", "yes"]).probabilities(&["no", "yes"], &proba)?;
/// assert_eq!(scored.brier_score(), 0.0625);
/// assert_eq!(scored.roc_area(Average::Macro), Some(1.0));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Probabilities<'a, L> {
    classes: Vec<L>,
    table: Table<'a>,
}

/// The part of [`Probabilities`] that has no label type.
#[derive(Clone, Debug)]
struct Table<'a> {
    cells: Rows<'a>,
    /// Each row's true class, as a column of `cells`.
    truth: Vec<u32>,
    /// Empty if every row has weight 1.
    weights: Vec<f64>,
    /// The weight of each class.
    supports: Vec<f64>,
}

impl<L: Label> Truth<'_, L> {
    /// Pairs the truth with `probabilities`, which has a column for each of `classes`, as
    /// [`predict_proba`](crate::model::Classifier::predict_proba) gives it.
    ///
    /// Each row must sum to 1, and each true label must be among `classes`.
    pub fn probabilities<'p>(
        &self,
        classes: &[L],
        probabilities: &'p impl AsRows,
    ) -> Result<Probabilities<'p, L>> {
        let cells = probabilities.as_rows();
        self.check_paired("rows of probabilities", cells.nrows())?;
        check_length("columns of probabilities", classes.len(), cells.ncols())?;
        let order = sorted_order(classes)?;
        let sorted: Vec<L> = order.iter().map(|&class| classes[class].clone()).collect();
        let mut truth = vec![0; cells.nrows()];
        let mut supports = vec![0.0; classes.len()];
        for (row, column) in truth.iter_mut().enumerate() {
            match sorted.binary_search(&self.targets[row]) {
                Ok(position) => *column = order[position] as u32,
                Err(_) if self.weight(row) == 0.0 => continue,
                Err(_) => return Err(unknown(&self.targets[row])),
            }
            supports[*column as usize] += self.weight(row);
        }
        let weighted_rows = if self.is_weighted() { truth.len() } else { 0 };
        let table = Table {
            weights: (0..weighted_rows).map(|row| self.weight(row)).collect(),
            cells,
            truth,
            supports,
        };
        table.sum_rows(|row, cells| check_distribution(row, cells).map(|()| 0.0))?;
        Ok(Probabilities {
            classes: classes.to_vec(),
            table,
        })
    }
}

fn unknown(class: &impl Label) -> Error {
    let class = class_name(class);
    Error::UnknownClass { class }
}

#[inline]
fn check_distribution(row: usize, cells: &[f64]) -> Result<()> {
    // As a share of the whole, this allows for probabilities that have been through `f32`.
    let rounding = f64::from(f32::EPSILON).sqrt();
    if let Some(column) = cells.iter().position(|&cell| cell < 0.0) {
        return Err(Error::InvalidValue {
            row,
            column,
            value: cells[column],
            expected: "a probability from 0 to 1",
        });
    }
    let sum: f64 = cells.iter().sum();
    if (sum - 1.0).abs() > rounding {
        let problem = format!("has probabilities that sum to {sum}, expected 1");
        return Err(Error::InvalidRow { row, problem });
    }
    Ok(())
}

impl<L: Label> Probabilities<'_, L> {
    /// The mean of `-ln p`, where `p` is the probability given to the true class.
    ///
    /// As in scikit-learn, `p` counts as no less than `f64::EPSILON`, so that one confident mistake
    /// costs 36, not infinity.
    pub fn log_loss(&self) -> f64 {
        self.table
            .mean(|cells, truth| 0.0 - cells[truth].clamp(f64::EPSILON, 1.0).ln())
    }

    /// The mean over the rows of `Σ (pₖ - yₖ)²`, where `yₖ` is 1 for the true class and 0 for the
    /// others. For two classes it is halved, which gives the usual mean of `(p - y)²`.
    pub fn brier_score(&self) -> f64 {
        let score = self.table.mean(|cells, truth| {
            let misses = cells.iter().enumerate();
            misses
                .map(|(class, cell)| (cell - f64::from(class == truth)).powi(2))
                .sum()
        });
        match self.classes.len() {
            2 => score / 2.0,
            _ => score,
        }
    }

    /// The ROC curve of one class against the rest.
    pub fn roc(&self, class: &L) -> Result<Roc> {
        self.ranking(class).map(Roc)
    }

    /// The precision-recall curve of one class against the rest.
    pub fn precision_recall(&self, class: &L) -> Result<PrecisionRecall> {
        self.ranking(class).map(PrecisionRecall)
    }

    /// The mean ROC area of each class against the rest. Undefined if the truth is all one class.
    pub fn roc_area(&self, average: Average) -> Option<f64> {
        self.table.mean_area(Ranking::roc_area, average)
    }

    /// The mean ROC area of each class against each other one (Hand and Till's measure), which
    /// does not depend on the sizes of the classes. Undefined if the truth is all one class.
    pub fn pairwise_roc_area(&self) -> Option<f64> {
        self.table.pairwise_roc_area()
    }

    /// The mean area under the precision-recall curve of each class against the rest.
    pub fn average_precision(&self, average: Average) -> Option<f64> {
        self.table.mean_area(Ranking::average_precision, average)
    }

    fn ranking(&self, class: &L) -> Result<Ranking> {
        let column = self.classes.iter().position(|known| known == class);
        Ok(self
            .table
            .against_rest(column.ok_or_else(|| unknown(class))?))
    }
}

impl Table<'_> {
    fn weight(&self, row: usize) -> f64 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }

    /// Sums a term over the rows, in blocks that do not depend on the number of threads.
    fn sum_rows(&self, term: impl Fn(usize, &[f64]) -> Result<f64> + Sync) -> Result<f64> {
        let (height, width) = (self.cells.nrows(), self.cells.ncols());
        let step = (1 << 13) / width + 1;
        let sum_block = |buffer: &mut Vec<f64>, start: usize| {
            let rows = start..height.min(start + step);
            let block = self.cells.block(rows.clone(), Missing::Refused, buffer)?;
            let terms = rows.zip(block.rows()).map(|(row, cells)| term(row, cells));
            terms.sum::<Result<f64>>()
        };
        Threads::for_nanoseconds(height * width)
            .map_with((0..height).step_by(step), Vec::new, sum_block)
            .into_iter()
            .sum()
    }

    fn mean(&self, loss: impl Fn(&[f64], usize) -> f64 + Sync) -> f64 {
        let sum = self
            .sum_rows(|row, cells| Ok(self.weight(row) * loss(cells, self.truth[row] as usize)));
        sum.expect("the cells were checked") / self.supports.iter().sum::<f64>()
    }

    /// Whether each row is in `class`, its probability of that, and its weight.
    fn scored_rows(&self, class: usize) -> impl Iterator<Item = (bool, f64, f64)> {
        let mut scores = Array1::zeros(self.truth.len());
        self.cells
            .copy_to(0, class, scores.view_mut().insert_axis(Axis(1)));
        let rows = self.truth.iter().enumerate();
        rows.map(move |(row, &truth)| (truth as usize == class, scores[row], self.weight(row)))
    }

    fn against_rest(&self, class: usize) -> Ranking {
        Ranking::new(self.scored_rows(class), !self.weights.is_empty())
    }

    fn occurring(&self) -> impl Iterator<Item = usize> {
        (0..self.supports.len()).filter(|&class| self.supports[class] > 0.0)
    }

    fn threads(&self) -> Threads {
        Threads::for_nanoseconds(self.truth.len() * self.supports.len() * 10)
    }

    fn mean_area(&self, area: fn(&Ranking) -> Option<f64>, average: Average) -> Option<f64> {
        weighted_mean(self.threads().map(self.occurring(), |class| {
            let weight = average.weight(self.supports[class]);
            (area(&self.against_rest(class)), weight)
        }))
    }

    fn pairwise_roc_area(&self) -> Option<f64> {
        // The mean area against each other class is the area against all of them, once their rows
        // are weighted so that each class has the same total.
        weighted_mean(self.threads().map(self.occurring(), |class| {
            let rows = self.scored_rows(class).zip(&self.truth);
            let rows = rows.map(|((is_positive, score, weight), &truth)| {
                let share = ratio(weight, self.supports[truth as usize]);
                (is_positive, score, share.unwrap_or(0.0))
            });
            (Ranking::new(rows, true).roc_area(), 1.0)
        }))
    }
}
