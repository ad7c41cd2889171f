//! AdaBoost.

use std::ops::ControlFlow;

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::Axis;

use crate::{accuracy, clouds, line};

#[test]
fn long_and_hasty_runs_stay_finite() {
    let data = clouds(150, 3, 0);
    for (rounds, rate) in [(5000, 1.0), (5000, 3.0), (300, 100.0)] {
        let model = AdaBoost::params()
            .n_estimators(rounds)
            .learning_rate(rate)
            .fit(&data)
            .unwrap();
        assert_eq!(
            model.n_members() == rounds,
            model.stop_reason() == StopReason::Completed
        );
        assert!(
            model
                .alphas()
                .iter()
                .all(|alpha| alpha.is_finite() && *alpha > 0.0)
        );
        assert!(
            model
                .predict_proba(&data)
                .unwrap()
                .sum_axis(Axis(1))
                .iter()
                .all(|sum| (sum - 1.0).abs() < 1e-12)
        );
    }
}

#[test]
fn a_perfect_stump_ends_the_fit() {
    let data = line([0.0, 1.0, 2.0, 3.0], [0, 0, 1, 1]);
    let mut model = AdaBoost::params().fit(&data).unwrap();
    model.grow(&AdaBoost::params(), &data, 5).unwrap();
    assert_eq!(
        (model.n_members(), model.stop_reason()),
        (1, StopReason::PerfectFit)
    );
    assert!(model.alphas()[0].is_finite());
    assert_eq!(model.predict(&data), data.targets);
}

#[test]
fn nothing_to_learn_is_an_error() {
    let error = AdaBoost::params()
        .fit(&line([1.0; 4], [0, 1, 0, 1]))
        .unwrap_err();
    assert!(matches!(error, Error::NoBetterThanChance { .. }), "{error}");
}

#[test]
fn samme_goes_on_where_m1_stops() {
    let params = AdaBoost::params().n_estimators(10);
    let weak = line([0.0; 10], [0, 0, 0, 0, 1, 1, 2, 2, 3, 3]);
    assert!((params.fit(&weak).unwrap().alphas()[0] - 2f64.ln()).abs() < 1e-12);
    let error = params
        .clone()
        .algorithm(Algorithm::M1)
        .fit(&weak)
        .unwrap_err();
    assert!(matches!(
        error,
        Error::NoBetterThanChance { limit: 0.5, .. }
    ));

    let data = line((0..10).map(f64::from), [0, 0, 0, 1, 1, 1, 2, 2, 3, 3]);
    assert_eq!(params.fit(&data).unwrap().n_members(), 10);
    let m1 = params
        .n_estimators(500)
        .algorithm(Algorithm::M1)
        .fit(&data)
        .unwrap();
    assert!(matches!(
        m1.stop_reason(),
        StopReason::WeakMember { limit: 0.5, .. }
    ));
    assert!((m1.alphas()[0] - (0.6f64 / 0.4).ln()).abs() < 1e-12);
}

#[test]
fn on_two_classes_samme_is_m1() {
    let data = clouds(200, 2, 0);
    assert_eq!(
        AdaBoost::params().fit(&data).unwrap(),
        AdaBoost::params()
            .algorithm(Algorithm::M1)
            .fit(&data)
            .unwrap()
    );
}

#[test]
fn a_damped_round_moves_the_errors_half_way() {
    // A constant feature gives the same member each round, so each error shows the last update.
    let data = line([0.0; 10], [0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    let model = AdaBoost::params()
        .algorithm(Algorithm::Damped)
        .n_estimators(3)
        .fit(&data)
        .unwrap();
    approx::assert_abs_diff_eq!(model.errors()[..], [0.1, 0.3, 0.4], epsilon = 1e-12);
    assert_eq!(model.alphas(), [1.0; 3]);
}

#[test]
fn labels_margins_and_stages_agree_with_the_probabilities() {
    let (train, test) = (clouds(400, 10, 0), clouds(300, 10, 1));
    let params = AdaBoost::params().n_estimators(20);
    let model = params.fit(&train).unwrap();
    let (labels, margins) = (model.predict(&test), model.margins(&test).unwrap());
    for (row, shares) in model.predict_proba(&test).unwrap().outer_iter().enumerate() {
        assert_eq!(
            shares
                .iter()
                .position(|share| shares.iter().all(|other| other <= share)),
            Some(labels[row])
        );
        assert!(
            margins[row].abs() <= 1.0 && (margins[row] > 0.0) == (labels[row] == test.targets[row])
        );
    }
    let curve = model.error_curve(&test).unwrap();
    for (stage, labels) in model.staged_predict(&test).unwrap().enumerate() {
        assert_eq!(
            labels,
            params
                .clone()
                .n_estimators(stage + 1)
                .fit(&train)
                .unwrap()
                .predict(&test)
        );
        assert!((curve[stage] - (1.0 - accuracy(&labels, &test.targets))).abs() < 1e-12);
    }
}

#[test]
fn growing_equals_a_longer_fit_and_a_failure_loses_nothing() {
    let data = clouds(300, 3, 0);
    for algorithm in [Algorithm::Samme, Algorithm::Damped] {
        let base = Tree::params()
            .max_depth(Some(3))
            .max_features(MaxFeatures::Count(2));
        let params = AdaBoost::params()
            .base(base)
            .algorithm(algorithm)
            .n_estimators(4);
        let mut model = params.fit(&data).unwrap();
        assert!(model.grow(&params, &clouds(300, 2, 0), 3).is_err());
        model.grow(&params, &data, 3).unwrap();
        assert_eq!(model, params.n_estimators(7).fit(&data).unwrap());
    }
}

#[test]
fn a_kept_root_histogram_gives_the_same_rounds_as_a_fresh_one() {
    let data = clouds(3000, 3, 0);
    let params = AdaBoost::params().base(Tree::params().max_depth(Some(2)).min_samples_leaf(2));
    let mut stepwise = params.clone().n_estimators(1).fit(&data).unwrap();
    (1..25).for_each(|_| stepwise.grow(&params, &data, 1).unwrap());
    assert_eq!(stepwise, params.n_estimators(25).fit(&data).unwrap());
}

#[test]
fn costs_move_the_labels_and_leave_the_rounds_alone() {
    let (data, stump) = (clouds(300, 2, 0), Tree::params().max_depth(Some(1)));
    let plain = AdaBoost::params().fit(&data).unwrap();
    let wary = AdaBoost::params()
        .base(stump.costs(Costs::new().mistaking(1, 0, 9.0)))
        .fit(&data)
        .unwrap();
    let labels = plain
        .predict_proba(&data)
        .unwrap()
        .column(1)
        .mapv(|share| usize::from(share > 0.1));
    assert_eq!(
        (wary.alphas(), wary.predict(&data)),
        (plain.alphas(), labels.clone())
    );
    assert_eq!(wary.staged_predict(&data).unwrap().last(), Some(labels));
}

#[test]
fn early_stopping_keeps_the_best_stage() {
    let (train, validation) = (clouds(200, 3, 0), clouds(200, 3, 1));
    let params = AdaBoost::params().n_estimators(500);
    let stopped = params
        .fit_with_early_stopping(&train, &validation, 15)
        .unwrap();
    assert_eq!(stopped.stop_reason(), StopReason::EarlyStopping);
    let (curve, kept) = (
        params
            .fit(&train)
            .unwrap()
            .error_curve(&validation)
            .unwrap(),
        stopped.n_members(),
    );
    assert!(
        curve[..kept - 1]
            .iter()
            .all(|&error| error > curve[kept - 1])
    );
    assert!(
        curve[kept..kept + 15]
            .iter()
            .all(|&error| error >= curve[kept - 1])
    );
}

#[test]
fn cancelling_keeps_the_rounds_so_far() {
    let stop_at_six = |progress: Progress| {
        if progress.done == 6 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let model = AdaBoost::params()
        .on_progress(stop_at_six)
        .fit(&clouds(100, 2, 0))
        .unwrap();
    assert_eq!(
        (model.n_members(), model.stop_reason()),
        (6, StopReason::Cancelled)
    );
}

#[test]
fn bad_parameters_are_named() {
    for (name, params) in [
        ("n_estimators", AdaBoost::params().n_estimators(0)),
        ("learning_rate", AdaBoost::params().learning_rate(0.0)),
        ("learning_rate", AdaBoost::params().learning_rate(f64::NAN)),
        (
            "max_depth",
            AdaBoost::params().base(Tree::params().max_depth(Some(0))),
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
fn on_tall_data_histograms_give_the_trees_that_rows_give() {
    let mut data = clouds(270_000, 2, 0);
    data.records
        .column_mut(1)
        .mapv_inplace(|cell| cell.max(0.0));
    data.records.slice_mut(ndarray::s![..;7, 0]).fill(f64::NAN);
    data.records.column_mut(3).fill(0.0);
    let boost = |tried| {
        let tree = Tree::params().max_depth(Some(3)).max_features(tried);
        AdaBoost::params()
            .base(tree)
            .n_estimators(4)
            .fit(&data)
            .unwrap()
    };
    // Trees that draw features keep no histograms, and the constant column is never drawn.
    let (all, drawn) = (boost(MaxFeatures::All), boost(MaxFeatures::Count(3)));
    for (all, drawn) in all.members().zip(drawn.members()) {
        assert_eq!(all, drawn);
    }
    let first_error = all.error_curve(&data).unwrap()[0];
    assert!((all.errors()[0] - first_error).abs() < 1e-12);
}
