//! Every score against scikit-learn's, from `tests/fixtures/metrics.py`.

use linfa::Dataset;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis, Ix1};
use serde_json::Value;

use crate::assert_close;

struct Fixture(Value);

impl Fixture {
    fn load() -> Self {
        Self(serde_json::from_str(include_str!("../fixtures/metrics.json")).unwrap())
    }

    fn numbers(&self, name: &str) -> Array1<f64> {
        let values = self.0[name].as_array().unwrap();
        values.iter().map(|value| value.as_f64().unwrap()).collect()
    }

    fn labels(&self, name: &str) -> Array1<usize> {
        self.numbers(name).mapv(|label| label as usize)
    }

    /// The probabilities as records, beside the true labels and the weights.
    fn dataset(&self) -> Dataset<f64, usize, Ix1> {
        let votes: Array2<f64> = self
            .numbers("votes")
            .into_shape_with_order((60, 4))
            .unwrap();
        let proba = &votes / &votes.sum_axis(Axis(1)).insert_axis(Axis(1));
        Dataset::new(proba, self.labels("truth"))
            .with_weights(self.numbers("weights").mapv(|weight| weight as f32))
    }

    #[track_caller]
    fn check(&self, name: &str, found: impl Into<Option<f64>>) {
        assert_close(found, self.0[name].as_f64().unwrap(), 1e-12);
    }

    #[track_caller]
    fn check_all(&self, name: &str, found: impl ExactSizeIterator<Item = f64>) {
        let expected = self.numbers(name);
        assert_eq!(found.len(), expected.len(), "{name}");
        for (found, expected) in found.zip(expected) {
            assert_close(found, expected, 1e-12);
        }
    }
}

const AVERAGES: [(&str, Average); 2] = [("macro", Average::Macro), ("weighted", Average::Weighted)];

#[test]
fn scores_of_labels() {
    let fixture = Fixture::load();
    let data = fixture.dataset();
    let truth = Truth::of(&data).unwrap();
    let confusion = truth.confusion(&fixture.labels("predicted")).unwrap();
    fixture.check("accuracy", confusion.accuracy());
    fixture.check("accuracy", 1.0 - confusion.error_rate());
    fixture.check("balanced accuracy", confusion.balanced_accuracy());
    fixture.check("geometric mean", confusion.geometric_mean());
    fixture.check("kappa", confusion.kappa());
    fixture.check("MCC", confusion.matthews_correlation());
    for (name, average) in AVERAGES {
        fixture.check(&format!("{name} precision"), confusion.precision(average));
        fixture.check(&format!("{name} recall"), confusion.recall(average));
        fixture.check(&format!("{name} F1"), confusion.f1(average));
    }
}

#[test]
fn scores_of_probabilities() {
    let fixture = Fixture::load();
    let data = fixture.dataset();
    let reversed = data.records.select(Axis(1), &[3, 2, 1, 0]);
    for (classes, proba) in [([0, 1, 2, 3], &data.records), ([3, 2, 1, 0], &reversed)] {
        let scored = Truth::of(&data)
            .unwrap()
            .probabilities(&classes, proba)
            .unwrap();
        fixture.check("log loss", scored.log_loss());
        fixture.check("Brier score", scored.brier_score());
        for (name, average) in AVERAGES {
            fixture.check(&format!("{name} ROC area"), scored.roc_area(average));
            let precision = scored.average_precision(average);
            fixture.check(&format!("{name} average precision"), precision);
        }
        let unweighted = Truth::new(&data.targets).probabilities(&classes, proba);
        fixture.check("pairwise ROC area", unweighted.unwrap().pairwise_roc_area());
    }
}

#[test]
fn points_of_curves() {
    let fixture = Fixture::load();
    let data = fixture.dataset();
    let (truth, scores) = (Truth::of(&data).unwrap(), data.records.column(1));
    let roc = truth.roc(&1, scores).unwrap().points();
    fixture.check_all(
        "false positive rate",
        roc.iter().map(|at| at.false_positive_rate),
    );
    fixture.check_all(
        "true positive rate",
        roc.iter().map(|at| at.true_positive_rate),
    );
    let curve = truth.precision_recall(&1, scores).unwrap().points();
    fixture.check_all("precision", curve.iter().map(|at| at.precision));
    fixture.check_all("recall", curve.iter().map(|at| at.recall));
    fixture.check_all("threshold", curve.iter().map(|at| at.threshold));
}

#[test]
fn scores_of_numbers() {
    let fixture = Fixture::load();
    let (values, predicted) = (fixture.numbers("truth"), fixture.numbers("predicted"));
    let truth = Truth::new(&values)
        .weighted(&fixture.numbers("weights"))
        .unwrap();
    fixture.check(
        "squared error",
        truth.mean_squared_error(&predicted).unwrap(),
    );
    fixture.check(
        "absolute error",
        truth.mean_absolute_error(&predicted).unwrap(),
    );
    fixture.check("R squared", truth.r_squared(&predicted).unwrap());

    let constant = Truth::new(&[0.1; 3]);
    assert_eq!(constant.r_squared(&[0.0; 3]).unwrap(), None);
    let error = constant
        .mean_squared_error(&[0.0, f64::NAN, 0.0])
        .unwrap_err();
    assert!(error.to_string().starts_with("row 1 "), "{error}");
}
