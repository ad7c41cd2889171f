//! Breiman's cost-complexity pruning: the nested subtrees that are best as leaves grow dearer.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::tree::Risk;
use crate::tree::graph::{Graph, Leaf, Node};
use crate::tree::verdict::Verdict;

/// Penalties this close, as a ratio, differ only by rounding: gains are on a grid of about 1e-12.
const TIED: f64 = 1.0 + 1e-9;

/// One subtree on a cost-complexity path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathStep {
    /// The least penalty per leaf at which this subtree is the best.
    pub penalty: f64,
    /// Its number of leaves.
    pub leaves: usize,
    /// How much more risk it has than the unpruned tree.
    pub added_risk: f64,
}

/// Splits that vanish together: they save `saving` of risk for `splits` more leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    saving: f64,
    splits: usize,
}

impl Link {
    fn penalty(self) -> f64 {
        self.saving / self.splits as f64
    }
}

impl Eq for Link {}

impl Ord for Link {
    fn cmp(&self, other: &Self) -> Ordering {
        self.penalty().total_cmp(&other.penalty())
    }
}

impl PartialOrd for Link {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(in crate::tree) struct ComplexityPath<'a> {
    graph: &'a Graph,
    summaries: Vec<Leaf>,
    /// The penalty from which each node is best as a leaf.
    collapse_at: Vec<f64>,
    steps: Vec<PathStep>,
}

impl<'a> ComplexityPath<'a> {
    /// Works upward. A split that is worth less per leaf than the dearest link below it takes that
    /// link with it when it goes. Merging the smaller heap into the larger keeps this near-linear.
    pub(in crate::tree) fn new(graph: &'a Graph, verdict: &Verdict, risk: Risk) -> Self {
        let summaries = graph.summaries();
        let cost = |node: usize| verdict.errors(&summaries[node]).1;
        let mut collapse_at = vec![0.0; summaries.len()];
        let mut links = vec![BinaryHeap::<Link>::new(); summaries.len()];
        for (index, node) in graph.0.iter().enumerate().rev() {
            let Node::Split(split) = node else { continue };
            let left = split.left as usize;
            let saving = match risk {
                Risk::Impurity => split.gain,
                Risk::Misclassification => {
                    let (own, below) = (cost(index), cost(left) + cost(left + 1));
                    if own > below * TIED {
                        (own - below) / summaries[0].weight
                    } else {
                        0.0
                    }
                }
            };
            let mut below = std::mem::take(&mut links[left]);
            below.append(&mut std::mem::take(&mut links[left + 1]));
            let mut link = Link { saving, splits: 1 };
            while let Some(&dearer) = below.peek().filter(|dearest| **dearest >= link) {
                link = Link {
                    saving: link.saving + dearer.saving,
                    splits: link.splits + dearer.splits,
                };
                below.pop();
            }
            collapse_at[index] = link.penalty();
            below.push(link);
            links[index] = below;
        }

        let mut steps = vec![PathStep {
            penalty: 0.0,
            leaves: graph.n_leaves(),
            added_risk: 0.0,
        }];
        for link in links.swap_remove(0).into_sorted_vec() {
            let last = steps[steps.len() - 1];
            let tied = steps.pop_if(|last| link.penalty() <= last.penalty * TIED);
            steps.push(PathStep {
                penalty: tied.map_or(link.penalty(), |tied| tied.penalty),
                leaves: last.leaves - link.splits,
                added_risk: last.added_risk + link.saving,
            });
        }
        Self {
            graph,
            summaries,
            collapse_at,
            steps,
        }
    }

    /// By rising penalty, down to the root alone.
    pub(in crate::tree) fn steps(&self) -> &[PathStep] {
        &self.steps
    }

    pub(in crate::tree) fn summaries(&self) -> &[Leaf] {
        &self.summaries
    }

    /// Whether a node is best as a leaf at this penalty.
    pub(in crate::tree) fn collapses(&self, node: usize, penalty: f64) -> bool {
        self.collapse_at[node] <= penalty * TIED
    }

    pub(super) fn at_penalty(&self, penalty: f64) -> Graph {
        self.graph
            .pruned(&self.summaries, |node| self.collapses(node, penalty))
    }

    pub(super) fn at_size(&self, leaves: usize) -> Graph {
        let step = self.steps.iter().find(|step| step.leaves <= leaves);
        self.at_penalty(step.map_or(f64::INFINITY, |step| step.penalty))
    }
}
