//! Choosing the number of neighbours, with and without a leak.

use linfa::prelude::*;
use linfa_classify::plot::{LinePlot, TextTable};
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis};

use crate::common::{Outcome, Study, decimal};
use crate::split::{Split, oversampled};

const FOLDS: usize = 10;

#[derive(Clone, Copy)]
pub enum Oversampling {
    BeforeTheFolds,
    InsideEachFold,
}

fn ks() -> Vec<usize> {
    (1..=12).chain((14..=98).step_by(4)).collect()
}

/// The error of each k (column) in each fold (row).
pub fn errors_by_fold(split: &Split, when: Oversampling) -> Outcome<Array2<f64>> {
    let rows = match when {
        Oversampling::BeforeTheFolds => &split.balanced,
        Oversampling::InsideEachFold => &split.train,
    };
    let mut errors = Array2::zeros((FOLDS, ks().len()));
    for (fold, mut errors) in KFold::new(FOLDS)
        .seed(split.seed)
        .split(rows)?
        .iter()
        .zip(errors.outer_iter_mut())
    {
        let (mut train, test) = fold.split(rows)?;
        if let Oversampling::InsideEachFold = when {
            train = oversampled(&train, split.seed)?;
        }
        for (error, labels) in errors
            .iter_mut()
            .zip(Knn::params(1).fit(&train)?.sweep(&test, &ks())?)
        {
            *error = Truth::of(&test)?.confusion(&labels)?.error_rate();
        }
    }
    Ok(errors)
}

/// The k of least mean error, and that error.
pub fn best_k(errors: &Array2<f64>) -> (usize, f64) {
    let means = ks()
        .into_iter()
        .zip(errors.sum_axis(Axis(0)) / FOLDS as f64);
    means.fold((1, f64::INFINITY), |best, next| {
        if next.1 < best.1 { next } else { best }
    })
}

pub fn run(study: &mut Study, split: &Split) -> Outcome {
    study.section("Nearest neighbours");
    let mut table = TextTable::new([
        "oversampled",
        "best k",
        "its cross-validated error",
        "its test error",
    ]);
    for (name, when) in [
        (
            "before the folds, as published",
            Oversampling::BeforeTheFolds,
        ),
        ("inside each fold", Oversampling::InsideEachFold),
    ] {
        let errors = errors_by_fold(split, when)?;
        let (k, error) = best_k(&errors);
        let test_error = split
            .confusion(&Knn::params(k).fit(&split.balanced)?)?
            .error_rate();
        table.row([
            name.into(),
            k.to_string(),
            decimal(error, 4),
            decimal(test_error, 4),
        ]);
        let axes = LinePlot::new(format!("Error against k, oversampled {name}"))
            .x_label("Neighbours, k")
            .y_label("Error");
        let folds = errors.outer_iter().fold(axes, |plot, errors| {
            plot.faint_line("each fold", ks(), errors)
        });
        study.figure(&folds.line("mean", ks(), errors.sum_axis(Axis(0)) / FOLDS as f64))?;
    }
    study.table(&table).note(
        "Oversampling before the folds puts copies of a row on both sides, where each is the other's nearest neighbour. \
         That flatters a small k.",
    );
    Ok(())
}
