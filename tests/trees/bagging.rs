//! Bagging and forests.

use std::ops::ControlFlow;
use std::sync::mpsc;

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis, array};

use crate::{accuracy, clouds, column, line};

#[test]
fn small_bags_keep_every_class_in_its_column() {
    let data = line(
        (0..41).map(f64::from),
        [0; 20].into_iter().chain([1]).chain([2; 20]),
    );
    let model = Bagging::params()
        .sample_size(SampleSize::Rows(8))
        .fit(&data)
        .unwrap();
    let shares = model.predict_proba(&column([0.0, 20.0, 40.0])).unwrap();
    assert!(shares[(0, 0)] > 0.9 && shares[(1, 1)] > 0.05 && shares[(2, 2)] > 0.9);
    approx::assert_abs_diff_eq!(shares.sum_axis(Axis(1)), Array1::ones(3), epsilon = 1e-12);
}

#[test]
fn a_tied_vote_goes_to_the_first_class() {
    let data = clouds(200, 2, 0);
    let model = Bagging::params()
        .n_estimators(2)
        .voting(Voting::Vote)
        .fit(&data)
        .unwrap();
    let (shares, labels) = (model.predict_proba(&data).unwrap(), model.predict(&data));
    let tied: Vec<usize> = (0..200)
        .filter(|&row| shares[(row, 0)] == 0.5)
        .map(|row| labels[row])
        .collect();
    assert!(!tied.is_empty() && tied.iter().all(|&label| label == 0));
}

#[test]
fn voting_can_be_switched_on_a_fitted_model() {
    let data = clouds(200, 3, 0);
    let params = Bagging::params().n_estimators(10).max_depth(Some(2));
    let (by_probability, by_vote) = (
        params.fit(&data).unwrap(),
        params.voting(Voting::Vote).fit(&data).unwrap(),
    );
    let in_tenths = |model: &Bagging<usize>| {
        model
            .predict_proba(&data)
            .unwrap()
            .iter()
            .all(|share| ((share * 10.0).round() - share * 10.0).abs() < 1e-9)
    };
    assert!(in_tenths(&by_vote) && !in_tenths(&by_probability));
    assert_eq!(by_probability.with_voting(Voting::Vote), by_vote);
}

#[test]
fn one_tree_judges_only_the_rows_that_it_did_not_draw() {
    // Each row is a class of its own, so the tree is right on exactly the rows that it drew.
    let data = line((0..60).map(f64::from), 0..60);
    for (replacement, size) in [
        (true, SampleSize::Fraction(1.0)),
        (false, SampleSize::Rows(25)),
    ] {
        let model = Bagging::params()
            .n_estimators(1)
            .replacement(replacement)
            .sample_size(size)
            .fit(&data)
            .unwrap();
        let (labels, out_of_bag) = (model.predict(&data), model.out_of_bag(&data).unwrap());
        for row in 0..60 {
            assert_eq!(
                out_of_bag.predictions[row],
                Some(labels[row]).filter(|&label| label != row)
            );
        }
        assert_eq!(out_of_bag.score, Some(0.0));
        assert!(replacement || out_of_bag.predictions.iter().flatten().count() == 35);
    }
    assert_eq!(
        Bagging::params()
            .replacement(false)
            .fit(&data)
            .unwrap()
            .out_of_bag(&data)
            .unwrap()
            .score,
        None
    );
}

#[test]
fn the_out_of_bag_score_foretells_the_test_score_and_needs_the_training_rows() {
    let (train, test) = (clouds(1500, 3, 0), clouds(1500, 3, 1));
    let forest = RandomForest::params().n_estimators(40).fit(&train).unwrap();
    assert!(
        (forest.out_of_bag(&train).unwrap().score.unwrap()
            - accuracy(&forest.predict(&test), &test.targets))
        .abs()
            < 0.03
    );
    assert!(matches!(
        forest.out_of_bag(&test),
        Err(Error::Incompatible { .. })
    ));
}

#[test]
fn rows_are_drawn_by_their_weights_and_never_with_none() {
    let data = line([0.0; 6], 0..6).with_weights(array![0.0, 0.0, 0.0, 0.0, 1.0, 3.0]);
    for replacement in [true, false] {
        let shares = Bagging::params()
            .n_estimators(2000)
            .replacement(replacement)
            .fit(&data)
            .unwrap()
            .predict_proba(&data)
            .unwrap();
        assert_eq!(shares.row(0).to_vec()[..4], [0.0; 4]);
        assert!((shares[(0, 5)] - 0.75).abs() < 0.02);
    }
    assert!(matches!(
        Bagging::params().fit(&data.with_weights(Array1::zeros(6))),
        Err(Error::ZeroWeights)
    ));
}

#[test]
fn constant_columns_have_no_importance() {
    let data = Dataset::new(Array2::<f64>::ones((6, 3)), array![0, 1, 0, 1, 0, 1]);
    assert_eq!(
        RandomForest::params()
            .fit(&data)
            .unwrap()
            .feature_importances(),
        Array1::<f64>::zeros(3)
    );
}

#[test]
fn growing_equals_a_larger_fit() {
    let (data, params) = (clouds(200, 3, 0), RandomForest::params().n_estimators(3));
    let mut model = params.fit(&data).unwrap();
    model.grow(&params, &data, 4).unwrap();
    assert_eq!(model, params.n_estimators(7).fit(&data).unwrap());
}

#[test]
fn merging_averages_over_all_members() {
    let data = clouds(200, 3, 0);
    let fit = |members, seed| {
        Bagging::params()
            .n_estimators(members)
            .seed(seed)
            .fit(&data)
            .unwrap()
    };
    let (first, second, mut merged) = (fit(2, 1), fit(6, 2), fit(2, 1));
    assert!(merged.merge(&fit(3, 1)).is_err());
    assert!(
        merged
            .merge(&Bagging::params().fit(&clouds(20, 2, 0)).unwrap())
            .is_err()
    );
    merged.merge(&second).unwrap();
    let shares = |model: &Bagging<usize>| model.predict_proba(&data).unwrap();
    approx::assert_abs_diff_eq!(
        shares(&merged),
        shares(&first) * 0.25 + shares(&second) * 0.75,
        epsilon = 1e-12
    );
    let judged = |model: &Bagging<usize>| {
        model
            .out_of_bag(&data)
            .unwrap()
            .predictions
            .mapv(|label| label.is_some())
    };
    assert_eq!(judged(&merged), judged(&first) | judged(&second));
    assert_eq!(
        merged.staged_predict(&data).unwrap().nth(1).unwrap(),
        first.predict(&data)
    );
}

#[test]
fn progress_comes_in_order_and_can_cancel() {
    let (data, (sender, seen)) = (clouds(2000, 2, 0), mpsc::channel());
    let params = RandomForest::params().on_progress(move |progress| {
        sender.send((progress.done, progress.total)).unwrap();
        if progress.done == 5 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let model = params.fit(&data).unwrap();
    assert_eq!(
        seen.try_iter().collect::<Vec<_>>(),
        [1, 2, 3, 4, 5].map(|done| (done, 100))
    );
    assert_eq!(model.stop_reason(), StopReason::Cancelled);
    assert!(
        model.members().eq(RandomForest::params()
            .n_estimators(5)
            .fit(&data)
            .unwrap()
            .members())
    );
}

#[test]
fn on_noise_no_column_seems_to_matter_more_for_its_position() {
    let noise = clouds(2000, 1, 0)
        .records
        .into_shape_with_order((500, 16))
        .unwrap();
    let data = Dataset::new(
        &noise - &noise.mean_axis(Axis(0)).unwrap(),
        (0..500).map(|row| row % 2).collect::<Array1<usize>>(),
    );
    let importances = RandomForest::params()
        .fit(&data)
        .unwrap()
        .feature_importances();
    assert!((importances.iter().take(8).sum::<f64>() - 0.5).abs() < 0.025);
}

#[test]
fn a_forest_applies_costs_to_its_own_probabilities() {
    let data = clouds(300, 3, 0);
    let forest = RandomForest::params()
        .n_estimators(21)
        .costs(Costs::new().mistaking(0, 1, 5.0))
        .fit(&data)
        .unwrap();
    let (shares, labels) = (forest.predict_proba(&data).unwrap(), forest.predict(&data));
    let expected_costs = shares.dot(&array![[0.0, 5.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]]);
    for (costs, &label) in expected_costs.outer_iter().zip(&labels) {
        assert!(costs.iter().all(|&cost| costs[label] <= cost + 1e-12));
    }
    assert_ne!(labels, data.targets);
    assert_eq!(forest.outlines(&Categories::new()).len(), 21);
}

#[test]
fn a_regression_forest_grows_and_merges() {
    let data = clouds(100, 3, 0).map_targets(|&class| class as f64);
    let params = RegressionForest::params().n_estimators(2);
    let mut forest = params.fit(&data).unwrap();
    forest.grow(&params, &data, 3).unwrap();
    assert_eq!(forest, params.clone().n_estimators(5).fit(&data).unwrap());
    forest.merge(&params.seed(1).fit(&data).unwrap()).unwrap();
    assert_eq!(forest.members().len(), 7);
}

#[test]
fn ensembles_nest() {
    let (train, test) = (clouds(300, 3, 0), clouds(300, 3, 1));
    let bagged = Bagging::params()
        .n_estimators(5)
        .base(AdaBoost::params().n_estimators(10))
        .fit(&train)
        .unwrap();
    let boosted = AdaBoost::params()
        .n_estimators(5)
        .base(RandomForest::params().n_estimators(5).max_depth(Some(3)));
    assert!(accuracy(&bagged.predict(&test), &test.targets) > 0.75);
    assert!(accuracy(&boosted.fit(&train).unwrap().predict(&test), &test.targets) > 0.75);
}

#[test]
fn bad_parameters_are_named() {
    for (name, params) in [
        ("n_estimators", Bagging::params().n_estimators(0)),
        (
            "sample_size",
            Bagging::params().sample_size(SampleSize::Fraction(f64::NAN)),
        ),
        (
            "sample_size",
            Bagging::params().sample_size(SampleSize::Rows(usize::MAX)),
        ),
        (
            "sample_size",
            Bagging::params()
                .sample_size(SampleSize::Rows(11))
                .replacement(false),
        ),
        (
            "max_features",
            RandomForest::params().max_features(MaxFeatures::Count(0)),
        ),
    ] {
        let error = params.fit(&clouds(10, 2, 0)).unwrap_err();
        assert!(
            matches!(error, Error::InvalidParameter { name: named, .. } if named == name),
            "{error}"
        );
    }
}

#[test]
fn bagged_trees_share_ties_among_equal_columns() {
    let mut data = clouds(200, 2, 0);
    let first = data.records.column(0).to_owned();
    data.records.column_mut(3).assign(&first);
    let shares = Bagging::params().fit(&data).unwrap().feature_importances();
    assert!(
        (shares[0] - shares[3]).abs() < 0.3 * (shares[0] + shares[3]),
        "{shares}"
    );
}

#[test]
fn labels_are_those_of_all_the_members_though_few_may_be_asked() {
    let (train, test) = (clouds(300, 3, 0), clouds(2000, 3, 1));
    for voting in [Voting::Vote, Voting::Probability] {
        let params = RandomForest::params().n_estimators(64).min_samples_leaf(3);
        let forest = params.voting(voting).fit(&train).unwrap();
        let all_heard = forest.staged_predict(&test).unwrap().last().unwrap();
        assert_eq!(forest.predict(&test), all_heard);
    }
}
