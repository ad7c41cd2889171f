//! Keeping fewer of an ensemble's members.

mod backfit;
mod kappa;
mod params;

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array2, ArrayBase, ArrayView1, Data, Ix2};

pub use kappa::pairwise_kappa;
pub use params::{
    FirstMembers, KappaPruning, PruningParams, PruningValidParams, ReduceErrorPruning,
};

use super::{Committee, Ensemble, Pruned};
use crate::Result;
use crate::data::{AsRows, Rows};
use crate::error::check_parameter;
use crate::model::{Classification, Scorer, votes};

/// One pair of members on a kappa-error diagram. Good pairs lie low and to the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KappaError {
    /// The two members' positions.
    pub members: (usize, usize),
    /// Cohen's kappa between them.
    pub kappa: f64,
    /// The mean of their error rates.
    pub error: f64,
}

fn check_kept(members: usize, planned: usize) -> Result<()> {
    check_parameter(
        (1..=planned).contains(&members),
        "members",
        members,
        format_args!("from 1 to the ensemble's {planned}"),
    )
}

impl<M: Scorer, R: Send + Sync> Committee<M, R> {
    fn member_votes(&self, rows: &Rows<'_>) -> Result<Array2<u32>> {
        let mut all = Array2::zeros((self.seats.len(), rows.nrows()));
        for (mut own, seat) in all.outer_iter_mut().zip(&self.seats) {
            own.assign(&ArrayView1::from(&votes(&seat.member, rows)?));
        }
        Ok(all)
    }

    fn most_diverse(&self, rows: &Rows<'_>, weights: &[f64], count: usize) -> Result<Vec<usize>> {
        Ok(kappa::most_diverse(
            &pairwise_kappa(self.member_votes(rows)?.view(), weights)?,
            count,
        ))
    }

    /// A copy with the members that `choose` picks, in their order and with their weights. It is
    /// asked only if there are more than `count`.
    fn keep(&self, count: usize, choose: impl FnOnce() -> Result<Vec<usize>>) -> Result<Self>
    where
        M: Clone,
        R: Clone,
    {
        check_kept(count, self.planned)?;
        let available = self.seats.len();
        let mut kept = if count < available {
            choose()?
        } else {
            (0..available).collect()
        };
        kept.sort_unstable();
        Ok(Self {
            seats: kept
                .into_iter()
                .map(|index| self.seats[index].clone())
                .collect(),
            planned: count,
            pruned: Some(Pruned {
                asked: count,
                available,
            }),
            ..*self
        })
    }
}

impl<L: Label, M: Scorer, R: Send + Sync> Ensemble<L, M, R> {
    /// The class index that each member (row) gives each of `rows` (column).
    pub fn member_votes(&self, rows: &impl AsRows) -> Result<Array2<u32>> {
        let rows = rows.as_rows();
        self.model.features.check_width(&rows)?;
        self.model.scorer.member_votes(&rows)
    }

    /// Cohen's kappa between every two members, on the weighted rows of `dataset`.
    pub fn kappa_matrix(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<Array2<f64>> {
        pairwise_kappa(
            self.member_votes(dataset)?.view(),
            self.trial(dataset)?.weights(),
        )
    }

    /// The points of the kappa-error diagram: one for each pair of members.
    pub fn kappa_error_diagram(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<Vec<KappaError>> {
        let (trial, votes) = (self.trial(dataset)?, self.member_votes(dataset)?);
        let errors: Vec<f64> = votes
            .outer_iter()
            .map(|votes| trial.error(votes.iter().copied()))
            .collect();
        let kappas = pairwise_kappa(votes.view(), trial.weights())?;
        let pairs = kappas
            .indexed_iter()
            .filter(|((first, second), _)| first < second);
        Ok(pairs
            .map(|(members, &kappa)| KappaError {
                members,
                kappa,
                error: errors[members.0].midpoint(errors[members.1]),
            })
            .collect())
    }
}

/// Each of these gives exactly `members` members, in their order and with their weights. Asking for
/// none, or for more than were to be fitted, is an error. If the fit stopped early with fewer, all
/// are kept, and [`pruning`](Self::pruning) says so.
impl<L: Label, M: Scorer + Clone, R: Clone + Send + Sync> Ensemble<L, M, R> {
    /// Keeps the first members.
    pub fn keep_first(&self, members: usize) -> Result<Self> {
        self.keep(members, || Ok((0..members).collect()))
    }

    /// Keeps the members met first when pairs are taken in order of rising kappa on the training
    /// rows (Margineantu and Dietterich, 1997). If one place is left, a pair's earlier member gets it.
    pub fn prune_by_kappa(
        &self,
        train: &DatasetBase<ArrayBase<impl Data<Elem: Float>, Ix2>, impl AsSingleTargets<Elem = L>>,
        members: usize,
    ) -> Result<Self> {
        let trial = self.trial(train)?;
        self.keep(members, || {
            self.model
                .scorer
                .most_diverse(trial.rows(), trial.weights(), members)
        })
    }

    /// Keeps the members that together make the fewest errors on `held_out`, which should be rows that
    /// were not fitted on. They are added greedily, and each addition revisits the earlier choices.
    /// If the members have costs, each error counts for its cost.
    pub fn prune_by_error(
        &self,
        held_out: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
        members: usize,
    ) -> Result<Self> {
        let trial = self.trial(held_out)?;
        self.keep(members, || {
            backfit::least_error(&self.model.scorer, &trial, members)
        })
    }

    fn keep(&self, members: usize, choose: impl FnOnce() -> Result<Vec<usize>>) -> Result<Self> {
        let Classification {
            features,
            classes,
            scorer,
        } = &self.model;
        let scorer = scorer.keep(members, choose)?;
        Ok(Self {
            model: Classification {
                features: features.clone(),
                classes: classes.clone(),
                scorer,
            },
        })
    }
}
