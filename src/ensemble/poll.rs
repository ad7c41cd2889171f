//! Finding each row's class, without asking members who can no longer change it.

use super::committee::{Committee, Scratch, Seat};
use crate::data::Block;
use crate::model::Scorer;

/// How often the count is looked at.
const STAGES: usize = 10;
/// A share of all weight that covers the rounding of totals and of members' probabilities.
const SLACK: f64 = 1e-6;

/// How far a poll has come.
struct Count<'a, M, R> {
    /// Each row's class totals.
    totals: Vec<f64>,
    unheard: &'a [Seat<M, R>],
    unheard_weight: f64,
    weight: f64,
}

impl<M: Scorer, R> Committee<M, R> {
    /// Writes the class that all the members together give each row.
    pub(super) fn poll(&self, block: &Block<'_>, votes: &mut [u32]) {
        let weight = self.total_weight();
        let count = Count {
            totals: vec![0.0; votes.len() * self.seats[0].member.width()],
            unheard: &self.seats,
            unheard_weight: weight,
            weight,
        };
        self.finish(count, block, votes);
    }

    /// Recurses at most once for each stage.
    fn finish(&self, mut count: Count<'_, M, R>, block: &Block<'_>, votes: &mut [u32]) {
        let first = &self.seats[0].member;
        let (width, stage) = (first.width(), self.seats.len().div_ceil(STAGES));
        let (mut scratch, mut open) = (Scratch::default(), Vec::new());
        loop {
            let (heard, unheard) = count.unheard.split_at(stage.min(count.unheard.len()));
            count.unheard = unheard;
            for seat in heard {
                seat.add(self.voting, block, &mut count.totals, &mut scratch);
                count.unheard_weight -= seat.weight;
            }
            let reach = count.unheard_weight + SLACK * count.weight;
            let remaining_cost = unheard.len() * first.row_cost();
            open.clear();
            if unheard.is_empty() {
                break;
            }
            // Copying the open rows must cost less than it spares.
            if 2.0 * reach < count.weight && remaining_cost > 4 * (block.ncols() + width) {
                let rows = count.totals.chunks_exact(width).enumerate();
                open.extend(rows.filter(|row| lead(row.1) <= reach).map(|row| row.0));
                if 5 * open.len() <= 4 * votes.len() {
                    break;
                }
            }
        }
        for (vote, totals) in votes.iter_mut().zip(count.totals.chunks_exact(width)) {
            *vote = self.link.winner(totals, count.weight);
        }
        if open.is_empty() {
            return;
        }
        let pick = |items: &[f64], width: usize| {
            let rows = open.iter().map(|&row| &items[row * width..][..width]);
            rows.collect::<Vec<_>>().concat()
        };
        count.totals = pick(&count.totals, width);
        let (cells, mut later) = (pick(block.cells(), block.ncols()), vec![0; open.len()]);
        self.finish(count, &Block::new(&cells, block.ncols()), &mut later);
        for (row, vote) in open.into_iter().zip(later) {
            votes[row] = vote;
        }
    }
}

/// How far the largest total is ahead of the next.
fn lead(totals: &[f64]) -> f64 {
    let (first, second) = totals.iter().fold((0.0, 0.0), |(first, second), &total| {
        (total.max(first), total.min(first).max(second))
    });
    first - second
}
