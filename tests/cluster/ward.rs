//! The hierarchy and its cuts.

use approx::assert_relative_eq;
use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis, array, s};

use crate::{Data, noise, weighted};

fn fit(records: Array2<f64>) -> Ward {
    Ward::params().fit(&Data::from(records)).unwrap()
}

#[test]
fn without_ties_it_equals_kodama() {
    let widening = Array2::from_shape_fn((200, 1), |(row, _)| 1.05f64.powi(row as i32));
    let heavy_tailed = noise(500, 3).powi(5);
    for records in [
        noise(2, 3),
        noise(700, 1),
        noise(900, 2),
        noise(600, 60),
        widening,
        heavy_tailed,
    ] {
        let count = records.nrows();
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let distance = |(a, b)| (&records.row(a) - &records.row(b)).pow2().sum().sqrt();
        let mut distances: Vec<f64> = pairs.map(distance).collect();
        let expected = kodama::linkage(&mut distances, count, kodama::Method::Ward);
        let ward = fit(records);
        assert_eq!(ward.merges().len(), expected.len());
        for (merge, step) in ward.merges().iter().zip(expected.steps()) {
            assert_eq!(
                (merge.left, merge.right, merge.size),
                (step.cluster1, step.cluster2, step.size)
            );
            assert_relative_eq!(merge.height, step.dissimilarity, max_relative = 1e-9);
        }
    }
}

#[test]
fn with_ties_every_merge_is_a_cheapest_one() {
    for records in [
        noise(150, 3).round(),
        noise(150, 7).signum(),
        Array2::eye(40),
    ] {
        let mut nodes: Vec<_> = records
            .outer_iter()
            .map(|row| Some((1.0, row.to_owned())))
            .collect();
        for merge in fit(records).merges() {
            let height = |a: &(f64, ndarray::Array1<f64>), b: &(f64, _)| {
                (2.0 * a.0 * b.0 / (a.0 + b.0) * (&a.1 - &b.1).pow2().sum()).sqrt()
            };
            let live: Vec<_> = nodes.iter().flatten().collect();
            let pairs = (0..live.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let least = pairs
                .map(|(a, b)| height(live[a], live[b]))
                .fold(f64::INFINITY, f64::min);
            let [a, b] = [merge.left, merge.right].map(|node| nodes[node].take().unwrap());
            assert_relative_eq!(merge.height, least, epsilon = 1e-12);
            assert_relative_eq!(merge.height, height(&a, &b), epsilon = 1e-12);
            nodes.push(Some((a.0 + b.0, (a.1 * a.0 + b.1 * b.0) / (a.0 + b.0))));
        }
    }
}

#[test]
fn ties_do_not_depend_on_threads_or_row_order() {
    let records = noise(2000, 5).round();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| fit(records.clone()))
    };
    let ward = on(1);
    assert_eq!(ward, on(3));
    let reversed = fit(records.slice(s![..;-1, ..]).to_owned());
    assert_eq!(ward.linkage().column(2), reversed.linkage().column(2));
}

#[test]
fn weights_equal_repeated_rows_and_weightless_rows_follow_their_nearest() {
    let records = noise(200, 2);
    let (data, repeats) = weighted(records.clone());
    let (ward, repeated) = (
        Ward::params().fit(&data).unwrap(),
        fit(records.select(Axis(0), &repeats)),
    );
    assert_eq!(
        ward.linkage().slice(s![-149.., 2]),
        repeated.linkage().slice(s![-149.., 2])
    );
    let (labels, expected) = (ward.cut(6).unwrap(), repeated.cut(6).unwrap());
    let pairs: std::collections::BTreeSet<_> = repeats
        .iter()
        .map(|&row| labels[row])
        .zip(expected)
        .collect();
    assert_eq!(pairs.len(), 6);
    for row in (0..200).step_by(4) {
        let distances = (&records - &records.row(row)).pow2().sum_axis(Axis(1));
        let nearest = repeats
            .iter()
            .min_by(|&&a, &&b| distances[a].total_cmp(&distances[b]));
        assert_eq!(labels[row], labels[*nearest.unwrap()]);
    }
}

#[test]
fn the_linkage_and_cuts_of_a_small_case() {
    let ward = fit(array![[0.0], [9.0], [1.0], [7.0]]);
    assert_eq!(
        ward.linkage(),
        array![
            [0., 2., 1., 2.],
            [1., 3., 2., 2.],
            [4., 5., 112.5f64.sqrt(), 4.]
        ]
    );
    assert_eq!(ward.leaf_order(), [0, 2, 1, 3]);
    assert_eq!(ward.cut(1).unwrap(), array![0, 0, 0, 0]);
    assert_eq!(ward.cut(4).unwrap(), array![0, 1, 2, 3]);
    assert_eq!(ward.cut_at_height(2.0).unwrap(), array![0, 1, 0, 1]);
    for refused in [ward.cut(0), ward.cut(5), ward.cut_at_height(f64::NAN)] {
        assert!(matches!(refused, Err(Error::InvalidParameter { .. })));
    }
}

#[test]
fn odd_inputs() {
    assert_eq!(fit(noise(1, 3)).cut(1).unwrap(), array![0]);
    assert_eq!(
        fit(Array2::ones((20_000, 2)))
            .cut_at_height(0.0)
            .unwrap()
            .sum(),
        0
    );
    let expected = fit(noise(50, 3)).cut(5).unwrap();
    for units in [1e-300, 1e300] {
        assert_eq!(fit(noise(50, 3) * units).cut(5).unwrap(), expected);
    }
    let single = noise(50, 3).mapv(|cell| cell as f32);
    let labelled = DatasetBase::new(single.view(), ndarray::Array1::from_elem(50, "any"));
    assert_eq!(
        Ward::params().fit(&labelled).unwrap().cut(5).unwrap(),
        expected
    );
    let refusal = |records| Ward::params().fit(&Data::from(records)).unwrap_err();
    assert!(matches!(
        refusal(array![[0.0], [f64::NAN]]),
        Error::InvalidValue { row: 1, .. }
    ));
    assert!(matches!(
        refusal(array![[f64::MIN], [f64::MAX]]),
        Error::Numerical { .. }
    ));
    assert!(matches!(refusal(noise(0, 2)), Error::Empty { .. }));
}

#[test]
#[cfg(feature = "serde")]
fn it_reloads_and_altered_files_are_refused() {
    let ward = fit(noise(30, 2));
    let load = serde_json::from_str::<Ward>;
    let saved = serde_json::to_string(&ward).unwrap();
    assert_eq!(load(&saved).unwrap(), ward);
    assert!(load(r#"{"merges": [[0, 1, 1.0], [2, 3, 2.0]]}"#).is_ok());
    assert!(load(r#"{"merges": [[0, 1, 1.0], [1, 3, 2.0]]}"#).is_err());
    assert!(load(r#"{"merges": [[0, 3, 1.0], [1, 2, 2.0]]}"#).is_err());
    assert!(load(r#"{"merges": [[0, 1, 1.0], [2, 3, 0.5]]}"#).is_err());
}
