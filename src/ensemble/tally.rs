//! Following an ensemble's answers as its members join.

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};

use super::committee::{Committee, Link, Scratch, Seat, Voting};
use crate::Result;
use crate::data::{Features, Rows, TrainingSet};
use crate::error::check_length;
use crate::model::{Scorer, decide, for_each_block};

/// Labelled rows that a fitted model is judged on.
pub(super) struct Trial<'a> {
    data: TrainingSet<'a>,
    /// Each row's class index, or `UNKNOWN`.
    pub(super) truth: Vec<u32>,
}

impl<'a> Trial<'a> {
    /// A class that the model never saw. Every answer for it is wrong.
    pub(super) const UNKNOWN: u32 = u32::MAX;

    pub(super) fn new<L: Label>(
        dataset: &'a DatasetBase<
            ArrayBase<impl Data<Elem: Float>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
        classes: &[L],
        features: &Features,
    ) -> Result<Self> {
        let labels = dataset.targets.as_single_targets();
        let data = TrainingSet::unlabelled(dataset)?;
        check_length("targets", data.nrows(), labels.len())?;
        features.check_width(data.rows())?;
        let index = |label| {
            classes
                .binary_search(label)
                .map_or(Self::UNKNOWN, |index| index as u32)
        };
        Ok(Self {
            data,
            truth: labels.iter().map(index).collect(),
        })
    }

    /// The listed rows of a training set.
    pub(super) fn part_of(data: &TrainingSet<'_>, rows: &[usize]) -> Result<Self> {
        let weights = rows.iter().map(|&row| data.weights()[row]).collect();
        let data = TrainingSet::new(
            data.rows().select(rows).into(),
            data.targets().select(rows),
            weights,
            Vec::new(),
        )?;
        Ok(Self {
            truth: data.classes()?.0.to_vec(),
            data,
        })
    }

    pub(super) fn rows(&self) -> &Rows<'a> {
        self.data.rows()
    }

    pub(super) fn weights(&self) -> &[f64] {
        self.data.weights()
    }

    /// The weighted share of the rows that `votes` get wrong.
    pub(super) fn error(&self, votes: impl IntoIterator<Item = u32>) -> f64 {
        let rows = votes.into_iter().zip(&self.truth).zip(self.weights());
        let wrong: f64 = rows
            .map(|((vote, &truth), &weight)| if vote == truth { 0.0 } else { weight })
            .sum();
        wrong / self.weights().iter().sum::<f64>()
    }
}

/// The class totals of some rows, from the members so far.
pub(super) struct Tally {
    totals: Vec<f64>,
    width: usize,
    weight: f64,
    voting: Voting,
    link: Link,
    costs: Vec<f64>,
}

impl Tally {
    pub(super) fn new<M, R>(committee: &Committee<M, R>, rows: usize, width: usize) -> Self {
        Self {
            totals: vec![0.0; rows * width],
            width,
            weight: 0.0,
            voting: committee.voting,
            link: committee.link,
            costs: Vec::new(),
        }
    }

    pub(super) fn add<M: Scorer, R: Sync>(
        &mut self,
        seat: &Seat<M, R>,
        rows: &Rows<'_>,
    ) -> Result<()> {
        let voting = self.voting;
        self.weight += seat.weight;
        seat.member.costs().clone_into(&mut self.costs);
        for_each_block(
            &seat.member,
            rows,
            &mut self.totals,
            self.width,
            &|block, totals| {
                seat.add(voting, block, totals, &mut Scratch::default());
            },
        )
    }

    pub(super) fn votes(&self) -> impl Iterator<Item = u32> {
        self.totals.chunks_exact(self.width).map(|totals| {
            if self.costs.is_empty() {
                return self.link.winner(totals, self.weight);
            }
            let mut probabilities = totals.to_vec();
            self.link.apply(&mut probabilities, self.width, self.weight);
            decide(&probabilities, &self.costs)
        })
    }
}
