//! Fitting many weighted samples of one training set.

use super::Scorer;
use crate::Result;
use crate::data::{DEFAULT_SEED, TrainingSet};

/// What the weights of a [`Sample`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    /// Whole numbers: how often each row was drawn.
    Draws,
    /// A dataset's sample weights, on their own scale.
    Given,
    /// Boosting weights, which mean something only relative to each other. They are whole numbers
    /// that sum to less than 2^52, and most stay as they are from one round to the next.
    Relative,
}

/// The rows that one member is fitted on.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// A weight for each training row, in place of the training set's own. Zero leaves a row out;
    /// at least one is above zero.
    pub weights: &'a [f64],
    /// What the weights stand for.
    pub weighting: Weighting,
    /// The seed of an ensemble's member, or `None` when the learner is fitted alone.
    pub seed: Option<u64>,
    /// Whether the caller keeps all threads busy already.
    pub concurrent: bool,
}

impl<'a> Sample<'a> {
    /// The whole training set, with its own weights.
    pub fn whole(data: &'a TrainingSet<'_>) -> Self {
        Self {
            weights: data.weights(),
            weighting: Weighting::Given,
            seed: None,
            concurrent: false,
        }
    }

    /// The member's seed, for learners that have none of their own.
    pub fn seed_or_default(&self) -> u64 {
        self.seed.unwrap_or(DEFAULT_SEED)
    }
}

/// Parameters that can fit the members of an ensemble.
pub trait Learner: Sync {
    /// A fitted member. It has an output for every class of the training set, in or out of its
    /// sample.
    type Member: Scorer;
    /// Work on the training set that all members share.
    type Prepared: Send + Sync;
    /// Memory that one member after another reuses. No member may depend on its contents.
    type Workspace: Default + Send;

    /// Checks the parameters and the cells, and does the shared work.
    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Self::Prepared>;

    /// Fits one member on a sample of the `data` that was prepared.
    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        prepared: &Self::Prepared,
        workspace: &mut Self::Workspace,
        sample: Sample<'_>,
    ) -> Result<Self::Member>;

    /// Writes the class that `member`, the last one fitted in `workspace`, gives each training row.
    fn training_votes(
        &self,
        data: &TrainingSet<'_>,
        _prepared: &Self::Prepared,
        _workspace: &Self::Workspace,
        member: &Self::Member,
        votes: &mut [u32],
    ) -> Result<()> {
        votes.copy_from_slice(&super::votes(member, data.rows())?);
        Ok(())
    }

    /// Fits one member on the whole training set.
    fn fit_whole(&self, data: &TrainingSet<'_>) -> Result<Self::Member> {
        let prepared = self.prepare(data)?;
        self.fit_member(
            data,
            &prepared,
            &mut Default::default(),
            Sample::whole(data),
        )
    }
}
