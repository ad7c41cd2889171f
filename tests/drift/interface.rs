//! Inputs, errors, other classifiers and saving.

use linfa_classify::Error;
use ndarray::{Array1, ShapeBuilder, array, s};

use super::*;

fn samples() -> (Array2<f64>, Array2<f64>) {
    let random = &mut seeded(3);
    (gaussian(random, 120, 3), shifted(random, 90, 3, 2.0))
}

#[test]
fn floats_layouts_targets_and_threads_do_not_matter() {
    let (old, new) = samples();
    let [old, new] = [old, new].map(|rows| rows.mapv(|cell| cell as f32));
    let expected = compare(&old.mapv(f64::from), &new.mapv(f64::from));
    let mut by_column = Array2::zeros(old.dim().f());
    by_column.assign(&old);
    let labelled = Dataset::new(by_column, Array1::from_elem(120, "old"));
    let detector = Drift::params().fit(&labelled.view()).unwrap();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let report = pool.unwrap().install(|| detector.score(&new.view()));
        assert_eq!(report.unwrap(), expected);
    }
    let reseeded = Drift::params().seed(1).fit(&labelled).unwrap();
    assert_ne!(reseeded.score(&new).unwrap(), expected);
}

#[test]
fn any_learner_can_tell_the_samples_apart() {
    let (old, new) = samples();
    let detector = fit(Drift::params(), &old);
    let boosted = detector.score_with(&AdaBoost::params(), &new).unwrap();
    assert!(boosted.drifted() && boosted.features()[0].importance > Some(0.33));
    let linear = detector.score_with(&Lda::params(), &new).unwrap();
    assert!(linear.drifted() && linear.features()[0].importance.is_none());
}

#[cfg(feature = "interop")]
#[test]
fn logistic_weights_take_gaps_levels_and_no_drift() {
    let mut old = discrete(&mut seeded(1), 90, 3);
    old.slice_mut(s![..9, 0]).fill(f64::NAN);
    let params = Drift::params().categorical([1]);
    let detector = fit(params.weight_model(WeightModel::Logistic), &old);
    let even = detector.score(&old).unwrap();
    assert!(even.weights().iter().all(|it| (it - 1.0).abs() < 1e-6));
    let gappy = detector.score(&old.slice(s![..18, ..])).unwrap();
    assert!(gappy.weights()[0] > 2.0);
}

#[test]
fn weights_are_clipped_and_go_on_a_dataset() {
    let (old, new) = samples();
    let report = fit(Drift::params().max_ratio(2.0), &old)
        .score(&new)
        .unwrap();
    let extreme = |pick: fn(f64, f64) -> f64| report.weights().iter().copied().reduce(pick);
    let span = extreme(f64::max).unwrap() / extreme(f64::min).unwrap();
    approx::assert_relative_eq!(span, 4.0, max_relative = 1e-12);

    let mut dataset = Dataset::from(old).with_weights(Array1::from_elem(120, 2.0));
    report.reweight(&mut dataset).unwrap();
    assert_eq!(dataset.weights, report.weights().mapv(|it| 2.0 * it as f32));
    assert!(report.reweight(&mut Dataset::from(new)).is_err());
}

#[test]
fn the_smallest_samples_get_a_report() {
    for new in [
        array![[0.0], [0.0]],
        array![[5.0], [5.0]],
        array![[5.0], [6.0]],
    ] {
        let detector = fit(Drift::params().folds(usize::MAX), &array![[0.0], [0.0]]);
        let report = detector.score(&new).unwrap();
        assert!(!report.drifted() && report.weights().iter().all(|it| it.is_finite()));
    }
}

#[test]
fn bad_input_is_named() {
    let (old, mut new) = samples();
    let named = |rows: &Array2<f64>, names: [&str; 3]| {
        Dataset::from(rows.clone()).with_feature_names(names.to_vec())
    };
    let reference = named(&old, ["a", "b", "c"]);
    let refusal = |params: linfa_classify::drift::DriftParams| {
        params.fit(&reference).map(drop).unwrap_err().to_string()
    };
    assert!(refusal(Drift::params().folds(1)).contains("`folds`"));
    assert!(refusal(Drift::params().significance(f64::NAN)).contains("`significance`"));
    assert!(refusal(Drift::params().max_ratio(0.5)).contains("`max_ratio`"));
    assert!(refusal(Drift::params().categorical([3])).contains("`categorical`"));
    assert!(refusal(Drift::params().categorical([1])).contains("row 0, column 1"));

    let detector = Drift::params().fit(&reference).unwrap();
    let swapped = named(&new, ["a", "c", "b"]);
    let message = detector.score(&swapped).unwrap_err().to_string();
    assert_eq!(
        message,
        "column c is in the place where the model was fitted on b"
    );
    assert!(detector.row_p_values(&swapped).is_err());

    let uneven = named(&old, ["a", "b", "c"]).with_weights(Array1::linspace(1.0, 2.0, 120));
    assert!(matches!(
        Drift::params().fit(&uneven),
        Err(Error::Incompatible { .. })
    ));
    assert!(matches!(
        detector.score(&uneven),
        Err(Error::Incompatible { .. })
    ));

    new[(4, 2)] = f64::INFINITY;
    let score = |rows, columns| {
        detector
            .score(&new.slice(s![..rows, ..columns]))
            .unwrap_err()
    };
    assert!(matches!(score(0_usize, 3_usize), Error::Empty { .. }));
    assert!(matches!(score(1, 3), Error::TooFewRows { .. }));
    assert!(matches!(score(9, 2), Error::WidthMismatch { .. }));
    assert!(matches!(
        score(9, 3),
        Error::InvalidValue {
            row: 4,
            column: 2,
            ..
        }
    ));
}

#[cfg(feature = "serde")]
#[test]
fn a_detector_reloads_and_a_damaged_one_does_not() {
    use serde_json::json;

    let (mut old, new) = samples();
    old[(0, 0)] = f64::NAN;
    let detector = fit(Drift::params().seed(9), &old);
    let saved = serde_json::to_value(&detector).unwrap();
    let from_json: Drift = serde_json::from_str(&saved.to_string()).unwrap();
    let packed: Drift = rmp_serde::from_slice(&rmp_serde::to_vec(&detector).unwrap()).unwrap();
    assert!(from_json == detector && packed == detector);
    assert_eq!(
        from_json.score(&new).unwrap(),
        detector.score(&new).unwrap()
    );
    assert_eq!(from_json.predict(&new), detector.predict(&new));

    for (place, value) in [
        ("/params/folds", json!(0)),
        ("/params/categorical", json!({"3": []})),
        ("/features/count", json!(0)),
        ("/features/count", json!(7)),
        ("/features/count", json!(u64::MAX)),
        ("/features/names", json!(["a"])),
        ("/cells", json!([1.0, 2.0, 3.0])),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(serde_json::from_value::<Drift>(damaged).is_err(), "{place}");
    }
}
