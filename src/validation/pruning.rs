//! Choosing a tree's size by cross-validation.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

use super::{Folds, KFold};
use crate::data::TrainingSet;
use crate::model::{Classify, Regress, Task};
use crate::tree::{Pruning, RegressionTree, Risk, Tree, TreeParams, ValidatedStep, validate_path};
use crate::{Error, Result};

/// Which subtree cross-validation picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SizeRule {
    /// The smallest of those with the least error.
    #[default]
    LeastError,
    /// The smallest whose error is within one standard error of the least.
    OneStandardError,
}

impl SizeRule {
    /// The step that the rule picks from a path, which runs from the largest subtree down.
    pub fn pick(self, path: &[ValidatedStep]) -> Option<&ValidatedStep> {
        let least = path.iter().min_by(|a, b| a.error.total_cmp(&b.error))?;
        let allowance = if self == Self::OneStandardError {
            least.standard_error
        } else {
            0.0
        };
        path.iter()
            .rfind(|step| step.error <= least.error * (1.0 + 1e-9) + allowance)
    }
}

/// Grows a tree, and prunes it to the size on its cost-complexity path that does best in
/// cross-validation. Fitting gives a plain [`Tree`] or [`RegressionTree`].
///
/// If the rows were oversampled, pass [`folds`](Self::folds) grouped by identical rows.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality();
/// let search = PruningSearch::params(Tree::params().min_samples_leaf(10)).rule(SizeRule::OneStandardError);
/// let (path, tree) = (search.path(&wine)?, search.fit(&wine)?);
/// assert!(tree.n_leaves() < path[0].step.leaves);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PruningSearch<K = Classify> {
    tree: TreeParams<K>,
    risk: Risk,
    folds: KFold,
    rule: SizeRule,
}

impl<K: Task> PruningSearch<K> {
    /// Ten folds and the least error. A classification tree has stratified folds and its path by
    /// misclassification; a regression tree has its path by impurity.
    pub fn params(tree: TreeParams<K>) -> Self {
        let (risk, folds) = match K::CLASSIFIES {
            true => (Risk::Misclassification, KFold::new(10).stratified()),
            false => (Risk::Impurity, KFold::new(10)),
        };
        Self {
            tree,
            risk,
            folds,
            rule: SizeRule::LeastError,
        }
    }

    /// What the path trades against leaves.
    pub fn risk(self, risk: Risk) -> Self {
        Self { risk, ..self }
    }

    /// How the training rows are split.
    pub fn folds(self, folds: KFold) -> Self {
        Self { folds, ..self }
    }

    /// Which subtree is picked.
    pub fn rule(self, rule: SizeRule) -> Self {
        Self { rule, ..self }
    }

    fn validated(&self, data: &TrainingSet<'_>, folds: &Folds) -> Result<Vec<ValidatedStep>> {
        let held_out: Vec<&[usize]> = folds.iter().map(|fold| fold.test_rows()).collect();
        validate_path(&self.tree, data, &held_out, self.risk)
    }

    fn pruning(&self, path: &[ValidatedStep]) -> Pruning {
        Pruning::Leaves(
            self.risk,
            self.rule.pick(path).map_or(1, |picked| picked.step.leaves),
        )
    }
}

impl PruningSearch<Classify> {
    /// Every subtree on the path with its cross-validated error, from the largest down.
    pub fn path(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem: Label>,
        >,
    ) -> Result<Vec<ValidatedStep>> {
        self.validated(
            &TrainingSet::classification(dataset)?.0,
            &self.folds.split(dataset)?,
        )
    }
}

impl PruningSearch<Regress> {
    /// Every subtree on the path with its cross-validated error, from the largest down.
    pub fn path(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem: Float>,
        >,
    ) -> Result<Vec<ValidatedStep>> {
        self.validated(
            &TrainingSet::regression(dataset)?,
            &self.folds.split(dataset)?,
        )
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>> Fit<ArrayBase<D, Ix2>, T, Error>
    for PruningSearch<Classify>
{
    type Object = Tree<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        self.tree
            .fit(dataset)?
            .pruned(self.pruning(&self.path(dataset)?))
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Float>> Fit<ArrayBase<D, Ix2>, T, Error>
    for PruningSearch<Regress>
{
    type Object = RegressionTree<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        self.tree
            .fit(dataset)?
            .pruned(self.pruning(&self.path(dataset)?))
    }
}
