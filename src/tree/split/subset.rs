//! The best subset of a categorical feature's levels.

use super::scan::{Scan, Table};
use super::statistic::{Item, Statistic};
use super::{Best, Cut, Feature, MissingGo};

/// Up to this many levels in a node, every subset is tried.
const FEW_LEVELS: usize = 8;
/// With more levels, they are ordered by the share of each of this many heaviest classes in turn.
const MOST_ORDERS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct SubsetSearch {
    /// The rank that each slot of `table` stands for.
    slot_ranks: Vec<u32>,
    table: Vec<u64>,
    /// The slots that hold rows, with their weights.
    levels: Vec<(usize, f64)>,
    /// A walk through subsets: each step moves one slot across, to the left if the flag is set.
    walk: Vec<(usize, bool)>,
    steps: Vec<u64>,
    scan: Scan,
    /// Whether each slot is on the left in the best subset so far.
    on_left: Vec<bool>,
    chosen: Vec<u32>,
}

impl SubsetSearch {
    /// Offers `best` the best subset found. It is exact for few levels and, by Breiman's theorem,
    /// for any number of levels on two lanes with no row limit.
    pub(super) fn search(
        &mut self,
        node: &Statistic,
        items: &[Item],
        ranks: &[u32],
        top_rank: u32,
        feature: Feature,
        best: &mut Best,
    ) {
        self.tabulate(node, items, ranks, top_rank);
        let (width, lanes) = (self.slot_ranks.len(), node.totals.len());
        let mut found = None;
        if self.levels.len() <= FEW_LEVELS && (lanes > 2 || node.counts_rows()) {
            // A Gray code reaches every subset that leaves the last level on the right.
            self.walk.clear();
            self.walk
                .extend((1..1usize << (self.levels.len() - 1)).map(|step| {
                    let level = step.trailing_zeros();
                    (
                        self.levels[level as usize].0,
                        (step ^ step >> 1) >> level & 1 == 1,
                    )
                }));
            self.follow_walk(node, &mut found);
        } else {
            let mut heaviest: Vec<usize> = (0..lanes).collect();
            heaviest.sort_by(|&a, &b| node.totals[b].total_cmp(&node.totals[a]));
            for lane in heaviest
                .into_iter()
                .take(if lanes == 2 { 1 } else { MOST_ORDERS })
            {
                let share = |&(slot, weight): &(usize, f64)| {
                    self.table[lane * width + slot] as f64 / weight
                };
                self.levels.sort_by(|a, b| share(a).total_cmp(&share(b)));
                self.walk.clear();
                self.walk
                    .extend(self.levels.iter().map(|&(slot, _)| (slot, true)));
                self.follow_walk(node, &mut found);
            }
        }
        let Some((gain, left_share)) = found else {
            return;
        };
        let lighter = self
            .levels
            .iter()
            .filter(|&&(slot, _)| self.on_left[slot] == (left_share <= 0.5));
        self.chosen.clear();
        self.chosen
            .extend(lighter.map(|&(slot, _)| self.slot_ranks[slot]));
        self.chosen.sort_unstable();
        best.offer(Cut {
            gain,
            feature,
            missing: MissingGo::Right,
            rank: 0,
            left_share,
        });
    }

    pub(super) fn chosen(&self) -> &[u32] {
        &self.chosen
    }

    fn tabulate(&mut self, node: &Statistic, items: &[Item], ranks: &[u32], top_rank: u32) {
        let (slot_ranks, table) = (&mut self.slot_ranks, &mut self.table);
        slot_ranks.clear();
        if (top_rank as usize) < 8 * items.len() {
            slot_ranks.extend(0..=top_rank);
            node.tabulate(table, slot_ranks.len(), items, ranks, |rank| rank);
        } else {
            slot_ranks.extend(ranks);
            slot_ranks.sort_unstable();
            slot_ranks.dedup();
            let slot_of = |rank| slot_ranks.partition_point(|&lower| lower < rank) as u32;
            node.tabulate(table, slot_ranks.len(), items, ranks, slot_of);
        }
        let width = slot_ranks.len();
        let weight = |slot| {
            (0..node.totals.len())
                .map(|lane| table[lane * width + slot])
                .sum::<u64>()
        };
        self.levels.clear();
        self.levels.extend(
            (0..width)
                .map(|slot| (slot, weight(slot) as f64))
                .filter(|level| level.1 > 0.0),
        );
    }

    /// Scores each subset on the walk, and keeps the best if it beats `found`: a gain and left share.
    fn follow_walk(&mut self, node: &Statistic, found: &mut Option<(f64, f64)>) {
        let (width, slots) = (self.slot_ranks.len(), self.walk.len());
        self.steps.clear();
        for sums in self.table.chunks_exact(width) {
            let step = |&(slot, to_left): &(usize, bool)| {
                if to_left {
                    sums[slot]
                } else {
                    sums[slot].wrapping_neg()
                }
            };
            self.steps.extend(self.walk.iter().map(step));
        }
        let table = Table {
            sums: &self.steps,
            stride: slots,
            slots,
            base: &[],
        };
        self.scan.run(node, table, false);
        if let Some((last, gain)) = self
            .scan
            .best(found.map_or(0.0, |(gain, _)| gain.next_up()))
        {
            *found = Some((gain, self.scan.left_share(node, last)));
            self.on_left.clear();
            self.on_left.resize(width, false);
            self.walk[..=last]
                .iter()
                .for_each(|&(slot, to_left)| self.on_left[slot] = to_left);
        }
    }
}
