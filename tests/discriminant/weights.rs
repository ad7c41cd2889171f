//! Sample weights, and the samples that ensembles draw.

use linfa::prelude::*;
use linfa_classify::data::{AsRows, Missing, TrainingSet};
use linfa_classify::model::{Learner, Sample, Scorer, Weighting};
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis, concatenate};

use crate::{Data, assert_close, clouds, select};

fn posteriors(train: &Data, test: &Data) -> Array2<f64> {
    let shrunk = Qda::params().pooling(0.2).shrinkage(Shrinkage::LedoitWolf);
    concatenate![
        Axis(1),
        Qda::params()
            .fit(train)
            .unwrap()
            .predict_proba(test)
            .unwrap(),
        shrunk.fit(train).unwrap().predict_proba(test).unwrap(),
        Lda::params()
            .fit(train)
            .unwrap()
            .predict_proba(test)
            .unwrap()
    ]
}

#[test]
fn whole_weights_equal_repeated_rows() {
    let data = clouds(60, 3, 3);
    let repeats: Vec<usize> = (0..60).flat_map(|row| vec![row; row % 4]).collect();
    let weighted = data
        .clone()
        .with_weights((0..60).map(|row| (row % 4) as f32).collect());
    assert_close(
        &posteriors(&weighted, &data),
        &posteriors(&select(&data, &repeats), &data),
    );
}

#[test]
fn the_scale_of_small_weights_does_not_matter() {
    let data = clouds(64, 3, 3);
    let even = data.clone().with_weights(Array1::from_elem(64, 1.0 / 64.0));
    assert_close(&posteriors(&even, &data), &posteriors(&data, &data));
    let uneven = |scale: f32| {
        data.clone()
            .with_weights((0..64).map(|row| (1 + row % 4) as f32 * scale).collect())
    };
    assert_close(
        &posteriors(&uneven(0.25), &data),
        &posteriors(&uneven(0.5f32.powi(60)), &data),
    );
}

fn member_outputs(
    learner: &impl Learner,
    data: &Data,
    weights: &[f64],
    weighting: Weighting,
) -> Array2<f64> {
    let (training, _) = TrainingSet::classification(data).unwrap();
    let sample = Sample {
        weights,
        weighting,
        seed: Some(1),
        concurrent: true,
    };
    let prepared = learner.prepare(&training).unwrap();
    let member = learner
        .fit_member(&training, &prepared, &mut Default::default(), sample)
        .unwrap();
    let (rows, mut buffer) = (data.as_rows(), Vec::new());
    let block = rows
        .block(0..rows.nrows(), Missing::Refused, &mut buffer)
        .unwrap();
    let mut outputs = Array2::zeros((rows.nrows(), member.width()));
    member.add_outputs(&block, outputs.as_slice_mut().unwrap());
    outputs
}

#[test]
fn even_boosting_weights_give_the_unweighted_model() {
    let data = clouds(30, 3, 3);
    let expected = Qda::params()
        .fit(&data)
        .unwrap()
        .predict_proba(&data)
        .unwrap();
    assert_close(
        &member_outputs(&Qda::params(), &data, &[1e12; 30], Weighting::Relative),
        &expected,
    );
}

#[test]
fn a_class_outside_the_sample_keeps_a_column_of_zeros() {
    let data = clouds(30, 2, 3);
    let draws: Vec<f64> = data
        .targets
        .iter()
        .map(|&class| f64::from(class != 0))
        .collect();
    let rest = select(
        &data,
        &(0..30).filter(|row| row % 3 != 0).collect::<Vec<_>>(),
    );
    let padded = |known: Array2<f64>| concatenate![Axis(1), Array2::zeros((30, 1)), known];
    let params = Qda::params()
        .priors(Priors::Equal)
        .shrinkage(Shrinkage::LedoitWolf);
    assert_close(
        &member_outputs(&params, &data, &draws, Weighting::Draws),
        &padded(params.fit(&rest).unwrap().predict_proba(&data).unwrap()),
    );
    assert_close(
        &member_outputs(&Lda::params(), &data, &draws, Weighting::Draws),
        &padded(
            Lda::params()
                .fit(&rest)
                .unwrap()
                .predict_proba(&data)
                .unwrap(),
        ),
    );
}
