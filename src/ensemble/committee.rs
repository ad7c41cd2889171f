//! Weighted members and how their answers are combined, with no label type.

use crate::Result;
use crate::data::{Block, Missing};
use crate::error::check_model;
use crate::model::{Scorer, arg_max, softmax};
use crate::simd::{self, dispatch};

/// What each member adds to a row's class totals, times its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Voting {
    /// 1 for the class that it predicts.
    Vote,
    /// Its probability of each class, so that a confident member counts for more.
    Probability,
}

/// Why an ensemble has no more members.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StopReason {
    /// All that were asked for were fitted.
    Completed,
    /// The last member makes no training errors, which leaves nothing to boost.
    PerfectFit,
    /// The next member was too weak, and was left out.
    WeakMember {
        /// Its weighted training error.
        error: f64,
        /// The error that it had to stay under.
        limit: f64,
    },
    /// The validation error stopped falling, and the members after its lowest point were dropped.
    EarlyStopping,
    /// The progress callback cancelled the fit.
    Cancelled,
}

impl std::fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Completed => write!(formatter, "all members were fitted"),
            Self::PerfectFit => write!(formatter, "a member made no training errors"),
            Self::WeakMember { error, limit } => {
                write!(
                    formatter,
                    "a member's weighted error was {error:.4}, not under {limit:.4}"
                )
            }
            Self::EarlyStopping => write!(formatter, "the validation error stopped falling"),
            Self::Cancelled => write!(formatter, "the fit was cancelled"),
        }
    }
}

/// What pruning was asked for, and what it had to choose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pruned {
    /// The number of members to keep.
    pub asked: usize,
    /// The number that there were. If fitting stopped early with fewer than `asked`, all were kept.
    pub available: usize,
}

/// How class totals become probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Link {
    /// Their share of the members' weight.
    Share,
    /// AdaBoost's totals estimate log-probabilities (Friedman, Hastie and Tibshirani, 2000).
    Softmax,
}

/// A member, its say, and a record of how it was fitted.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Seat<M, R> {
    pub(super) member: M,
    pub(super) weight: f64,
    pub(super) record: R,
}

/// A fitted ensemble whose classes are indices. It has at least one member.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Committee<M, R> {
    pub(super) seats: Vec<Seat<M, R>>,
    pub(super) voting: Voting,
    pub(super) link: Link,
    /// The members that were asked for, fitted or not.
    pub(super) planned: usize,
    pub(super) stop: StopReason,
    pub(super) pruned: Option<Pruned>,
}

impl<M: Scorer, R> Seat<M, R> {
    /// Adds the member's weighted answer for each row to that row of `totals`.
    #[inline]
    pub(super) fn add(
        &self,
        voting: Voting,
        block: &Block<'_>,
        totals: &mut [f64],
        scratch: &mut Scratch,
    ) {
        match voting {
            Voting::Vote => {
                scratch.votes.resize(block.nrows(), 0);
                self.member.vote(block, &mut scratch.votes);
                add_votes(&scratch.votes, self.weight, totals, self.member.width());
            }
            Voting::Probability if self.weight == 1.0 => self.member.add_outputs(block, totals),
            Voting::Probability => {
                scratch.outputs.clear();
                scratch.outputs.resize(totals.len(), 0.0);
                self.member.add_outputs(block, &mut scratch.outputs);
                totals
                    .iter_mut()
                    .zip(&scratch.outputs)
                    .for_each(|(total, output)| *total += self.weight * output);
            }
        }
    }
}

#[inline]
fn add_votes(votes: &[u32], weight: f64, totals: &mut [f64], width: usize) {
    if width == 2 && votes.len() > 1 {
        // Adding zeros too lets the rows go through vectors.
        return dispatch!(simd::level(), _ => {
            for (totals, &vote) in totals.as_chunks_mut::<2>().0.iter_mut().zip(votes) {
                let second = if vote == 0 { 0.0 } else { weight };
                *totals = [totals[0] + (weight - second), totals[1] + second];
            }
        });
    }
    for (row, &vote) in votes.iter().enumerate() {
        totals[row * width + vote as usize] += weight;
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    votes: Vec<u32>,
    outputs: Vec<f64>,
}

impl Link {
    /// Turns rows of `width` totals, from members of this `weight` in all, into probabilities.
    pub(super) fn apply(self, totals: &mut [f64], width: usize, weight: f64) {
        match self {
            Self::Softmax => softmax(totals, width),
            Self::Share => totals.iter_mut().for_each(|total| *total /= weight),
        }
    }

    /// The class of the largest probability, found without the exponentials.
    pub(super) fn winner(self, totals: &[f64], weight: f64) -> u32 {
        let top = arg_max(totals);
        match self {
            Self::Softmax => top as u32,
            // Totals that differ by rounding may become equal shares.
            Self::Share => totals[..top]
                .iter()
                .position(|total| total / weight == totals[top] / weight)
                .unwrap_or(top) as u32,
        }
    }
}

impl<M: Scorer, R> Committee<M, R> {
    pub(super) fn new(voting: Voting, link: Link) -> Self {
        Self {
            seats: Vec::new(),
            voting,
            link,
            planned: 0,
            stop: StopReason::Completed,
            pruned: None,
        }
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.seats.iter().map(|seat| seat.weight).sum()
    }

    /// Each row's weighted sum of the members' answers.
    pub(super) fn totals(&self, block: &Block<'_>) -> Vec<f64> {
        let mut totals = vec![0.0; block.nrows() * self.seats[0].member.width()];
        let mut scratch = Scratch::default();
        self.seats
            .iter()
            .for_each(|seat| seat.add(self.voting, block, &mut totals, &mut scratch));
        totals
    }

    /// Adds what a later fit brought.
    pub(super) fn extend(&mut self, seats: Vec<Seat<M, R>>, planned: usize, stop: StopReason) {
        (self.planned, self.stop) = (self.seats.len().saturating_add(planned), stop);
        self.seats.extend(seats);
    }
}

impl<M: Scorer, R: Send + Sync> Scorer for Committee<M, R> {
    fn width(&self) -> usize {
        self.seats[0].member.width()
    }

    fn missing(&self) -> Missing {
        let refused = self
            .seats
            .iter()
            .any(|seat| seat.member.missing() == Missing::Refused);
        if refused {
            Missing::Refused
        } else {
            Missing::Allowed
        }
    }

    fn row_cost(&self) -> usize {
        self.seats.len() * self.seats[0].member.row_cost()
    }

    fn block_rows(&self) -> usize {
        self.seats[0].member.block_rows()
    }

    fn add_outputs(&self, block: &Block<'_>, outputs: &mut [f64]) {
        let (mut totals, weight) = (self.totals(block), self.total_weight());
        self.link.apply(&mut totals, self.width(), weight);
        outputs
            .iter_mut()
            .zip(totals)
            .for_each(|(output, total)| *output += total);
    }

    fn vote(&self, block: &Block<'_>, votes: &mut [u32]) {
        self.poll(block, votes);
    }

    fn costs(&self) -> &[f64] {
        self.seats[0].member.costs()
    }

    fn validate(&self, n_features: usize) -> Result<()> {
        check_model(
            (1..=self.planned).contains(&self.seats.len()),
            "an ensemble has the wrong number of members",
        )?;
        check_model(
            self.total_weight().is_finite(),
            "an ensemble's weights are not finite",
        )?;
        self.seats.iter().try_for_each(|seat| {
            seat.member.validate(n_features)?;
            check_model(seat.weight > 0.0, "a member's weight is not positive")?;
            check_model(
                seat.member.width() == self.width(),
                "the members differ in their classes",
            )
        })
    }
}
