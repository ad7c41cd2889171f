//! Lone trees as linfa estimators.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use super::prune::{self, ComplexityPath, PathStep};
use super::{Criterion, Node, Pruning, Risk, TreeModel, TreeParams, TreeValidParams};
use crate::data::{AsRows, Categories, TrainingSet};
use crate::model::{Classification, Classify, Regress, Regression, for_each_block};
use crate::{Error, Result};

/// A classification tree with exact splits.
///
/// Every node takes a best split over all thresholds; a tie goes to the lower feature (or the
/// one drawn first), then the
/// lower threshold. NaN is a missing value, and goes the way that each split learned.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let tree = Tree::params().max_depth(Some(2)).fit(&iris)?;
/// assert_eq!(tree.n_leaves(), 3);
/// assert_eq!(tree.predict(&iris)[0], 0);
/// assert_eq!(tree.predict_proba(&iris)?.dim(), (150, 3));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        deny_unknown_fields,
        bound(deserialize = "L: Label + serde::Deserialize<'de>")
    )
)]
pub struct Tree<L> {
    pub(super) model: Classification<L, TreeModel>,
    pub(super) categories: Categories,
}

/// A regression tree, whose splits remove the most squared error.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let diabetes = linfa_datasets::diabetes();
/// let tree = RegressionTree::params().min_samples_leaf(20).fit(&diabetes)?;
/// assert!(tree.predict(&diabetes).r2(&diabetes)? > 0.4);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields, bound(serialize = "", deserialize = "F: Float"))
)]
pub struct RegressionTree<F> {
    pub(super) model: Regression<F, TreeModel>,
    pub(super) categories: Categories,
}

impl Tree<usize> {
    /// A fully grown tree, by Gini impurity.
    pub fn params() -> TreeParams {
        TreeParams::default()
    }

    /// A tree in the style of C4.5: gain ratio, two rows or more in a leaf, pessimistic pruning at
    /// a confidence of 0.25, and leaf probabilities smoothed by one row.
    pub fn c45() -> TreeParams {
        Self::params()
            .criterion(Criterion::GainRatio)
            .min_samples_leaf(2)
            .pruning(Pruning::Pessimistic { confidence: 0.25 })
            .smoothing(1.0)
    }
}

impl RegressionTree<f64> {
    /// A fully grown tree.
    pub fn params() -> TreeParams<Regress> {
        TreeParams::default()
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>> Fit<ArrayBase<D, Ix2>, T, Error>
    for TreeValidParams<Classify>
{
    type Object = Tree<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        Ok(Tree {
            model: Classification::new(&data, classes, self.fit_model(&data)?),
            categories: self.settings.categorical.clone(),
        })
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Float>> Fit<ArrayBase<D, Ix2>, T, Error>
    for TreeValidParams<Regress>
{
    type Object = RegressionTree<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let data = TrainingSet::regression(dataset)?;
        Ok(RegressionTree {
            model: Regression::new(data.features().clone(), self.fit_model(&data)?),
            categories: self.settings.categorical.clone(),
        })
    }
}

classifier!([L: Label] Tree<L> => L);
predictor!([F: Float] RegressionTree<F> => F);

/// The methods that both kinds of tree have.
macro_rules! tree_methods {
    (classifies: $classifies:literal) => {
        /// The nodes. The root comes first, and children come after their parent.
        pub fn nodes(&self) -> &[Node] {
            self.model.scorer.nodes()
        }

        /// The number of leaves.
        pub fn n_leaves(&self) -> usize {
            self.model.scorer.n_leaves()
        }

        /// The most splits on the way to a leaf.
        pub fn depth(&self) -> usize {
            self.model.scorer.depth()
        }

        /// Each feature's share of the impurity that the splits remove; all zero if they remove none.
        pub fn feature_importances(&self) -> Array1<f64> {
            self.model
                .scorer
                .importances(self.model.features.count())
                .into()
        }

        /// The position among [`nodes`](Self::nodes) of each row's leaf.
        pub fn leaves(&self, rows: &impl AsRows) -> Result<Array1<usize>> {
            let (rows, tree) = (rows.as_rows(), &self.model.scorer);
            self.model.features.check_width(&rows)?;
            let mut leaves = vec![0; rows.nrows()];
            for_each_block(tree, &rows, &mut leaves, 1, &|block, leaves| {
                tree.find_leaves(block, leaves)
            })?;
            Ok(leaves.into_iter().map(|leaf| leaf as usize).collect())
        }

        /// The cost-complexity path: every subtree that is the best for some penalty per leaf, from
        /// the largest down to the root alone.
        pub fn pruning_path(&self, risk: Risk) -> Result<Vec<PathStep>> {
            Pruning::Penalty(risk, 0.0).validate($classifies)?;
            let tree = &self.model.scorer;
            Ok(ComplexityPath::new(tree.graph(), tree.verdict(), risk)
                .steps()
                .to_vec())
        }

        /// A copy of the tree, cut back.
        pub fn pruned(&self, pruning: Pruning) -> Result<Self> {
            pruning.validate($classifies)?;
            let (tree, mut pruned) = (&self.model.scorer, self.clone());
            if let Some(graph) = prune::apply(pruning, tree.graph(), tree.verdict()) {
                pruned.model.scorer = TreeModel::new(graph, tree.verdict().clone());
            }
            Ok(pruned)
        }
    };
}

impl<L: Label> Tree<L> {
    tree_methods!(classifies: true);
}

impl<F: Float> RegressionTree<F> {
    tree_methods!(classifies: false);
}
