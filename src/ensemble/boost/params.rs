//! The parameters of AdaBoost.

use std::ops::ControlFlow;

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

use super::rounds::Validation;
use super::{AdaBoost, Round};
use crate::data::{DEFAULT_SEED, TrainingSet};
use crate::ensemble::committee::{Committee, Link};
use crate::ensemble::progress::Observer;
use crate::ensemble::tally::Trial;
use crate::ensemble::{Ensemble, EnsembleParams, Progress, Voting, check_member_count};
use crate::error::check_parameter;
use crate::model::{Learner, Sample};
use crate::tree::{Tree, TreeParams};
use crate::{Error, Result};

/// How a round's error changes the weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// SAMME (Zhu, Zou, Rosset and Hastie, 2009). A member need only beat guessing among the `K`
    /// classes. On two classes this is AdaBoost.M1.
    #[default]
    Samme,
    /// AdaBoost.M1 (Freund and Schapire, 1997): `alpha = ln((1 - e) / e)`, and a member's error
    /// must be under 1/2.
    M1,
    /// A gentler M1 for strong members, such as pruned trees. The rows that a member gets wrong move
    /// only half way to holding half of the weight, and share the increase equally, so that no row
    /// runs away with it. Members have an equal say, and probabilities are vote shares.
    Damped,
}

impl Algorithm {
    pub(super) fn link(self) -> Link {
        if self == Self::Damped {
            Link::Share
        } else {
            Link::Softmax
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) n_estimators: usize,
    pub(super) learning_rate: f64,
    pub(super) algorithm: Algorithm,
    pub(super) voting: Voting,
    pub(super) seed: u64,
    pub(super) observer: Observer,
}

/// Checked [`AdaBoostParams`]. The base is checked when it is first fitted.
#[derive(Clone, Debug)]
pub struct AdaBoostValidParams<B = TreeParams> {
    pub(super) base: B,
    pub(super) settings: Settings,
}

/// The parameters of [`AdaBoost`].
#[derive(Clone, Debug)]
pub struct AdaBoostParams<B = TreeParams>(pub(super) AdaBoostValidParams<B>);

param_guard!([B: Learner] AdaBoostParams<B> => AdaBoostValidParams<B>);

impl Default for AdaBoostParams {
    fn default() -> Self {
        let settings = Settings {
            n_estimators: 50,
            learning_rate: 1.0,
            algorithm: Algorithm::Samme,
            voting: Voting::Vote,
            seed: DEFAULT_SEED,
            observer: Observer::default(),
        };
        Self(AdaBoostValidParams {
            base: Tree::params().max_depth(Some(1)),
            settings,
        })
    }
}

impl<B: Learner> AdaBoostParams<B> {
    /// The learner of each member; a stump by default.
    pub fn base<C: Learner>(self, base: C) -> AdaBoostParams<C> {
        AdaBoostParams(AdaBoostValidParams {
            base,
            settings: self.0.settings,
        })
    }

    /// The most rounds; 50 by default.
    pub fn n_estimators(mut self, rounds: usize) -> Self {
        self.0.settings.n_estimators = rounds;
        self
    }

    /// A factor on each round's step, in (0, 100]; 1 by default.
    pub fn learning_rate(mut self, rate: f64) -> Self {
        self.0.settings.learning_rate = rate;
        self
    }

    /// How a round's error changes the weights; SAMME by default.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.0.settings.algorithm = algorithm;
        self
    }

    /// What a member adds to the vote: its class, by default, or its confidence in each class.
    pub fn voting(mut self, voting: Voting) -> Self {
        self.0.settings.voting = voting;
        self
    }

    /// The seed from which each member's is made. It matters only to bases that draw at random.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.settings.seed = seed;
        self
    }

    /// Calls back after each round. `Break` ends the fit, which keeps the members so far.
    pub fn on_progress(
        mut self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.settings.observer = Observer::new(callback);
        self
    }

    /// Fits on `train` until the error on `validation` has not fallen for `patience` rounds, and
    /// keeps the members up to its lowest point.
    pub fn fit_with_early_stopping<L: Label>(
        &self,
        train: &DatasetBase<ArrayBase<impl Data<Elem: Float>, Ix2>, impl AsSingleTargets<Elem = L>>,
        validation: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
        patience: usize,
    ) -> Result<AdaBoost<L, B::Member>> {
        check_parameter(patience > 0, "patience", patience, "1 or more")?;
        let (data, classes) = TrainingSet::classification(train)?;
        let validation = Validation {
            trial: Trial::new(validation, &classes, data.features())?,
            patience,
        };
        let committee = self.0.fit_committee(
            &data,
            &self.prepare(&data)?,
            Sample::whole(&data),
            Some(&validation),
        )?;
        Ok(Ensemble::new(&data, classes, committee))
    }
}

impl<B: Learner> AdaBoostValidParams<B> {
    fn validate(&self) -> Result<()> {
        let rate = self.settings.learning_rate;
        check_member_count("n_estimators", self.settings.n_estimators)?;
        check_parameter(
            (1e-100..=100.0).contains(&rate),
            "learning_rate",
            rate,
            "a number in (0, 100]",
        )
    }

    fn fit_committee(
        &self,
        data: &TrainingSet<'_>,
        prepared: &B::Prepared,
        sample: Sample<'_>,
        validation: Option<&Validation<'_>>,
    ) -> Result<Committee<B::Member, Round>> {
        let mut committee = Committee::new(self.settings.voting, self.settings.algorithm.link());
        self.boost(
            &mut committee,
            (data, prepared),
            sample,
            self.settings.n_estimators,
            validation,
        )?;
        Ok(committee)
    }
}

impl<B: Learner> Learner for AdaBoostParams<B> {
    type Member = Committee<B::Member, Round>;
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
        self.0.fit_committee(data, prepared, sample, None)
    }
}

impl<B: Learner> EnsembleParams for AdaBoostParams<B> {
    type Base = B::Member;
    type Record = Round;

    fn planned_members(&self) -> usize {
        self.0.settings.n_estimators
    }
}

impl<B: Learner, D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>>
    Fit<ArrayBase<D, Ix2>, T, Error> for AdaBoostValidParams<B>
{
    type Object = AdaBoost<T::Elem, B::Member>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        let committee = self.fit_committee(
            &data,
            &self.base.prepare(&data)?,
            Sample::whole(&data),
            None,
        )?;
        Ok(Ensemble::new(&data, classes, committee))
    }
}
