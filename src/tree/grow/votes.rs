//! Applying a fitted tree's tests to its training rows, from their ranks.

use super::Encoded;
use crate::data::{Rank, with_ranks};
use crate::parallel::{PASS_ROWS, Threads};
use crate::tree::split::{Marks, RankTest, Responses, class_ranges};
use crate::tree::{Node, Passing, Test, TreeModel};

impl Encoded {
    /// Each split is a pass over all rows, so past this many nodes walking each row is quicker.
    pub(in crate::tree) const MOST_NODES_TO_SIFT: usize = 255;

    /// Takes out of `rows` those that pass a test learned from this data, and gives them.
    pub(in crate::tree) fn split_off_passing(&self, rows: &mut Marks, test: &Test) -> Marks {
        let column = &self.columns[test.feature as usize];
        let Passing::AtMost(threshold) = test.passing else {
            let passes: Vec<bool> = column
                .values
                .iter()
                .map(|&value| test.passes(value))
                .collect();
            return with_ranks!(column, ranks => rows.split_off_where(|row| passes[ranks[row].widen() as usize]));
        };
        let lowered = u32::from(column.has_missing() && !test.missing_passes);
        let passing = column
            .values
            .partition_point(|&value| value.is_nan() || value <= threshold)
            as u32;
        rows.split_off_left(
            column,
            RankTest {
                lowered,
                last: passing - 1 - lowered,
            },
        )
        .0
    }

    /// Writes the class that `tree`, grown on this data, gives each training row.
    pub(in crate::tree) fn write_votes(&self, tree: &TreeModel, votes: &mut [u32]) {
        let (mut stack, mut leaves) = (vec![(0, Marks::all(votes.len()))], Vec::new());
        while let Some((index, mut rows)) = stack.pop() {
            match &tree.nodes()[index] {
                Node::Leaf(leaf) => leaves.push((leaf.rows, tree.vote_of(index), rows)),
                Node::Split(split) => {
                    let left = self.split_off_passing(&mut rows, &split.test);
                    stack.extend([(split.left as usize, left), (split.left as usize + 1, rows)]);
                }
            }
        }
        let usual = leaves
            .iter()
            .max_by_key(|leaf| leaf.0)
            .map_or(0, |leaf| leaf.1);
        leaves.retain(|leaf| leaf.1 != usual);
        let Responses::Classes { ends, .. } = &self.responses else {
            return votes.fill(usual);
        };
        let threads = Threads::for_nanoseconds(votes.len());
        threads.map(votes.chunks_mut(PASS_ROWS).enumerate(), |(part, votes)| {
            votes.fill(usual);
            let start = part * PASS_ROWS;
            for class in class_ranges(ends) {
                // Within a class the rows keep their order, so those of this part are a run.
                let place = |row: usize| {
                    class.start
                        + self.origins[class.clone()]
                            .partition_point(|&origin| (origin as usize) < row)
                };
                let (run, origins) = (place(start)..place(start + votes.len()), &self.origins[..]);
                for &(_, vote, ref rows) in &leaves {
                    rows.for_each_in(run.clone(), |row| {
                        votes[origins[row] as usize - start] = vote
                    });
                }
            }
        });
    }
}
