//! The naive twins of the splitter and the walker, and the property tests that compare them.

use linfa::prelude::*;
use ndarray::{Array1, Array2, ArrayView1};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rand::Rng as _;

use super::*;
use crate::data::{Categories, seeded};

use crate::simd::on_every_level;

/// A random problem. With no classes it is a regression.
#[derive(Debug)]
struct Problem {
    cells: Array2<f64>,
    targets: Array1<f64>,
    weights: Array1<f32>,
    classes: usize,
    entropy: bool,
    min_rows: usize,
}

/// Holds level codes.
const CATEGORICAL: usize = 6;

impl Problem {
    fn new(seed: u64, rows: usize, classes: usize, entropy: bool, min_rows: usize) -> Self {
        let mut random = seeded(seed);
        let mut cells = Array2::from_shape_fn((rows, 8), |(_, column)| match column {
            0 => random.gen_bool(0.25).into(),
            1 => random.gen_range(0..5).into(),
            2 | 5 if random.gen_bool(0.2) => f64::NAN,
            3 if random.gen_bool(0.8) => 0.0,
            3 => random.gen_range(0.0..1.0),
            5 | CATEGORICAL => random.gen_range(0..6).into(),
            _ => random.gen_range(-1.0..1.0),
        });
        let copy = cells.column(4).to_owned();
        cells.column_mut(7).assign(&copy);
        let (noise, effects) = (
            random.gen_range(0.1..6.0),
            [(); 7].map(|()| random.gen_range(-1.0..1.0f64)),
        );
        let targets = cells.outer_iter().map(|row| {
            let terms = row.iter().zip(effects).map(|(cell, effect)| {
                effect
                    * if cell.is_nan() {
                        effect
                    } else {
                        (2.0 * cell).sin()
                    }
            });
            let score = terms.sum::<f64>() + noise * random.gen_range(0.0..1.0);
            if classes == 0 {
                score
            } else {
                score.rem_euclid(classes as f64).floor()
            }
        });
        let targets = targets.collect();
        let weights = (0..rows).map(|row| match seed % 3 {
            0 => 1.0,
            1 => random.gen_range(u8::from(row == 0)..4).into(),
            _ => random.gen_range(-6.0..0.0f32).exp(),
        });
        Self {
            cells,
            targets,
            weights: weights.collect(),
            classes,
            entropy,
            min_rows,
        }
    }

    fn nodes(&self, depth: usize) -> Vec<Node> {
        let (depth, categorical) = (Some(depth), Categories::from([CATEGORICAL]));
        if self.classes == 0 {
            let data = DatasetBase::new(self.cells.view(), self.targets.view())
                .with_weights(self.weights.clone());
            let params = RegressionTree::params()
                .max_depth(depth)
                .min_samples_leaf(self.min_rows);
            return params
                .categorical(categorical)
                .fit(&data)
                .unwrap()
                .nodes()
                .to_vec();
        }
        let data = DatasetBase::new(self.cells.view(), self.targets.mapv(|class| class as usize));
        let criterion = if self.entropy {
            Criterion::Entropy
        } else {
            Criterion::Gini
        };
        let params = Tree::params()
            .max_depth(depth)
            .min_samples_leaf(self.min_rows)
            .criterion(criterion);
        params
            .categorical(categorical)
            .fit(&data.with_weights(self.weights.clone()))
            .unwrap()
            .nodes()
            .to_vec()
    }

    /// Rows, weight, and class weights or the first two moments.
    fn add(&self, sums: &mut [f64; 12], row: usize, sign: f64) {
        let (weight, target) = (sign * f64::from(self.weights[row]), self.targets[row]);
        (sums[0], sums[1]) = (sums[0] + sign, sums[1] + weight);
        if self.classes == 0 {
            (sums[2], sums[3]) = (
                sums[2] + weight * target,
                sums[3] + weight * target * target,
            );
        } else {
            sums[2 + target as usize] += weight;
        }
    }

    fn sums(&self, rows: impl IntoIterator<Item = usize>) -> [f64; 12] {
        let mut sums = [0.0; 12];
        rows.into_iter()
            .for_each(|row| self.add(&mut sums, row, 1.0));
        sums
    }

    /// Weight times impurity; infinite for a side with too few rows.
    fn cost(&self, [rows, weight, parts @ ..]: [f64; 12]) -> f64 {
        let present = parts.iter().filter(|&&part| part > 1e-9);
        match (self.classes, self.entropy) {
            _ if rows < self.min_rows as f64 => f64::INFINITY,
            (0, _) => parts[1] - parts[0] * parts[0] / weight,
            (_, true) => present.map(|part| part * (weight / part).log2()).sum(),
            (_, false) => present.map(|part| part * (1.0 - part / weight)).sum(),
        }
    }

    fn cost_of(&self, rows: &[usize], passes: impl Fn(usize) -> bool) -> f64 {
        let side =
            |left| self.cost(self.sums(rows.iter().copied().filter(|&row| passes(row) == left)));
        side(true) + side(false)
    }

    /// Every split's cost, with its feature and the largest value that it sends left, in the order of ties.
    fn splits(&self, rows: &[usize]) -> Vec<(f64, usize, f64)> {
        let mut splits = Vec::new();
        for (feature, column) in self.cells.columns().into_iter().enumerate() {
            if feature == CATEGORICAL {
                let cost =
                    |subset: u32| self.cost_of(rows, |row| subset >> column[row] as u32 & 1 == 1);
                splits.extend((1..32).map(|subset| (cost(subset), feature, f64::NAN)));
                continue;
            }
            for missing in [f64::MAX, f64::MIN] {
                let value = |row: usize| {
                    if column[row].is_nan() {
                        missing
                    } else {
                        column[row]
                    }
                };
                let mut sorted = rows.to_vec();
                sorted.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
                let (mut left, mut right) = (self.sums([]), self.sums(rows.iter().copied()));
                for pair in sorted.windows(2) {
                    self.add(&mut left, pair[0], 1.0);
                    self.add(&mut right, pair[0], -1.0);
                    if value(pair[0]) < value(pair[1]) {
                        splits.push((self.cost(left) + self.cost(right), feature, value(pair[0])));
                    }
                }
            }
        }
        splits
    }

    fn check(&self, max_depth: usize) {
        let nodes = self.nodes(max_depth);
        let all: Vec<usize> = (0..self.weights.len())
            .filter(|&row| self.weights[row] > 0.0)
            .collect();
        let total_weight = self.sums(all.iter().copied())[1];
        let mut stack = vec![(0, 0, all)];
        while let Some((index, depth, rows)) = stack.pop() {
            let (splits, sums) = (self.splits(&rows), self.sums(rows.iter().copied()));
            let least = splits
                .iter()
                .map(|split| split.0)
                .fold(f64::INFINITY, f64::min);
            let split = match &nodes[index] {
                Node::Split(split) => split,
                Node::Leaf(leaf) => {
                    let pure = rows
                        .iter()
                        .all(|&row| self.targets[row] == self.targets[rows[0]]);
                    assert!(
                        pure || depth == max_depth || least.is_infinite(),
                        "node {index} could be split"
                    );
                    assert_eq!(leaf.rows as usize, rows.len());
                    continue;
                }
            };
            let column = self.cells.column(split.test.feature as usize);
            let passes = |row: usize| split.test.passes(column[row]);
            let (cost, tolerance) = (self.cost_of(&rows, passes), 1e-8 * sums[1]);
            assert!(
                cost <= least + tolerance,
                "node {index} costs {cost}, not {least}"
            );
            assert!((split.gain * total_weight - (self.cost(sums) - cost)).abs() <= tolerance);
            let (left, right): (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| passes(row));
            if self.classes > 0 && self.weights.iter().all(|weight| weight.fract() == 0.0) {
                let &(_, feature, last) = splits
                    .iter()
                    .find(|split| split.0 <= least + 1e-11 * sums[1])
                    .unwrap();
                assert_eq!(
                    split.test.feature as usize, feature,
                    "node {index} broke a tie wrongly"
                );
                assert!(
                    last.is_nan()
                        || left.iter().map(|&row| column[row]).fold(f64::MIN, f64::max) == last
                );
            }
            stack.extend([
                (split.left as usize, depth + 1, left),
                (split.left as usize + 1, depth + 1, right),
            ]);
        }
    }
}

fn check_random_problems(cases: u32, rows: std::ops::Range<usize>, max_depth: usize) {
    on_every_level(|| {
        let config = ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            max_shrink_iters: 0,
            ..Default::default()
        };
        let (classes, min_rows) = (
            prop::sample::select(&[0, 2, 2, 3, 7, 10][..]),
            prop::sample::select(&[1, 1, 3, 40][..]),
        );
        let problems = (any::<u64>(), rows.clone(), classes, any::<bool>(), min_rows);
        let outcome =
            TestRunner::new(config).run(&problems, |(seed, rows, classes, entropy, min_rows)| {
                Problem::new(seed, rows, classes, entropy, min_rows).check(max_depth);
                Ok(())
            });
        outcome.unwrap();
    });
}

#[test]
fn every_node_of_a_full_tree_takes_a_best_split() {
    check_random_problems(60, 2..200, usize::MAX);
}

#[test]
fn every_large_node_takes_a_best_split() {
    check_random_problems(24, 1500..5000, 4);
}

fn naive_leaf(nodes: &[Node], row: ArrayView1<'_, f64>) -> usize {
    let mut index = 0;
    while let Node::Split(split) = &nodes[index] {
        index =
            split.left as usize + usize::from(!split.test.passes(row[split.test.feature as usize]));
    }
    index
}

#[test]
fn every_walk_reaches_the_leaf_that_the_tests_lead_to() {
    let problem = Problem::new(0, 700, 3, false, 1);
    let data = DatasetBase::new(
        problem.cells.view(),
        problem.targets.mapv(|class| class as usize),
    );
    let with_missing = Problem::new(1, 531, 3, false, 1).cells;
    let complete = with_missing.mapv(|cell| if cell.is_nan() { 7.5 } else { cell });
    on_every_level(|| {
        for (depth, categorical) in [
            (1, vec![]),
            (4, vec![]),
            (99, vec![]),
            (99, vec![5, CATEGORICAL]),
        ] {
            let params = Tree::params()
                .max_depth(Some(depth))
                .categorical(Categories::from_iter(categorical));
            let tree = params.fit(&data).unwrap();
            for rows in [
                with_missing.view(),
                complete.view(),
                with_missing.slice(ndarray::s![..5, ..]),
            ] {
                let naive: Array1<usize> = rows
                    .outer_iter()
                    .map(|row| naive_leaf(tree.nodes(), row))
                    .collect();
                assert_eq!(tree.leaves(&rows).unwrap(), naive);
            }
        }
    });
}
