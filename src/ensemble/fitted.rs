//! What boosted and bagged models have in common.

use std::fmt::Display;

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::committee::{Committee, Pruned, StopReason, Voting};
use super::tally::{Tally, Trial};
use crate::data::{AsRows, Categories, Features, Rows, TrainingSet};
use crate::model::{Classification, Scorer, for_each_block};
use crate::tree::{Outline, RuleList, TreeModel, Wording, shares_of};
use crate::{Error, Result};

/// A fitted [`AdaBoost`](super::AdaBoost) or [`Bagging`](super::Bagging) of members `M`, with a
/// record `R` of how each was fitted.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        deny_unknown_fields,
        bound(
            deserialize = "L: Label + serde::Deserialize<'de>, Committee<M, R>: Scorer + serde::Deserialize<'de>"
        )
    )
)]
pub struct Ensemble<L, M, R> {
    pub(super) model: Classification<L, Committee<M, R>>,
}

classifier!([L: Label, M: Scorer, R: Send + Sync] Ensemble<L, M, R> => L);

impl<L: Label, M: Scorer, R: Send + Sync> Ensemble<L, M, R> {
    pub(super) fn new(data: &TrainingSet<'_>, classes: Vec<L>, committee: Committee<M, R>) -> Self {
        Self {
            model: Classification::new(data, classes, committee),
        }
    }

    /// The number of members.
    pub fn n_members(&self) -> usize {
        self.model.scorer.seats.len()
    }

    /// The members, in the order of their fitting.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &M> {
        self.model.scorer.seats.iter().map(|seat| &seat.member)
    }

    /// Why there are no more members.
    pub fn stop_reason(&self) -> StopReason {
        self.model.scorer.stop
    }

    /// What pruning did, if the ensemble is pruned.
    pub fn pruning(&self) -> Option<Pruned> {
        self.model.scorer.pruned
    }

    /// How the members' answers are combined.
    pub fn voting(&self) -> Voting {
        self.model.scorer.voting
    }

    /// The same members, combined another way.
    pub fn with_voting(mut self, voting: Voting) -> Self {
        self.set_voting(voting);
        self
    }

    /// Changes how the members' answers are combined.
    pub fn set_voting(&mut self, voting: Voting) {
        self.model.scorer.voting = voting;
    }

    /// Each row's weighted share of the members' answers, with a column for each class.
    ///
    /// For bagging these are the probabilities. For AdaBoost they rank rows as the probabilities of
    /// two classes do, but never round to 0 or 1.
    pub fn vote_shares(&self, rows: &impl AsRows) -> Result<Array2<f64>> {
        self.shares(&rows.as_rows())
    }

    fn shares(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        self.model.features.check_width(rows)?;
        let committee = &self.model.scorer;
        let mut totals = Array2::zeros((rows.nrows(), committee.width()));
        let cells = totals.as_slice_mut().expect("a new array is contiguous");
        for_each_block(
            committee,
            rows,
            cells,
            committee.width(),
            &|block, totals| {
                totals.copy_from_slice(&committee.totals(block));
            },
        )?;
        Ok(totals / committee.total_weight())
    }

    /// Each row's margin, from -1 to 1: its class's vote share less the largest of the others.
    pub fn margins(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<Array1<f64>> {
        let trial = self.trial(dataset)?;
        let shares = self.shares(trial.rows())?;
        let margins = shares
            .outer_iter()
            .zip(&trial.truth)
            .map(|(shares, &truth)| {
                let rivals = (0..).zip(&shares).filter(|&(class, _)| class != truth);
                shares.get(truth as usize).unwrap_or(&0.0)
                    - rivals.fold(0.0, |top, (_, &share)| share.max(top))
            });
        Ok(margins.collect())
    }

    /// The labels given by the first member, the first two, and so on. Each member is asked once.
    pub fn staged_predict<'a>(
        &'a self,
        rows: &'a impl AsRows,
    ) -> Result<impl ExactSizeIterator<Item = Array1<L>> + 'a> {
        let (rows, committee) = (rows.as_rows(), &self.model.scorer);
        self.model.features.check_width(&rows)?;
        rows.check(committee.missing())?;
        let mut tally = Tally::new(committee, rows.nrows(), committee.width());
        Ok(committee.seats.iter().map(move |seat| {
            tally.add(seat, &rows).expect("the rows were checked");
            self.model.labels(&tally.votes().collect::<Vec<_>>())
        }))
    }

    /// The weighted error rate of the first member, the first two, and so on. Each is asked once.
    pub fn error_curve(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<Vec<f64>> {
        let (trial, committee) = (self.trial(dataset)?, &self.model.scorer);
        let mut tally = Tally::new(committee, trial.truth.len(), committee.width());
        let errors = committee.seats.iter().map(|seat| {
            tally.add(seat, trial.rows())?;
            Ok(trial.error(tally.votes()))
        });
        errors.collect()
    }

    pub(super) fn trial<'a>(
        &self,
        dataset: &'a DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<Trial<'a>> {
        Trial::new(dataset, &self.model.classes, &self.model.features)
    }

    /// Checks a dataset that more members are to be fitted on.
    pub(super) fn training_set<'a>(
        &self,
        dataset: &'a DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<TrainingSet<'a>> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        self.check_alike(data.features(), &classes)?;
        Ok(data)
    }

    /// Refuses members that would be fitted on other columns or classes.
    pub(super) fn check_alike(&self, features: &Features, classes: &[L]) -> Result<()> {
        self.model
            .features
            .check_columns(features.count(), features.names())?;
        let own_classes = &self.model.classes;
        if classes != own_classes {
            return Err(Error::incompatible(format!(
                "the model has the classes {own_classes:?}, not {classes:?}"
            )));
        }
        Ok(())
    }
}

impl<L, R> Ensemble<L, TreeModel, R> {
    /// The weighted mean of the trees' impurity importances. They sum to 1, or are all zero.
    pub fn feature_importances(&self) -> Array1<f64> {
        self.model
            .scorer
            .importances(self.model.features.count())
            .into()
    }
}

impl<L: Label + Display, R> Ensemble<L, TreeModel, R> {
    /// Each tree in words, to print, export or draw. Level names are taken from `categories`.
    pub fn outlines<'a>(
        &'a self,
        categories: &'a Categories,
    ) -> impl ExactSizeIterator<Item = Outline> + 'a {
        let wording = Wording::new(&self.model.features, categories, &self.model.classes);
        self.model
            .scorer
            .seats
            .iter()
            .map(move |seat| wording.outline(&seat.member))
    }
}

impl<L: Label + Display, R> Ensemble<L, RuleList, R> {
    /// Each rule set as text. Level names are taken from `categories`.
    pub fn rule_texts<'a>(
        &'a self,
        categories: &'a Categories,
    ) -> impl ExactSizeIterator<Item = String> + 'a {
        let wording = Wording::new(&self.model.features, categories, &self.model.classes);
        self.model
            .scorer
            .seats
            .iter()
            .map(move |seat| wording.rules(&seat.member))
    }
}

impl<R> Committee<TreeModel, R> {
    pub(crate) fn importances(&self, n_features: usize) -> Vec<f64> {
        let mut totals = vec![0.0; n_features];
        for seat in &self.seats {
            let own = seat.member.importances(n_features);
            totals
                .iter_mut()
                .zip(own)
                .for_each(|(total, own)| *total += seat.weight * own);
        }
        shares_of(totals)
    }
}
