//! The exact search for a node's best split.
//!
//! Every search has one shape. Rows are added into *slots* that are ordered by a feature, with one
//! *lane* of sums for each class, and a [`Scan`](scan::Scan) scores the cut after each slot. Where
//! a slot spans several values, the scan also bounds the cuts inside it, and only the slots whose
//! bound reaches the best gain so far are searched again, more finely.

mod buckets;
mod criterion;
mod few_rows;
mod gain_ratio;
mod histogram;
mod marks;
mod rank_list;
mod refine;
mod scan;
mod statistic;
mod subset;
mod threshold;

use std::sync::atomic::{AtomicU64, Ordering};

pub(super) use buckets::Buckets;
pub(super) use few_rows::FewRows;
pub(super) use gain_ratio::{Rating, best_by_ratio};
pub(super) use histogram::{Histogram, HistogramScratch, HistogramSearch};
pub(super) use marks::{Marks, Neighbours, RankTest};
pub(super) use statistic::{Impurity, Item, Responses, Statistic, class_ranges, class_runs};
pub(super) use threshold::Splitter;

/// Where the rows that lack a feature go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MissingGo {
    Right,
    Left,
}

/// A column, as one node tries it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub(super) index: u32,
    /// Ties go to the lower turn. That is the index, unless features are drawn: then the order of the
    /// draw decides, or the first columns would win most small nodes and seem to matter more.
    pub(super) turn: u32,
}

impl Feature {
    pub(super) fn in_order(index: u32) -> Self {
        Self { index, turn: index }
    }
}

/// A candidate split.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    /// The share of the node's impurity that it removes, rounded so that equal gains compare equal.
    pub(super) gain: f64,
    pub(super) feature: Feature,
    pub(super) missing: MissingGo,
    /// Ranks up to this one go left. A categorical cut is found again when it is applied.
    pub(super) rank: u32,
    /// The share of the node's weight that goes left.
    pub(super) left_share: f64,
}

/// The best cut so far. The order is total, so the winner does not depend on the order of offers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Best(pub(super) Option<Cut>);

impl Best {
    /// The gain that a cut needs if it is to have a chance.
    #[inline(always)]
    fn floor(&self) -> f64 {
        self.0.map_or(0.0, |cut| cut.gain)
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, cut: Cut) {
        let place = |cut: &Cut| (cut.feature.turn, cut.missing, cut.rank);
        let wins = self.0.is_none_or(|best| {
            cut.gain > best.gain || (cut.gain == best.gain && place(&cut) < place(&best))
        });
        if wins {
            self.0 = Some(cut);
        }
    }

    /// Whether it leaves no impurity, so that no feature of a later turn can win.
    #[inline(always)]
    pub(super) fn is_perfect(&self) -> bool {
        self.floor() >= 1.0
    }
}

impl FromIterator<Best> for Best {
    fn from_iter<I: IntoIterator<Item = Best>>(parts: I) -> Self {
        let mut best = Self::default();
        parts
            .into_iter()
            .filter_map(|part| part.0)
            .for_each(|cut| best.offer(cut));
        best
    }
}

/// The best gain that any thread has found in a node. It only spares work: every cut that ties with
/// the winner reaches it, whenever it is read.
#[derive(Default)]
#[repr(align(128))]
struct Floor(AtomicU64);

impl Floor {
    #[inline(always)]
    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    fn raise(&self, best: &Best) {
        if best.floor() > self.get() {
            // Gains are not negative, so their bits sort as they do.
            self.0.fetch_max(best.floor().to_bits(), Ordering::Relaxed);
        }
    }
}
