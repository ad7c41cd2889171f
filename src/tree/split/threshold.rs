//! The best threshold on one feature, from a node's own rows.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::scan::{Scan, Table};
use super::statistic::{Item, Statistic};
use super::subset::SubsetSearch;
use super::{Best, Cut, MissingGo};
use crate::data::{Rank, RankedColumn, with_ranks};
use crate::simd::{self, dispatch};

/// Up to this many rows are put in order by comparing all pairs, which has no branches.
const FEW_ROWS: usize = 40;
const MOST_SLOTS: usize = 256;
/// Each refinement takes at most this fraction of the slots, so ranks run out within `DEPTHS`.
const NARROWING: usize = 8;
const DEPTHS: usize = 16;

/// The ranks of some rows, padded to whole vectors with copies of the first.
#[derive(Debug, Default)]
pub(super) struct RankList {
    padded: Vec<u32>,
    len: usize,
}

impl RankList {
    /// Makes room for `len` ranks, which the caller writes.
    #[inline(always)]
    fn reset(&mut self, len: usize) -> &mut [u32] {
        if self.padded.len() < len + 8 {
            self.padded.resize(len + 8, 0);
        }
        self.len = len;
        &mut self.padded[..len]
    }

    #[inline(always)]
    fn gather(&mut self, column: &RankedColumn, items: &[Item]) {
        let list = self.reset(items.len()).iter_mut().zip(items);
        with_ranks!(column, ranks => {
            let ranks = ranks.as_slice();
            list.for_each(|(rank, item)| *rank = ranks[item.row as usize].widen());
        });
    }

    #[inline(always)]
    pub(super) fn ranks(&self) -> &[u32] {
        &self.padded[..self.len]
    }

    /// Ranks are under 2^31, and signed comparisons are the cheap ones.
    #[inline(always)]
    fn vectors<S: Simd>(&self, simd: S) -> impl Iterator<Item = i32x8<S>> {
        let (vectors, _) = self.padded[..self.len.next_multiple_of(8)].as_chunks::<8>();
        vectors.iter().map(
            #[inline(always)]
            move |ranks| fearless_simd::u32x8::from_slice(simd, ranks).bitcast(),
        )
    }

    /// Pads the list, which is not empty, and gives its least and greatest rank.
    #[inline(always)]
    fn extent<S: Simd>(&mut self, simd: S) -> (u32, u32) {
        let first = self.padded[0];
        self.padded[self.len..][..8].fill(first);
        let [mut low, mut high] = [i32x8::splat(simd, first as i32); 2];
        for ranks in self.vectors(simd) {
            (low, high) = (low.min(ranks), high.max(ranks));
        }
        (low.reduce_min() as u32, high.reduce_max() as u32)
    }

    fn replace(&mut self, from: u32, to: u32) {
        for rank in &mut self.padded[..self.len] {
            *rank = if *rank == from { to } else { *rank };
        }
    }
}

/// The buffers of one depth of refinement.
#[derive(Debug, Default)]
struct Depth {
    table: Vec<u64>,
    scan: Scan,
    /// The rows of the slots being refined, and the lane sums to their left.
    items: Vec<Item>,
    ranks: RankList,
    base: Vec<u64>,
}

/// Rows that are neighbours on one feature, among which a cut is sought.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    node: &'a Statistic,
    feature: u32,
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
    seen: Vec<u64>,
}

impl Splitter {
    /// Offers `best` the best cut on `feature`. Returns false if the feature is constant here.
    pub(crate) fn search(
        &mut self,
        node: &Statistic,
        items: &[Item],
        (feature, column, categorical): (u32, &RankedColumn, bool),
        best: &mut Best,
    ) -> bool {
        dispatch!(simd::level(), simd => {
            self.ranks.gather(column, items);
            let (low, high) = self.ranks.extent(simd);
            if low == high || best.rules_out(feature) {
                return low != high;
            }
            if categorical {
                self.subsets.search(node, items, self.ranks.ranks(), high, feature, best);
            } else if low == 0 && column.has_missing() {
                // Missing rows take the rank just below the others, then the one just above.
                let below = self.ranks.ranks().iter().fold(high, |low, rank| low.min(rank.wrapping_sub(1)));
                for (missing, from, to) in [(MissingGo::Left, 0, below), (MissingGo::Right, below, high + 1)] {
                    self.ranks.replace(from, to);
                    let extent = self.ranks.extent(simd);
                    let (ranks, base) = (&self.ranks, &[][..]);
                    let stretch = Stretch { node, feature, missing, items, ranks, extent, base };
                    search(simd, stretch, &mut self.depths, best);
                }
            } else {
                let (missing, extent, ranks, base) = (MissingGo::Right, (low, high), &self.ranks, &[][..]);
                let stretch = Stretch { node, feature, missing, items, ranks, extent, base };
                search(simd, stretch, &mut self.depths, best);
            }
            true
        })
    }

    /// Offers `best` the best cut among `items`, which have `base` to their left and no rank missing.
    pub(super) fn refine(
        &mut self,
        node: &Statistic,
        items: &[Item],
        (feature, column, missing): (u32, &RankedColumn, MissingGo),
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
        count_lower(simd, stretch.ranks, &mut order);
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
        select(simd, stretch, (first_rank(open.start), last), depth);
        let extent = depth.ranks.extent(simd);
        if extent.0 < extent.1 {
            depth.base.clear();
            depth.base.extend(depth.scan.sums_before(node, open.start));
            let (items, ranks, base) = (&depth.items[..], &depth.ranks, &depth.base[..]);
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

/// For each rank, the number of lower ones: its place in sorted order, which equal ranks share.
#[inline(always)]
fn count_lower<S: Simd>(simd: S, list: &RankList, order: &mut [u32; FEW_ROWS]) {
    for (ranks, order) in list.vectors(simd).zip(order.as_chunks_mut::<8>().0) {
        let mut lower = i32x8::splat(simd, 0);
        for &other in list.ranks() {
            lower -= ranks.simd_gt(other as i32).to_vector();
        }
        lower
            .bitcast::<fearless_simd::u32x8<S>>()
            .store_slice(order);
    }
}

/// Copies the rows whose ranks lie from `first` to `last` into `depth`.
#[inline(always)]
fn select<S: Simd>(simd: S, stretch: Stretch<'_>, (first, last): (u32, u32), depth: &mut Depth) {
    let ranks = stretch.ranks.ranks();
    let chosen = depth.ranks.reset(ranks.len());
    depth.items.clear();
    let mut vectors = stretch.ranks.vectors(simd);
    for start in (0..ranks.len()).step_by(64) {
        let mut outside = 0;
        for (offset, ranks) in (0..64).step_by(8).zip(&mut vectors) {
            outside |=
                (ranks.simd_lt(first as i32) | ranks.simd_gt(last as i32)).to_bitmask() << offset;
        }
        let mut inside = !outside & u64::MAX >> (64 - (ranks.len() - start).min(64));
        while inside != 0 {
            let index = start + inside.trailing_zeros() as usize;
            chosen[depth.items.len()] = ranks[index];
            depth.items.push(stretch.items[index]);
            inside &= inside - 1;
        }
    }
    depth.ranks.len = depth.items.len();
}
