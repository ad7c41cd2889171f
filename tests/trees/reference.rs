//! Agreement with scikit-learn on data without ties; `tests/fixtures/trees.py` makes the fixture.

use approx::assert_abs_diff_eq;
use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::tree::{Node, Passing, PathStep};
use ndarray::{Array1, Array2, Ix1};
use serde_json::Value;

fn fixture() -> Value {
    serde_json::from_str(include_str!("../fixtures/trees.json")).unwrap()
}

fn numbers(list: &Value) -> Array1<f64> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|number| number.as_f64().unwrap())
        .collect()
}

fn matrix(list: &Value) -> Array2<f64> {
    let cells = numbers(list);
    cells.to_shape((cells.len() / 4, 4)).unwrap().to_owned()
}

fn dataset<T>(fixture: &Value, targets: Array1<T>) -> Dataset<f64, T, Ix1> {
    Dataset::new(matrix(&fixture["x"]), targets)
        .with_weights(numbers(&fixture["weights"]).mapv(|weight| weight as f32))
}

fn labelled(fixture: &Value, classes: u64) -> Dataset<f64, usize, Ix1> {
    dataset(
        fixture,
        numbers(&fixture["labels"][classes.to_string()]).mapv(|label| label as usize),
    )
}

#[track_caller]
fn assert_close(ours: impl IntoIterator<Item = f64>, theirs: &Value) {
    assert_abs_diff_eq!(Array1::from_iter(ours), numbers(theirs), epsilon = 1e-8);
}

fn assert_same_tree(nodes: &[Node], importances: Array1<f64>, path: &[PathStep], theirs: &Value) {
    let mut thresholds = Vec::new();
    for node in nodes {
        if let Node::Split(split) = node
            && let Passing::AtMost(threshold) = split.test.passing
        {
            thresholds.push(threshold);
        }
    }
    thresholds.sort_by(f64::total_cmp);
    assert_close(thresholds, &theirs["thresholds"]);
    assert_close(importances, &theirs["importances"]);
    assert_close(path.iter().map(|step| step.penalty), &theirs["penalties"]);
    assert_close(
        path.iter().map(|step| step.added_risk),
        &theirs["added_risks"],
    );
}

#[test]
fn classification_trees_and_their_pruning_paths_match() {
    let fixture = fixture();
    let entropy = Tree::params()
        .criterion(Criterion::Entropy)
        .class_weights(ClassWeights::of([(0, 3.0)]));
    for (name, classes, params) in [
        ("gini", 3, Tree::params().min_samples_leaf(12)),
        ("entropy", 3, entropy.max_depth(Some(3))),
        (
            "best_first",
            2,
            Tree::params().max_leaves(Some(9)).min_samples_split(25),
        ),
    ] {
        let tree = params.fit(&labelled(&fixture, classes)).unwrap();
        let path = tree.pruning_path(Risk::Impurity).unwrap();
        assert_same_tree(
            tree.nodes(),
            tree.feature_importances(),
            &path,
            &fixture[name],
        );
        assert_close(
            tree.predict_proba(&matrix(&fixture["queries"])).unwrap(),
            &fixture[name]["outputs"],
        );
    }
}

#[test]
fn the_regression_tree_and_its_pruning_path_match() {
    let fixture = fixture();
    let params = RegressionTree::params().min_samples_leaf(6).min_gain(0.002);
    let tree = params
        .fit(&dataset(&fixture, numbers(&fixture["score"])))
        .unwrap();
    let path = tree.pruning_path(Risk::Impurity).unwrap();
    assert_same_tree(
        tree.nodes(),
        tree.feature_importances(),
        &path,
        &fixture["regression"],
    );
    assert_close(
        tree.predict(&matrix(&fixture["queries"])),
        &fixture["regression"]["outputs"],
    );
}

#[test]
fn each_boosting_round_matches() {
    let fixture = fixture();
    for theirs in fixture["boosted"].as_array().unwrap() {
        let base = Tree::params().max_depth(theirs["depth"].as_u64().map(|depth| depth as usize));
        let params = AdaBoost::params()
            .base(base)
            .n_estimators(25)
            .learning_rate(theirs["rate"].as_f64().unwrap());
        let ours = params
            .fit(&labelled(&fixture, theirs["classes"].as_u64().unwrap()))
            .unwrap();
        assert_close(ours.errors(), &theirs["errors"]);
        assert_close(ours.alphas(), &theirs["alphas"]);
    }
}
