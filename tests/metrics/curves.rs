//! Curves and scores of probabilities.

use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::array;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::assert_close;

#[test]
fn the_roc_area_is_the_share_of_pairs_in_order() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let levels = [
        f64::NEG_INFINITY,
        -2.5,
        -1e-300,
        -0.0,
        0.0,
        5e-324,
        1.0,
        f64::INFINITY,
    ];
    for weighted in [false, true] {
        let labels: Vec<bool> = (0..200).map(|_| random.gen_bool(0.3)).collect();
        let scores: Vec<f64> = (0..200).map(|_| levels[random.gen_range(0..8)]).collect();
        let mut truth = Truth::new(&labels);
        if weighted {
            let weights: Vec<f64> = (0..200).map(|_| random.gen_range(0.0..1e-9)).collect();
            truth = truth.weighted(&weights).unwrap();
        }
        let (mut in_order, mut pairs) = (0.0, 0.0);
        for positive in (0..200).filter(|&row| labels[row]) {
            for negative in (0..200).filter(|&row| !labels[row]) {
                let weight = truth.weight(positive) * truth.weight(negative);
                let (high, low) = (scores[positive], scores[negative]);
                in_order += weight * (f64::from(high > low) + f64::from(high == low) / 2.0);
                pairs += weight;
            }
        }
        let roc = truth.roc(&true, &scores).unwrap();
        assert_close(roc.area(), in_order / pairs, 1e-12);
        let points = roc.points();
        let thresholds: Vec<f64> = points[1..].iter().rev().map(|at| at.threshold).collect();
        assert_eq!(thresholds, [&levels[..3], &levels[4..]].concat());
        assert_eq!(
            (points[7].false_positive_rate, points[7].true_positive_rate),
            (1.0, 1.0)
        );
    }
}

#[test]
fn curves_of_one_class_are_undefined() {
    let truth = Truth::new(&[false, false]);
    let roc = truth.roc(&true, &[0.1f32, 0.2]).unwrap();
    assert_eq!((roc.area(), roc.points().len()), (None, 0));
    assert_eq!(
        truth.precision_recall(&true, &[0.1, 0.2]).unwrap().area(),
        None
    );
}

#[test]
fn a_confident_mistake_has_a_finite_log_loss() {
    let proba = array![[1.0f32, 0.0], [1.0, 0.0]];
    let scored = Truth::new(&[false, true])
        .probabilities(&[false, true], &proba)
        .unwrap();
    assert_close(scored.log_loss(), -f64::EPSILON.ln() / 2.0, 1e-15);
    assert_eq!(scored.brier_score(), 0.5);
    assert_eq!(scored.roc(&true).unwrap().area(), Some(0.5));
}

#[test]
fn bad_scores_are_named() {
    let truth = Truth::new(&["a", "b"]);
    let refused = |classes: [&'static str; 2], second_row: [f64; 2]| {
        let proba = array![[0.5, 0.5], second_row];
        truth.probabilities(&classes, &proba).unwrap_err()
    };
    assert!(matches!(
        refused(["a", "b"], [0.5, 0.6]),
        Error::InvalidRow { row: 1, .. }
    ));
    for cell in [-0.5, f64::NAN] {
        let error = refused(["a", "b"], [1.5, cell]);
        assert!(matches!(
            error,
            Error::InvalidValue {
                row: 1,
                column: 1,
                ..
            }
        ));
    }
    assert!(matches!(
        refused(["a", "c"], [0.5, 0.5]),
        Error::UnknownClass { .. }
    ));
    assert!(matches!(
        truth.roc(&"a", &[0.0, f64::NAN]),
        Err(Error::InvalidRow { row: 1, .. })
    ));
}
