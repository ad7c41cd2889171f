use approx::assert_relative_eq;
use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::data::select_rows;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, array};

use crate::grid;

#[test]
fn an_exact_match_alone_decides_by_distance() {
    let train = Dataset::new(array![[0.0], [1.0], [1.1]], array![0usize, 1, 1]);
    let params = Knn::params(3).weights(NeighborWeights::Distance);
    let proba = params
        .fit(&train)
        .unwrap()
        .predict_proba(&array![[0.0], [-1.0]])
        .unwrap();
    assert_eq!(proba.row(0), array![1.0, 0.0]);
    assert_relative_eq!(proba[[1, 0]], 1.0 / (1.0 + 1.0 / 2.0 + 1.0 / 2.1));
}

#[test]
fn the_regressor_averages_by_distance() {
    let train = Dataset::new(array![[0.0], [4.0], [9.0]], array![10.0, 30.0, 1e3]);
    let params = KnnRegressor::params(2).weights(NeighborWeights::Distance);
    let knn = params.fit(&train).unwrap();
    assert_relative_eq!(knn.predict(&array![[1.0], [4.0]]), array![15.0, 30.0]);
    assert_eq!(knn.sweep(&array![[1.0]], &[1]).unwrap(), [array![10.0]]);
}

#[test]
fn identical_rows_are_taken_in_order() {
    let labels = Array1::from_shape_fn(20_000, |row| usize::from(row < 3));
    let train = Dataset::new(Array2::<f64>::ones((20_000, 3)), labels);
    let knn = Knn::params(5).fit(&train).unwrap();
    assert!(knn.predict(&train).iter().all(|&label| label == 1));
    let found = knn.neighbors(&array![[1.0, 4.0, 5.0]], 4).unwrap();
    assert_eq!(found.rows, array![[0, 1, 2, 3]]);
    assert_eq!(found.distances, array![[5.0, 5.0, 5.0, 5.0]]);
}

#[test]
fn a_sweep_equals_a_model_for_each_k() {
    let weights = Array1::from_shape_fn(300, |row| (row % 4) as f32 * 0.75);
    let (train, test) = (
        grid((300, 3), 6, 0).with_weights(weights),
        grid((50, 3), 7, 1),
    );
    let ks = [7, 1, 2, 98, 240];
    for weights in [NeighborWeights::Uniform, NeighborWeights::Distance] {
        let fit = |k| Knn::params(k).weights(weights).fit(&train).unwrap();
        let labels = fit(3).sweep(&test, &ks).unwrap();
        let proba = fit(3).sweep_proba(&test, &ks).unwrap();
        for (at, k) in ks.into_iter().enumerate() {
            assert_eq!(labels[at], fit(k).predict(&test));
            assert_eq!(proba[at], fit(k).predict_proba(&test).unwrap());
        }
    }
}

#[test]
fn a_heavy_row_fills_places_as_its_copies_would() {
    let (train, test) = (grid((90, 2), 9, 2), grid((40, 2), 9, 3));
    let repeated: Vec<usize> = (0..90).flat_map(|row| vec![row; row % 4]).collect();
    let repeated = select_rows(&train, &repeated).unwrap();
    let weighted = train.with_weights(Array1::from_shape_fn(90, |row| (row % 4) as f32));
    let proba = |train| {
        Knn::params(5)
            .fit(train)
            .unwrap()
            .predict_proba(&test)
            .unwrap()
    };
    assert_eq!(proba(&weighted), proba(&repeated));
}

#[test]
fn light_rows_and_survey_weights_only_scale_votes() {
    let proba = |unit: f32, copies| {
        let train = Dataset::new(array![[0.0], [1.0], [2.0], [3.0]], array![1usize, 0, 1, 1])
            .with_weights(array![0.0, 3.0, 1.0, 2.0] * unit);
        let knn = Knn::params(2)
            .weights_as_copies(copies)
            .fit(&train)
            .unwrap();
        assert_eq!(
            knn.neighbors(&array![[0.0]], 2).unwrap().rows,
            array![[1, 2]]
        );
        knn.predict_proba(&array![[0.0]]).unwrap()
    };
    assert_eq!(proba(1.0 / 1024.0, true), array![[0.75, 0.25]]);
    assert_eq!(proba(1024.0, false), array![[0.75, 0.25]]);
}

#[test]
fn a_k_out_of_range_is_refused() {
    let train = grid((4, 2), 9, 0);
    assert!(matches!(
        Knn::params(0).fit(&train),
        Err(Error::InvalidParameter { name: "k", .. })
    ));
    assert!(matches!(
        Knn::params(5).fit(&train),
        Err(Error::TooFewRows {
            needed: 5,
            found: 4,
            ..
        })
    ));
    let knn = Knn::params(4).fit(&train).unwrap();
    for k in [0, 5] {
        assert!(matches!(
            knn.sweep(&train, &[1, k]),
            Err(Error::InvalidParameter { name: "ks", .. })
        ));
        assert!(matches!(
            knn.neighbors(&train, k),
            Err(Error::InvalidParameter { name: "k", .. })
        ));
    }
}

#[cfg(feature = "serde")]
#[test]
fn an_altered_file_is_refused() {
    use serde_json::json;
    let knn = Knn::params(2).fit(&grid((3, 2), 9, 0)).unwrap();
    let saved = serde_json::to_value(&knn).unwrap();
    assert_eq!(
        serde_json::from_value::<Knn<usize>>(saved.clone()).unwrap(),
        knn
    );
    for (path, value) in [
        ("voters/k", json!(0)),
        ("voters/k", json!(4)),
        ("voters/rows", json!([])),
        ("voters/weights", json!([1.0, 0.0, 1.0])),
        ("voters/answers/Classes/indices", json!([0, 0, 9])),
        ("cells", json!([])),
        ("cells", json!([1.0, 2.0, 3.0])),
    ] {
        let mut altered = saved.clone();
        *altered
            .pointer_mut(&format!("/model/scorer/{path}"))
            .unwrap() = value;
        assert!(
            serde_json::from_value::<Knn<usize>>(altered).is_err(),
            "{path}"
        );
    }
}
