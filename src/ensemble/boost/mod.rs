//! Discrete AdaBoost, by reweighting.

mod params;
mod rounds;
mod weights;

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

pub use params::{AdaBoostParams, AdaBoostValidParams, Algorithm};

use super::Ensemble;
use crate::Result;
use crate::model::{Learner, Sample, Scorer};
use crate::tree::{TreeModel, TreeParams};

/// How a boosted member did in its round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Round {
    error: f64,
}

/// Discrete AdaBoost: each member is fitted with more weight on the rows that the last got wrong.
///
/// A member with weighted error `e` on `K` classes gets the say
/// `alpha = learning_rate * (ln((1 - e) / e) + ln(K - 1))`, and the rows that it gets wrong have
/// their weight multiplied by `exp(alpha)`. The probabilities are the softmax of each class's summed
/// `alpha`. A member with no errors ends the fit, with a finite say that outvotes all the others.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let base = Tree::params().max_depth(Some(2));
/// let boosted = AdaBoost::params().base(base).n_estimators(20).fit(&iris)?;
/// assert_eq!(boosted.stop_reason(), StopReason::Completed);
/// assert_eq!(boosted.error_curve(&iris)?[19], 0.0);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub type AdaBoost<L, M = TreeModel> = Ensemble<L, M, Round>;

impl AdaBoost<usize> {
    /// Fifty stumps, by SAMME.
    pub fn params() -> AdaBoostParams<TreeParams> {
        AdaBoostParams::default()
    }
}

impl<L: Label, M: Scorer> AdaBoost<L, M> {
    /// Each member's weighted training error in its round.
    pub fn errors(&self) -> Vec<f64> {
        self.model
            .scorer
            .seats
            .iter()
            .map(|seat| seat.record.error)
            .collect()
    }

    /// Each member's say in the vote.
    pub fn alphas(&self) -> Vec<f64> {
        self.model
            .scorer
            .seats
            .iter()
            .map(|seat| seat.weight)
            .collect()
    }

    /// Boosts for up to `more` further rounds. With the parameters and the data of the first fit,
    /// the result is that of one longer fit. After an error the model is as it was.
    pub fn grow(
        &mut self,
        params: &AdaBoostParams<impl Learner<Member = M>>,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
        more: usize,
    ) -> Result<()> {
        let data = self.training_set(dataset)?;
        let prepared = params.prepare(&data)?;
        params.0.boost(
            &mut self.model.scorer,
            (&data, &prepared),
            Sample::whole(&data),
            more,
            None,
        )
    }
}
