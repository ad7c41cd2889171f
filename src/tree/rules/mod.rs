//! Rule sets drawn from a tree, after Quinlan (1993).

mod derive;
mod list;

use std::fmt::{self, Display};

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

pub use list::{Condition, Rule, RuleList};

use super::grow::{Encoded, Workspace};
use super::outline::Wording;
use super::{Pruning, Settings, Tree, TreeParams, tree_setters};
use crate::data::{Categories, TrainingSet};
use crate::model::{Classification, Learner, Sample};
use crate::{Error, Result};

/// An ordered list of if-then rules. A row gets the class of the first rule that it meets, or else
/// the default class.
///
/// Each leaf of a tree becomes a rule. Conditions are dropped for as long as that does not raise the
/// rule's pessimistic error rate, the rules are put in order of confidence, and those that put no
/// more training rows right than wrong are dropped. Fitting takes time in proportion to the tree's
/// leaves times the rows.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let rules = RuleSet::params().fit(&iris)?;
/// assert!(rules.to_string().contains("petal"));
/// let boosted = AdaBoost::params().base(RuleSet::params()).n_estimators(5).fit(&iris)?;
/// assert_eq!(boosted.predict(&iris)[0], 0);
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
pub struct RuleSet<L> {
    model: Classification<L, RuleList>,
    categories: Categories,
}

classifier!([L: Label] RuleSet<L> => L);

impl RuleSet<usize> {
    /// Rules drawn from [`Tree::c45`].
    pub fn params() -> RuleSetParams {
        RuleSetParams(RuleSetValidParams(Tree::c45()))
    }
}

impl<L: Label> RuleSet<L> {
    /// The rules, in the order in which they are tried. The last has no conditions: it is the default.
    pub fn rules(&self) -> &[Rule] {
        self.model.scorer.rules()
    }

    /// The class of the rows that meet no other rule.
    pub fn default_class(&self) -> &L {
        let default = self.rules().last().expect("there is a default rule");
        &self.model.classes[default.class as usize]
    }
}

impl<L: Label + Display> Display for RuleSet<L> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wording = Wording::new(self.features(), &self.categories, &self.model.classes);
        out.write_str(&wording.rules(&self.model.scorer))
    }
}

/// Checked [`RuleSetParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct RuleSetValidParams(TreeParams);

/// The parameters of a [`RuleSet`]: those of the tree that it is drawn from. Conditions are dropped
/// at the confidence of the tree's pessimistic pruning, or else at 0.25.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleSetParams(RuleSetValidParams);

param_guard!([] RuleSetParams => RuleSetValidParams);

impl RuleSetParams {
    tree_setters!(any);
    tree_setters!(classes);

    /// The seed of the feature draws. In an ensemble, each member's own seed replaces it.
    pub fn seed(self, seed: u64) -> Self {
        Self(RuleSetValidParams(self.0.0.seed(seed)))
    }

    fn tree_settings(&mut self) -> &mut Settings {
        self.0.0.tree_settings()
    }
}

impl RuleSetValidParams {
    fn validate(&self) -> Result<()> {
        self.0.0.validate()
    }
}

impl Learner for RuleSetParams {
    type Member = RuleList;
    type Prepared = Encoded;
    type Workspace = Workspace;

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Encoded> {
        self.0.0.prepare(data)
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        encoded: &Encoded,
        workspace: &mut Workspace,
        sample: Sample<'_>,
    ) -> Result<RuleList> {
        let params = &self.0.0;
        let tree = params.fit_member(data, encoded, workspace, sample)?;
        let confidence = match params.0.settings.pruning {
            Pruning::Pessimistic { confidence } => confidence,
            _ => 0.25,
        };
        Ok(derive::rules_of(
            &tree,
            encoded,
            workspace.weights(),
            confidence,
            sample.concurrent,
        ))
    }
}

impl<D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>> Fit<ArrayBase<D, Ix2>, T, Error>
    for RuleSetValidParams
{
    type Object = RuleSet<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        Ok(RuleSet {
            model: Classification::new(
                &data,
                classes,
                RuleSetParams(self.clone()).fit_whole(&data)?,
            ),
            categories: self.0.0.settings.categorical.clone(),
        })
    }
}
