//! Applying a chosen split: the test that it becomes, and its children's rows and histograms.

use super::choose::{Choice, NodeScratch};
use super::grower::{Bud, Grower};
use crate::data::{Rank, RankedColumn, child_seed, with_ranks};
use crate::tree::graph::{Passing, Split, Test};
use crate::tree::split::{Cut, Histogram, Item, MissingGo};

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
            histogram,
        } = bud;
        let column = &self.data.columns[choice.cut.feature as usize];
        let (left_rows, test) = match choice.subset.as_slice() {
            [] => divide_at_threshold(column, choice.cut, items, &mut scratch.spare_items),
            subset => divide_by_subset(column, choice.cut, subset, items, &mut scratch.spare_items),
        };
        let (left, right) = items.split_at_mut(left_rows);
        let depth = depth + 1;
        let [left_histogram, right_histogram] = match histogram {
            Some(histogram) => self.inherit(histogram, [left, right], depth),
            None => [None, None],
        };
        let children = [
            Bud {
                items: left,
                depth,
                seed: child_seed(seed, 0),
                candidates: scratch.copy_of(&candidates),
                histogram: left_histogram,
            },
            Bud {
                items: right,
                depth,
                seed: child_seed(seed, 1),
                candidates,
                histogram: right_histogram,
            },
        ];
        (
            Split {
                test,
                gain: choice.gain,
                left: 0,
            },
            children,
        )
    }

    /// Histograms for the children that need them. Only the smaller child's rows are read.
    fn inherit(
        &self,
        mut parent: Histogram,
        children: [&[Item]; 2],
        depth: usize,
    ) -> [Option<Histogram>; 2] {
        let small = usize::from(children[1].len() < children[0].len());
        let needed = children.map(|items| self.is_large(items) && self.may_split(items, depth));
        let mut fresh = self.pools.histograms.take();
        if let Some(search) = self.histograms.as_ref().filter(|_| needed.contains(&true)) {
            search.fill(
                &mut fresh,
                children[small],
                needed[1 - small].then_some(&mut parent),
            );
        }
        let mut histograms = [Some(fresh), Some(parent)];
        histograms.rotate_left(small);
        for (histogram, needed) in histograms.iter_mut().zip(needed) {
            if let Some(unused) = histogram.take_if(|_| !needed) {
                self.pools.histograms.give(unused);
            }
        }
        histograms
    }
}

fn divide_at_threshold(
    column: &RankedColumn,
    cut: Cut,
    items: &mut [Item],
    spare: &mut Vec<Item>,
) -> (usize, Test) {
    // If missing rows go right, lowering every rank by 1 wraps theirs round to the top. Ranks are
    // under 2^31, so no key on the left comes near that.
    let lowered = u32::from(column.has_missing() && cut.missing == MissingGo::Right);
    let last = cut.rank - lowered;
    // Distances from the cut wrap round for the other side, so two minima find its neighbours.
    let (mut below, mut above, mut top) = (u32::MAX, u32::MAX, 0);
    let left_rows = partition(column, items, spare, |rank| {
        let key = rank.wrapping_sub(lowered);
        below = below.min(last.wrapping_sub(key));
        above = above.min(key.wrapping_sub(last + 1));
        top = top.max(key);
        key <= last
    });
    let value = |key: u32| column.values[(key + lowered) as usize];
    let threshold = match last + 1 + above {
        u32::MAX => f64::MAX,
        next => midpoint(value(last - below), value(next)),
    };
    let missing_passes = cut.missing == MissingGo::Left || (top < u32::MAX && cut.left_share > 0.5);
    (
        left_rows,
        Test {
            feature: cut.feature,
            passing: Passing::AtMost(threshold),
            missing_passes,
        },
    )
}

/// A threshold that `lower` passes and `upper` does not, even if they are adjacent floats.
fn midpoint(lower: f64, upper: f64) -> f64 {
    let middle = lower.midpoint(upper);
    if middle < upper { middle } else { lower }
}

fn divide_by_subset(
    column: &RankedColumn,
    cut: Cut,
    subset: &[u32],
    items: &mut [Item],
    spare: &mut Vec<Item>,
) -> (usize, Test) {
    let left_rows = if column.values.len() <= 8 * items.len() {
        let mut goes_left = vec![false; column.values.len()];
        subset
            .iter()
            .for_each(|&rank| goes_left[rank as usize] = true);
        partition(column, items, spare, |rank| goes_left[rank as usize])
    } else {
        partition(column, items, spare, |rank| {
            subset.binary_search(&rank).is_ok()
        })
    };
    let values = || subset.iter().map(|&rank| column.values[rank as usize]);
    let levels = values()
        .filter(|value| !value.is_nan())
        .map(|value| value as u32)
        .collect();
    let missing_passes = values().any(f64::is_nan);
    (
        left_rows,
        Test {
            feature: cut.feature,
            passing: Passing::Among(levels),
            missing_passes,
        },
    )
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
            let item = items[index];
            items[left] = item;
            spare[index - left] = item;
            left += usize::from(goes_left(ranks[item.row as usize].widen()));
        }
    });
    let right = &mut items[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}
