//! What each part of a pipeline sees.

use std::sync::Mutex;

use linfa::prelude::*;
use linfa_classify::Result;
use linfa_classify::data::{Features, Rows, TrainingSet};
use linfa_classify::prelude::*;
use linfa_classify::preprocess::{FittedStep, Step, Unchanged};
use linfa_classify::validation::OutOfFold;
use ndarray::{Array1, array};

use crate::{assert_refused, noise, numbered};

/// The first column of every batch of rows that reached a step.
#[derive(Default)]
struct Log {
    fitted: Mutex<Vec<Vec<usize>>>,
    predicted: Mutex<Vec<Vec<usize>>>,
}

struct Recorder<'a>(&'a Log);

fn positions(rows: &Rows<'_>) -> Vec<usize> {
    rows.to_standard()
        .column(0)
        .iter()
        .map(|&row| row as usize)
        .collect()
}

impl Step for Recorder<'_> {
    type Fitted = Self;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self, TrainingSet<'a>)> {
        self.0.fitted.lock().unwrap().push(positions(data.rows()));
        Ok((Self(self.0), data))
    }
}

impl FittedStep for Recorder<'_> {
    fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
        self.0.predicted.lock().unwrap().push(positions(&rows));
        Ok(rows)
    }

    fn output_features(&self, input: &Features) -> Result<Features> {
        Ok(input.clone())
    }
}

/// A sampler that takes every row twice.
struct Twice;

impl Step for Twice {
    type Fitted = Unchanged;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Unchanged, TrainingSet<'a>)> {
        let rows: Vec<usize> = (0..data.nrows()).flat_map(|row| [row, row]).collect();
        let weights = rows.iter().map(|&row| data.weights()[row]).collect();
        let (cells, targets) = (data.rows().select(&rows), data.targets().select(&rows));
        let names = data.features().names().to_vec();
        Ok((
            Unchanged,
            TrainingSet::new(cells.into(), targets, weights, names)?,
        ))
    }
}

fn sorted(batches: impl IntoIterator<Item = Vec<usize>>) -> Vec<Vec<usize>> {
    let mut batches: Vec<_> = batches.into_iter().collect();
    batches.sort();
    batches
}

#[test]
fn steps_are_fitted_inside_the_fold_and_samplers_act_only_then() {
    let data = numbered(&[12, 8]);
    let folds = KFold::new(4).stratified().split(&data).unwrap();
    let (before, after) = (Log::default(), Log::default());
    let pipeline = Pipeline::params((Recorder(&before), Twice, Recorder(&after)), Knn::params(1));
    cross_validate(&pipeline, &data, &folds).unwrap();

    let train = sorted(folds.iter().map(|fold| fold.train_rows()));
    let doubled = train
        .iter()
        .map(|rows| rows.iter().flat_map(|&row| [row, row]).collect());
    assert_eq!(sorted(before.fitted.into_inner().unwrap()), train);
    assert_eq!(sorted(after.fitted.into_inner().unwrap()), sorted(doubled));
    let test = sorted(folds.iter().map(|fold| fold.test_rows().to_vec()));
    assert_eq!(sorted(before.predicted.into_inner().unwrap()), test);
    assert_eq!(sorted(after.predicted.into_inner().unwrap()), test);
}

#[test]
fn selection_inside_the_folds_finds_nothing_in_noise() {
    let data = Dataset::new(noise(60, 2000, 0), Array1::from_shape_fn(60, |row| row % 2));
    let folds = KFold::new(5).stratified().split(&data).unwrap();
    let (selection, knn) = (AnovaSelection::params(20), Knn::params(5));
    let leaked = selection
        .fit(&data)
        .unwrap()
        .transform(data.clone())
        .unwrap();
    let flattered = cross_validate(&knn, &leaked, &folds).unwrap();
    assert!(flattered.confusion().unwrap().accuracy() > 0.85);
    let sound = cross_validate(&Pipeline::params(selection, knn), &data, &folds).unwrap();
    assert!(sound.confusion().unwrap().accuracy() < 0.65);
}

#[test]
fn a_pipeline_equals_its_parts_run_by_hand() {
    let (data, _) = crate::weighted_and_repeated();
    let data = data.map_targets(|&class| ["setosa", "versicolor", "virginica"][class]);
    let steps = (
        Scaler::standard(),
        (ColumnSelection::drop([0]), ExactPca::params(2)),
    );
    let pipeline = Pipeline::params(steps.clone(), Knn::params(7))
        .fit(&data)
        .unwrap();

    let scaled = steps.0.fit(&data).unwrap().transform(data.clone()).unwrap();
    let fewer = steps.1.0.fit(&scaled).unwrap().transform(scaled).unwrap();
    let scores = steps.1.1.fit(&fewer).unwrap().transform(fewer).unwrap();
    let knn = Knn::params(7).fit(&scores).unwrap();
    assert_eq!(pipeline.predict(&data), knn.predict(&scores));
    assert_eq!(
        pipeline.predict_proba(&data).unwrap(),
        knn.predict_proba(&scores).unwrap()
    );
    assert_eq!(pipeline.classes(), ["setosa", "versicolor", "virginica"]);
    assert_eq!(pipeline.model().features().names(), ["PC1", "PC2"]);
    assert_eq!(pipeline.features().names(), data.feature_names());
}

#[test]
fn a_pipeline_regresses_in_single_precision() {
    let data = Dataset::new(array![[1.0f32], [2.0], [4.0]], array![3.0f32, 5.0, 9.0]);
    let linear = External::params(linfa_linear::LinearRegression::new());
    let pipeline = Pipeline::params(Scaler::min_max(), linear)
        .fit(&data)
        .unwrap();
    assert!((pipeline.predict(&array![[3.0f32]])[0] - 7.0).abs() < 1e-5);
}

#[test]
fn errors_name_the_part_that_failed() {
    let mut data = numbered(&[3, 3]);
    let wide = Pipeline::params((Scaler::standard(), ExactPca::params(2)), Knn::params(1));
    assert_refused(
        wide.fit(&data),
        "second step: invalid parameter `n_components`",
    );
    let pipeline = Pipeline::params(Scaler::standard(), Knn::params(1))
        .fit(&data)
        .unwrap();
    assert_refused(pipeline.try_predict(&array![[0.0, 1.0]]), "2 columns");
    assert_refused(
        pipeline.try_predict(&array![[0.0], [f64::NAN]]),
        "final model: row 1, column 0",
    );
    data.records[[4, 0]] = f64::NAN;
    let doubled = Pipeline::params(Twice, Knn::params(1));
    assert_refused(
        doubled.fit(&data),
        "final model, on the resampled rows: row 8",
    );
}

#[test]
fn the_cross_validation_of_linfa_takes_a_pipeline() {
    let params = [Pipeline::params(Scaler::standard(), Knn::params(5))];
    let scores = linfa_datasets::iris().cross_validate_single(10, &params, |predicted, truth| {
        Ok(predicted.confusion_matrix(truth)?.accuracy())
    });
    assert!(scores.unwrap()[0] > 0.9);
}

#[test]
fn smote_inside_the_folds_finds_nothing_in_noise() {
    let labels = Array1::from_shape_fn(1000, |row| row % 20 == 0);
    let data = Dataset::new(noise(1000, 10, 0), labels);
    let balanced_accuracy = |results: Result<OutOfFold<bool>>| {
        results.unwrap().confusion().unwrap().balanced_accuracy()
    };
    let splitter = KFold::new(5).stratified();

    let pipeline = Pipeline::params(Smote::params(), Knn::params(1));
    let sound = cross_validate(&pipeline, &data, &splitter.split(&data).unwrap());
    assert_eq!(sound.as_ref().unwrap().predictions().len(), 1000);
    assert!((balanced_accuracy(sound) - 0.5).abs() < 0.08);

    let leaked = Smote::params().fit(&data).unwrap().resample().unwrap();
    let flattered = cross_validate(&Knn::params(1), &leaked, &splitter.split(&leaked).unwrap());
    assert!(balanced_accuracy(flattered) > 0.85);
}

#[test]
fn folded_indicators_reach_a_tree_as_a_category() {
    let records =
        ndarray::Array2::from_shape_fn((40, 4), |(row, level)| f64::from(row % 4 == level));
    let data = Dataset::new(records, Array1::from_shape_fn(40, |row| row % 2));
    let folding = IndicatorFolding::params().fold("soil", 0..4);
    let stump = Tree::params()
        .max_depth(Some(1))
        .categorical(folding.categories(&data).unwrap());
    let pipeline = Pipeline::params(folding, stump).fit(&data).unwrap();
    assert_eq!(pipeline.predict(&data), data.targets);
}
