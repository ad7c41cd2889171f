//! Applying a chosen split: the test that it becomes, and its children's rows and histograms.

use super::choose::{Choice, NodeScratch};
use super::grower::{Bud, Grower, Marked};
use crate::data::{Rank, RankedColumn, child_seed, with_ranks};
use crate::tree::graph::{Passing, Split, Test};
use crate::tree::split::{Cut, HistogramSearch, Item, Marks, MissingGo, Neighbours, RankTest};

impl Grower<'_> {
    pub(super) fn divide<'b>(
        &self,
        bud: Bud<'b>,
        choice: Choice,
        scratch: &mut NodeScratch,
    ) -> (Split, [Bud<'b>; 2]) {
        let Bud {
            items,
            depth,
            seed,
            candidates,
            mut marked,
        } = bud;
        let (cut, spare) = (choice.cut, &mut scratch.spare_items);
        let column = &self.data.columns[cut.feature.index as usize];
        let rows = marked.as_mut().map(|marked| &mut marked.rows);
        let (test, left_count, left_rows) = if choice.subset.is_empty() {
            let lowered = u32::from(column.has_missing() && cut.missing == MissingGo::Right);
            let ranks = RankTest {
                lowered,
                last: cut.rank - lowered,
            };
            let (neighbours, left_count, left_rows) = match rows
                .map(|rows| rows.split_off_left(column, ranks))
            {
                Some((left, neighbours)) => (neighbours, left.count(), Some(left)),
                None => {
                    let (neighbours, count) = partition_at_threshold(column, ranks, items, spare);
                    (neighbours, count, None)
                }
            };
            (
                threshold_test(column, cut, lowered, neighbours),
                left_count,
                left_rows,
            )
        } else {
            let test = subset_test(column, cut, &choice.subset);
            match rows.map(|rows| self.data.split_off_passing(rows, &test)) {
                Some(left) => (test, left.count(), Some(left)),
                None => (
                    test,
                    partition_by_subset(column, &choice.subset, items, spare),
                    None,
                ),
            }
        };

        let (left, right) = items.split_at_mut(left_count);
        let child = |items, side, candidates| Bud {
            items,
            depth: depth + 1,
            seed: child_seed(seed, side),
            candidates,
            marked: None,
        };
        let mut children = [
            child(left, 0, scratch.copy_of(&candidates)),
            child(right, 1, candidates),
        ];
        if let (Some(search), Some(parent), Some(left_rows)) = (&self.histograms, marked, left_rows)
        {
            self.inherit(search, parent, left_rows, &mut children);
        }
        (
            Split {
                test,
                gain: choice.gain,
                left: 0,
            },
            children,
        )
    }

    /// Hands down a marked node, whose rows are by now those of its right child. Only the smaller
    /// child's rows are read, unless the larger is too small to stay marked.
    fn inherit(
        &self,
        search: &HistogramSearch<'_>,
        mut larger: Box<Marked>,
        mut rows: Marks,
        [left, right]: &mut [Bud<'_>; 2],
    ) {
        let (small, large) = if left.items.len() <= right.items.len() {
            (left, right)
        } else {
            std::mem::swap(&mut rows, &mut larger.rows);
            (right, left)
        };
        let class_weights = search.class_weights(&rows);
        for (all, part) in larger.class_weights.iter_mut().zip(&class_weights) {
            *all -= part;
        }
        small.marked = Some(Box::new(Marked {
            rows,
            class_weights,
            histogram: self.pools.histograms.take(),
        }));
        large.marked = Some(larger);

        let searched =
            [&*small, &*large].map(|child| self.is_large(child.items) && self.may_split(child));
        if let (Some(smaller), Some(larger), true) = (
            &mut small.marked,
            &mut large.marked,
            searched.contains(&true),
        ) {
            search.fill(
                &mut smaller.histogram,
                &smaller.rows,
                searched[1].then_some(&mut larger.histogram),
            );
        }
        // Small nodes wait for all the large ones, and must not hold histograms meanwhile.
        for child in [small, large] {
            if let Some(marked) = child.marked.take_if(|_| !self.is_large(child.items)) {
                marked.rows.list(child.items, self.weights);
                self.pools.histograms.give(marked.histogram);
            }
        }
    }
}

fn threshold_test(column: &RankedColumn, cut: Cut, lowered: u32, neighbours: Neighbours) -> Test {
    let value = |key: u32| column.values[(key + lowered) as usize];
    let threshold = neighbours.above.map_or(f64::MAX, |above| {
        // Between adjacent floats the midpoint may round up to the value that must fail.
        let (lower, upper) = (value(neighbours.below), value(above));
        Some(lower.midpoint(upper))
            .filter(|&middle| middle < upper)
            .unwrap_or(lower)
    });
    let missing_passes =
        cut.missing == MissingGo::Left || (!neighbours.missing_went_right && cut.left_share > 0.5);
    Test {
        feature: cut.feature.index,
        passing: Passing::AtMost(threshold),
        missing_passes,
        saw_missing: column.has_missing(),
    }
}

fn subset_test(column: &RankedColumn, cut: Cut, subset: &[u32]) -> Test {
    let values = || subset.iter().map(|&rank| column.values[rank as usize]);
    let levels = values()
        .filter(|value| !value.is_nan())
        .map(|value| value as u32)
        .collect();
    Test {
        feature: cut.feature.index,
        passing: Passing::Among(levels),
        missing_passes: values().any(f64::is_nan),
        saw_missing: column.has_missing(),
    }
}

fn partition_at_threshold(
    column: &RankedColumn,
    test: RankTest,
    items: &mut [Item],
    spare: &mut Vec<Item>,
) -> (Neighbours, usize) {
    // Counted up from the cut, the keys on the right come first and those on the left last.
    let first_right = test.last + 1 + test.lowered;
    let (mut least, mut most) = (u32::MAX, 0);
    let count = partition(column, items, spare, |rank| {
        let key = rank.wrapping_sub(test.lowered);
        let distance = key.wrapping_sub(test.last + 1);
        (least, most) = (least.min(distance), most.max(distance));
        key <= test.last
    });
    let is_missing =
        |item: &Item| with_ranks!(column, ranks => ranks[item.row as usize].widen() < first_right);
    let neighbours = Neighbours {
        below: most.wrapping_add(test.last + 1),
        above: Some(least + test.last + 1).filter(|&key| key < u32::MAX),
        missing_went_right: test.lowered == 1 && items[count..].iter().any(is_missing),
    };
    (neighbours, count)
}

fn partition_by_subset(
    column: &RankedColumn,
    subset: &[u32],
    items: &mut [Item],
    spare: &mut Vec<Item>,
) -> usize {
    if column.values.len() > 8 * items.len() {
        return partition(column, items, spare, |rank| {
            subset.binary_search(&rank).is_ok()
        });
    }
    let mut goes_left = vec![false; column.values.len()];
    subset
        .iter()
        .for_each(|&rank| goes_left[rank as usize] = true);
    partition(column, items, spare, |rank| goes_left[rank as usize])
}

/// Moves the items whose rank `goes_left` to the front, keeping the order on each side, and counts
/// them. Each item is written to both sides, as a branch would be mispredicted half the time.
#[inline(always)]
fn partition(
    column: &RankedColumn,
    items: &mut [Item],
    spare: &mut Vec<Item>,
    mut goes_left: impl FnMut(u32) -> bool,
) -> usize {
    if spare.len() < items.len() {
        spare.resize(items.len(), Item::default());
    }
    let (spare, mut left) = (&mut spare[..items.len()], 0);
    with_ranks!(column, ranks => {
        let ranks = ranks.as_slice();
        for index in 0..items.len() {
            let rank = ranks[items[index].row as usize].widen();
            spare[index - left] = items[index];
            items[left] = items[index];
            left += usize::from(goes_left(rank));
        }
    });
    let right = &mut items[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}
