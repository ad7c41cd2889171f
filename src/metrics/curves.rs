//! ROC and precision-recall curves.

use linfa::{Float, Label};
use ndarray::{ArrayView1, AsArray};

use super::{Truth, ratio};
use crate::data::to_f64;
use crate::parallel::Threads;
use crate::{Error, Result};

impl<L: Label> Truth<'_, L> {
    /// The ROC curve of `scores`, which are higher for rows more likely to be `positive`.
    ///
    /// Only the order of the scores matters. Rows with equal scores enter the curve together.
    pub fn roc<'s, F: Float>(&self, positive: &L, scores: impl AsArray<'s, F>) -> Result<Roc> {
        self.ranking(positive, scores.into()).map(Roc)
    }

    /// The precision-recall curve of `scores`, which are higher for rows more likely to be
    /// `positive`.
    pub fn precision_recall<'s, F: Float>(
        &self,
        positive: &L,
        scores: impl AsArray<'s, F>,
    ) -> Result<PrecisionRecall> {
        self.ranking(positive, scores.into()).map(PrecisionRecall)
    }

    fn ranking<F: Float>(&self, positive: &L, scores: ArrayView1<'_, F>) -> Result<Ranking> {
        self.check_paired("scores", scores.len())?;
        if let Some(row) = scores.iter().position(|score| score.is_nan()) {
            let problem = "has a score of NaN, expected a number".to_owned();
            return Err(Error::InvalidRow { row, problem });
        }
        let side = |row: usize| Some(self.targets[row] == *positive);
        Ok(self.rank(side, |row| to_f64(scores[row])))
    }

    /// Ranks the rows for which `is_positive` has an answer. No score is NaN.
    pub(super) fn rank(
        &self,
        is_positive: impl Fn(usize) -> Option<bool>,
        score: impl Fn(usize) -> f64,
    ) -> Ranking {
        let rows = (0..self.targets.len())
            .filter_map(|row| Some((is_positive(row)?, score(row), self.weight(row))));
        Ranking::new(rows, self.is_weighted())
    }
}

/// An integer that falls as the score rises, and sorts faster. Both zeros get the same one.
fn descending_key(score: f64) -> i64 {
    !flip_negatives((score + 0.0).to_bits() as i64)
}

fn score_of(key: i64) -> f64 {
    f64::from_bits(flip_negatives(!key) as u64)
}

fn flip_negatives(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// The positive or the negative rows, by falling score.
#[derive(Clone, Debug, Default, PartialEq)]
struct Side {
    keys: Vec<i64>,
    /// Empty if every row has weight 1.
    weights: Vec<f64>,
}

impl Side {
    fn sort(&mut self) {
        if self.weights.is_empty() {
            return self.keys.sort_unstable();
        }
        let mut rows: Vec<(i64, f64)> = self.keys.drain(..).zip(self.weights.drain(..)).collect();
        rows.sort_unstable_by_key(|&(key, _)| key);
        self.keys.extend(rows.iter().map(|row| row.0));
        self.weights.extend(rows.iter().map(|row| row.1));
    }

    fn weight(&self, position: usize) -> f64 {
        self.weights.get(position).copied().unwrap_or(1.0)
    }

    /// Summed in the order of the curve, so that its last point is exactly 1.
    fn total(&self) -> f64 {
        (0..self.keys.len()).map(|row| self.weight(row)).sum()
    }

    /// Moves `cursor` past the rows that have `key`, and adds their weight to `sum`.
    #[inline]
    fn take(&self, key: i64, cursor: &mut usize, sum: &mut f64) {
        while self.keys.get(*cursor) == Some(&key) {
            *sum += self.weight(*cursor);
            *cursor += 1;
        }
    }
}

/// The weight of the rows that score at or above a threshold.
#[derive(Clone, Copy, Default)]
struct Cut {
    threshold: f64,
    positives: f64,
    negatives: f64,
}

/// Rows in the order of their scores: what both curves are read from.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Ranking {
    positives: Side,
    negatives: Side,
}

impl Ranking {
    /// Takes each row's side, score and weight.
    pub(super) fn new(rows: impl Iterator<Item = (bool, f64, f64)>, weighted: bool) -> Self {
        let mut sides = [Side::default(), Side::default()];
        for (is_positive, score, weight) in rows.filter(|row| row.2 > 0.0) {
            let side = &mut sides[usize::from(is_positive)];
            side.keys.push(descending_key(score));
            if weighted {
                side.weights.push(weight);
            }
        }
        let smaller = sides[0].keys.len().min(sides[1].keys.len());
        Threads::for_nanoseconds(smaller * 10).map(&mut sides, Side::sort);
        let [negatives, positives] = sides;
        Self {
            positives,
            negatives,
        }
    }

    /// One cut for each distinct score, from the highest.
    fn cuts(&self) -> impl Iterator<Item = Cut> {
        let (mut positive, mut negative, mut cut) = (0, 0, Cut::default());
        std::iter::from_fn(move || {
            let next = [
                self.positives.keys.get(positive),
                self.negatives.keys.get(negative),
            ];
            let key = *next.into_iter().flatten().min()?;
            self.positives.take(key, &mut positive, &mut cut.positives);
            self.negatives.take(key, &mut negative, &mut cut.negatives);
            cut.threshold = score_of(key);
            Some(cut)
        })
    }

    pub(super) fn roc_area(&self) -> Option<f64> {
        let (mut area, mut last) = (0.0, Cut::default());
        for cut in self.cuts() {
            area += (cut.negatives - last.negatives) * (cut.positives + last.positives);
            last = cut;
        }
        ratio(area / 2.0, last.positives * last.negatives)
    }

    pub(super) fn average_precision(&self) -> Option<f64> {
        let (mut area, mut found) = (0.0, 0.0);
        for cut in self.cuts() {
            area += (cut.positives - found) * (cut.positives / (cut.positives + cut.negatives));
            found = cut.positives;
        }
        ratio(area, found)
    }
}

/// The receiver operating characteristic of one class. [`Truth::roc`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc(pub(super) Ranking);

/// The rates when rows that score `threshold` or more are called positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RocPoint {
    /// The lowest score that is called positive; infinite at the origin.
    pub threshold: f64,
    /// The share of the negative rows that are called positive.
    pub false_positive_rate: f64,
    /// The share of the positive rows that are called positive.
    pub true_positive_rate: f64,
}

impl Roc {
    /// The area under the curve: the chance that a positive row outscores a negative one, a tie
    /// counting half. Undefined unless there are rows of both kinds.
    pub fn area(&self) -> Option<f64> {
        self.0.roc_area()
    }

    /// The origin, then one point for each distinct score. Empty if the area is undefined.
    pub fn points(&self) -> Vec<RocPoint> {
        let (positives, negatives) = (self.0.positives.total(), self.0.negatives.total());
        let origin = Cut {
            threshold: f64::INFINITY,
            ..Cut::default()
        };
        let point = |cut: Cut| {
            Some(RocPoint {
                threshold: cut.threshold,
                false_positive_rate: ratio(cut.negatives, negatives)?,
                true_positive_rate: ratio(cut.positives, positives)?,
            })
        };
        let cuts = [origin].into_iter().chain(self.0.cuts());
        cuts.map_while(point).collect()
    }
}

/// The precision-recall curve of one class. [`Truth::precision_recall`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct PrecisionRecall(pub(super) Ranking);

/// The precision and recall when rows that score `threshold` or more are called positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PrecisionRecallPoint {
    /// The lowest score that is called positive.
    pub threshold: f64,
    /// The share of the rows called positive that are so.
    pub precision: f64,
    /// The share of the positive rows that are called so.
    pub recall: f64,
}

impl PrecisionRecall {
    /// The area under the curve's steps, `Σ (Rᵢ - Rᵢ₋₁) Pᵢ`, also called the average precision.
    /// Undefined if no row is positive.
    pub fn area(&self) -> Option<f64> {
        self.0.average_precision()
    }

    /// One point for each distinct score, from the highest. Empty if the area is undefined.
    pub fn points(&self) -> Vec<PrecisionRecallPoint> {
        let positives = self.0.positives.total();
        let point = |cut: Cut| {
            Some(PrecisionRecallPoint {
                threshold: cut.threshold,
                precision: cut.positives / (cut.positives + cut.negatives),
                recall: ratio(cut.positives, positives)?,
            })
        };
        self.0.cuts().map_while(point).collect()
    }
}
