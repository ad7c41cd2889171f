//! Reduce-error pruning with backfitting (Margineantu and Dietterich, 1997).

use crate::Result;
use crate::ensemble::committee::{Committee, Link, Scratch};
use crate::ensemble::tally::Trial;
use crate::model::{Scorer, arg_max, decide, for_each_block};
use crate::parallel::Threads;

/// Each replacement lowers the error, so backfitting ends; this only bounds the wait.
const MOST_REPLACEMENTS: usize = 100;

/// One member's weighted answer for each row, without the zeros.
struct Answers {
    starts: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Answers {
    fn of(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

struct Search<'a> {
    truth: &'a [u32],
    weights: &'a [f64],
    answers: Vec<Answers>,
    link: Link,
    /// Empty if every mistake costs 1.
    costs: &'a [f64],
    width: usize,
    /// The most that one member can add to a total.
    reach: f64,
    chosen: Vec<usize>,
    totals: Vec<f64>,
}

/// Adds the member that lowers the error most, then revisits each earlier choice, until there are `count`.
pub(super) fn least_error<M: Scorer, R: Send + Sync>(
    committee: &Committee<M, R>,
    trial: &Trial<'_>,
    count: usize,
) -> Result<Vec<usize>> {
    let (width, rows) = (committee.width(), trial.truth.len());
    let mut dense = vec![0.0; rows * width];
    let answers = committee.seats.iter().map(|seat| {
        dense.fill(0.0);
        for_each_block(
            &seat.member,
            trial.rows(),
            &mut dense,
            width,
            &|block, totals| {
                seat.add(committee.voting, block, totals, &mut Scratch::default());
            },
        )?;
        let mut answers = Answers {
            starts: vec![0],
            entries: Vec::new(),
        };
        for row in dense.chunks_exact(width) {
            answers.entries.extend(
                (0..)
                    .zip(row.iter().map(|&amount| amount as f32))
                    .filter(|entry| entry.1 > 0.0),
            );
            answers.starts.push(answers.entries.len());
        }
        Ok(answers)
    });
    let answers = answers.collect::<Result<_>>()?;
    let reach = committee
        .seats
        .iter()
        .map(|seat| f64::from(seat.weight as f32))
        .fold(0.0, f64::max);
    let mut search = Search {
        truth: &trial.truth,
        weights: trial.weights(),
        answers,
        link: committee.link,
        costs: committee.costs(),
        width,
        reach,
        chosen: Vec::new(),
        totals: vec![0.0; rows * width],
    };
    while search.chosen.len() < count {
        search.add_best(None);
        search.backfit();
    }
    Ok(search.chosen)
}

impl Search<'_> {
    /// Takes out the oldest choice and makes the best one in its place, until none has changed.
    fn backfit(&mut self) {
        let (mut unchanged, mut replacements) = (1, 0);
        while unchanged < self.chosen.len() && replacements < MOST_REPLACEMENTS {
            let old = self.chosen.remove(0);
            self.count(old, -1.0);
            (unchanged, replacements) = match self.add_best(Some(old)) == old {
                true => (unchanged + 1, replacements),
                false => (1, replacements + 1),
            };
        }
    }

    fn count(&mut self, member: usize, sign: f64) {
        for (row, totals) in self.totals.chunks_exact_mut(self.width).enumerate() {
            self.answers[member]
                .of(row)
                .iter()
                .for_each(|&(class, amount)| totals[class as usize] += sign * f64::from(amount));
        }
    }

    /// Chooses the member that gets most weight right, or costs least. A tie goes to `incumbent`, then to the earliest.
    fn add_best(&mut self, incumbent: Option<usize>) -> usize {
        let contested = self.contested_rows();
        let others = (0..self.answers.len())
            .filter(|member| !self.chosen.contains(member) && Some(*member) != incumbent);
        let scores = Threads::for_nanoseconds(contested.len() * self.answers.len() * 5).map(
            incumbent.into_iter().chain(others),
            |member| match self.costs {
                [] => (member, self.weight_right(member, &contested)),
                _ => (member, -self.cost(member, &contested)),
            },
        );
        let best = scores
            .into_iter()
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        let (member, _) = best.expect("fewer members are asked for than there are");
        self.chosen.push(member);
        self.count(member, 1.0);
        member
    }

    /// The rows that one more member can make right or wrong, each with its leading class.
    fn contested_rows(&self) -> Vec<(usize, usize)> {
        let rows = self
            .totals
            .chunks_exact(self.width)
            .zip(self.truth)
            .enumerate();
        let contested = rows.filter_map(|(row, (totals, &truth))| {
            let own = totals.get(truth as usize)?;
            let rivals = (0..).zip(totals).filter(|&(class, _)| class != truth);
            let rival = rivals.fold(0.0, |top, (_, &total)| total.max(top));
            let is_open = (own - rival).abs() <= self.reach || !self.costs.is_empty();
            is_open.then(|| (row, arg_max(totals)))
        });
        contested.collect()
    }

    /// The weighted cost of the classes that the model would give with one more member.
    fn cost(&self, member: usize, contested: &[(usize, usize)]) -> f64 {
        let mut totals = vec![0.0; self.width];
        let costs = contested.iter().map(|&(row, _)| {
            totals.copy_from_slice(&self.totals[row * self.width..][..self.width]);
            for &(class, amount) in self.answers[member].of(row) {
                totals[class as usize] += f64::from(amount);
            }
            // The cheapest class does not depend on the scale of the shares.
            self.link.apply(&mut totals, self.width, 1.0);
            let class = decide(&totals, self.costs) as usize;
            self.weights[row] * self.costs[self.truth[row] as usize * self.width + class]
        });
        costs.sum()
    }

    fn weight_right(&self, member: usize, contested: &[(usize, usize)]) -> f64 {
        let right = contested.iter().map(|&(row, leader)| {
            let totals = &self.totals[row * self.width..];
            let mut winner = (leader as u32, totals[leader]);
            for &(class, amount) in self.answers[member].of(row) {
                let total = totals[class as usize] + f64::from(amount);
                if total > winner.1 || (total == winner.1 && class < winner.0) {
                    winner = (class, total);
                }
            }
            if winner.0 == self.truth[row] {
                self.weights[row]
            } else {
                0.0
            }
        });
        right.sum()
    }
}
