//! LDA as a projection.

use linfa::prelude::*;
use linfa_classify::data::TrainingSet;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::Step;
use ndarray::{Array1, Array2, Axis, array, s};

use crate::{assert_close, clouds};

#[test]
fn the_axes_whiten_the_classes_and_are_ordered_by_separation() {
    for (columns, classes) in [(7, 4), (3, 9)] {
        let data = clouds(180, columns, classes);
        let model = Lda::params().fit(&data).unwrap();
        let projected = Lda::params().fit(&model.transform(data).unwrap()).unwrap();
        assert_close(&projected.covariance(), &Array2::eye(3));
        let between = projected.means().t().dot(&projected.means());
        let explained = model.projection().unwrap().explained_variance_ratio();
        assert_close(
            &(&between / between.diag().sum()),
            &Array2::from_diag(explained),
        );
        assert!(explained.iter().is_sorted_by(|a, b| a >= b));
    }
}

#[test]
fn means_on_a_line_leave_the_second_axis_empty() {
    let square = array![[-1., -1.], [-1., 1.], [1., -1.], [1., 1.]];
    let records = Array2::from_shape_fn((12, 2), |(row, column)| {
        square[[row % 4, column]] + (row / 4) as f64
    });
    let data = Dataset::new(records, Array1::from_shape_fn(12, |row| row / 4));
    let projected = Lda::params()
        .fit(&data)
        .unwrap()
        .transform(&data.records)
        .unwrap();
    assert_eq!(projected.mapv(f64::abs).sum_axis(Axis(0))[1], 0.0);
}

#[test]
fn datasets_and_steps_keep_their_weights() {
    let data = clouds(60, 4, 3).with_weights((0..60).map(|row| 1.0 + (row % 2) as f32).collect());
    let all = Lda::params()
        .fit(&data)
        .unwrap()
        .transform(data.clone())
        .unwrap();
    assert_eq!(all.weights, data.weights);
    assert_eq!(all.feature_names(), ["LD1", "LD2"]);

    let (training, _) = TrainingSet::classification(&data).unwrap();
    let (_, next) = Lda::params()
        .n_components(Some(1))
        .fit_step(training.clone())
        .unwrap();
    assert_eq!(next.rows().to_standard(), all.records.slice(s![.., ..1]));
    assert_eq!(next.weights(), training.weights());
}
