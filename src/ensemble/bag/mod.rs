//! Bagging and random forests.

mod draw;
mod forest;
mod members;
mod out_of_bag;
mod params;

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

pub use draw::{Bag, SampleSize};
pub use forest::{RandomForest, RegressionForest};
pub use out_of_bag::OutOfBag;
pub use params::{BaggingParams, BaggingValidParams};

use super::{Committee, Ensemble};
use crate::model::{Learner, Sample, Scorer};
use crate::tree::{Tree, TreeModel, TreeParams};
use crate::{Error, Result};

/// Members that are each fitted on their own random sample of the rows.
///
/// With replacement, rows are drawn in proportion to their sample weights. Without, they are drawn
/// evenly and keep their weights. A row of weight zero is never drawn.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let bagged = Bagging::params().n_estimators(30).seed(7).fit(&iris)?;
/// assert!(bagged.out_of_bag(&iris)?.score.unwrap() > 0.9);
/// let by_vote = bagged.with_voting(Voting::Vote);
/// assert_eq!(by_vote.predict(&iris)[0], 0);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
pub type Bagging<L, M = TreeModel> = Ensemble<L, M, Bag>;

impl Bagging<usize> {
    /// The mean probabilities of 100 fully grown trees, each on a bootstrap sample.
    pub fn params() -> BaggingParams<TreeParams> {
        BaggingParams::new(Tree::params())
    }
}

impl<L: Label, M: Scorer> Bagging<L, M> {
    /// Fits `more` further members. With the parameters and the data of the first fit, the result is
    /// that of one larger fit. After an error the model is as it was.
    pub fn grow(
        &mut self,
        params: &BaggingParams<impl Learner<Member = M>>,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
        more: usize,
    ) -> Result<()> {
        let data = self.training_set(dataset)?;
        let prepared = params.prepare(&data)?;
        params.0.bag(
            &mut self.model.scorer,
            (&data, &prepared),
            Sample::whole(&data),
            more,
        )
    }

    /// Adds copies of the members of `other`, which has the same columns and classes.
    ///
    /// Two models with one seed on the same data drew the same samples, so merging them is refused.
    pub fn merge(&mut self, other: &Self) -> Result<()>
    where
        M: Clone,
    {
        self.check_alike(&other.model.features, &other.model.classes)?;
        self.model.scorer.merge(&other.model.scorer)
    }
}

impl<M: Scorer + Clone> Committee<M, Bag> {
    fn merge(&mut self, other: &Self) -> Result<()> {
        let draws: std::collections::HashSet<_> = self
            .seats
            .iter()
            .map(|seat| seat.record.identity())
            .collect();
        if other
            .seats
            .iter()
            .any(|seat| draws.contains(&seat.record.identity()))
        {
            return Err(Error::incompatible(
                "both models drew the same samples: fit one with another `seed`",
            ));
        }
        self.extend(other.seats.clone(), other.seats.len(), self.stop);
        Ok(())
    }
}
