//! From the rows of a leaf to its prediction.

use super::graph::{Content, Leaf};
use crate::Result;
use crate::error::check_model;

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
    pub(super) fn is_plain(&self) -> bool {
        self.smoothing.is_empty() && self.costs.is_empty()
    }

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
        if self.is_plain() {
            outputs.extend(leaf.class_weights());
        } else {
            outputs.extend((0..).zip(self.adjusted(leaf)));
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

    /// The class that a leaf predicts.
    pub(super) fn vote(&self, leaf: &Leaf) -> u32 {
        self.push_outputs(leaf, &mut Vec::new())
    }

    /// The weight of a leaf's rows that its vote gets wrong, and what those errors cost.
    pub(super) fn errors(&self, leaf: &Leaf) -> (f64, f64) {
        let vote = self.vote(leaf);
        let wrong = leaf.class_weights().filter(|&(class, _)| class != vote);
        wrong.fold((0.0, 0.0), |(errors, cost), (class, weight)| {
            (errors + weight, cost + weight * self.cost(class, vote))
        })
    }

    /// The mean cost of the mistakes that a leaf's vote can be.
    pub(super) fn mean_cost(&self, leaf: &Leaf) -> f64 {
        if self.costs.is_empty() {
            return 1.0;
        }
        let vote = self.vote(leaf);
        let costs = (0..self.width as u32).map(|truth| self.cost(truth, vote));
        costs.sum::<f64>() / (self.width - 1).max(1) as f64
    }

    /// Smoothed class weights or, with costs, what predicting each class saves against the worst
    /// choice. The largest saving is the least expected cost, and with equal costs the two agree.
    fn adjusted(&self, leaf: &Leaf) -> Vec<f64> {
        let mut weights = self.smoothing.clone();
        weights.resize(self.width, 0.0);
        leaf.class_weights()
            .for_each(|(class, weight)| weights[class as usize] += weight);
        let mut savings = vec![0.0; self.width];
        for (costs, &weight) in self
            .costs
            .chunks_exact(self.width)
            .zip(&weights)
            .filter(|row| *row.1 > 0.0)
        {
            let worst = costs.iter().copied().fold(0.0, f64::max);
            savings
                .iter_mut()
                .zip(costs)
                .for_each(|(saving, cost)| *saving += weight * (worst - cost));
        }
        if savings.iter().any(|&saving| saving > 0.0) {
            savings
        } else {
            weights
        }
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
