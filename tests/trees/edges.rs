//! Single trees on inputs that have broken other libraries.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use linfa_classify::tree::{Node, Passing, Test};
use ndarray::{Array1, Array2, Axis, array, concatenate};

use crate::{Table, clouds, column, line};

const NAN: f64 = f64::NAN;

fn root_test<L: linfa::Label>(tree: &Tree<L>) -> &Test {
    match &tree.nodes()[0] {
        Node::Split(split) => &split.test,
        Node::Leaf(_) => panic!("the root is a leaf"),
    }
}

fn assert_learned(data: &Table) {
    assert_eq!(
        Tree::params().fit(data).unwrap().predict(data),
        data.targets
    );
}

#[test]
fn the_closest_and_the_farthest_values_are_told_apart() {
    for low in [
        1.0,
        1f64.next_up(),
        0.0,
        -5e-324,
        f64::MIN,
        f64::MAX.next_down(),
    ] {
        assert_learned(&line([low, low.next_up()], [0, 1]));
    }
    assert_learned(&line([0.0, 5e-9], [0, 1]));
    assert_learned(&line([f64::MIN, f64::MAX, NAN], [0, 1, 2]));
    let single = Dataset::new(
        array![[1f32.next_up()], [1f32.next_up().next_up()]],
        array![false, true],
    );
    assert_eq!(
        Tree::params().fit(&single).unwrap().predict(&single),
        single.targets
    );
}

#[test]
fn a_full_tree_returns_its_training_labels() {
    assert_learned(&line([0.0, 1.0, 2.0], [0, 0, 1]));
    let xor = Dataset::new(
        array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]],
        array![0, 1, 1, 0],
    );
    assert_learned(&xor);
    assert_eq!(
        Tree::params()
            .criterion(Criterion::Entropy)
            .fit(&xor)
            .unwrap()
            .predict(&xor),
        xor.targets
    );
    assert_learned(
        &clouds(300, 3, 0).with_weights((0..300).map(|row| 0.75f32.powi(row)).collect()),
    );
}

#[test]
fn of_two_identical_columns_the_first_is_used() {
    let data = clouds(5000, 2, 0);
    let doubled = Dataset::new(
        concatenate![Axis(1), data.records, data.records],
        data.targets,
    );
    let importances = Tree::params().fit(&doubled).unwrap().feature_importances();
    assert_eq!(importances.to_vec()[4..], [0.0; 4]);
}

#[test]
fn the_scale_of_the_weights_does_not_matter() {
    let data = clouds(400, 3, 1);
    let weights: Array1<f32> = (0..400u16).map(|row| f32::from(1 + row % 3)).collect();
    for params in [Tree::params(), Tree::c45()] {
        let fit = |total: f32| {
            params
                .fit(
                    &data
                        .clone()
                        .with_weights(&weights * (total / weights.sum())),
                )
                .unwrap()
        };
        assert_eq!(fit(1.0), fit(400.0));
        assert_eq!(fit(1e9), fit(400.0));
    }
}

#[test]
fn missing_values_go_the_way_that_was_learned() {
    assert_learned(&line([5.0, 5.0, NAN, NAN], [0, 0, 1, 1]));
    for label in [0, 1] {
        let tree = Tree::params()
            .fit(&line([1.0, 2.0, 3.0, 4.0, NAN], [0, 0, 1, 1, label]))
            .unwrap();
        assert_eq!(
            (tree.n_leaves(), tree.predict(&column([NAN]))[0]),
            (2, label)
        );
    }
}

#[test]
fn what_training_never_saw_goes_with_most_of_the_weight() {
    for heavier in [0, 1] {
        let data = line([0.0, 1.0], [0, 1])
            .with_weights(array![2.0 - heavier as f32, 1.0 + heavier as f32]);
        assert_eq!(
            Tree::params().fit(&data).unwrap().predict(&column([NAN]))[0],
            heavier
        );
        let tree = Tree::params().categorical([0]).fit(&data).unwrap();
        assert_eq!(
            tree.predict(&column([NAN, 7.0, 0.5, -1.0])),
            Array1::from_elem(4, heavier)
        );
    }
}

#[test]
fn levels_are_split_by_subsets() {
    let levels = || (0..600).map(|row| row % 30);
    for (classes, leaves) in [(2, 2), (3, 3)] {
        let data = line(
            levels().map(f64::from),
            levels().map(|level| (level * level % 7) as usize % classes),
        );
        for criterion in [Criterion::Gini, Criterion::Entropy, Criterion::GainRatio] {
            let tree = Tree::params()
                .criterion(criterion)
                .categorical([0])
                .fit(&data)
                .unwrap();
            assert_eq!(
                (tree.n_leaves(), tree.predict(&data)),
                (leaves, data.targets.clone())
            );
        }
        assert_eq!(
            RandomForest::params()
                .categorical([0])
                .max_depth(Some(2))
                .fit(&data)
                .unwrap()
                .predict(&data),
            data.targets
        );
    }
    let missing = line([0.0, NAN, 1.0, 2.0, 3.0], [1, 1, 0, 0, 0]);
    let tree = Tree::params().categorical([0]).fit(&missing).unwrap();
    assert_eq!(
        root_test(&tree),
        &Test {
            feature: 0,
            passing: Passing::Among([0].into()),
            missing_passes: true,
            saw_missing: true
        }
    );
}

#[test]
fn a_cell_that_is_no_level_code_is_named() {
    let error = Tree::params()
        .categorical([0])
        .fit(&line([0.0, 1.0, 1.5], [1, 0, 0]))
        .unwrap_err();
    assert!(
        matches!(
            error,
            Error::InvalidValue {
                row: 2,
                column: 0,
                ..
            }
        ),
        "{error}"
    );
}

#[test]
fn gain_ratio_splits_once_at_a_clean_boundary() {
    let data = line(
        (1..=10).map(f64::from),
        ["A"; 5].into_iter().chain(["B"; 5]),
    );
    let tree = Tree::c45().fit(&data).unwrap();
    assert_eq!(
        (tree.n_leaves(), &root_test(&tree).passing),
        (2, &Passing::AtMost(5.5))
    );
    let rating = &rank_by_gain_ratio(&data, []).unwrap()[0];
    assert!((rating.gain_ratio - (1.0 - 9f64.log2() / 10.0)).abs() < 1e-9);
}

#[test]
fn the_average_gain_guard_passes_over_a_lopsided_split() {
    // The first feature parts 12 rows of one class from the rest; the second is right 75% of the time.
    let records = Array2::from_shape_fn((200, 2), |(row, column)| {
        f64::from([row < 12, (row < 100) == (row % 4 > 0)][column])
    });
    let data = Dataset::new(
        records,
        (0..200).map(|row| row < 100).collect::<Array1<_>>(),
    );
    assert_eq!(rank_by_gain_ratio(&data, []).unwrap()[0].feature, 0);
    assert_eq!(root_test(&Tree::c45().fit(&data).unwrap()).feature, 1);
}

#[test]
fn pessimistic_pruning_shrinks_a_noisy_tree_and_helps_it() {
    let (train, test) = (clouds(2000, 2, 0), clouds(2000, 2, 1));
    let full = Tree::params().fit(&train).unwrap();
    let [gently, hard] =
        [0.25, 0.01].map(|confidence| full.pruned(Pruning::Pessimistic { confidence }).unwrap());
    assert!(hard.n_leaves() < gently.n_leaves() && gently.n_leaves() < full.n_leaves());
    let score = |tree: &Tree<usize>| crate::accuracy(&tree.predict(&test), &test.targets);
    assert!(score(&hard) > score(&full) + 0.02);
}

#[test]
fn each_step_of_a_misclassification_path_is_the_tree_that_it_describes() {
    let data = clouds(500, 3, 2);
    let full = Tree::params().fit(&data).unwrap();
    let path = full.pruning_path(Risk::Misclassification).unwrap();
    assert_eq!(
        (path[0].leaves, path[path.len() - 1].leaves),
        (full.n_leaves(), 1)
    );
    for step in &path {
        let tree = full
            .pruned(Pruning::Penalty(Risk::Misclassification, step.penalty))
            .unwrap();
        assert_eq!(
            tree,
            full.pruned(Pruning::Leaves(Risk::Misclassification, step.leaves))
                .unwrap()
        );
        assert_eq!(tree.n_leaves(), step.leaves);
        assert!(
            (1.0 - crate::accuracy(&tree.predict(&data), &data.targets) - step.added_risk).abs()
                < 1e-9
        );
        let objective = |other: &linfa_classify::tree::PathStep| {
            other.added_risk + step.penalty * other.leaves as f64
        };
        assert!(
            path.iter()
                .all(|other| objective(step) <= objective(other) + 1e-9)
        );
    }
}

#[test]
fn costs_and_class_weights_tip_a_mixed_leaf() {
    let data = line([0.0; 4], ["well", "well", "well", "ill"]);
    let ill = |params: linfa_classify::tree::TreeParams| {
        params.fit(&data).unwrap().predict_proba(&data).unwrap()[(0, 0)]
    };
    assert_eq!(ill(Tree::params()), 0.25);
    assert!((ill(Tree::params().class_weights(ClassWeights::Balanced)) - 0.5).abs() < 1e-12);
    assert_eq!(ill(Tree::params().smoothing(4.0)), 0.375);
    let costly = Tree::params().costs(Costs::new().mistaking("ill", "well", 5.0));
    assert_eq!(
        (
            ill(costly.clone()),
            costly.fit(&data).unwrap().predict(&data)[0]
        ),
        (0.25, "ill")
    );
    let misspelt = Tree::params()
        .class_weights(ClassWeights::of([("il", 2.0)]))
        .fit(&data);
    assert!(matches!(misspelt, Err(Error::UnknownClass { .. })));
}

#[test]
fn with_three_classes_the_least_expected_cost_wins() {
    let data = line([0.0; 5], [0, 0, 1, 1, 2]);
    let costs = Costs::new().mistaking(0, 1, 9.0).mistaking(1, 0, 9.0);
    assert_eq!(
        Tree::params()
            .costs(costs)
            .fit(&data)
            .unwrap()
            .predict(&data)[0],
        2
    );
}

#[test]
fn constant_columns_do_not_use_up_the_draw() {
    let records = Array2::from_shape_fn(
        (40, 30),
        |(row, column)| if column == 17 { row as f64 } else { 1.0 },
    );
    let data = Dataset::new(
        records,
        (0..40).map(|row| row / 3 % 2).collect::<Array1<usize>>(),
    );
    assert_eq!(
        Tree::params()
            .max_features(MaxFeatures::Count(1))
            .fit(&data)
            .unwrap()
            .predict(&data),
        data.targets
    );
}

#[test]
fn a_full_regression_tree_returns_targets_of_any_size() {
    let data = line(
        (0..6).map(f64::from),
        [1e15, 1e15 + 1.0, -1e308, 1e308, 1e-300, 2e-300],
    );
    assert_eq!(
        RegressionTree::params().fit(&data).unwrap().predict(&data),
        data.targets
    );
}

#[test]
fn named_columns_in_another_order_are_refused() {
    let named = |names: [&str; 4]| clouds(20, 2, 0).with_feature_names(names.to_vec());
    let tree = Tree::params().fit(&named(["a", "b", "c", "d"])).unwrap();
    assert!(matches!(
        tree.try_predict(&named(["a", "c", "b", "d"])),
        Err(Error::InvalidColumn { .. })
    ));
    assert!(tree.try_predict(&named(["a", "b", "c", "d"])).is_ok());
}

#[test]
fn bad_parameters_are_named() {
    for (name, params) in [
        ("max_depth", Tree::params().max_depth(Some(0))),
        ("max_leaves", Tree::params().max_leaves(Some(1))),
        ("min_samples_leaf", Tree::params().min_samples_leaf(0)),
        ("min_samples_split", Tree::params().min_samples_split(1)),
        ("min_gain", Tree::params().min_gain(NAN)),
        ("smoothing", Tree::params().smoothing(-1.0)),
        (
            "max_features",
            Tree::params().max_features(MaxFeatures::Fraction(1.5)),
        ),
        ("categorical", Tree::params().categorical([4])),
        (
            "class_weights",
            Tree::params().class_weights(ClassWeights::of([(0, 0.0)])),
        ),
        (
            "costs",
            Tree::params().costs(Costs::new().mistaking(0, 1, -1.0)),
        ),
        (
            "pruning",
            Tree::params().pruning(Pruning::Pessimistic { confidence: 0.9 }),
        ),
    ] {
        let error = params.fit(&clouds(10, 2, 0)).unwrap_err();
        assert!(
            matches!(error, Error::InvalidParameter { name: named, .. } if named == name),
            "{error}"
        );
    }
}
