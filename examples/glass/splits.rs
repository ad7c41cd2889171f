//! Many splits of the data, and how a model fares over them.

use linfa_classify::prelude::*;
use ndarray::Array1;

use crate::common::Outcome;
use crate::data::{CONTAINER, Glass, jars};

pub const SPLITS: u64 = 30;

pub struct Split {
    pub train: Glass,
    pub test: Glass,
    pub seed: u64,
}

/// Stratified 80/20 splits.
pub fn draw(glass: &Glass, seed: u64) -> Outcome<Vec<Split>> {
    let split = |index| {
        let seed = seed.wrapping_mul(SPLITS).wrapping_add(index);
        let (train, test) = TrainTest::new(0.2).stratified().seed(seed).split(glass)?;
        Ok(Split { train, test, seed })
    };
    (0..SPLITS).map(split).collect()
}

/// One method's results, split by split.
#[derive(Default)]
pub struct Tally {
    pub accuracies: Vec<f64>,
    balanced_accuracies: Vec<f64>,
    containers: [usize; 2],
}

impl Tally {
    pub const HEADER: [&str; 5] = [
        "Method",
        "Accuracy",
        "Balanced accuracy",
        "Artifact right",
        "Facsimile right",
    ];

    pub fn add(&mut self, model: &impl Predictor<Target = usize>, test: &Glass) -> Outcome {
        let confusion = Truth::of(test)?.confusion(&model.try_predict(test)?)?;
        self.accuracies.push(confusion.accuracy());
        self.balanced_accuracies.push(confusion.balanced_accuracy());
        for (count, code) in self.containers.iter_mut().zip(model.try_predict(&jars())?) {
            *count += usize::from(code == CONTAINER);
        }
        Ok(())
    }

    pub fn row(&self, method: &str) -> [String; 5] {
        let [artifact, facsimile] = self.containers.map(|count| format!("{count} of {SPLITS}"));
        let scores = [&self.accuracies, &self.balanced_accuracies];
        let [accuracy, balanced] = scores.map(|scores| spread(scores));
        [method.to_owned(), accuracy, balanced, artifact, facsimile]
    }
}

/// A mean and a standard deviation.
pub fn spread(values: &[f64]) -> String {
    let values = Array1::from(values.to_vec());
    match values.mean() {
        Some(mean) => format!("{mean:.3} ± {:.3}", values.std(1.0)),
        None => "undefined".to_owned(),
    }
}
