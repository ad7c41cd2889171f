//! linfa's own classifiers as members.

use linfa::prelude::*;
use linfa_bayes::GaussianNb;
use linfa_classify::Error;
use linfa_classify::model::Learner;
use linfa_classify::prelude::*;
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use linfa_trees::DecisionTree;
use ndarray::{Array1, Axis};

use crate::{accuracy, clouds, column, line};

fn check_both_ensembles(base: impl Learner + Clone, classes: usize) {
    let named = |seed| {
        let data = clouds(150, classes, seed);
        Dataset::new(
            data.records.mapv(|cell| cell as f32),
            data.targets.mapv(|class| format!("kind {class}")),
        )
    };
    let (train, test) = (named(0), named(1));
    let boosted = AdaBoost::params()
        .base(base.clone())
        .n_estimators(8)
        .fit(&train)
        .unwrap();
    assert!(boosted.n_members() > 1 && accuracy(&boosted.predict(&test), &test.targets) > 0.7);
    let bagged = Bagging::params()
        .base(base)
        .n_estimators(8)
        .fit(&train)
        .unwrap();
    assert!(accuracy(&bagged.predict(&test), &test.targets) > 0.7);
    assert!(bagged.out_of_bag(&train).unwrap().score.unwrap() > 0.7);
}

#[test]
fn linfas_classifiers_can_be_boosted_and_bagged() {
    check_both_ensembles(Linfa::new(DecisionTree::params().max_depth(Some(2))), 3);
    check_both_ensembles(
        Linfa::labels_only(DecisionTree::params().max_depth(Some(2))).trusted(),
        3,
    );
    check_both_ensembles(Linfa::new(GaussianNb::params()), 3);
    check_both_ensembles(Linfa::new(MultiLogisticRegression::default()), 3);
    check_both_ensembles(Linfa::new(LogisticRegression::default()), 2);
}

#[test]
fn a_bag_that_lacks_classes_keeps_its_columns() {
    let data = line(
        (0..41).map(f64::from),
        [0; 20].into_iter().chain([1]).chain([2; 20]),
    );
    let params = Bagging::params()
        .sample_size(SampleSize::Rows(4))
        .n_estimators(40);
    let model = params
        .base(Linfa::new(MultiLogisticRegression::default()))
        .fit(&data)
        .unwrap();
    assert_eq!(model.predict(&column([0.0, 40.0])).to_vec(), [0, 2]);
}

#[test]
fn naive_bayes_heeds_weights_and_stays_finite_far_away() {
    let data =
        line([0.0, 1.0, 0.0, 1.0], [0, 0, 1, 1]).with_weights(ndarray::array![1.0, 1.0, 3.0, 3.0]);
    let model = Linfa::new(GaussianNb::params()).fit(&data).unwrap();
    let shares = model.predict_proba(&column([0.5, 1e6, 1e300])).unwrap();
    assert!((shares[(0, 1)] - 0.75).abs() < 1e-9);
    approx::assert_abs_diff_eq!(shares.sum_axis(Axis(1)), Array1::ones(3), epsilon = 1e-12);
    assert!(matches!(
        model.try_predict(&column([f64::NAN])),
        Err(Error::InvalidValue { .. })
    ));
}

#[test]
fn the_wrapped_learners_error_comes_through() {
    let error = Bagging::params()
        .base(Linfa::new(LogisticRegression::default()))
        .fit(&clouds(30, 3, 0))
        .unwrap_err();
    assert!(error.to_string().starts_with("member 0: "), "{error}");
}
