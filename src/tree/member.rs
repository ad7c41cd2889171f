//! A fitted tree with no label type: the member of an ensemble, and the inside of a lone tree.

use std::ops::Range;

use super::graph::{Content, Graph, Node};
use super::verdict::Verdict;
use super::walk::Walker;
use crate::Result;
use crate::data::{Block, Missing};
use crate::error::check_model;
use crate::model::Scorer;

/// A fitted tree, whose classes are indices.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Saved")
)]
pub struct TreeModel {
    graph: Graph,
    verdict: Verdict,
    #[cfg_attr(feature = "serde", serde(skip))]
    walker: Walker,
    /// Each leaf's part of `outputs`; empty if its vote has probability 1.
    #[cfg_attr(feature = "serde", serde(skip))]
    outcomes: Vec<Range<u32>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    outputs: Vec<(u32, f64)>,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    graph: Graph,
    verdict: Verdict,
}

#[cfg(feature = "serde")]
impl TryFrom<Saved> for TreeModel {
    type Error = crate::Error;

    fn try_from(Saved { graph, verdict }: Saved) -> Result<Self> {
        verdict.validate()?;
        graph.validate(verdict.width)?;
        Ok(Self::new(graph, verdict))
    }
}

impl PartialEq for TreeModel {
    fn eq(&self, other: &Self) -> bool {
        self.graph == other.graph && self.verdict == other.verdict
    }
}

impl TreeModel {
    pub(super) fn new(mut graph: Graph, verdict: Verdict) -> Self {
        graph.0.shrink_to_fit();
        let (mut outcomes, mut outputs) = (vec![0..0; graph.0.len()], Vec::new());
        let walker = Walker::new(&graph, |index, leaf| match leaf.content {
            Content::Pure(class) if verdict.smoothing.is_empty() => class,
            _ => {
                let start = outputs.len() as u32;
                let vote = verdict.push_outputs(leaf, &mut outputs);
                outcomes[index] = start..outputs.len() as u32;
                vote
            }
        });
        Self {
            walker,
            graph,
            verdict,
            outcomes,
            outputs,
        }
    }

    /// The nodes. The root comes first, and children come after their parent.
    pub fn nodes(&self) -> &[Node] {
        &self.graph.0
    }

    /// The number of leaves.
    pub fn n_leaves(&self) -> usize {
        self.graph.n_leaves()
    }

    /// The most splits on the way to a leaf.
    pub fn depth(&self) -> usize {
        self.graph
            .preorder()
            .map(|(_, depth)| depth)
            .max()
            .unwrap_or(0)
    }

    /// Each feature's share of the impurity that the splits remove; all zero if they remove none.
    pub(crate) fn importances(&self, n_features: usize) -> Vec<f64> {
        let mut gains = vec![0.0; n_features];
        for split in self.graph.splits() {
            gains[split.test.feature as usize] += split.gain;
        }
        shares_of(gains)
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(super) fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The most probable class of a leaf.
    #[inline]
    pub(super) fn vote_of(&self, leaf: usize) -> u32 {
        self.walker.vote_of(leaf)
    }

    /// Writes the node number of each row's leaf.
    pub(super) fn find_leaves(&self, block: &Block<'_>, leaves: &mut [u32]) {
        self.walker
            .find_leaves(&self.graph, block, leaves, |leaf| leaf);
    }
}

/// Each amount over their sum, or zeros if that is zero.
pub(crate) fn shares_of(mut amounts: Vec<f64>) -> Vec<f64> {
    let total = amounts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    amounts.iter_mut().for_each(|amount| *amount /= total);
    amounts
}

impl Scorer for TreeModel {
    #[inline]
    fn width(&self) -> usize {
        self.verdict.width
    }

    #[inline]
    fn missing(&self) -> Missing {
        Missing::Allowed
    }

    fn row_cost(&self) -> usize {
        1 + 2 * self.outcomes.len().ilog2() as usize
    }

    /// A large tree is worth keeping in the cache for many rows, even if they do not fit there.
    fn block_rows(&self) -> usize {
        let (nodes, cached_rows) = (self.outcomes.len(), (1 << 15) / self.walker.columns());
        nodes.min(cached_rows.max(nodes / 4)).clamp(256, 1 << 16)
    }

    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]) {
        let (mut few, mut many) = ([0; 8], Vec::new());
        let leaves = few.get_mut(..block.nrows()).unwrap_or_else(|| {
            many.resize(block.nrows(), 0);
            &mut many
        });
        self.find_leaves(block, leaves);
        for (row, &leaf) in leaves.iter().enumerate() {
            let totals = &mut totals[row * self.verdict.width..];
            // If all leaves are pure, there is no need to read more memory.
            let outputs = if self.outputs.is_empty() {
                &(0..0)
            } else {
                &self.outcomes[leaf as usize]
            };
            if outputs.is_empty() {
                totals[self.vote_of(leaf as usize) as usize] += 1.0;
            } else {
                for &(output, value) in &self.outputs[outputs.start as usize..outputs.end as usize]
                {
                    totals[output as usize] += value;
                }
            }
        }
    }

    #[inline]
    fn vote(&self, block: &Block<'_>, votes: &mut [u32]) {
        self.walker.find_leaves(&self.graph, block, votes, |leaf| {
            self.vote_of(leaf as usize)
        });
    }

    fn costs(&self) -> &[f64] {
        &self.verdict.costs
    }

    fn validate(&self, n_features: usize) -> Result<()> {
        check_model(
            self.walker.columns() <= n_features,
            "a tree tests a feature that it lacks",
        )
    }
}
