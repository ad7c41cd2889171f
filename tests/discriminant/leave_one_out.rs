//! Leave-one-out against real refits.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2};

use crate::{Data, assert_close, clouds};

fn refitted<M: Classifier>(data: &Data, fit: impl Fn(&Data) -> M) -> Array2<f64> {
    let mut expected = Array2::zeros((data.nsamples(), 3));
    for (row, mut to) in expected.outer_iter_mut().enumerate() {
        let mut rest = data.clone();
        rest.weights[row] = 0.0;
        to.assign(&fit(&rest).predict_proba(data).unwrap().row(row));
    }
    expected
}

#[test]
fn every_setting_equals_refitting() {
    let mixed = Array1::from_shape_fn(40, |row| [1.0, 0.3, 2.5, 0.0, 1.0][row % 5]);
    for weights in [Array1::ones(40), mixed] {
        let data = clouds(40, 3, 3).with_weights(weights);
        for (priors, divisor, shrinkage) in [
            (Priors::Observed, Divisor::Unbiased, Shrinkage::None),
            (
                Priors::Given(vec![0.0, 1.0, 2.0]),
                Divisor::MaximumLikelihood,
                Shrinkage::None,
            ),
            (Priors::Observed, Divisor::Unbiased, Shrinkage::Fixed(0.2)),
        ] {
            for pooling in [0.0, 0.4] {
                let params = Qda::params()
                    .priors(priors.clone())
                    .divisor(divisor)
                    .shrinkage(shrinkage)
                    .pooling(pooling);
                let expected = refitted(&data, |rest| params.fit(rest).unwrap());
                assert_close(
                    params.leave_one_out(&data).unwrap().probabilities(),
                    &expected,
                );
            }
            let params = Lda::params()
                .priors(priors)
                .divisor(divisor)
                .shrinkage(shrinkage);
            let expected = refitted(&data, |rest| params.fit(rest).unwrap());
            assert_close(
                params.leave_one_out(&data).unwrap().probabilities(),
                &expected,
            );
        }
    }
}

#[test]
fn a_row_that_alone_makes_a_class_or_a_variance_equals_refitting() {
    let mut data = clouds(30, 3, 2).with_weights(Array1::ones(30));
    data.targets[3] = 2;
    let left_out = Lda::params().leave_one_out(&data).unwrap();
    assert_close(
        left_out.probabilities(),
        &refitted(&data, |rest| Lda::params().fit(rest).unwrap()),
    );
    let wrong = left_out
        .labels()
        .iter()
        .zip(&data.targets)
        .filter(|(a, b)| a != b)
        .count();
    assert_eq!(
        (left_out.errors(), left_out.error_rate()),
        (wrong, wrong as f64 / 30.0)
    );

    data.records.column_mut(2).fill(0.1);
    data.records[[8, 2]] = 0.7;
    let params = Qda::params().shrinkage(Shrinkage::Fixed(0.1));
    assert_close(
        params.leave_one_out(&data).unwrap().probabilities(),
        &refitted(&data, |rest| params.fit(rest).unwrap()),
    );
}

#[test]
fn what_cannot_be_done_is_refused() {
    let data = clouds(9, 2, 3);
    let error = Qda::params().leave_one_out(&data).unwrap_err().to_string();
    assert!(
        error.starts_with("without row 0: the covariance of class 0 is singular"),
        "{error}"
    );
    let estimated = Qda::params()
        .shrinkage(Shrinkage::LedoitWolf)
        .leave_one_out(&data);
    assert!(matches!(estimated, Err(Error::Incompatible { .. })));
}
