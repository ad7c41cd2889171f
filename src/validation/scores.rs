//! One metric's scores over folds or repeats.

use std::fmt::{self, Display};

use crate::metrics::{Goal, decimal, weighted_mean};

/// A score for each fold, or for each shuffle of a feature.
///
/// The summaries are undefined if any score is. A fold whose rows have no weight has no score, and
/// does not count. It prints as `mean ± standard deviation`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scores {
    scores: Vec<Option<f64>>,
    weights: Vec<f64>,
}

impl FromIterator<(Option<f64>, f64)> for Scores {
    /// Collects each fold's score and size.
    fn from_iter<I: IntoIterator<Item = (Option<f64>, f64)>>(folds: I) -> Self {
        let (scores, weights) = folds.into_iter().unzip();
        Self { scores, weights }
    }
}

impl Scores {
    /// Every score, in order; `None` where it is undefined.
    pub fn each(&self) -> &[Option<f64>] {
        &self.scores
    }

    /// The scores that are defined, as a box plot needs them.
    pub fn defined(&self) -> Vec<f64> {
        self.scores.iter().flatten().copied().collect()
    }

    /// The mean, with each fold weighted by its size: the total weight of its rows.
    pub fn mean(&self) -> Option<f64> {
        weighted_mean(self.pairs())
    }

    /// The plain variance of the `K` scores, with divisor `K - 1`.
    pub fn variance(&self) -> Option<f64> {
        let scores: Vec<f64> = self
            .pairs()
            .map(|(score, _)| score)
            .collect::<Option<_>>()?;
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        (count > 1.0).then(|| squares / (count - 1.0))
    }

    /// The square root of the [`variance`](Self::variance).
    pub fn standard_deviation(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    fn pairs(&self) -> impl Iterator<Item = (Option<f64>, f64)> {
        let pairs = self
            .scores
            .iter()
            .copied()
            .zip(self.weights.iter().copied());
        pairs.filter(|&(_, weight)| weight > 0.0)
    }

    /// The two cells that a table shows.
    pub(super) fn cells(&self, out: &fmt::Formatter<'_>) -> [String; 2] {
        [self.mean(), self.standard_deviation()].map(|figure| decimal(figure, out))
    }
}

impl Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [mean, deviation] = self.cells(out);
        match self.variance() {
            Some(_) => write!(out, "{mean} ± {deviation}"),
            None => out.write_str(&mean),
        }
    }
}

/// The position of the first best mean among those that are defined.
///
/// Means that differ only by the rounding of their sums are a tie.
pub(super) fn best<'a>(goal: Goal, all: impl Iterator<Item = &'a Scores>) -> Option<usize> {
    let mut best: Option<(usize, f64)> = None;
    for (index, scores) in all.enumerate() {
        let Some(mean) = scores.mean() else { continue };
        let rounding = scores.scores.len() as f64 * f64::EPSILON * mean.abs();
        if best.is_none_or(|(_, held)| goal.advantage(mean, held) > rounding) {
            best = Some((index, mean));
        }
    }
    best.map(|(index, _)| index)
}
