//! Decision trees: one engine for Gini, entropy, gain ratio and squared error.

mod estimator;
mod graph;
mod grow;
mod learner;
mod member;
mod options;
#[cfg(test)]
mod oracle;
mod outline;
mod params;
mod prune;
mod ranking;
mod rules;
mod split;
mod verdict;
mod walk;

pub use estimator::{RegressionTree, Tree};
pub use graph::{Content, Leaf, Node, Passing, Split, Test};
pub use member::TreeModel;
pub(crate) use member::shares_of;
pub use options::{ClassWeights, Costs, Criterion, MaxFeatures, Pruning, Risk};
pub(crate) use outline::Wording;
pub use outline::{Entry, Outline};
pub(crate) use params::{Settings, tree_setters};
pub use params::{TreeParams, TreeValidParams};
pub(crate) use prune::validate_path;
pub use prune::{PathStep, ValidatedStep};
pub use ranking::{FeatureRating, rank_by_gain_ratio};
pub use rules::{Condition, Rule, RuleList, RuleSet, RuleSetParams, RuleSetValidParams};

pub(crate) mod prelude {
    pub use super::{
        ClassWeights, Costs, Criterion, MaxFeatures, Pruning, RegressionTree, Risk, RuleSet, Tree,
        rank_by_gain_ratio,
    };
}

#[cfg(all(doctest, feature = "interop"))]
#[doc = include_str!("../../docs/trees.md")]
struct Guide;
