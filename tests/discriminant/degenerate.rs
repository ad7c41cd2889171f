//! Singular covariances, odd units and bad parameters.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis, array, concatenate, s};

use crate::{Data, assert_close, clouds};

fn with_columns(data: Data, columns: Array2<f64>) -> Data {
    Dataset::new(concatenate![Axis(1), data.records, columns], data.targets)
}

#[test]
fn singular_classes_are_named_and_shrinkage_mends_them() {
    let mut on_a_line = clouds(30, 2, 3);
    for mut row in on_a_line.records.slice_mut(s![1..;3, ..]).rows_mut() {
        row[1] = 0.3 * row[0] + 7.0;
    }
    let mut one_row = clouds(30, 2, 2);
    one_row.targets[4] = 2;
    let indicators = Array2::from_shape_fn((30, 3), |(row, column)| f64::from(row % 3 == column));
    let one_hot = with_columns(clouds(30, 2, 2), indicators);
    let error = Lda::params().fit(&one_hot).unwrap_err().to_string();
    assert!(
        error.contains("pooled covariance") && error.contains("column x4"),
        "{error}"
    );

    for (data, class) in [
        (on_a_line, "class 1"),
        (one_row, "class 2"),
        (one_hot, "class 0"),
    ] {
        for units in [1e-12, 1.0, 1e12] {
            let data = Dataset::new(&data.records * units, data.targets.clone());
            let error = Qda::params().fit(&data).unwrap_err();
            assert!(matches!(error, Error::SingularCovariance { .. }));
            let error = error.to_string();
            assert!(
                error.contains(class) && error.contains("`shrinkage`"),
                "{error}"
            );
            for shrinkage in [Shrinkage::Fixed(0.1), Shrinkage::LedoitWolf] {
                let model = Qda::params().shrinkage(shrinkage).fit(&data).unwrap();
                assert!(
                    model
                        .predict_log_proba(&data)
                        .unwrap()
                        .iter()
                        .all(|log| log.is_finite())
                );
            }
        }
    }
}

#[test]
fn with_shrinkage_a_constant_column_is_ignored_and_a_class_marker_is_used() {
    let plain = clouds(60, 2, 3);
    let padded = with_columns(plain.clone(), Array2::from_elem((60, 1), 0.1));
    assert!(
        Qda::params()
            .fit(&padded)
            .unwrap_err()
            .to_string()
            .contains("x2 is constant")
    );
    let params = Qda::params().shrinkage(Shrinkage::LedoitWolf);
    let queries = with_columns(plain.clone(), Array2::from_elem((60, 1), 1e9));
    assert_close(
        &params
            .fit(&padded)
            .unwrap()
            .predict_proba(&queries)
            .unwrap(),
        &params.fit(&plain).unwrap().predict_proba(&plain).unwrap(),
    );
    let marker = plain
        .targets
        .mapv(|class| class as f64 * 0.1)
        .insert_axis(Axis(1));
    let marked = with_columns(plain, marker);
    let model = Lda::params()
        .shrinkage(Shrinkage::Fixed(0.01))
        .fit(&marked)
        .unwrap();
    assert_eq!(model.predict(&marked), marked.targets);
}

#[test]
fn units_and_offsets_change_nothing() {
    let data = clouds(90, 3, 3);
    let moved = (&data.records + &array![0.0, 1e4, -1e4]) * array![1e-100, 1.0, 1e100];
    let moved = Dataset::new(moved, data.targets.clone());
    for shrinkage in [
        Shrinkage::None,
        Shrinkage::Fixed(0.3),
        Shrinkage::LedoitWolf,
    ] {
        let outputs = |data: &Data| {
            let qda = Qda::params().shrinkage(shrinkage).fit(data).unwrap();
            let lda = Lda::params().shrinkage(shrinkage).fit(data).unwrap();
            let projected = lda.transform(&data.records).unwrap();
            concatenate![
                Axis(1),
                qda.predict_proba(data).unwrap(),
                lda.predict_proba(data).unwrap(),
                projected
            ]
        };
        assert_close(&outputs(&moved), &outputs(&data));
    }
}

#[test]
fn a_row_scores_the_same_alone_as_in_a_batch() {
    let data = clouds(300, 9, 3);
    let model = Qda::params().fit(&data).unwrap();
    let all = model.predict_proba(&data).unwrap();
    for row in [0, 7, 299] {
        let alone = model
            .predict_proba(&data.records.slice(s![row..=row, ..]))
            .unwrap();
        assert_eq!(alone.row(0), all.row(row));
    }
}

#[test]
fn bad_input_is_named() {
    let data = clouds(30, 2, 3);
    for (params, name) in [
        (Qda::params().pooling(1.5), "`pooling`"),
        (
            Qda::params().shrinkage(Shrinkage::Fixed(f64::NAN)),
            "`shrinkage`",
        ),
        (
            Qda::params().priors(Priors::Given(vec![0.5, 0.5])),
            "`priors`",
        ),
        (
            Qda::params().priors(Priors::Given(vec![1.0, 1.0, -1.0])),
            "`priors`",
        ),
    ] {
        assert!(params.fit(&data).unwrap_err().to_string().contains(name));
    }
    let error = Lda::params().n_components(Some(3)).fit(&data).unwrap_err();
    assert!(error.to_string().contains("`n_components`"));
    assert!(matches!(
        Qda::params().fit(&clouds(30, 2, 1)),
        Err(Error::TooFewClasses { .. })
    ));
    let huge = Dataset::new(&data.records * &array![1.0, 1e200], data.targets);
    assert!(
        Qda::params()
            .fit(&huge)
            .unwrap_err()
            .to_string()
            .starts_with("column x1")
    );
}
