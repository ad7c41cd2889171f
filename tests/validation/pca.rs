//! The exact PCA, and selection by its loadings.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis, array};

use crate::{assert_close, assert_refused, noise, weighted_and_repeated};

/// Asserts the definition: the axes are orthonormal, and the scores uncorrelated, with the stated,
/// falling variances.
#[track_caller]
fn assert_principal(rows: Array2<f64>) {
    let width = rows.ncols();
    let pca = ExactPca::params(width)
        .fit(&DatasetBase::from(rows.view()))
        .unwrap();
    let axes = pca.components();
    assert_close(&axes.dot(&axes.t()), &Array2::eye(width), 1e-12);
    let scores = pca.transform(&rows).unwrap();
    let covariance = scores.t().dot(&scores) / rows.nrows() as f64;
    assert_close(
        &covariance,
        &Array2::from_diag(&pca.explained_variance()),
        1e-12,
    );
    assert!(pca.explained_variance().iter().is_sorted_by(|a, b| a >= b));
}

#[test]
fn all_components_are_right_at_any_rank_and_scale() {
    let mixed = noise(2500, 30, 0).dot(&noise(30, 30, 1));
    assert_principal(&mixed * 1e-40);
    assert_principal(mixed + 100.0);
    assert_principal(noise(5, 20, 2));
    assert_principal(noise(50, 3, 3).select(Axis(1), &[0, 1, 0, 2, 1]));
    assert_principal(noise(9, 1, 4));
    assert_principal(noise(9, 1, 5).select(Axis(1), &[0; 100]));
    assert_principal(noise(2, 100, 6));
    assert_principal(noise(30, 6, 7) * array![1.0, 0.0, 1e-90, 0.0, 1e-80, 1e-85]);
}

#[test]
fn barely_correlated_columns_are_not_swapped() {
    for exponent in 6..18 {
        let lean = 3.0 * 0.1f64.powi(exponent);
        assert_principal(array![[0.9, lean], [-0.9, -lean], [0.0, 1.0], [0.0, -1.0]]);
    }
}

#[test]
fn weights_count_as_repeated_rows() {
    let (weighted, repeated) = weighted_and_repeated();
    for matrix in [PcaMatrix::Covariance, PcaMatrix::Correlation] {
        let params = ExactPca::params(4).matrix(matrix);
        let scores = |data| {
            params
                .fit(data)
                .unwrap()
                .transform(&weighted.records)
                .unwrap()
        };
        assert_close(&scores(&weighted), &scores(&repeated), 1e-11);
    }
}

#[test]
fn the_correlation_form_ignores_units() {
    let iris = linfa_datasets::iris().records;
    let scores = |rows: Array2<f64>| {
        let params = ExactPca::params(4).matrix(PcaMatrix::Correlation);
        params
            .fit(&DatasetBase::from(rows.view()))
            .unwrap()
            .transform(&rows)
            .unwrap()
    };
    assert_close(
        &scores(&iris * &array![1e-20, 1.0, 1e9, 3.0]),
        &scores(iris),
        1e-11,
    );
}

#[test]
fn whitening_gives_unit_variance_or_says_why_not() {
    let data = DatasetBase::from(noise(50, 2, 0).select(Axis(1), &[0, 1, 0]));
    let pca = ExactPca::params(2).whiten(true).fit(&data).unwrap();
    let variances = pca.transform(&data.records).unwrap().var_axis(Axis(0), 0.0);
    assert_close(&variances, &array![1.0, 1.0], 1e-12);
    assert_refused(
        ExactPca::params(3).whiten(true).fit(&data),
        "at most 2 with `whiten`",
    );
    let constant = DatasetBase::from(Array2::from_elem((5, 2), 0.1));
    assert_refused(
        ExactPca::params(1).fit(&constant),
        "every column is constant",
    );
}

#[test]
fn loadings_take_the_next_largest_when_a_feature_is_taken() {
    // Column 1 has the largest loading on each of the first two components, and 0 is constant.
    let axes = array![[0.0, 0.7, 0.5, 0.5, 0.1], [0.0, 0.7, -0.55, -0.45, 0.1]];
    let signs = array![[3.0, 1.0], [3.0, -1.0], [-3.0, 1.0], [-3.0, -1.0]];
    let data = DatasetBase::from(signs.dot(&axes));
    let select = |count| {
        LoadingSelection::params(count)
            .matrix(PcaMatrix::Covariance)
            .fit(&data)
    };
    assert_eq!(select(2).unwrap().selected(), [1, 2]);
    assert_eq!(select(5).unwrap().selected()[4], 0);
    assert!((select(1).unwrap().explained_variance_ratio() - 0.9).abs() < 1e-3);
}

#[test]
fn a_few_components_of_many_columns_are_those_of_the_full_decomposition() {
    let falling = ndarray::Array1::from_shape_fn(150, |column| 0.9f64.powi(column as i32));
    let (flat, low_rank) = (noise(200, 150, 0), noise(200, 2, 1).dot(&noise(2, 150, 2)));
    let tied = ndarray::concatenate![Axis(0), Array2::eye(150), -Array2::<f64>::eye(150)];
    let tied =
        tied * ndarray::Array1::from_shape_fn(150, |column| if column < 3 { 2.0 } else { 1.0 });
    for rows in [&flat * &falling * 1e-100, flat, low_rank, tied] {
        let data = DatasetBase::from(rows);
        let all = ExactPca::params(150).fit(&data).unwrap();
        let few = ExactPca::params(4).fit(&data).unwrap();
        let expected = all.explained_variance().split_at(Axis(0), 4).0;
        let scores = few.transform(&data.records).unwrap();
        let covariance = scores.t().dot(&scores) / data.nsamples() as f64;
        assert_close(&few.explained_variance(), &expected, 1e-11);
        assert_close(&covariance, &Array2::from_diag(&expected), 1e-11);
        assert_close(
            &few.components().dot(&few.components().t()),
            &Array2::eye(4),
            1e-12,
        );
    }
}
