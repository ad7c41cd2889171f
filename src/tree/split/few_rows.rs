//! The search of a node of few rows, on several features at once.
//!
//! There the fixed cost of a search outweighs that of its rows. So each feature takes one place of a
//! vector, and the sums to the left of each row come from comparing all pairs, with no branches.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use super::scan::Scan;
use super::statistic::{Item, Statistic};
use super::{Best, Cut, Feature, MissingGo};
use crate::data::{Rank, RankedColumn, with_ranks};
use crate::simd::{self, dispatch};

const MOST_ROWS: usize = 20;
const FEATURES: usize = 4;
/// The cuts that are summed together, which hides the latency of an addition.
const ABREAST: usize = 4;

/// Features that wait to be searched together.
#[derive(Debug, Default)]
pub(crate) struct FewRows {
    waiting: Vec<Feature>,
    /// Each row's rank on each feature.
    ranks: [[f64; FEATURES]; MOST_ROWS],
    scan: Scan,
}

impl FewRows {
    /// Takes a numeric feature, and tells whether it varies in the node. `best` has not been offered
    /// its cuts until [`finish`](Self::finish). `None` if it must be searched another way.
    #[inline]
    pub(crate) fn take(
        &mut self,
        node: &Statistic,
        items: &[Item],
        (feature, column): (Feature, &RankedColumn),
        best: &mut Best,
    ) -> Option<bool> {
        // Two rows are parted by the first feature that varies.
        if !(3..=MOST_ROWS).contains(&items.len()) {
            return None;
        }
        let (place, mut low, mut high) = (self.waiting.len() % FEATURES, u32::MAX, 0);
        with_ranks!(column, ranks => for (to, item) in self.ranks.iter_mut().zip(items) {
            let rank = ranks[item.row as usize].widen();
            (to[place], low, high) = (rank.into(), low.min(rank), high.max(rank));
        });
        if low == high {
            return Some(false);
        }
        if low == 0 && column.has_missing() {
            return None;
        }
        self.waiting.push(feature);
        if self.waiting.len() == FEATURES {
            self.finish(node, items, best);
        }
        Some(true)
    }

    /// Offers `best` the best cuts on the features that are waiting.
    pub(crate) fn finish(&mut self, node: &Statistic, items: &[Item], best: &mut Best) {
        if self.waiting.is_empty() {
            return;
        }
        let (ranks, count) = (&self.ranks, self.waiting.len());
        self.scan.run_on_sums(node, items.len() * FEATURES, |sums, stride| {
            dispatch!(simd::level(), simd => {
                let in_use = f64x4::load_array(simd, [0.0, 1.0, 2.0, 3.0]).simd_lt(count as f64);
                let mut amounts = [0.0; MOST_ROWS];
                let mut start = 0;
                for lane in 0..node.lanes() {
                    let rows = node.amounts_in(lane, items, start, &mut amounts);
                    let own = (&ranks[rows.clone()], &amounts[..]);
                    let cuts = &ranks[..items.len().next_multiple_of(ABREAST)];
                    sum_left(simd, cuts, in_use, own, sums[lane * stride..].as_chunks_mut().0);
                    start = rows.end;
                }
            });
        });
        let (mut slots, gain) = self.scan.all_best(best.floor());
        while slots != 0 {
            let slot = slots.trailing_zeros() as usize;
            slots &= slots - 1;
            let (row, place) = (slot / FEATURES, slot % FEATURES);
            best.offer(Cut {
                gain,
                feature: self.waiting[place],
                missing: MissingGo::Right,
                rank: ranks[row][place] as u32,
                left_share: self.scan.left_share(node, slot),
            });
        }
        self.waiting.clear();
    }
}

/// For each of `cuts`, writes the sum of the `amounts` of the rows whose `ranks` are no higher. It is
/// zero in the places that are not `in_use`, which so have no gain.
#[inline(always)]
fn sum_left<S: Simd>(
    simd: S,
    cuts: &[[f64; FEATURES]],
    in_use: mask64x4<S>,
    (ranks, amounts): (&[[f64; FEATURES]], &[f64]),
    sums: &mut [[f64; FEATURES]],
) {
    let (zero, none) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, -1.0));
    let groups = cuts.as_chunks::<ABREAST>().0.iter();
    for (cuts, sums) in groups.zip(sums.as_chunks_mut::<ABREAST>().0) {
        let (mut limits, mut totals) = ([none; ABREAST], [zero; ABREAST]);
        for (limit, cut) in limits.iter_mut().zip(cuts) {
            *limit = in_use.select(f64x4::load_array(simd, *cut), none);
        }
        for (ranks, &amount) in ranks.iter().zip(amounts) {
            let (ranks, amount) = (f64x4::load_array(simd, *ranks), f64x4::splat(simd, amount));
            for (total, &limit) in totals.iter_mut().zip(&limits) {
                *total += ranks.simd_le(limit).select(amount, zero);
            }
        }
        for (sums, total) in sums.iter_mut().zip(totals) {
            total.store_array(sums);
        }
    }
}
