//! From a sample's weights to the root of its tree, in memory that the next tree reuses.

use super::Encoded;
use super::choose::NodeScratch;
use crate::data::{scale_free, scale_to_bits};
use crate::model::{Sample, Weighting};
use crate::parallel::Pool;
use crate::tree::TreeModel;
use crate::tree::graph::Node;
use crate::tree::split::{Histogram, HistogramScratch, HistogramSearch, Item, Responses};

/// The buffers that growing a tree needs.
#[derive(Debug, Default)]
pub struct Workspace {
    /// The sampled rows. After growth, each leaf's rows lie together, from the leftmost leaf on.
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
    data: u64,
    weights: Vec<u64>,
    histogram: Histogram,
    changes: Vec<Item>,
}

impl Workspace {
    /// Takes in a sample's rows, with whole-numbered weights, and gives their total.
    pub(super) fn load(&mut self, data: &Encoded, sample: Sample<'_>) -> u64 {
        let origins = data.origins.iter().map(|&origin| origin as usize);
        self.weights.clear();
        match &data.responses {
            Responses::Classes { .. }
                if sample.weighting != Weighting::Given && data.class_factors.is_none() =>
            {
                self.weights
                    .extend(origins.map(|origin| sample.weights[origin] as i64 as u64));
            }
            responses => {
                let plain = scale_free(sample.weights);
                let mut weights: Vec<f64> = origins.map(|origin| plain[origin]).collect();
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
                let whole = |&weight: &f64| {
                    ((weight * scale + 0.5) as i64 as u64).max(u64::from(weight > 0.0))
                };
                self.weights.extend(weights.iter().map(whole));
            }
        }
        keep_non_zero(&mut self.items, self.weights.iter().copied());
        self.weights.iter().sum()
    }

    /// Writes the class that `tree`, just grown here, gives each training row. Returns false if it
    /// was not grown on them all.
    pub(in crate::tree) fn write_votes(
        &self,
        data: &Encoded,
        tree: &TreeModel,
        votes: &mut [u32],
    ) -> bool {
        let mut items = self.items.as_slice();
        if items.len() < votes.len() {
            return false;
        }
        for (index, _) in tree.graph().preorder() {
            if let Node::Leaf(leaf) = &tree.nodes()[index] {
                let (own, vote) = (items.split_off(..leaf.rows as usize), tree.vote_of(index));
                for item in own.expect("the leaves hold the items") {
                    votes[data.origins[item.row as usize] as usize] = vote;
                }
            }
        }
        true
    }
}

impl LastRoot {
    /// Makes `histogram` that of a root with these `items` and `weights`.
    pub(super) fn histogram(
        &mut self,
        search: &HistogramSearch<'_>,
        data: &Encoded,
        (items, weights): (&[Item], &[u64]),
        histogram: &mut Histogram,
    ) {
        let pairs = || weights.iter().zip(&self.weights);
        let same_rows = self.data == data.id
            && pairs().fold(true, |same, (new, old)| same & ((*new == 0) == (*old == 0)));
        if same_rows {
            keep_non_zero(
                &mut self.changes,
                pairs().map(|(new, old)| new.wrapping_sub(*old)),
            );
        } else {
            self.changes.clear();
            search.fill(&mut self.histogram, items, None);
        }
        search.update(&mut self.histogram, &self.changes, histogram);
        self.data = data.id;
        weights.clone_into(&mut self.weights);
    }
}

/// Makes `items` the rows whose weight is not zero, with no branch on the weights.
fn keep_non_zero(items: &mut Vec<Item>, weights: impl ExactSizeIterator<Item = u64>) {
    items.resize(weights.len(), Item::default());
    let (slots, mut count) = (items.as_mut_slice(), 0);
    for (row, weight) in weights.enumerate() {
        slots[count] = Item {
            row: row as u32,
            response: 0,
            weight,
        };
        count += usize::from(weight != 0);
    }
    items.truncate(count);
}
