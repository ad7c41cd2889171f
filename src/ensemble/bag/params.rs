//! The parameters of bagging and forests.

use std::marker::PhantomData;
use std::ops::ControlFlow;

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

use super::{Bag, Bagging, SampleSize};
use crate::data::{DEFAULT_SEED, TrainingSet};
use crate::ensemble::committee::{Committee, Link};
use crate::ensemble::progress::Observer;
use crate::ensemble::{Ensemble, EnsembleParams, Progress, Voting, check_member_count};
use crate::model::{Classify, Learner, Sample, Task};
use crate::tree::{self, TreeParams, tree_setters};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Settings {
    n_estimators: usize,
    voting: Voting,
    pub(super) sample_size: SampleSize,
    pub(super) replacement: bool,
    pub(super) seed: u64,
    pub(super) observer: Observer,
}

/// Checked [`BaggingParams`]. The base is checked when it is first fitted.
#[derive(Clone, Debug)]
pub struct BaggingValidParams<B = TreeParams, K = Classify> {
    pub(super) base: B,
    pub(super) settings: Settings,
    task: PhantomData<K>,
}

/// The parameters of [`Bagging`], [`RandomForest`](super::RandomForest) and
/// [`RegressionForest`](super::RegressionForest). While the base is a tree, its setters are here too.
#[derive(Clone, Debug)]
pub struct BaggingParams<B = TreeParams, K = Classify>(pub(super) BaggingValidParams<B, K>);

param_guard!([B: Learner, K: Task] BaggingParams<B, K> => BaggingValidParams<B, K>);

impl<B, K> BaggingParams<B, K> {
    pub(super) fn new(base: B) -> Self {
        let settings = Settings {
            n_estimators: 100,
            voting: Voting::Probability,
            sample_size: SampleSize::Fraction(1.0),
            replacement: true,
            seed: DEFAULT_SEED,
            observer: Observer::default(),
        };
        Self(BaggingValidParams {
            base,
            settings,
            task: PhantomData,
        })
    }

    /// The number of members; 100 by default.
    pub fn n_estimators(mut self, members: usize) -> Self {
        self.0.settings.n_estimators = members;
        self
    }

    /// How many rows each member draws; by default, as many as there are.
    pub fn sample_size(mut self, size: SampleSize) -> Self {
        self.0.settings.sample_size = size;
        self
    }

    /// Whether a member may draw a row twice, as it may by default.
    pub fn replacement(mut self, replacement: bool) -> Self {
        self.0.settings.replacement = replacement;
        self
    }

    /// The seed of all draws, the members' own included.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.settings.seed = seed;
        self
    }

    /// Calls back after each member, in order. `Break` ends the fit, which keeps the members so far.
    pub fn on_progress(
        mut self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.settings.observer = Observer::new(callback);
        self
    }
}

impl<B> BaggingParams<B> {
    /// The learner of each member. It replaces the tree and all that was set on it, a forest's
    /// `max_features` included.
    pub fn base<C: Learner>(self, base: C) -> BaggingParams<C> {
        BaggingParams(BaggingValidParams {
            base,
            settings: self.0.settings,
            task: PhantomData,
        })
    }

    /// How the members' answers are combined; by mean probability unless set.
    pub fn voting(mut self, voting: Voting) -> Self {
        self.0.settings.voting = voting;
        self
    }
}

impl<K> BaggingParams<TreeParams<K>, K> {
    tree_setters!(any);

    fn tree_settings(&mut self) -> &mut tree::Settings {
        self.0.base.tree_settings()
    }
}

impl BaggingParams {
    tree_setters!(classes);
}

impl<B: Learner, K: Task> BaggingValidParams<B, K> {
    fn validate(&self) -> Result<()> {
        check_member_count("n_estimators", self.settings.n_estimators)?;
        self.settings.sample_size.validate()
    }

    pub(super) fn fit_committee(
        &self,
        data: &TrainingSet<'_>,
        prepared: &B::Prepared,
        sample: Sample<'_>,
    ) -> Result<Committee<B::Member, Bag>> {
        let mut committee = Committee::new(self.settings.voting, Link::Share);
        self.bag(
            &mut committee,
            (data, prepared),
            sample,
            self.settings.n_estimators,
        )?;
        Ok(committee)
    }
}

impl<B: Learner, K: Task> Learner for BaggingParams<B, K> {
    type Member = Committee<B::Member, Bag>;
    type Prepared = B::Prepared;
    type Workspace = ();

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<B::Prepared> {
        self.0.validate()?;
        self.0.base.prepare(data)
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        prepared: &B::Prepared,
        _: &mut (),
        sample: Sample<'_>,
    ) -> Result<Self::Member> {
        self.0.fit_committee(data, prepared, sample)
    }
}

impl<B: Learner> EnsembleParams for BaggingParams<B> {
    type Base = B::Member;
    type Record = Bag;

    fn planned_members(&self) -> usize {
        self.0.settings.n_estimators
    }
}

impl<B: Learner, D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>>
    Fit<ArrayBase<D, Ix2>, T, Error> for BaggingValidParams<B>
{
    type Object = Bagging<T::Elem, B::Member>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        let committee =
            self.fit_committee(&data, &self.base.prepare(&data)?, Sample::whole(&data))?;
        Ok(Ensemble::new(&data, classes, committee))
    }
}
