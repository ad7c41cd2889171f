//! Boosting, bagging, forests, and pruning them. Each takes any [`Learner`] as its base.

mod bag;
mod boost;
mod committee;
mod fitted;
mod poll;
mod progress;
mod prune;
mod tally;

pub use bag::{
    Bag, Bagging, BaggingParams, BaggingValidParams, OutOfBag, RandomForest, RegressionForest,
    SampleSize,
};
pub use boost::{AdaBoost, AdaBoostParams, AdaBoostValidParams, Algorithm, Round};
pub use committee::{Committee, Pruned, StopReason, Voting};
pub use fitted::Ensemble;
pub use progress::Progress;
pub use prune::{
    FirstMembers, KappaError, KappaPruning, PruningParams, PruningValidParams, ReduceErrorPruning,
    pairwise_kappa,
};

use crate::error::check_parameter;
use crate::model::{Learner, Scorer};
use crate::{Error, Result};

pub(crate) mod prelude {
    pub use super::{
        AdaBoost, Algorithm, Bagging, FirstMembers, KappaPruning, Progress, RandomForest,
        ReduceErrorPruning, RegressionForest, SampleSize, StopReason, Voting,
    };
}

/// The parameters of a boosted or a bagged classifier.
pub trait EnsembleParams: Learner<Member = Committee<Self::Base, Self::Record>> {
    /// A fitted member.
    type Base: Scorer;
    /// What is kept about the fitting of each member.
    type Record: Clone + Send + Sync;

    /// The number of members that a fit is to have.
    fn planned_members(&self) -> usize;
}

fn check_member_count(name: &'static str, count: usize) -> Result<()> {
    check_parameter(count > 0, name, count, "1 or more")
}

/// Says which member's fit failed.
fn in_member(index: usize) -> impl FnOnce(Error) -> Error {
    move |cause| Error::Within {
        part: format!("member {index}"),
        cause: cause.into(),
    }
}

#[cfg(all(doctest, feature = "interop"))]
#[doc = include_str!("../../docs/ensembles.md")]
struct Guide;
