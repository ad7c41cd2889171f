//! What more members do for the error, and for its variance.

use linfa::prelude::*;
use linfa_classify::plot::{BoxPlot, LinePlot, TextTable};
use linfa_classify::prelude::*;
use ndarray::Array1;

use crate::common::{Outcome, Study, decimal, progress, ticking};
use crate::models::{depth_two_tree, pruned_tree, small_tree};
use crate::split::Split;

const ROUNDS: usize = 300;
const FULL_TREES: usize = 250;
const REPEATS: usize = 50;
const SMALL_TREES: usize = 150;

pub fn boosting_and_bagging(study: &mut Study, split: &Split) -> Outcome {
    let boosted = AdaBoost::params()
        .base(depth_two_tree())
        .n_estimators(ROUNDS)
        .fit(&split.balanced)?;
    let bagging = Bagging::params().n_estimators(FULL_TREES).seed(split.seed);
    let bagged = bagging
        .on_progress(ticking("Bagging"))
        .fit(&split.balanced)?;
    let curves = [
        ("AdaBoost, depth 2", boosted.error_curve(&split.test)?),
        ("bagging by probability", bagged.error_curve(&split.test)?),
        (
            "bagging by vote",
            bagged.with_voting(Voting::Vote).error_curve(&split.test)?,
        ),
    ];

    let mut table = TextTable::new(["test error with", "1 member", "10", "100", "all"]);
    for (name, curve) in &curves {
        let errors = [curve.first(), curve.get(9), curve.get(99), curve.last()]
            .map(|error| decimal(error.copied(), 4));
        table.row(std::iter::once(name.to_string()).chain(errors));
    }
    let plot = |title, members, curves: &[(&str, Vec<f64>)]| {
        let axes = LinePlot::new(title).x_label(members).y_label("Test error");
        curves.iter().fold(axes, |plot, (name, curve)| {
            plot.line(name, 1..=curve.len(), curve)
        })
    };
    let boosting = plot("Boosting against single trees", "Rounds", &curves[..1])
        .horizontal_line(
            "depth-2 tree",
            split
                .confusion(&depth_two_tree().fit(&split.balanced)?)?
                .error_rate(),
        )
        .horizontal_line(
            "pruned tree",
            split.confusion(&pruned_tree(split)?)?.error_rate(),
        );
    let bagging = plot(
        "Bagged full trees, by vote and by probability",
        "Trees",
        &curves[1..],
    );
    study
        .section("Error curves")
        .table(&table)
        .figure(&boosting)?
        .figure(&bagging)?;
    Ok(())
}

pub fn variance(study: &mut Study, split: &Split) -> Outcome {
    let (mut alone, mut together) = (Vec::new(), Vec::new());
    for repeat in progress("Repeats", REPEATS).wrap_iter(0..REPEATS as u64) {
        let bagging = Bagging::params()
            .base(small_tree())
            .n_estimators(SMALL_TREES);
        let bagged = bagging
            .seed(split.seed.wrapping_add(repeat))
            .fit(&split.balanced)?;
        alone.push(split.confusion(&bagged.keep_first(1)?)?.error_rate());
        together.push(split.confusion(&bagged)?.error_rate());
    }
    let mut table = TextTable::new(["model", "mean test error", "variance"]);
    let mut boxes =
        BoxPlot::new(format!("Test error over {REPEATS} repeats")).value_label("Test error");
    for (name, errors) in [
        ("one small tree".to_owned(), alone),
        (format!("{SMALL_TREES} bagged"), together),
    ] {
        let errors = Array1::from(errors);
        table.row([
            name.clone(),
            decimal(errors.mean(), 4),
            format!("{:.2e}", errors.var(1.0)),
        ]);
        boxes = boxes.group(name, &errors);
    }
    study
        .section("Bagging lowers the variance")
        .text("Each repeat draws new bootstrap samples of the same training rows.")
        .table(&table)
        .figure(&boxes)?;
    Ok(())
}
