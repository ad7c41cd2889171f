//! From a tree's paths to few, short rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Condition, Rule, RuleList};
use crate::parallel::Threads;
use crate::tree::grow::Encoded;
use crate::tree::prune::Pessimism;
use crate::tree::split::Marks;
use crate::tree::verdict::Verdict;
use crate::tree::{Content, Leaf, Node, Passing, Test, TreeModel};

/// Leaves that are simplified together, which bounds the row sets that are alive at once.
const BATCH: usize = 128;

/// A condition, and the sampled rows for which it holds.
#[derive(Clone)]
struct Clause<'a> {
    test: &'a Test,
    passes: bool,
    rows: Arc<Marks>,
}

impl Clause<'_> {
    /// Whether it follows from `later`, which lies below it on a path and so is the tighter bound,
    /// unless it asks only whether the value is present.
    fn follows_from(&self, later: &Self) -> bool {
        let admits_missing = |clause: &Self| clause.test.missing_passes == clause.passes;
        matches!(self.test.passing, Passing::AtMost(_))
            && later.test.passing != Passing::AtMost(f64::MAX)
            && (self.test.feature, self.passes) == (later.test.feature, later.passes)
            && (admits_missing(self) || !admits_missing(later))
    }
}

/// A rule, and the rows that it covers.
struct Candidate {
    rule: Rule,
    rows: Vec<u32>,
}

/// The sample that the tree was grown on.
struct Evidence<'a> {
    sampled: Marks,
    classes: &'a [u32],
    /// Scaled to a mean of 1.
    weights: Vec<f64>,
    verdict: &'a Verdict,
    pessimism: Pessimism,
}

pub(super) fn rules_of(
    tree: &TreeModel,
    data: &Encoded,
    weights: &[u64],
    confidence: f64,
    concurrent: bool,
) -> RuleList {
    let sampled = Marks::where_weighted(weights);
    let scale = sampled.count() as f64 / weights.iter().sum::<u64>() as f64;
    let evidence = Evidence {
        sampled,
        classes: data.classes(),
        weights: weights
            .iter()
            .map(|&weight| weight as f64 * scale)
            .collect(),
        verdict: tree.verdict(),
        pessimism: Pessimism::new(confidence),
    };
    let threads = if concurrent {
        Threads::One
    } else {
        Threads::for_nanoseconds(tree.n_leaves() * weights.len())
    };
    let (mut stack, mut paths) = (vec![(0, Vec::<Clause<'_>>::new())], Vec::new());
    let (mut candidates, mut seen) = (Vec::new(), HashSet::new());
    while let Some((index, path)) = stack.pop() {
        match &tree.nodes()[index] {
            Node::Leaf(leaf) => paths.push((tree.verdict().vote(leaf), path)),
            Node::Split(split) => {
                let mut failing = evidence.sampled.clone();
                let passing = data.split_off_passing(&mut failing, &split.test);
                for (side, rows) in [(1, failing), (0, passing)] {
                    let clause = Clause {
                        test: &split.test,
                        passes: side == 0,
                        rows: rows.into(),
                    };
                    let needed = path.iter().filter(|earlier| !earlier.follows_from(&clause));
                    stack.push((
                        split.left as usize + side,
                        needed.cloned().chain([clause.clone()]).collect(),
                    ));
                }
            }
        }
        if paths.len() == BATCH || stack.is_empty() {
            let simplified = threads.map(paths.drain(..), |(class, path)| {
                evidence.simplify(class, path)
            });
            // Several paths often come down to the same rule.
            let is_new =
                |candidate: &Candidate| seen.insert(format!("{:?}", candidate.rule.conditions));
            candidates.extend(simplified.into_iter().flatten().filter(is_new));
        }
    }
    RuleList {
        rules: evidence.sift(candidates),
        verdict: tree.verdict().clone(),
    }
}

impl Evidence<'_> {
    fn cost(&self, row: usize, class: u32) -> f64 {
        self.weights[row] * self.verdict.cost(self.classes[row], class)
    }

    /// Drops the condition that is least missed, until each one left lowers the feared error rate.
    /// Gives nothing for a tree that is one leaf.
    fn simplify(&self, class: u32, mut path: Vec<Clause<'_>>) -> Option<Candidate> {
        let mean_cost = self.verdict.mean_cost(class);
        let feared_rate = |[cases, errors, cost]: [f64; 3]| {
            self.pessimism.feared_cost(cases, (errors, cost), mean_cost) / cases
        };
        let add = |[cases, errors, cost]: &mut [f64; 3], row: usize| {
            *cases += self.weights[row];
            *errors += if self.classes[row] == class {
                0.0
            } else {
                self.weights[row]
            };
            *cost += self.cost(row, class);
        };
        loop {
            let (covered, near_misses) = self
                .sampled
                .failing_none_or_one(path.iter().map(|clause| &*clause.rows));
            let mut own = [0.0; 3];
            covered.for_each(|row| add(&mut own, row));
            let without = path.iter().map(|clause| {
                let mut sums = own;
                near_misses.for_each_outside(&clause.rows, |row| add(&mut sums, row));
                feared_rate(sums)
            });
            let (index, rate) = without.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
            if path.len() > 1 && rate <= feared_rate(own) {
                path.remove(index);
                continue;
            }
            let mut rows = Vec::new();
            covered.for_each(|row| rows.push(row as u32));
            let conditions = path.iter().map(|clause| Condition {
                test: clause.test.clone(),
                passes: clause.passes,
            });
            return Some(Candidate {
                rule: self.rule(conditions.collect(), &rows),
                rows,
            });
        }
    }

    /// `rows` rise and are not empty.
    fn rule(&self, conditions: Vec<Condition>, rows: &[u32]) -> Rule {
        let class = |row: &u32| self.classes[*row as usize];
        let runs = rows.chunk_by(|a, b| class(a) == class(b)).map(|run| Leaf {
            rows: run.len() as u32,
            weight: run.iter().map(|&row| self.weights[row as usize]).sum(),
            content: Content::Pure(class(&run[0])),
        });
        let covered = runs
            .reduce(|all, run| all.merged(&run))
            .expect("a rule covers rows");
        Rule {
            conditions,
            class: self.verdict.vote(&covered),
            covered,
        }
    }

    /// The rule for the rows that none of `candidates` covers.
    fn default_rule(&self, candidates: &[Candidate]) -> Rule {
        let mut covered = vec![false; self.weights.len()];
        candidates
            .iter()
            .flat_map(|candidate| &candidate.rows)
            .for_each(|&row| covered[row as usize] = true);
        let mut rows = Vec::new();
        self.sampled.for_each(|row| rows.push(row as u32));
        if rows.iter().any(|&row| !covered[row as usize]) {
            rows.retain(|&row| !covered[row as usize]);
        }
        self.rule(Vec::new(), &rows)
    }

    /// Orders the rules by confidence. Then, from the last up, keeps a rule only if the rows that meet
    /// it first do better with it than with the rules below.
    fn sift(&self, mut candidates: Vec<Candidate>) -> Vec<Rule> {
        candidates.sort_by(|a, b| b.rule.confidence().total_cmp(&a.rule.confidence()));
        let mut first_met = vec![usize::MAX; self.weights.len()];
        for (index, candidate) in candidates.iter().enumerate().rev() {
            candidate
                .rows
                .iter()
                .for_each(|&row| first_met[row as usize] = index);
        }
        let mut below = vec![self.default_rule(&candidates).class; self.weights.len()];
        let mut kept = Vec::new();
        for (index, candidate) in candidates.into_iter().enumerate().rev() {
            let rows = || candidate.rows.iter().map(|&row| row as usize);
            let own = || rows().filter(|&row| first_met[row] == index);
            let cost_with: f64 = own().map(|row| self.cost(row, candidate.rule.class)).sum();
            if cost_with < own().map(|row| self.cost(row, below[row])).sum() {
                rows().for_each(|row| below[row] = candidate.rule.class);
                kept.push(candidate);
            }
        }
        let default = self.default_rule(&kept);
        kept.into_iter()
            .rev()
            .map(|candidate| candidate.rule)
            .chain([default])
            .collect()
    }
}
