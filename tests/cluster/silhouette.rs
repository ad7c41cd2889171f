//! Silhouettes.

use approx::assert_relative_eq;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis, array};

use crate::{Data, noise, weighted};

#[test]
fn a_small_case_with_a_lone_row() {
    let data = Data::from(array![[0.0], [1.0], [4.0]]);
    let found = Silhouette::of(&data, &array!["b", "b", "a"]).unwrap();
    assert_eq!(found.values(), array![0.75, 2.0 / 3.0, 0.0]);
    assert_relative_eq!(found.mean(), 17.0 / 36.0);
    let same = Silhouette::of(&Data::from(Array2::ones((4, 2))), &array![0usize, 0, 1, 1]).unwrap();
    assert_eq!(same.mean(), 0.0);
}

#[test]
fn whole_weights_equal_repeated_rows_and_small_ones_have_no_scale() {
    let records = noise(64, 3);
    let labels = Array1::from_shape_fn(64, |row| row % 5);
    let (data, repeats) = weighted(records.clone());
    let found = Silhouette::of(&data, &labels).unwrap();
    let repeated = Data::from(records.select(Axis(0), &repeats));
    let expected = Silhouette::of(&repeated, &labels.select(Axis(0), &repeats)).unwrap();
    assert_relative_eq!(found.mean(), expected.mean(), epsilon = 1e-14);
    assert_eq!(found.values().select(Axis(0), &repeats), expected.values());

    let plain = Data::from(records);
    let shares = plain
        .clone()
        .with_weights(Array1::from_elem(64, 1.0 / 64.0));
    assert_eq!(
        Silhouette::of(&shares, &labels).unwrap(),
        Silhouette::of(&plain, &labels).unwrap()
    );
}

#[test]
#[cfg(feature = "interop")]
fn k_means_labels_score_as_in_linfa() {
    use linfa::prelude::*;
    let data = Data::from(noise(200, 2));
    let k_means = |count| linfa_clustering::KMeans::params(count).fit(&data).unwrap();
    let labellings: [Array1<usize>; 2] = [2, 5].map(|count| k_means(count).predict(&data.records));
    for (labels, found) in labellings
        .iter()
        .zip(Silhouette::of_each(&data, &labellings).unwrap())
    {
        let expected = Dataset::new(data.records.clone(), labels.clone()).silhouette_score();
        assert_relative_eq!(found.mean(), expected.unwrap(), epsilon = 1e-12);
    }
}

#[test]
fn bad_labellings_are_named() {
    let data = Data::from(noise(3, 2));
    assert!(matches!(
        Silhouette::of(&data, &array![0usize, 1]),
        Err(Error::LengthMismatch { .. })
    ));
    let error = Silhouette::of_each(&data, &[array![0usize, 1, 1], array![4, 4, 4]]).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("labelling 1: expected at least 2")
    );
}
