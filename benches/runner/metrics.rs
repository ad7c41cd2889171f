//! The jobs of `benches/peers/jobs/metrics.py`.

use linfa::Float;
use linfa::traits::{Fit, Transformer};
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis, s};

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    match case.task() {
        "scores" => scores(case),
        "steps" => steps(case),
        _ => case.unknown(),
    }
}

/// Probabilities that lean to the true class, with noise from the features and the row number.
fn stand_in<F: Float>(case: &Case<F>) -> Array2<F> {
    let (records, labels) = (&case.train.records, &case.train.targets);
    let classes = labels.iter().max().map_or(0, |last| last + 1);
    let votes = Array2::from_shape_fn((labels.len(), classes), |(row, class)| {
        let cell = records[[row, class % records.ncols()]].to_f64();
        let noise = cell.unwrap_or(0.0).abs() + (row * (class + 1)) as f64 * 0.618033988749895;
        noise % 1.0 + 0.01 + 0.5 * f64::from(labels[row] == class)
    });
    (&votes / &votes.sum_axis(Axis(1)).insert_axis(Axis(1))).mapv(F::cast)
}

fn scores<F: Float>(case: &Case<F>) -> Outcome<()> {
    let (labels, proba) = (&case.train.targets, stand_in(case));
    let classes: Vec<usize> = (0..proba.ncols()).collect();
    let predicted = proba.map_axis(Axis(1), |row| {
        (0..row.len()).fold(
            0,
            |best, class| if row[class] > row[best] { class } else { best },
        )
    });
    let scores = proba.column(0).to_owned();
    let weights = Array1::from_shape_fn(labels.len(), |row| 1.0 + (row % 3) as f64);
    let values = labels.mapv(F::cast);

    let truth = || Truth::new(labels);
    let confusion = || truth().confusion(&predicted);
    let scored = || truth().probabilities(&classes, &proba);
    case.time("confusion", confusion)?;
    case.time("report", || confusion().map(|it| it.report().to_string()))?;
    case.time("roc curve", || {
        truth().roc(&0, &scores).map(|roc| roc.points())
    })?;

    let score = |step: &str, work: &dyn Fn() -> Outcome<Option<f64>>| -> Outcome<()> {
        case.quality(step, case.time(step, work)?.ok_or("undefined score")?);
        Ok(())
    };
    score("kappa", &|| Ok(confusion()?.kappa()))?;
    score("roc area", &|| Ok(truth().roc(&0, &scores)?.area()))?;
    score("weighted roc area", &|| {
        Ok(truth().weighted(&weights)?.roc(&0, &scores)?.area())
    })?;
    score("average precision", &|| {
        Ok(truth().precision_recall(&0, &scores)?.area())
    })?;
    score("multiclass roc area", &|| {
        Ok(scored()?.roc_area(Average::Macro))
    })?;
    score("log loss", &|| Ok(Some(scored()?.log_loss())))?;
    score("brier", &|| Ok(Some(scored()?.brier_score())))?;
    score("squared error", &|| {
        Ok(Some(Truth::new(&values).mean_squared_error(&scores)?))
    })
}

fn steps<F: Float>(case: &Case<F>) -> Outcome<()> {
    let (train, row) = (&case.train, case.train.records.slice(s![..1, ..]));
    macro_rules! time {
        ($name:literal, $params:expr) => {{
            let step = case.time(concat!($name, " fit"), || $params.fit(train))?;
            case.time(concat!($name, " transform"), || {
                step.transform(&train.records)
            })?;
            case.time(concat!($name, " one row"), || step.transform(&row))?;
            step
        }};
    }
    time!("scale", Scaler::standard());
    time!("impute", Imputer::median());
    time!("anova", AnovaSelection::params(4));
    let pca = time!("pca", ExactPca::params(4));
    case.quality("pca variance", pca.explained_variance_ratio().sum());
    case.time("folds", || {
        let folds = KFold::new(10).stratified().split(train);
        folds.map(|folds| Vec::from_iter(folds.iter().map(|fold| fold.train_rows())))
    })?;
    Ok(())
}
