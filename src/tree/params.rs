//! The parameters of a tree.

use super::options::{ClassWeights, Costs, Criterion, MaxFeatures, Pruning};
use super::verdict::is_sound_amount;
use crate::Result;
use crate::data::{Categories, DEFAULT_SEED};
use crate::error::check_parameter;
use crate::model::{Classify, Task};

/// What the grower is told, whatever the task.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) criterion: Criterion,
    pub(crate) max_depth: Option<usize>,
    pub(crate) max_leaves: Option<usize>,
    pub(crate) min_samples_leaf: usize,
    pub(crate) min_samples_split: usize,
    pub(crate) min_gain: f64,
    pub(crate) max_features: MaxFeatures,
    pub(crate) categorical: Categories,
    pub(crate) class_weights: ClassWeights,
    pub(crate) costs: Costs,
    pub(crate) smoothing: f64,
    pub(crate) pruning: Pruning,
    pub(crate) seed: u64,
}

/// Checked [`TreeParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct TreeValidParams<K = Classify> {
    pub(super) settings: Settings,
    task: K,
}

/// The parameters of a [`Tree`](super::Tree) or a [`RegressionTree`](super::RegressionTree).
///
/// By default the tree is fully grown. Limits count rows, not weights, and a row that a bootstrap
/// draws twice counts once.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeParams<K = Classify>(pub(super) TreeValidParams<K>);

param_guard!([K: Task] TreeParams<K> => TreeValidParams<K>);

impl<K: Task> Default for TreeParams<K> {
    fn default() -> Self {
        let settings = Settings {
            criterion: Criterion::Gini,
            max_depth: None,
            max_leaves: None,
            min_samples_leaf: 1,
            min_samples_split: 2,
            min_gain: 0.0,
            max_features: MaxFeatures::All,
            categorical: Categories::new(),
            class_weights: ClassWeights::Equal,
            costs: Costs::new(),
            smoothing: 0.0,
            pruning: Pruning::None,
            seed: DEFAULT_SEED,
        };
        Self(TreeValidParams {
            settings,
            task: K::default(),
        })
    }
}

/// Writes the setters of every tree parameter but the seed, for a type with a method
/// `tree_settings(&mut self) -> &mut Settings`. Trees, forests and rule sets all have them.
macro_rules! tree_setters {
    (any) => {
        /// The most splits on the way to a leaf. No limit by default.
        pub fn max_depth(mut self, depth: Option<usize>) -> Self {
            self.tree_settings().max_depth = depth;
            self
        }

        /// The most leaves. With a limit, the leaf that gains most is split first.
        pub fn max_leaves(mut self, leaves: Option<usize>) -> Self {
            self.tree_settings().max_leaves = leaves;
            self
        }

        /// The fewest rows in a leaf; 1 by default.
        pub fn min_samples_leaf(mut self, rows: usize) -> Self {
            self.tree_settings().min_samples_leaf = rows;
            self
        }

        /// The fewest rows in a node that is split; 2 by default.
        pub fn min_samples_split(mut self, rows: usize) -> Self {
            self.tree_settings().min_samples_split = rows;
            self
        }

        /// The least [`gain`](crate::tree::Split::gain) of a split; 0 by default.
        pub fn min_gain(mut self, gain: f64) -> Self {
            self.tree_settings().min_gain = gain;
            self
        }

        /// How many features are drawn for each split.
        pub fn max_features(mut self, features: $crate::tree::MaxFeatures) -> Self {
            self.tree_settings().max_features = features;
            self
        }

        /// The columns that hold level codes, and are split by subsets of levels.
        pub fn categorical(mut self, columns: impl Into<$crate::data::Categories>) -> Self {
            self.tree_settings().categorical = columns.into();
            self
        }

        /// How the grown tree is cut back.
        pub fn pruning(mut self, pruning: $crate::tree::Pruning) -> Self {
            self.tree_settings().pruning = pruning;
            self
        }
    };
    (classes) => {
        /// How splits are scored; Gini by default.
        pub fn criterion(mut self, criterion: $crate::tree::Criterion) -> Self {
            self.tree_settings().criterion = criterion;
            self
        }

        /// Factors on the sample weights of each class.
        pub fn class_weights(mut self, weights: $crate::tree::ClassWeights) -> Self {
            self.tree_settings().class_weights = weights;
            self
        }

        /// What each kind of mistake costs.
        pub fn costs(mut self, costs: $crate::tree::Costs) -> Self {
            self.tree_settings().costs = costs;
            self
        }

        /// Rows' worth of weight that every leaf gains, shared equally by the classes, so that a small
        /// leaf is less confident than a large one; 0 by default.
        pub fn smoothing(mut self, rows: f64) -> Self {
            self.tree_settings().smoothing = rows;
            self
        }
    };
}
pub(crate) use tree_setters;

impl<K> TreeParams<K> {
    tree_setters!(any);

    /// The seed of the feature draws. In an ensemble, each member's own seed replaces it.
    pub fn seed(mut self, seed: u64) -> Self {
        self.tree_settings().seed = seed;
        self
    }

    pub(crate) fn tree_settings(&mut self) -> &mut Settings {
        &mut self.0.settings
    }
}

impl TreeParams<Classify> {
    tree_setters!(classes);
}

impl<K: Task> TreeValidParams<K> {
    pub(super) fn validate(&self) -> Result<()> {
        let at_least = |name, value: Option<usize>, least: usize| {
            let value = value.unwrap_or(least);
            check_parameter(value >= least, name, value, format_args!("{least} or more"))
        };
        let amount = |name, value| {
            check_parameter(
                is_sound_amount(value),
                name,
                value,
                "a finite number of 0 or more",
            )
        };
        let settings = &self.settings;
        at_least("max_depth", settings.max_depth, 1)?;
        at_least("max_leaves", settings.max_leaves, 2)?;
        at_least("min_samples_leaf", Some(settings.min_samples_leaf), 1)?;
        at_least("min_samples_split", Some(settings.min_samples_split), 2)?;
        amount("min_gain", settings.min_gain)?;
        amount("smoothing", settings.smoothing)?;
        settings.max_features.validate()?;
        settings.class_weights.validate()?;
        settings.costs.validate()?;
        settings.pruning.validate(K::CLASSIFIES)
    }
}
