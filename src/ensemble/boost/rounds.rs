//! The one boosting loop.

use super::Round;
use super::params::{AdaBoostValidParams, Algorithm, Settings};
use super::weights::{RowWeights, Verdicts};
use crate::data::{TrainingSet, child_seed};
use crate::ensemble::committee::{Committee, Seat};
use crate::ensemble::tally::{Tally, Trial};
use crate::ensemble::{StopReason, check_member_count, in_member};
use crate::model::{Learner, Sample, Weighting, votes};
use crate::parallel::Threads;
use crate::{Error, Result};

type Seats<M> = Vec<Seat<M, Round>>;

/// The rows that early stopping watches.
pub(super) struct Validation<'a> {
    pub(super) trial: Trial<'a>,
    pub(super) patience: usize,
}

/// The validation error so far.
struct Watch<'a, 'b> {
    validation: &'a Validation<'b>,
    tally: Tally,
    least_error: f64,
    best_size: usize,
}

impl<B: Learner> AdaBoostValidParams<B> {
    /// Adds up to `rounds` members to `committee`, or none if it returns an error.
    pub(super) fn boost(
        &self,
        committee: &mut Committee<B::Member, Round>,
        (data, prepared): (&TrainingSet<'_>, &B::Prepared),
        sample: Sample<'_>,
        rounds: usize,
        validation: Option<&Validation<'_>>,
    ) -> Result<()> {
        check_member_count("more", rounds)?;
        if committee.link != self.settings.algorithm.link() {
            return Err(Error::incompatible(
                "the model was boosted by another `algorithm`",
            ));
        }
        let threads = match sample.concurrent {
            true => Threads::One,
            false => Threads::for_nanoseconds(data.nrows() * data.features().count()),
        };
        let (seats, stop) = threads
            .enter(|| self.run_rounds(committee, (data, prepared), sample, rounds, validation))?;
        match stop {
            StopReason::WeakMember { error, limit }
                if committee.seats.is_empty() && seats.is_empty() =>
            {
                return Err(Error::NoBetterThanChance { error, limit });
            }
            _ => committee.extend(seats, rounds, stop),
        }
        Ok(())
    }

    fn run_rounds(
        &self,
        committee: &Committee<B::Member, Round>,
        (data, prepared): (&TrainingSet<'_>, &B::Prepared),
        sample: Sample<'_>,
        rounds: usize,
        validation: Option<&Validation<'_>>,
    ) -> Result<(Seats<B::Member>, StopReason)> {
        let (classes, names) = data.classes()?;
        let mut present = vec![false; names.len()];
        classes
            .iter()
            .zip(sample.weights)
            .for_each(|(&class, &weight)| present[class as usize] |= weight > 0.0);
        let rule = Rule {
            settings: &self.settings,
            classes: present.iter().filter(|&&present| present).count(),
        };

        let mut weights = RowWeights::new(classes, sample.weights);
        for seat in &committee.seats {
            let votes = votes(&seat.member, data.rows())?;
            let verdicts = weights.judge(&votes);
            if verdicts.wrong_weight == 0.0 {
                return Ok((Vec::new(), StopReason::PerfectFit));
            }
            rule.reweight(&mut weights, &votes, verdicts, seat.weight);
        }

        let mut watch = validation.map(|validation| Watch {
            validation,
            tally: Tally::new(committee, validation.trial.truth.len(), names.len()),
            least_error: f64::INFINITY,
            best_size: 0,
        });
        let (mut workspace, mut votes) = (B::Workspace::default(), vec![0; data.nrows()]);
        let (mut seats, mut total_say) = (Vec::new(), committee.total_weight());
        let mut stop = loop {
            let index = committee.seats.len() + seats.len();
            let seed = Some(child_seed(sample.seed.unwrap_or(self.settings.seed), index));
            let round = Sample {
                weights: weights.whole(),
                weighting: Weighting::Relative,
                seed,
                ..sample
            };
            let member = self
                .base
                .fit_member(data, prepared, &mut workspace, round)
                .map_err(in_member(index))?;
            self.base
                .training_votes(data, prepared, &workspace, &member, &mut votes)?;
            let verdicts = weights.judge(&votes);
            let (error, limit) = (verdicts.error(), rule.error_limit());
            // After a full step the last member's error is the limit itself, but for rounding.
            if error >= limit * (1.0 - 1e-10) {
                break StopReason::WeakMember { error, limit };
            }
            let weight = rule.say(error, total_say);
            total_say += weight;
            seats.push(Seat {
                member,
                weight,
                record: Round { error },
            });

            let cancelled = self.settings.observer.cancels(seats.len(), rounds);
            if let Some(watch) = &mut watch {
                watch
                    .tally
                    .add(&seats[seats.len() - 1], watch.validation.trial.rows())?;
                if watch.has_lost_patience(seats.len()) {
                    break StopReason::EarlyStopping;
                }
            }
            match () {
                () if error == 0.0 => break StopReason::PerfectFit,
                () if seats.len() == rounds => break StopReason::Completed,
                () if cancelled => break StopReason::Cancelled,
                () => rule.reweight(&mut weights, &votes, verdicts, weight),
            }
        };
        if let Some(watch) = watch.filter(|watch| watch.best_size < seats.len()) {
            seats.truncate(watch.best_size);
            stop = StopReason::EarlyStopping;
        }
        Ok((seats, stop))
    }
}

impl Watch<'_, '_> {
    fn has_lost_patience(&mut self, size: usize) -> bool {
        let error = self.validation.trial.error(self.tally.votes());
        if error < self.least_error {
            (self.least_error, self.best_size) = (error, size);
        }
        size - self.best_size >= self.validation.patience
    }
}

/// The arithmetic of one algorithm on a number of classes.
struct Rule<'a> {
    settings: &'a Settings,
    classes: usize,
}

impl Rule<'_> {
    /// The odds of error at which a member adds nothing.
    fn neutral_odds(&self) -> f64 {
        match self.settings.algorithm {
            Algorithm::Samme => self.classes.max(2) as f64 - 1.0,
            Algorithm::M1 | Algorithm::Damped => 1.0,
        }
    }

    fn error_limit(&self) -> f64 {
        self.neutral_odds() / (self.neutral_odds() + 1.0)
    }

    /// The weight of a member's vote, where the earlier members have `total_say`.
    fn say(&self, error: f64, total_say: f64) -> f64 {
        match self.settings.algorithm {
            Algorithm::Damped => 1.0,
            _ if error == 0.0 => total_say - f64::EPSILON.ln(),
            _ => {
                self.settings.learning_rate
                    * (((1.0 - error) / error).ln() + self.neutral_odds().ln())
            }
        }
    }

    fn reweight(&self, weights: &mut RowWeights<'_>, votes: &[u32], verdicts: Verdicts, say: f64) {
        match self.settings.algorithm {
            Algorithm::Damped => {
                let share = (self.error_limit() - verdicts.error()).max(0.0)
                    * (self.settings.learning_rate / 2.0).min(1.0);
                weights.transfer(votes, verdicts, share);
            }
            _ => weights.multiply(votes, verdicts, say),
        }
    }
}
