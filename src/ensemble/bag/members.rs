//! The one bagging loop.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::draw::Urn;
use super::{Bag, BaggingValidParams};
use crate::Result;
use crate::data::TrainingSet;
use crate::ensemble::committee::{Committee, Seat};
use crate::ensemble::progress::Observer;
use crate::ensemble::{StopReason, check_member_count, in_member};
use crate::model::{Learner, Sample, Task};
use crate::parallel::Threads;

/// Hands out members to fit and takes them back in order, so that progress, cancelling and errors
/// do not depend on the threads.
struct Queue<T> {
    total: usize,
    handed_out: usize,
    early: BTreeMap<usize, Result<T>>,
    done: Vec<T>,
    ending: Option<Result<StopReason>>,
}

impl<T> Queue<T> {
    /// Takes back a `finished` member, if any, and gives the number of the next to fit.
    fn exchange(
        &mut self,
        finished: Option<(usize, Result<T>)>,
        observer: &Observer,
    ) -> Option<usize> {
        self.early.extend(finished);
        while let Some(result) = self
            .early
            .remove(&self.done.len())
            .filter(|_| self.ending.is_none())
        {
            self.ending = match result {
                Ok(member) => {
                    self.done.push(member);
                    observer
                        .cancels(self.done.len(), self.total)
                        .then_some(Ok(StopReason::Cancelled))
                }
                Err(error) => Some(Err(error)),
            };
        }
        self.handed_out += 1;
        (self.ending.is_none() && self.handed_out <= self.total).then_some(self.handed_out - 1)
    }
}

impl<B: Learner, K: Task> BaggingValidParams<B, K> {
    /// Adds `total` members to `committee`, or none if it returns an error.
    pub(super) fn bag(
        &self,
        committee: &mut Committee<B::Member, Bag>,
        (data, prepared): (&TrainingSet<'_>, &B::Prepared),
        sample: Sample<'_>,
        total: usize,
    ) -> Result<()> {
        check_member_count("more", total)?;
        let (seed, replacement) = (
            sample.seed.unwrap_or(self.settings.seed),
            self.settings.replacement,
        );
        let threads = match sample.concurrent {
            true => Threads::One,
            false => Threads::for_nanoseconds(total.saturating_mul(data.nrows() * 50)),
        };
        let workers = threads.count().min(total);
        let urn = Urn::new(
            data,
            Sample {
                concurrent: total >= threads.count(),
                ..sample
            },
        );
        let size = urn.draws(self.settings.sample_size, replacement)?;
        let earlier = committee
            .seats
            .iter()
            .map(|seat| seat.record)
            .filter(|bag| bag.seed == seed);
        let first = earlier
            .map(|bag| bag.index.wrapping_add(1))
            .max()
            .unwrap_or(0);

        let queue = Queue {
            total,
            handed_out: 0,
            early: BTreeMap::new(),
            done: Vec::new(),
            ending: None,
        };
        let queue = Mutex::new(queue);
        threads.map(0..workers, |_| {
            let (mut workspace, mut weights, mut finished) =
                (B::Workspace::default(), Vec::new(), None);
            // The lock is poisoned only if the callback panicked, and that panic ends the fit.
            let exchange = |finished| {
                queue
                    .lock()
                    .ok()?
                    .exchange(finished, &self.settings.observer)
            };
            while let Some(number) = exchange(finished.take()) {
                let record = Bag {
                    seed,
                    index: first.wrapping_add(number),
                    size,
                    replacement,
                    source: urn.fingerprint,
                };
                let member = self.base.fit_member(
                    data,
                    prepared,
                    &mut workspace,
                    urn.draw(&record, &mut weights),
                );
                let seat = member.map(|member| Seat {
                    member,
                    weight: 1.0,
                    record,
                });
                finished = Some((
                    number,
                    seat.map_err(in_member(committee.seats.len() + number)),
                ));
            }
        });
        let queue = queue.into_inner().expect("no worker panicked");
        committee.extend(
            queue.done,
            total,
            queue.ending.unwrap_or(Ok(StopReason::Completed))?,
        );
        Ok(())
    }
}
