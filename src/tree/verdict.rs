//! From the rows of a leaf to its prediction.

use super::graph::{Content, Leaf};
use crate::Result;
use crate::error::check_model;
use crate::model::decide;

/// How a tree turns a leaf's class weights into probabilities and a vote.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Verdict {
    /// The number of classes, or 1 in regression.
    pub(super) width: usize,
    /// The weight that each class gains in every leaf; empty if none.
    pub(super) smoothing: Vec<f64>,
    /// The cost of each true class (row) being given each class (column); empty if all errors cost 1.
    pub(super) costs: Vec<f64>,
}

impl Verdict {
    pub(super) fn cost(&self, truth: u32, predicted: u32) -> f64 {
        let cost = self
            .costs
            .get(truth as usize * self.width + predicted as usize);
        cost.copied().unwrap_or(f64::from(truth != predicted))
    }

    /// Appends a leaf's outputs as (index, value), and gives the index of the first largest.
    pub(super) fn push_outputs(&self, leaf: &Leaf, outputs: &mut Vec<(u32, f64)>) -> u32 {
        if let Content::Mean(mean) = leaf.content {
            outputs.push((0, mean));
            return 0;
        }
        let start = outputs.len();
        if self.smoothing.is_empty() {
            outputs.extend(leaf.class_weights());
        } else {
            outputs.extend((0..).zip(self.smoothing.iter().copied()));
            leaf.class_weights()
                .for_each(|(class, weight)| outputs[start + class as usize].1 += weight);
        }
        let own = &mut outputs[start..];
        let total: f64 = own.iter().map(|output| output.1).sum();
        own.iter_mut().for_each(|output| output.1 /= total);
        own.iter()
            .fold(
                own[0],
                |top, &output| if output.1 > top.1 { output } else { top },
            )
            .0
    }

    /// The class that a leaf predicts on its own: the one of least expected cost.
    pub(super) fn vote(&self, leaf: &Leaf) -> u32 {
        let mut outputs = Vec::new();
        let likeliest = self.push_outputs(leaf, &mut outputs);
        if self.costs.is_empty() {
            return likeliest;
        }
        let mut probabilities = vec![0.0; self.width];
        outputs
            .into_iter()
            .for_each(|(class, share)| probabilities[class as usize] = share);
        decide(&probabilities, &self.costs)
    }

    /// The weight of a leaf's rows that its vote gets wrong, and what those errors cost.
    pub(super) fn errors(&self, leaf: &Leaf) -> (f64, f64) {
        let vote = self.vote(leaf);
        let wrong = leaf.class_weights().filter(|&(class, _)| class != vote);
        wrong.fold((0.0, 0.0), |(errors, cost), (class, weight)| {
            (errors + weight, cost + weight * self.cost(class, vote))
        })
    }

    /// The mean cost of the mistakes that a vote can be.
    pub(super) fn mean_cost(&self, vote: u32) -> f64 {
        if self.costs.is_empty() {
            return 1.0;
        }
        let costs = (0..self.width as u32).map(|truth| self.cost(truth, vote));
        costs.sum::<f64>() / (self.width - 1).max(1) as f64
    }

    pub(super) fn validate(&self) -> Result<()> {
        let sized = [0, self.width].contains(&self.smoothing.len())
            && [0, self.width.saturating_mul(self.width)].contains(&self.costs.len());
        let sound = self
            .smoothing
            .iter()
            .chain(&self.costs)
            .all(|&amount| is_sound_amount(amount));
        check_model(sized && sound, "a tree has malformed costs or smoothing")
    }
}

/// The range of costs, class weights and smoothing, in which no sum can overflow.
pub(super) fn is_sound_amount(amount: f64) -> bool {
    (0.0..=1e100).contains(&amount)
}
