//! Quinlan's pruning by an upper confidence limit on each leaf's training errors.

use statrs::function::erf::erfc_inv;

use crate::tree::graph::{Graph, Node};
use crate::tree::verdict::Verdict;

/// A one-sided upper confidence limit on a binomial count.
#[derive(Clone, Copy, Debug)]
pub(in crate::tree) struct Pessimism {
    confidence: f64,
    /// The standard normal deviate that is exceeded with chance `confidence`.
    deviate: f64,
}

impl Pessimism {
    pub(in crate::tree) fn new(confidence: f64) -> Self {
        let deviate = std::f64::consts::SQRT_2 * erfc_inv(2.0 * confidence);
        Self {
            confidence,
            deviate,
        }
    }

    /// The errors to fear among `cases`, given that `errors` were seen. Both may be fractions.
    ///
    /// With no errors the limit is exact. From one error on it is Wilson's, with a continuity
    /// correction, and between the two it is a straight line.
    pub(in crate::tree) fn feared_errors(self, cases: f64, errors: f64) -> f64 {
        if errors < 1.0 {
            let with_none = cases * (1.0 - self.confidence.powf(cases.recip()));
            return with_none + errors * (self.feared_errors(cases, 1.0) - with_none);
        }
        let (seen, square) = (errors + 0.5, self.deviate * self.deviate);
        if seen >= cases {
            return cases;
        }
        let spread = self.deviate * (seen * (1.0 - seen / cases) + square / 4.0).sqrt();
        cases * (seen + square / 2.0 + spread) / (cases + square)
    }

    pub(super) fn prune(self, graph: &Graph, verdict: &Verdict) -> Graph {
        let summaries = graph.summaries();
        let mut feared: Vec<f64> = summaries
            .iter()
            .map(|leaf| {
                self.feared_cost(
                    leaf.weight,
                    verdict.errors(leaf),
                    verdict.mean_cost(verdict.vote(leaf)),
                )
            })
            .collect();
        let mut collapses = vec![true; feared.len()];
        for (index, node) in graph.0.iter().enumerate().rev() {
            if let Node::Split(split) = node {
                let below = feared[split.left as usize] + feared[split.left as usize + 1];
                if below < feared[index] {
                    (feared[index], collapses[index]) = (below, false);
                }
            }
        }
        graph.pruned(&summaries, |index| collapses[index])
    }

    /// The errors that were seen cost what they cost, and the others that are feared `mean_cost` each.
    pub(in crate::tree) fn feared_cost(
        self,
        cases: f64,
        (errors, cost): (f64, f64),
        mean_cost: f64,
    ) -> f64 {
        cost + (self.feared_errors(cases, errors) - errors) * mean_cost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_are_those_of_quinlans_worked_example() {
        let rate = |cases: f64, errors| Pessimism::new(0.25).feared_errors(cases, errors) / cases;
        for (cases, errors, limit) in [
            (6.0, 0.0, 0.206),
            (9.0, 0.0, 0.143),
            (1.0, 0.0, 0.750),
            (16.0, 1.0, 0.157),
        ] {
            assert!((rate(cases, errors) - limit).abs() < 0.003, "{cases} cases");
        }
    }
}
