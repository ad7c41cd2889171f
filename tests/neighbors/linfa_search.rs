use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_nn::CommonNearestNeighbour::{BallTree, KdTree, LinearSearch};
use linfa_nn::distance::{Distance, L1Dist};
use ndarray::{Array1, Array2, ArrayView, Dimension, ShapeBuilder, array};

use crate::grid;

#[test]
fn every_index_finds_what_the_default_does() {
    let (mut train, test) = (grid((900, 4), 5, 0), grid((60, 4), 6, 1));
    let expected = Knn::params(1)
        .fit(&train)
        .unwrap()
        .neighbors(&test, 9)
        .unwrap();
    let mut by_column = Array2::zeros((900, 4).f());
    by_column.assign(&train.records);
    train.records = by_column;
    for index in [LinearSearch, KdTree, BallTree] {
        let knn = Knn::params(1).index(index).fit(&train).unwrap();
        assert_eq!(knn.neighbors(&test, 9).unwrap(), expected);
    }
}

#[test]
fn the_distance_decides_who_is_nearest() {
    let train = Dataset::new(array![[2.0, 2.0], [3.0, 0.0]], array![0usize, 1]);
    let origin = array![[0.0, 0.0]];
    assert_eq!(
        Knn::params(1).fit(&train).unwrap().predict(&origin),
        array![0]
    );
    let knn = Knn::params(1).distance(L1Dist).fit(&train).unwrap();
    assert_eq!(knn.predict(&origin), array![1]);
    assert_eq!(
        knn.neighbors(&origin, 2).unwrap().distances,
        array![[3.0, 4.0]]
    );
    #[cfg(feature = "serde")]
    assert_eq!(
        knn,
        serde_json::from_value(serde_json::to_value(&knn).unwrap()).unwrap()
    );
}

#[test]
fn identical_sorted_and_sparse_rows_do_not_overflow_the_stack() {
    let cells: [fn((usize, usize)) -> f64; 3] = [
        |_| 1.0,
        |(row, _)| row as f64,
        |(row, column)| if row % 4 == column { row as f64 } else { 0.0 },
    ];
    for cell in cells {
        let records = Array2::from_shape_fn((20_000, 4), cell);
        let train = Dataset::new(records, Array1::<usize>::zeros(20_000));
        let query = array![[0.0, 77.0, 0.0, 0.0]];
        let expected = Knn::params(1)
            .fit(&train)
            .unwrap()
            .neighbors(&query, 3)
            .unwrap();
        for index in [KdTree, BallTree] {
            let knn = Knn::params(1).index(index).fit(&train).unwrap();
            assert_eq!(knn.neighbors(&query, 3).unwrap(), expected);
        }
    }
}

#[derive(Clone)]
struct Cosine;

impl Distance<f64> for Cosine {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        1.0 - (&a * &b).sum() / ((&a * &a).sum() * (&b * &b).sum()).sqrt()
    }
}

#[test]
fn an_undefined_distance_is_the_farthest() {
    let records = array![[0.0, 0.0], [9.0, 9.0], [1.0, 0.0], [-1.0, 0.0]];
    let train = Dataset::new(records, array![0usize, 1, 2, 3]);
    let knn = Knn::params(1).distance(Cosine).fit(&train).unwrap();
    assert_eq!(knn.predict(&array![[1.0, 1.0], [0.0, 0.0]]), array![1, 0]);
    assert_eq!(
        knn.neighbors(&array![[1.0, 1.0]], 4).unwrap().rows,
        array![[1, 2, 3, 0]]
    );
}
