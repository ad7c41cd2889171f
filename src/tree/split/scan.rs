//! Scoring every cut of a table of slots.

use std::ops::Range;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::criterion::{Criterion, Cuts, ManyLanes, TwoLanes};
use super::statistic::{Impurity, Statistic};
use crate::simd::{self, dispatch};

/// Gains are rounded to this grid, about 1e-12, so that rounding errors do not break ties.
const GAIN_STEP: f64 = 1.0 / (1u64 << 40) as f64;

/// Adding this leaves no bits below the grid.
const ROUNDER: f64 = GAIN_STEP * (1u64 << 52) as f64;
/// The room after a lane of sums that are written from outside.
const SPILL: usize = 16;

#[inline(always)]
fn rounded(gain: f64) -> f64 {
    (gain + ROUNDER) - ROUNDER
}

/// Lane sums for a run of slots.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    /// Starts at the first slot of the first lane. A sum may be negative, in two's complement.
    pub(super) sums: &'a [u64],
    pub(super) stride: usize,
    pub(super) slots: usize,
    /// The lane sums to the left of the first slot; empty if there are none.
    pub(super) base: &'a [u64],
}

/// The cut after each slot of the last table scanned.
#[derive(Debug, Default)]
pub(super) struct Scan {
    /// For each lane, the sum before each slot and then after the last, repeated as padding.
    left: Vec<f64>,
    stride: usize,
    slots: usize,
    gains: Vec<f64>,
    bounds: Vec<f64>,
    top_gain: f64,
    top_bound: f64,
}

impl Scan {
    /// Scores the cuts between the slots and, if `bounded`, bounds those inside them.
    pub(super) fn run(&mut self, node: &Statistic, table: Table<'_>, bounded: bool) {
        self.accumulate(node.lanes(), table);
        self.score_all(node, bounded);
    }

    /// Scores `cuts` in any order, a multiple of four. `write` gives the sums to the left of each, lane by lane
    /// at a stride, and may write fewer than [`SPILL`] more.
    #[inline(always)]
    pub(super) fn run_on_sums(
        &mut self,
        node: &Statistic,
        cuts: usize,
        write: impl FnOnce(&mut [f64], usize),
    ) {
        self.resize(node.lanes(), cuts, SPILL);
        write(&mut self.left[1..], self.stride);
        self.score_all(node, false);
    }

    fn score_all(&mut self, node: &Statistic, bounded: bool) {
        dispatch!(simd::level(), simd => match (node.impurity, node.totals.as_slice()) {
            (Impurity::Gini, &[first, second]) => self.score(simd, node, TwoLanes([first, second]), bounded),
            (Impurity::Gini, _) => self.score(simd, node, ManyLanes::<false>::new(node), bounded),
            (Impurity::Entropy, _) => self.score(simd, node, ManyLanes::<true>::new(node), bounded),
        });
    }

    #[inline(always)]
    fn resize(&mut self, lanes: usize, slots: usize, padding: usize) {
        (self.slots, self.stride) = (slots, slots + padding);
        if self.left.len() < lanes * self.stride || self.gains.len() < self.stride {
            self.reserve(lanes);
        }
    }

    #[inline(always)]
    fn accumulate(&mut self, lanes: usize, table: Table<'_>) {
        self.resize(lanes, table.slots, 4);
        for lane in 0..lanes {
            let left = &mut self.left[lane * self.stride..][..self.stride];
            let mut sum = table.base.get(lane).map_or(0, |&base| base as i64);
            for (left, &slot) in left
                .iter_mut()
                .zip(&table.sums[lane * table.stride..][..table.slots])
            {
                *left = sum as f64;
                sum += slot as i64;
            }
            left[table.slots..][..4].fill(sum as f64);
        }
    }

    #[cold]
    fn reserve(&mut self, lanes: usize) {
        self.left
            .resize(self.left.len().max(lanes * self.stride), 0.0);
        self.gains.resize(self.gains.len().max(self.stride), 0.0);
        self.bounds.resize(self.gains.len(), 0.0);
    }

    #[inline(always)]
    fn score<S: Simd>(
        &mut self,
        simd: S,
        node: &Statistic,
        criterion: impl Criterion<S>,
        bounded: bool,
    ) {
        let (left, stride) = (self.left.as_slice(), self.stride);
        let at = |slot| Cuts {
            simd,
            sums: &left[slot..],
            stride,
        };
        let none = f64x4::splat(simd, -1.0);
        let (mut top_gain, mut top_bound) = (none, none);
        let (counts, fewest) = (node.totals.len(), node.min_rows as f64);
        let most = node.rows as f64 - fewest;
        let outputs = self
            .gains
            .chunks_exact_mut(4)
            .zip(self.bounds.chunks_exact_mut(4));
        for (slot, (gains, bounds)) in (0..self.slots).step_by(4).zip(outputs) {
            let (before, after) = (at(slot), at(slot + 1));
            let mut gain = criterion.gain(after);
            if bounded {
                let mut bound = criterion.bound(before, after);
                if node.counts_rows() {
                    // A forbidden cut at a slot's end still bounds the allowed ones inside.
                    bound = bound.max_precise(gain).max_precise(criterion.gain(before));
                    let (start, end) = (before.left(counts), after.left(counts));
                    let useful = end.simd_gt(start) & end.simd_gt(fewest) & start.simd_lt(most);
                    bound = useful.select(bound, none);
                }
                top_bound = bound.simd_gt(top_bound).select(bound, top_bound);
                bound.store_slice(bounds);
            }
            if node.counts_rows() {
                let rows = after.left(counts);
                gain = (rows.simd_ge(fewest) & rows.simd_le(most)).select(gain, none);
            }
            top_gain = gain.simd_gt(top_gain).select(gain, top_gain);
            gain.store_slice(gains);
        }
        self.top_gain = rounded(top_gain.reduce_max());
        self.top_bound = top_bound.reduce_max();
    }

    /// The first slot after which the best cut lies, and its gain, if that is at least `floor`.
    #[inline(always)]
    pub(super) fn best(&self, floor: f64) -> Option<(usize, f64)> {
        if self.top_gain < floor {
            return None;
        }
        let slot = self
            .gains
            .iter()
            .position(|&gain| rounded(gain) >= self.top_gain)?;
        Some((slot, self.top_gain))
    }

    /// As [`best`](Self::best), with a bit for every such slot, of which there are at most 128.
    pub(super) fn all_best(&self, floor: f64) -> (u128, f64) {
        let slots = if self.top_gain < floor { 0 } else { self.slots };
        let bits = dispatch!(simd::level(), simd => {
            let mut bits = 0;
            for gains in self.gains[..slots].as_chunks().0.iter().rev() {
                let gains = (f64x4::load_array(simd, *gains) + ROUNDER) - ROUNDER;
                bits = bits << 4 | u128::from(gains.simd_ge(self.top_gain).to_bitmask());
            }
            bits
        });
        (bits, self.top_gain)
    }

    /// The share of the node's weight that lies left of the cut after `slot`.
    #[inline(always)]
    pub(super) fn left_share(&self, node: &Statistic, slot: usize) -> f64 {
        let lanes = 0..node.totals.len();
        lanes
            .map(|lane| self.left[lane * self.stride + slot + 1])
            .sum::<f64>()
            / node.weight
    }

    /// The lane sums to the left of `slot`.
    #[inline(always)]
    pub(super) fn sums_before(&self, node: &Statistic, slot: usize) -> impl Iterator<Item = u64> {
        (0..node.lanes()).map(move |lane| self.left[lane * self.stride + slot] as i64 as u64)
    }

    /// The next run of at most `span` slots, from `from` on, that starts and ends with one that may
    /// hide a gain of `floor`.
    #[inline(always)]
    pub(super) fn next_open(&self, from: usize, span: usize, floor: f64) -> Option<Range<usize>> {
        if !reaches(self.top_bound, floor) {
            return None;
        }
        let bounds = &self.bounds[..self.slots];
        let start = from
            + bounds[from..]
                .iter()
                .position(|&bound| reaches(bound, floor))?;
        let window = &bounds[start..self.slots.min(start + span)];
        Some(start..start + 1 + window.iter().rposition(|&bound| reaches(bound, floor))?)
    }

    /// The slots that may hide a gain of `floor`, with their bounds.
    #[inline(always)]
    pub(super) fn open_slots(&self, floor: f64) -> impl Iterator<Item = (usize, f64)> {
        let slots = if reaches(self.top_bound, floor) {
            self.slots
        } else {
            0
        };
        let bounds = self.bounds[..slots].iter().copied().enumerate();
        bounds.filter(move |&(_, bound)| reaches(bound, floor))
    }
}

/// Whether a cut under `bound` may round to `floor`.
#[inline(always)]
pub(super) fn reaches(bound: f64, floor: f64) -> bool {
    bound >= floor - 2.0 * GAIN_STEP
}
