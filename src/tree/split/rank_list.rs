//! The ranks of a node's rows on one feature, and the vector passes over them.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};

use super::Item;
use crate::data::{Rank, RankedColumn, with_ranks};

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
    pub(super) fn gather(&mut self, column: &RankedColumn, items: &[Item]) {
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
            move |ranks| u32x8::from_slice(simd, ranks).bitcast(),
        )
    }

    /// Pads the list, which is not empty, and gives its least and greatest rank.
    #[inline(always)]
    pub(super) fn extent<S: Simd>(&mut self, simd: S) -> (u32, u32) {
        let first = self.padded[0];
        self.padded[self.len..][..8].fill(first);
        let [mut low, mut high] = [i32x8::splat(simd, first as i32); 2];
        for ranks in self.vectors(simd) {
            (low, high) = (low.min(ranks), high.max(ranks));
        }
        (low.reduce_min() as u32, high.reduce_max() as u32)
    }

    pub(super) fn replace(&mut self, from: u32, to: u32) {
        for rank in &mut self.padded[..self.len] {
            *rank = if *rank == from { to } else { *rank };
        }
    }

    /// The number of rows that have `rank`, give or take the padding.
    #[inline(always)]
    pub(super) fn rough_count<S: Simd>(&self, simd: S, rank: u32) -> usize {
        let mut count = i32x8::splat(simd, 0);
        for ranks in self.vectors(simd) {
            count -= ranks.simd_eq(rank as i32).to_vector();
        }
        count.reduce_sum() as usize
    }

    /// For each rank, the number of lower ones: its place in sorted order, which equal ranks share.
    #[inline(always)]
    pub(super) fn count_lower<S: Simd>(&self, simd: S, order: &mut [u32]) {
        for (ranks, order) in self.vectors(simd).zip(order.as_chunks_mut::<8>().0) {
            let mut lower = i32x8::splat(simd, 0);
            for &other in self.ranks() {
                lower -= ranks.simd_gt(other as i32).to_vector();
            }
            lower.bitcast::<u32x8<S>>().store_slice(order);
        }
    }

    /// Copies out the ranks from `first` to `last`, and those of `items` that have them.
    #[inline(always)]
    pub(super) fn select<S: Simd>(
        &self,
        simd: S,
        items: &[Item],
        (first, last): (u32, u32),
        to: &mut Selection,
    ) {
        let (ranks, mut vectors) = (self.ranks(), self.vectors(simd));
        if to.items.len() < ranks.len() {
            to.items.resize(ranks.len(), Item::default());
        }
        let (chosen_ranks, chosen_items, mut count) =
            (to.ranks.reset(ranks.len()), &mut to.items[..ranks.len()], 0);
        for start in (0..ranks.len()).step_by(64) {
            let mut outside = 0;
            for (offset, ranks) in (0..64).step_by(8).zip(&mut vectors) {
                outside |= (ranks.simd_lt(first as i32) | ranks.simd_gt(last as i32)).to_bitmask()
                    << offset;
            }
            let mut inside = !outside & u64::MAX >> (64 - (ranks.len() - start).min(64));
            while inside != 0 {
                let index = start + inside.trailing_zeros() as usize;
                (chosen_ranks[count], chosen_items[count]) = (ranks[index], items[index]);
                count += 1;
                inside &= inside - 1;
            }
        }
        to.ranks.len = count;
    }
}

/// Some of a node's rows, with their ranks.
#[derive(Debug, Default)]
pub(super) struct Selection {
    items: Vec<Item>,
    pub(super) ranks: RankList,
}

impl Selection {
    #[inline(always)]
    pub(super) fn items(&self) -> &[Item] {
        &self.items[..self.ranks.len]
    }
}
