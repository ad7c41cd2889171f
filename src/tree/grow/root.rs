//! From a sample's weights to the root of its tree, in memory that the next tree reuses.

use super::Encoded;
use super::choose::NodeScratch;
use crate::data::{scale_free, scale_to_bits};
use crate::model::{Sample, Weighting};
use crate::parallel::{PASS_ROWS, Pool, Threads};
use crate::tree::split::{Histogram, HistogramScratch, HistogramSearch, Item, Marks, Responses};

/// The buffers that growing a tree needs.
#[derive(Debug, Default)]
pub struct Workspace {
    /// Room for the sampled rows, which the nodes divide among them.
    pub(super) items: Vec<Item>,
    /// The weight of every encoded row, sampled or not.
    pub(super) weights: Vec<u64>,
    pub(super) last_root: LastRoot,
    pub(super) pools: Pools,
}

#[derive(Debug, Default)]
pub(super) struct Pools {
    pub(super) nodes: Pool<NodeScratch>,
    pub(super) histograms: Pool<Histogram>,
    pub(super) search: HistogramScratch,
}

/// The last root's histogram. A round of boosting changes under half of the weights, so bringing it
/// up to date is cheaper than filling another.
#[derive(Debug, Default)]
pub(super) struct LastRoot {
    /// The data and the rows that `histogram` holds, if the last tree left one.
    holds: Option<(u64, Marks)>,
    weights: Vec<u64>,
    histogram: Histogram,
}

impl Workspace {
    /// The weight that the last tree gave each encoded row.
    pub(in crate::tree) fn weights(&self) -> &[u64] {
        &self.weights
    }

    /// Takes in a sample's weights as whole numbers, and gives the rows that have any.
    pub(super) fn load(&mut self, data: &Encoded, sample: Sample<'_>) -> Marks {
        std::mem::swap(&mut self.weights, &mut self.last_root.weights);
        self.weights.resize(data.origins.len(), 0);
        match &data.responses {
            Responses::Classes { .. }
                if sample.weighting != Weighting::Given && data.class_factors.is_none() =>
            {
                let threads = Threads::for_nanoseconds(if sample.concurrent {
                    0
                } else {
                    data.origins.len()
                });
                let parts = self
                    .weights
                    .chunks_mut(PASS_ROWS)
                    .zip(data.origins.chunks(PASS_ROWS));
                threads.map(parts, |(weights, origins)| {
                    let given = sample.weights;
                    weights
                        .iter_mut()
                        .zip(origins)
                        .for_each(|(weight, &origin)| {
                            *weight = nearest_whole(given[origin as usize])
                        });
                });
            }
            responses => {
                let plain = scale_free(sample.weights);
                let mut weights: Vec<f64> = data
                    .origins
                    .iter()
                    .map(|&origin| plain[origin as usize])
                    .collect();
                if let (Responses::Classes { of_row, .. }, Some(factors)) =
                    (responses, &data.class_factors)
                {
                    weights
                        .iter_mut()
                        .zip(of_row)
                        .for_each(|(weight, &class)| *weight *= factors[class as usize]);
                }
                let scale = scale_to_bits(weights.iter().sum(), 51);
                // However light a row is, it keeps one unit.
                let whole =
                    |&weight: &f64| nearest_whole(weight * scale).max(u64::from(weight > 0.0));
                self.weights
                    .iter_mut()
                    .zip(&weights)
                    .for_each(|(to, weight)| *to = whole(weight));
            }
        }
        let rows = Marks::where_weighted(&self.weights);
        self.items.resize(rows.count(), Item::default());
        rows
    }
}

/// For numbers from 0 to 2^52, where adding 2^52 leaves the nearest integer in the low bits.
#[inline]
fn nearest_whole(weight: f64) -> u64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    (weight + SHIFT).to_bits() - SHIFT.to_bits()
}

impl LastRoot {
    pub(super) fn forget(&mut self) {
        self.holds = None;
    }

    /// Makes `histogram` that of the root's `rows`. `items` is room for them all.
    pub(super) fn histogram(
        &mut self,
        search: &HistogramSearch<'_>,
        (data, rows): (&Encoded, &Marks),
        items: &mut [Item],
        histogram: &mut Histogram,
    ) {
        let weights = search.weights;
        let changes = if self
            .holds
            .as_ref()
            .is_some_and(|(id, held)| *id == data.id && held == rows)
        {
            let changed = Marks::where_differ(weights, &self.weights);
            let changes = &mut items[..changed.count()];
            changed.list(changes, |row| weights[row].wrapping_sub(self.weights[row]));
            &*changes
        } else {
            rows.list(items, |row| weights[row]);
            search.fill(&mut self.histogram, items, None);
            self.holds = Some((data.id, rows.clone()));
            &[]
        };
        search.update(&mut self.histogram, changes, histogram);
    }
}
