//! Scores and reports, against known answers and naive twins.

mod curves;
mod labels;
mod scikit_learn;

/// Asserts that a score is defined, and within `relative` of the one expected.
#[track_caller]
fn assert_close(found: impl Into<Option<f64>>, expected: f64, relative: f64) {
    let found = found.into().expect("the score is undefined");
    assert!(
        (found - expected).abs() <= relative * expected.abs(),
        "got {found}, expected {expected}"
    );
}
