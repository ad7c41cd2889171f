//! From a sample's weights to the root of its tree, in memory that the next tree reuses.

use std::borrow::Cow;
use std::ops::Range;

use super::Encoded;
use super::choose::NodeScratch;
use crate::data::{scale_free, scale_to_bits};
use crate::memory::zeros;
use crate::model::{Sample, Weighting};
use crate::parallel::{PASS_ROWS, Pool, Threads};
use crate::tree::split::{
    Histogram, HistogramScratch, HistogramSearch, Item, Marks, Responses, class_ranges,
};

/// The buffers that growing a tree needs.
#[derive(Debug, Default)]
pub struct Workspace {
    /// Room for the sampled rows, which the nodes divide among them.
    pub(super) items: Vec<Item>,
    /// The weight of every encoded row, sampled or not.
    pub(super) weights: Vec<u64>,
    pub(super) last_root: LastRoot,
    pub(super) pools: Box<Pools>,
}

#[derive(Debug, Default)]
pub(super) struct Pools {
    pub(super) nodes: Pool<Box<NodeScratch>>,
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

/// What loading a sample found.
pub(super) struct Loaded {
    /// The rows that have any weight.
    pub(super) rows: Marks,
    /// The rows whose weight is not what it was in the last sample.
    changed: Marks,
    /// The weight of each class or, in regression, of all rows.
    pub(super) totals: Vec<u64>,
}

impl Workspace {
    /// The weight that the last tree gave each encoded row.
    pub(in crate::tree) fn weights(&self) -> &[u64] {
        &self.weights
    }

    /// Takes in a sample's weights as whole numbers.
    pub(super) fn load(&mut self, data: &Encoded, sample: Sample<'_>) -> Loaded {
        let height = data.origins.len();
        std::mem::swap(&mut self.weights, &mut self.last_root.weights);
        for weights in [&mut self.weights, &mut self.last_root.weights] {
            if weights.len() != height {
                *weights = zeros(height);
            }
        }
        let (given, former) = (whole_weights(data, sample), &self.last_root.weights);
        let ends = match &data.responses {
            Responses::Classes { ends, .. } => &ends[..],
            Responses::Values(_) => &[height as u32],
        };
        let threads = Threads::for_nanoseconds(if sample.concurrent { 0 } else { height });
        let parts = threads.map(
            self.weights.chunks_mut(PASS_ROWS).enumerate(),
            |(part, weights)| {
                let (start, given) = (part * PASS_ROWS, &*given);
                for (weight, &origin) in weights.iter_mut().zip(&data.origins[start..]) {
                    *weight = nearest_whole(given[origin as usize]);
                }
                let place = |row: usize| row.saturating_sub(start).min(weights.len());
                let total = |class: Range<usize>| {
                    weights[place(class.start)..place(class.end)].iter().sum()
                };
                Loaded {
                    rows: Marks::where_weighted(weights),
                    changed: Marks::where_differ(weights, &former[start..][..weights.len()]),
                    totals: class_ranges(ends).map(total).collect(),
                }
            },
        );
        let total = |class: usize| parts.iter().map(|part| part.totals[class]).sum();
        let rows = Marks::joined(parts.iter().map(|part| &part.rows));
        self.items.resize(rows.count(), Item::default());
        Loaded {
            rows,
            changed: Marks::joined(parts.iter().map(|part| &part.changed)),
            totals: (0..ends.len()).map(total).collect(),
        }
    }
}

/// Each training row's weight times its class's factor, on a scale where rounding loses nothing
/// that matters.
fn whole_weights<'a>(data: &Encoded, sample: Sample<'a>) -> Cow<'a, [f64]> {
    let classifies = matches!(data.responses, Responses::Classes { .. });
    if classifies && sample.weighting != Weighting::Given && data.class_factors.is_none() {
        return sample.weights.into();
    }
    let mut weights = data.with_class_weights(scale_free(sample.weights));
    let scale = scale_to_bits(weights.iter().sum(), 51);
    for weight in &mut weights {
        // However light a row is, it keeps one unit.
        *weight = (*weight * scale).max(f64::from(*weight > 0.0));
    }
    weights.into()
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

    /// Makes `histogram` that of the `loaded` rows.
    pub(super) fn histogram(
        &mut self,
        search: &HistogramSearch<'_>,
        data: &Encoded,
        loaded: &Loaded,
        histogram: &mut Histogram,
    ) {
        let holds = self.holds.as_ref();
        let changed = if holds.is_some_and(|(id, rows)| *id == data.id && *rows == loaded.rows) {
            &loaded.changed
        } else {
            search.fill(&mut self.histogram, &loaded.rows, None);
            self.holds = Some((data.id, loaded.rows.clone()));
            &Marks::none(self.weights.len())
        };
        search.update(&mut self.histogram, (changed, &self.weights), histogram);
    }
}
