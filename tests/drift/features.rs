//! The statistics of single features, against SciPy's.

use approx::assert_relative_eq;
use linfa_classify::drift::{FeatureDrift, FeatureTest};
use ndarray::s;

use super::*;

fn column(cells: impl IntoIterator<Item = f64>) -> Array2<f64> {
    ndarray::Array1::from_iter(cells).insert_axis(ndarray::Axis(1))
}

fn ramp(rows: u8, start: f64) -> Array2<f64> {
    column((0..rows).map(|row| start + f64::from(row)))
}

fn levels(old: &[usize], new: &[usize]) -> FeatureDrift {
    let cells = |counts: &[usize]| {
        column((0..counts.len()).flat_map(|level| vec![level as f64; counts[level]]))
    };
    let detector = fit(Drift::params().categorical([0]), &cells(old));
    detector.score(&cells(new)).unwrap().features()[0].clone()
}

#[test]
fn numbers_match_scipy() {
    let small = compare(&ramp(30, 0.0), &ramp(20, 12.5)).features()[0].clone();
    assert_eq!(
        small.test,
        Some(FeatureTest::KolmogorovSmirnov(13.0 / 30.0))
    );
    assert_relative_eq!(small.p_value, 1.6934452358e-02, max_relative = 1e-9);
    assert_relative_eq!(small.wasserstein.unwrap(), 7.5, max_relative = 1e-12);

    let large = compare(&ramp(200, 0.0), &ramp(200, 29.5)).features()[0].clone();
    assert_relative_eq!(large.p_value, 2.2217962617e-02, max_relative = 1e-9);
}

#[test]
fn levels_match_scipy() {
    let common = levels(&[50, 30, 20], &[20, 30, 30]);
    assert_relative_eq!(common.p_value, 1.6675020156e-03, max_relative = 1e-9);
    let psi = 0.25 * 2f64.ln() + 0.075 * 1.25f64.ln() + 0.175 * 1.875f64.ln();
    assert_relative_eq!(common.psi, psi, max_relative = 1e-12);
    assert_eq!(common.wasserstein, None);

    let unseen = levels(&[200], &[5, 3]);
    assert_relative_eq!(unseen.p_value, 7.5764955461e-05, max_relative = 1e-9);
}

#[test]
fn a_half_missing_column_has_drifted() {
    let random = &mut seeded(1);
    let (old, mut new) = (gaussian(random, 200, 4), gaussian(random, 200, 4));
    new.slice_mut(s![..100, 2]).fill(f64::NAN);
    let report = compare(&old, &new);
    assert!(report.drifted());
    let moved = report.ranked_features()[0];
    assert_eq!(
        (moved.column, moved.drifted, moved.missing_change),
        (2, true, 0.5)
    );
    assert!(report.to_string().contains("200 new rows against 200"));
}

#[test]
fn wholly_missing_columns_have_no_test_of_values() {
    let random = &mut seeded(1);
    let (mut old, mut new) = (gaussian(random, 40, 3), gaussian(random, 40, 3));
    old.column_mut(0).fill(f64::NAN);
    new.slice_mut(s![.., ..2]).fill(f64::NAN);
    let report = compare(&old, &new);
    let summary = |it: &FeatureDrift| (it.test, it.wasserstein, it.drifted, it.psi > 0.0);
    assert_eq!(summary(&report.features()[0]), (None, None, false, false));
    assert_eq!(summary(&report.features()[1]), (None, None, true, true));
}
