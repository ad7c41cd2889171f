//! A sampler in front of a learner, for use inside an ensemble.

use linfa::ParamGuard;

use super::plan::Plan;
use super::{Sampler, SamplerParams};
use crate::data::{TrainingSet, child_seed};
use crate::model::{Learner, Sample, Weighting, votes};
use crate::{Error, Result};

/// The `base` of an ensemble whose members each see a freshly resampled version of their rows.
///
/// A row that was drawn several times is that many rows to the sampler. Boosting errors and
/// out-of-bag results are taken on the original rows. Where one member's sample is too small for
/// the sampler's parameters, it makes do with the rows that it has.
#[derive(Clone, Debug, PartialEq)]
pub struct Resampled<S, B> {
    sampler: SamplerParams<S>,
    base: B,
}

impl<S: Sampler, B: Learner> Resampled<S, B> {
    /// Fits `base` on the output of `sampler`.
    pub fn new(sampler: SamplerParams<S>, base: B) -> Self {
        Self { sampler, base }
    }

    fn plan(&self, data: &TrainingSet<'_>, sample: &Sample<'_>) -> Result<Plan> {
        let mut rows = Vec::with_capacity(data.nrows());
        for (&weight, row) in sample.weights.iter().zip(0..) {
            let copies = match sample.weighting {
                Weighting::Draws => weight as usize,
                _ => usize::from(weight > 0.0),
            };
            rows.extend(std::iter::repeat_n(row, copies));
        }
        let own = self.sampler.0.seed;
        let seed = sample
            .seed
            .map_or(own, |member| child_seed(member ^ own, 0));
        let plan = self.sampler.0.plan(data, rows, seed, true)?;
        match plan.len() {
            0 => Err(Error::Empty {
                what: "rows once resampled",
            }),
            _ => Ok(plan),
        }
    }
}

/// Scales boosting weights back under the bound of [`Weighting::Relative`], if new rows broke it.
fn keep_bounded(weights: &mut [f64], weighting: Weighting) {
    const BOUND: f64 = (1u64 << 52) as f64;
    while weighting == Weighting::Relative && weights.iter().sum::<f64>() >= BOUND {
        weights
            .iter_mut()
            .for_each(|weight| *weight = (*weight / 2.0).ceil());
    }
}

impl<S: Sampler, B: Learner> Learner for Resampled<S, B> {
    type Member = B::Member;
    /// Shared among the members unless the sampler makes new rows.
    type Prepared = Option<B::Prepared>;
    type Workspace = B::Workspace;

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Self::Prepared> {
        // Members make do with what they draw, so this is where unsuitable parameters show.
        self.sampler.check_ref()?.plan_whole(data)?;
        (!S::SYNTHESIZES)
            .then(|| self.base.prepare(data))
            .transpose()
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        prepared: &Self::Prepared,
        workspace: &mut Self::Workspace,
        sample: Sample<'_>,
    ) -> Result<Self::Member> {
        let plan = self.plan(data, &sample)?;
        let weight_of = |row: usize| match sample.weighting {
            Weighting::Draws => 1.0,
            _ => sample.weights[row],
        };
        if let Some(prepared) = prepared {
            let mut weights = vec![0.0; data.nrows()];
            plan.sources()
                .for_each(|row| weights[row] += weight_of(row));
            keep_bounded(&mut weights, sample.weighting);
            let sample = Sample {
                weights: &weights,
                ..sample
            };
            return self.base.fit_member(data, prepared, workspace, sample);
        }
        let mut weights: Vec<f64> = plan.sources().map(weight_of).collect();
        keep_bounded(&mut weights, sample.weighting);
        let grown = plan.training_set(data, weights)?;
        let sample = Sample {
            weights: grown.weights(),
            ..sample
        };
        // A workspace belongs to one training set.
        let workspace = &mut B::Workspace::default();
        self.base
            .fit_member(&grown, &self.base.prepare(&grown)?, workspace, sample)
    }

    fn training_votes(
        &self,
        data: &TrainingSet<'_>,
        prepared: &Self::Prepared,
        workspace: &Self::Workspace,
        member: &Self::Member,
        to: &mut [u32],
    ) -> Result<()> {
        match prepared {
            Some(prepared) => self
                .base
                .training_votes(data, prepared, workspace, member, to),
            None => votes(member, data.rows()).map(|votes| to.copy_from_slice(&votes)),
        }
    }
}
