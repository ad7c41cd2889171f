//! The held-out error of every subtree on a cost-complexity path.

use super::{ComplexityPath, PathStep};
use crate::data::{Targets, TrainingSet};
use crate::model::{Learner, Sample, Task};
use crate::parallel::Threads;
use crate::tree::{Content, Node, Pruning, Risk, TreeModel, TreeParams};
use crate::{Error, Result};

/// A subtree of the tree grown on all rows, with its cross-validated error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValidatedStep {
    /// The subtree.
    pub step: PathStep,
    /// The weighted mean, over held-out rows, of the cost of a mistake or of the squared error.
    pub error: f64,
    /// The standard error of that mean, from the spread of the rows' errors.
    pub standard_error: f64,
}

/// Sums of weight times error, and of weight times its square.
type Moments = [f64; 2];

/// Cross-validates the path of the tree that `params` grows. Each of `folds` lists held-out rows.
pub(crate) fn validate_path<K: Task>(
    params: &TreeParams<K>,
    data: &TrainingSet<'_>,
    folds: &[&[usize]],
    risk: Risk,
) -> Result<Vec<ValidatedStep>> {
    Pruning::Penalty(risk, 0.0).validate(K::CLASSIFIES)?;
    let encoded = params.prepare(data)?;
    let whole = params.fit_member(data, &encoded, &mut Default::default(), Sample::whole(data))?;
    let path = ComplexityPath::new(whole.graph(), whole.verdict(), risk);
    // Each subtree is the best over a range of penalties, for which the geometric mean stands.
    let middles = path
        .steps()
        .windows(2)
        .map(|pair| pair[0].penalty.sqrt() * pair[1].penalty.sqrt());
    let penalties: Vec<f64> = middles.chain([f64::INFINITY]).collect();
    let row_weights = encoded.with_class_weights(data.weights().to_vec());

    let threads = Threads::for_nanoseconds(folds.len() * data.nrows() * 100);
    let parts = threads.map_with(folds, Default::default, |workspace, held_out| {
        let mut weights = data.weights().to_vec();
        held_out.iter().for_each(|&row| weights[row] = 0.0);
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(Error::ZeroWeights);
        }
        let sample = Sample {
            weights: &weights,
            concurrent: true,
            ..Sample::whole(data)
        };
        let tree = params.fit_member(data, &encoded, workspace, sample)?;
        Ok(changes_by_penalty(
            &tree,
            risk,
            &penalties,
            (data, &row_weights),
            held_out,
        ))
    });
    let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;

    let total: f64 = folds
        .iter()
        .copied()
        .flatten()
        .map(|&row| row_weights[row])
        .sum();
    let effective_rows = row_weights.iter().sum::<f64>().powi(2)
        / row_weights
            .iter()
            .map(|weight| weight * weight)
            .sum::<f64>();
    let mut sums = [0.0; 2];
    let steps = path.steps().iter().enumerate().map(|(index, &step)| {
        parts
            .iter()
            .for_each(|changes| sums = [0, 1].map(|power| sums[power] + changes[index][power]));
        let [error, square] = sums.map(|sum| (sum / total).max(0.0));
        ValidatedStep {
            step,
            error,
            standard_error: ((square - error * error).max(0.0) / effective_rows).sqrt(),
        }
    });
    Ok(steps.collect())
}

/// How the held-out moments change from each of the rising `penalties` to the next.
///
/// A node is a leaf from its own collapse until an ancestor's, so one walk of the rows serves all.
fn changes_by_penalty(
    tree: &TreeModel,
    risk: Risk,
    penalties: &[f64],
    (data, weights): (&TrainingSet<'_>, &[f64]),
    held_out: &[usize],
) -> Vec<Moments> {
    let (verdict, nodes) = (tree.verdict(), tree.nodes());
    let path = ComplexityPath::new(tree.graph(), verdict, risk);
    let votes: Vec<u32> = path
        .summaries()
        .iter()
        .map(|leaf| verdict.vote(leaf))
        .collect();
    let mut as_leaf = vec![[0.0; 2]; nodes.len()];
    for (&row, cells) in held_out
        .iter()
        .zip(data.rows().select(held_out).outer_iter())
    {
        let mut next = Some(0);
        while let Some(node) = next {
            let error = match (data.targets(), &path.summaries()[node].content) {
                (Targets::Classes { indices, .. }, _) => verdict.cost(indices[row], votes[node]),
                (Targets::Values(values), Content::Mean(mean)) => (values[row] - mean).powi(2),
                (Targets::Values(_), _) => {
                    unreachable!("the leaves of a regression tree hold means")
                }
            };
            as_leaf[node] = [
                as_leaf[node][0] + weights[row] * error,
                as_leaf[node][1] + weights[row] * error * error,
            ];
            next = match &nodes[node] {
                Node::Split(split) => Some(
                    split.left as usize
                        + usize::from(!split.test.passes(cells[split.test.feature as usize])),
                ),
                Node::Leaf(_) => None,
            };
        }
    }

    let mut changes = vec![[0.0; 2]; penalties.len() + 1];
    let mut vanishes = vec![penalties.len(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let collapses = penalties
            .partition_point(|&penalty| !path.collapses(index, penalty))
            .min(vanishes[index]);
        if collapses < vanishes[index] {
            for power in 0..2 {
                changes[collapses][power] += as_leaf[index][power];
                changes[vanishes[index]][power] -= as_leaf[index][power];
            }
        }
        if let Node::Split(split) = node {
            vanishes[split.left as usize..][..2].fill(collapses);
        }
    }
    changes
}
