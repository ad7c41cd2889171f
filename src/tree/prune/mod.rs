//! Cutting a grown tree back.

mod complexity;
mod held_out;
mod pessimistic;

pub(super) use complexity::ComplexityPath;
pub use complexity::PathStep;
pub use held_out::ValidatedStep;
pub(crate) use held_out::validate_path;
pub(super) use pessimistic::Pessimism;

use super::Pruning;
use super::graph::Graph;
use super::verdict::Verdict;

/// The pruned tree, or `None` if no pruning is asked for.
pub(super) fn apply(pruning: Pruning, graph: &Graph, verdict: &Verdict) -> Option<Graph> {
    match pruning {
        Pruning::None => None,
        Pruning::Pessimistic { confidence } => {
            Some(Pessimism::new(confidence).prune(graph, verdict))
        }
        Pruning::Penalty(risk, penalty) => {
            Some(ComplexityPath::new(graph, verdict, risk).at_penalty(penalty))
        }
        Pruning::Leaves(risk, leaves) => {
            Some(ComplexityPath::new(graph, verdict, risk).at_size(leaves))
        }
    }
}
