//! Rule sets.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::tree::Rule;
use ndarray::{Array1, Array2, ArrayView1};

use crate::{accuracy, clouds, line};

fn meets(rule: &Rule, row: ArrayView1<'_, f64>) -> bool {
    rule.conditions.iter().all(|condition| {
        condition.test.passes(row[condition.test.feature as usize]) == condition.passes
    })
}

#[test]
fn a_repeated_subtree_becomes_one_short_rule() {
    // A tree for (a and b) or (c and d) must ask about c and d twice.
    let records = Array2::from_shape_fn((320, 4), |(row, column)| (row >> column & 1) as f64);
    let labels: Array1<bool> = (0..320).map(|row| row & 3 == 3 || row & 12 == 12).collect();
    let data = Dataset::new(records, labels).with_feature_names(vec!["a", "b", "c", "d"]);
    let rules = RuleSet::params().fit(&data).unwrap();
    assert_eq!(rules.predict(&data), data.targets);
    assert!(rules.rules().iter().all(|rule| rule.conditions.len() <= 2));
    assert!(
        rules
            .to_string()
            .contains("true (covers 80 rows, confidence 0.988)\n   if c > 0.5\n  and d > 0.5\n"),
        "{rules}"
    );
    assert!(rules.to_string().ends_with("Default: false\n") && !rules.default_class());
}

#[test]
fn rules_are_ordered_state_their_coverage_and_beat_the_tree_for_size() {
    let (mut train, test) = (clouds(1500, 4, 0), clouds(1500, 4, 1));
    train
        .records
        .column_mut(1)
        .iter_mut()
        .step_by(7)
        .for_each(|cell| *cell = f64::NAN);
    let (tree, model) = (
        Tree::c45().fit(&train).unwrap(),
        RuleSet::params().fit(&train).unwrap(),
    );
    let (_, rules) = model.rules().split_last().unwrap();
    assert!(
        rules.len() < tree.n_leaves()
            && rules.is_sorted_by(|a, b| a.confidence() >= b.confidence())
    );
    for rule in rules {
        assert_eq!(
            rule.covered.rows as usize,
            train
                .records
                .outer_iter()
                .filter(|&row| meets(rule, row))
                .count()
        );
    }
    let first = test.records.outer_iter().map(|row| {
        model
            .rules()
            .iter()
            .find(|rule| meets(rule, row))
            .unwrap()
            .class as usize
    });
    assert_eq!(model.predict(&test), first.collect::<Array1<_>>());
    assert!(
        accuracy(&model.predict(&test), &test.targets)
            > accuracy(&tree.predict(&test), &test.targets) - 0.02
    );
}

#[test]
fn a_test_for_presence_does_not_replace_a_threshold() {
    let (cells, labels): (Vec<f64>, Vec<usize>) = [
        vec![(f64::NAN, 0); 20],
        vec![(1.0, 1); 30],
        vec![(9.0, 2); 50],
    ]
    .concat()
    .into_iter()
    .unzip();
    let data = line(cells, labels);
    assert_eq!(
        RuleSet::params().fit(&data).unwrap().predict(&data),
        data.targets
    );
}

#[test]
fn the_unit_of_the_costs_does_not_matter() {
    let data = clouds(600, 2, 0);
    let fit = |unit: f64| {
        RuleSet::params()
            .costs(
                Costs::new()
                    .mistaking(0, 1, 4.0 * unit)
                    .mistaking(1, 0, unit),
            )
            .fit(&data)
            .unwrap()
    };
    assert_eq!(fit(1.0).rules(), fit(32.0).rules());
}

#[test]
fn a_tree_that_is_one_leaf_gives_only_the_default() {
    let model = RuleSet::params()
        .fit(&line([1.0; 5], [0, 1, 1, 1, 0]))
        .unwrap();
    assert_eq!(model.to_string(), "Default: 1\n");
}
