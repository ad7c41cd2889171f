//! The best threshold on one feature, from a node's own rows.

use fearless_simd::prelude::*;

use super::rank_list::{RankList, Selection};
use super::scan::{Scan, Table};
use super::statistic::{Item, Statistic};
use super::subset::SubsetSearch;
use super::{Best, Cut, Feature, FewRows, MissingGo};
use crate::data::RankedColumn;
use crate::simd::{self, dispatch};

/// Up to this many rows are put in order by comparing all pairs, which has no branches.
const FEW_ROWS: usize = 40;
const MOST_SLOTS: usize = 256;
/// Each refinement takes at most this fraction of the slots, so ranks run out within `DEPTHS`.
const NARROWING: usize = 8;
const DEPTHS: usize = 17;

/// The buffers of one depth of refinement.
#[derive(Debug, Default)]
struct Depth {
    table: Vec<u64>,
    scan: Scan,
    /// The rows of the slots being refined, and the lane sums to their left.
    selection: Selection,
    base: Vec<u64>,
}

/// Rows that are neighbours on one feature, among which a cut is sought.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    node: &'a Statistic,
    feature: Feature,
    missing: MissingGo,
    items: &'a [Item],
    ranks: &'a RankList,
    extent: (u32, u32),
    base: &'a [u64],
}

/// Searches one feature at a time, in buffers that it keeps.
#[derive(Debug, Default)]
pub(crate) struct Splitter {
    ranks: RankList,
    depths: [Depth; DEPTHS],
    subsets: SubsetSearch,
    pub(crate) few_rows: FewRows,
    seen: Vec<u64>,
}

impl Splitter {
    /// Offers `best` the best cut on `feature`. Returns false if the feature is constant here.
    pub(crate) fn search(
        &mut self,
        node: &Statistic,
        items: &[Item],
        (feature, column, categorical): (Feature, &RankedColumn, bool),
        best: &mut Best,
    ) -> bool {
        dispatch!(simd::level(), simd => {
            self.ranks.gather(column, items);
            let (low, high) = self.ranks.extent(simd);
            if low == high {
                return false;
            }
            if categorical {
                self.subsets.search(node, items, self.ranks.ranks(), high, feature, best);
                return true;
            }
            if low > 0 || !column.has_missing() {
                let (missing, ranks, extent) = (MissingGo::Right, &self.ranks, (low, high));
                let whole = Stretch { node, feature, missing, items, ranks, extent, base: &[] };
                search_node(simd, whole, &mut self.depths, best);
                return true;
            }
            // Missing rows take the rank just below the others, then the one just above.
            let below = self.ranks.ranks().iter().fold(high, |low, rank| low.min(rank.wrapping_sub(1)));
            for (missing, from, to) in [(MissingGo::Left, 0, below), (MissingGo::Right, below, high + 1)] {
                self.ranks.replace(from, to);
                let (extent, ranks) = (self.ranks.extent(simd), &self.ranks);
                let whole = Stretch { node, feature, missing, items, ranks, extent, base: &[] };
                search(simd, whole, &mut self.depths, best);
            }
            true
        })
    }

    /// Offers `best` the best cut among `items`, which have `base` to their left and no rank missing.
    pub(super) fn refine(
        &mut self,
        node: &Statistic,
        items: &[Item],
        (feature, column, missing): (Feature, &RankedColumn, MissingGo),
        base: &[u64],
        best: &mut Best,
    ) {
        dispatch!(simd::level(), simd => {
            self.ranks.gather(column, items);
            let extent = self.ranks.extent(simd);
            let stretch = Stretch { node, feature, missing, items, ranks: &self.ranks, extent, base };
            search(simd, stretch, &mut self.depths, best);
        });
    }

    /// The ranks on the lighter side of the last categorical cut found, rising.
    pub(crate) fn subset(&self) -> &[u32] {
        self.subsets.chosen()
    }

    /// The number of distinct values, missing included, of the feature last searched.
    pub(crate) fn distinct_ranks(&mut self) -> usize {
        let ranks = self.ranks.ranks();
        let words = ranks.iter().max().map_or(0, |&high| high as usize / 64 + 1);
        if self.seen.len() < words {
            self.seen.resize(words, 0);
        }
        let mut count = 0;
        for &rank in ranks {
            let word = &mut self.seen[rank as usize / 64];
            count += (!*word >> (rank % 64) & 1) as usize;
            *word |= 1 << (rank % 64);
        }
        if words < ranks.len() {
            self.seen[..words].fill(0);
        } else {
            ranks
                .iter()
                .for_each(|&rank| self.seen[rank as usize / 64] = 0);
        }
        count
    }
}

/// Searches all of a node's rows. If most have the least value, as in a sparse column, only the
/// others are summed: the node's totals give the rest.
#[inline(always)]
fn search_node<S: Simd>(simd: S, whole: Stretch<'_>, depths: &mut [Depth], best: &mut Best) {
    let Stretch {
        node,
        feature,
        missing,
        items,
        extent: (low, high),
        ..
    } = whole;
    if items.len() <= FEW_ROWS || 3 * whole.ranks.rough_count(simd, low) < 2 * items.len() {
        return search(simd, whole, depths, best);
    }
    let (depth, deeper) = depths.split_first_mut().expect("there are depths");
    whole
        .ranks
        .select(simd, items, (low + 1, high), &mut depth.selection);
    let extent = depth.selection.ranks.extent(simd);
    let (items, ranks) = (depth.selection.items(), &depth.selection.ranks);
    node.tabulate(&mut depth.table, 1, items, ranks.ranks(), |_| 0);
    depth.base.clear();
    depth.base.extend(
        node.lane_totals()
            .zip(&depth.table)
            .map(|(all, others)| all - others),
    );
    depth.scan.run(
        node,
        Table {
            sums: &depth.base,
            stride: 1,
            slots: 1,
            base: &[],
        },
        false,
    );
    if let Some((_, gain)) = depth.scan.best(best.floor()) {
        best.offer(Cut {
            gain,
            feature,
            missing,
            rank: low,
            left_share: depth.scan.left_share(node, 0),
        });
    }
    if extent.0 < extent.1 {
        search(
            simd,
            Stretch {
                items,
                ranks,
                extent,
                base: &depth.base,
                ..whole
            },
            deeper,
            best,
        );
    }
}

/// Recurses on the range of ranks, not on the tree.
fn search<S: Simd>(simd: S, stretch: Stretch<'_>, depths: &mut [Depth], best: &mut Best) {
    simd.vectorize(
        #[inline(always)]
        || search_inline(simd, stretch, depths, best),
    );
}

#[inline(always)]
fn search_inline<S: Simd>(simd: S, stretch: Stretch<'_>, depths: &mut [Depth], best: &mut Best) {
    let Stretch {
        node,
        feature,
        missing,
        items,
        extent: (low, high),
        base,
        ..
    } = stretch;
    let (depth, deeper) = depths
        .split_first_mut()
        .expect("every depth narrows the ranks");
    let (ranks, spread) = (stretch.ranks.ranks(), high - low);
    let by_order = items.len() <= FEW_ROWS && spread as usize >= items.len();
    let mut order = [0; FEW_ROWS];
    let (shift, slots) = if by_order {
        stretch.ranks.count_lower(simd, &mut order);
        node.tabulate(&mut depth.table, items.len(), items, &order, |place| place);
        (0, items.len())
    } else {
        let shift = slot_shift(items.len(), spread);
        let slots = (spread >> shift) as usize + 1;
        node.tabulate(&mut depth.table, slots, items, ranks, |rank| {
            (rank - low) >> shift
        });
        (shift, slots)
    };
    let first_rank = |slot: usize| low + ((slot as u32) << shift);
    let table = Table {
        sums: &depth.table,
        stride: slots,
        slots,
        base,
    };
    depth.scan.run(node, table, shift > 0);
    if let Some((slot, gain)) = depth.scan.best(best.floor()) {
        let rank = match by_order.then(|| order.iter().position(|&place| place == slot as u32)) {
            Some(index) => ranks[index.expect("an empty slot ties with the one before")],
            None => high.min(first_rank(slot + 1) - 1),
        };
        let left_share = depth.scan.left_share(node, slot);
        best.offer(Cut {
            gain,
            feature,
            missing,
            rank,
            left_share,
        });
    }

    let mut from = 0;
    while let Some(open) = depth
        .scan
        .next_open(from, slots.div_ceil(NARROWING), best.floor())
    {
        from = open.end;
        let last = high.min(first_rank(open.end) - 1);
        stretch.ranks.select(
            simd,
            items,
            (first_rank(open.start), last),
            &mut depth.selection,
        );
        let extent = depth.selection.ranks.extent(simd);
        if extent.0 < extent.1 {
            depth.base.clear();
            depth.base.extend(depth.scan.sums_before(node, open.start));
            let (items, ranks, base) = (
                depth.selection.items(),
                &depth.selection.ranks,
                &depth.base[..],
            );
            search(
                simd,
                Stretch {
                    items,
                    ranks,
                    extent,
                    base,
                    ..stretch
                },
                deeper,
                best,
            );
        }
    }
}

/// How many low bits of a rank to drop. A slot costs about as much as a row, so there are several
/// times fewer slots than rows, unless one slot for each rank is cheap and spares the bounds.
#[inline(always)]
fn slot_shift(rows: usize, spread: u32) -> u32 {
    if (spread as usize) < rows.min(2 * MOST_SLOTS) {
        return 0;
    }
    let slots = (rows / 3).clamp(2 * NARROWING, MOST_SLOTS) as u32;
    u32::BITS - (spread / slots).leading_zeros()
}
