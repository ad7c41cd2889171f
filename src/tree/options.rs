//! The values that tree parameters take.

use linfa::Label;

use super::verdict::is_sound_amount;
use crate::data::class_name;
use crate::error::check_parameter;
use crate::{Error, Result};

/// How a classification tree scores a split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Criterion {
    /// The fall in Gini impurity.
    #[default]
    Gini,
    /// Information gain, in bits.
    Entropy,
    /// Quinlan's gain ratio. Each feature offers its cut of most information gain, less the bits
    /// needed to say which cut it is. Among the features of at least average gain, the one with the
    /// most gain per bit of split entropy wins. A node with no positive gain becomes a leaf.
    GainRatio,
}

/// How many features a split tries. Features that are constant in the node do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MaxFeatures {
    /// Every feature.
    #[default]
    All,
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share, rounded down.
    Fraction(f64),
}

impl MaxFeatures {
    pub(super) fn validate(self) -> Result<()> {
        let sound = match self {
            Self::Count(count) => count > 0,
            Self::Fraction(share) => share > 0.0 && share <= 1.0,
            _ => true,
        };
        check_parameter(
            sound,
            "max_features",
            format_args!("{self:?}"),
            "a count of 1 or more, or a fraction in (0, 1]",
        )
    }

    pub(super) fn of(self, features: usize) -> usize {
        let count = match self {
            Self::All => features,
            Self::Sqrt => features.isqrt(),
            Self::Log2 => features.ilog2() as usize,
            Self::Count(count) => count,
            Self::Fraction(share) => (share * features as f64) as usize,
        };
        count.clamp(1, features)
    }
}

/// Factors on the weights of each class's rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClassWeights {
    /// None.
    #[default]
    Equal,
    /// Those that give every class of the training set the same total weight.
    Balanced,
    /// Those given to [`ClassWeights::of`], by the `Debug` form of the label.
    Given(Vec<(String, f64)>),
}

impl ClassWeights {
    /// A positive factor for each listed class. The others keep a factor of 1.
    pub fn of<L: Label>(factors: impl IntoIterator<Item = (L, f64)>) -> Self {
        Self::Given(
            factors
                .into_iter()
                .map(|(label, factor)| (class_name(&label), factor))
                .collect(),
        )
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self::Given(factors) = self else {
            return Ok(());
        };
        factors.iter().try_for_each(|(class, factor)| {
            let sound = is_sound_amount(*factor) && is_sound_amount(factor.recip());
            check_parameter(
                sound,
                "class_weights",
                format_args!("{factor} for class {class}"),
                "a finite number above 0",
            )
        })
    }

    /// Each class's factor, if there are any.
    pub(super) fn factors(
        &self,
        (indices, names): (&[u32], &[String]),
        weights: &[f64],
    ) -> Result<Option<Vec<f64>>> {
        Ok(match self {
            Self::Equal => None,
            Self::Balanced => {
                let mut totals = vec![0.0; names.len()];
                indices
                    .iter()
                    .zip(weights)
                    .for_each(|(&class, weight)| totals[class as usize] += weight);
                let heaviest = totals.iter().copied().fold(0.0, f64::max);
                Some(
                    totals
                        .iter()
                        .map(|&total| if total > 0.0 { heaviest / total } else { 1.0 })
                        .collect(),
                )
            }
            Self::Given(given) => {
                let mut factors = vec![1.0; names.len()];
                for (class, factor) in given {
                    match position(names, class) {
                        Ok(position) => factors[position] = *factor,
                        // With every class listed, one more is absent from this fold, and no typing slip.
                        Err(_)
                            if names
                                .iter()
                                .all(|name| given.iter().any(|(class, _)| class == name)) => {}
                        Err(unknown) => return Err(unknown),
                    }
                }
                Some(factors)
            }
        })
    }
}

/// What each kind of mistake costs. One that is not listed costs 1, and a right answer nothing.
///
/// The model predicts the class of least expected cost, and pruning weighs errors by their cost.
/// Probabilities are not changed. An ensemble of such trees applies the costs once, to its own
/// probabilities. A lone, fully grown tree is certain in every leaf, so prune, limit or smooth it.
///
/// ```
/// # use linfa_classify::prelude::*;
/// let params = Tree::params().costs(Costs::new().mistaking("ill", "well", 5.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Costs(Vec<(String, String, f64)>);

impl Costs {
    /// Every mistake costs 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the cost of mistaking a row of class `truth` for one of class `predicted`.
    pub fn mistaking<L: Label>(mut self, truth: L, predicted: L, cost: f64) -> Self {
        self.0
            .push((class_name(&truth), class_name(&predicted), cost));
        self
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.0.iter().try_for_each(|(truth, predicted, cost)| {
            check_parameter(
                is_sound_amount(*cost) && truth != predicted,
                "costs",
                format_args!("{cost} for mistaking {truth} for {predicted}"),
                "two different classes and a finite cost of 0 or more",
            )
        })
    }

    /// The costs by true class (row) and predicted class (column); empty if none is set.
    pub(super) fn matrix(&self, names: &[String]) -> Result<Vec<f64>> {
        let width = if self.0.is_empty() { 0 } else { names.len() };
        let mut matrix: Vec<f64> = (0..width * width)
            .map(|cell| f64::from(cell / width != cell % width))
            .collect();
        for (truth, predicted, cost) in &self.0 {
            matrix[position(names, truth)? * width + position(names, predicted)?] = *cost;
        }
        Ok(matrix)
    }
}

fn position(names: &[String], class: &str) -> Result<usize> {
    let position = names.iter().position(|name| name == class);
    position.ok_or_else(|| Error::UnknownClass {
        class: class.to_owned(),
    })
}

/// What cost-complexity pruning counts against a tree, per unit of training weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Risk {
    /// The impurity of its leaves, by the criterion that grew it.
    #[default]
    Impurity,
    /// The cost of the training rows that it gets wrong. Not for regression.
    Misclassification,
}

/// How a grown tree is cut back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pruning {
    /// It is not.
    #[default]
    None,
    /// Quinlan's pessimistic pruning. A subtree becomes a leaf unless it makes fewer errors, where
    /// each leaf's error rate is taken at the upper limit of a one-sided interval. Not for regression.
    Pessimistic {
        /// The chance that the true rate is higher still, in (0, 0.5]. Less prunes more; C4.5 uses 0.25.
        confidence: f64,
    },
    /// The smallest subtree with the least `risk + penalty * leaves`.
    Penalty(Risk, f64),
    /// The largest subtree on the cost-complexity path with at most this many leaves.
    Leaves(Risk, usize),
}

impl Pruning {
    pub(super) fn validate(self, classifies: bool) -> Result<()> {
        let (sound, expected) = match self {
            Self::None => (true, ""),
            Self::Pessimistic { .. }
            | Self::Penalty(Risk::Misclassification, _)
            | Self::Leaves(Risk::Misclassification, _)
                if !classifies =>
            {
                (
                    false,
                    "pruning by impurity, as a regression tree has no classes",
                )
            }
            Self::Pessimistic { confidence } => (
                confidence > 0.0 && confidence <= 0.5,
                "a confidence in (0, 0.5]",
            ),
            Self::Penalty(_, penalty) => (penalty >= 0.0, "a penalty of 0 or more"),
            Self::Leaves(_, leaves) => (leaves > 0, "1 leaf or more"),
        };
        check_parameter(sound, "pruning", format_args!("{self:?}"), expected)
    }
}
