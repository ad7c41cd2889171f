//! Ensembles whose members each see balanced classes.
//!
//! Each is an ordinary ensemble with a [`Resampled`] base.

use super::{RandomUnderSampler, Resampled};
use crate::ensemble::{AdaBoost, AdaBoostParams, Bagging, BaggingParams};
use crate::model::Learner;
use crate::tree::{MaxFeatures, Tree, TreeParams};

type Undersampled<B = TreeParams> = Resampled<RandomUnderSampler, B>;

fn undersampled<B: Learner>(base: B) -> Undersampled<B> {
    Resampled::new(RandomUnderSampler::params(), base)
}

/// Balanced bagging: [`Bagging`] in which each bootstrap sample is undersampled to equal classes.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality().map_targets(|&quality| quality >= 7);
/// let bag = BalancedBagging::params().n_estimators(20).fit(&wine)?;
/// assert!(bag.out_of_bag(&wine)?.score > Some(0.7));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BalancedBagging;

impl BalancedBagging {
    /// Parameters for fully grown trees.
    pub fn params() -> BaggingParams<Undersampled> {
        Self::params_with(Tree::params())
    }

    /// Parameters for any learner. Calling `base` instead would replace the sampler too.
    pub fn params_with<B: Learner>(base: B) -> BaggingParams<Undersampled<B>> {
        Bagging::params().base(undersampled(base))
    }
}

/// A balanced random forest: [`BalancedBagging`] of trees that try the square root of the features
/// at each split.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality().map_targets(|&quality| quality >= 7);
/// let forest = BalancedForest::params().n_estimators(20).seed(7).fit(&wine)?;
/// assert_eq!(forest.feature_importances().len(), 11);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BalancedForest;

impl BalancedForest {
    /// Parameters for fully grown trees. For others, use [`BalancedBagging::params_with`].
    pub fn params() -> BaggingParams<Undersampled> {
        BalancedBagging::params_with(Tree::params().max_features(MaxFeatures::Sqrt))
    }
}

/// RUSBoost: [`AdaBoost`] in which each round is fitted on rows undersampled to equal classes.
///
/// The rows keep their boosting weights, and a round's error is taken on all rows.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality().map_targets(|&quality| quality >= 7);
/// let boost = RusBoost::params().n_estimators(20).fit(&wine)?;
/// assert_eq!(boost.classes(), [false, true]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RusBoost;

impl RusBoost {
    /// Parameters for stumps.
    pub fn params() -> AdaBoostParams<Undersampled> {
        Self::params_with(Tree::params().max_depth(Some(1)))
    }

    /// Parameters for any learner. Calling `base` instead would replace the sampler too.
    pub fn params_with<B: Learner>(base: B) -> AdaBoostParams<Undersampled<B>> {
        AdaBoost::params().base(undersampled(base))
    }
}
