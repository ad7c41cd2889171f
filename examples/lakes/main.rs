//! Lakes grouped by their yearly temperature curves: QDA under cross-validation.

#[path = "../common/mod.rs"]
mod common;
mod data;

use linfa::prelude::*;
use linfa_classify::plot::{BarPlot, LinePlot, ScatterPlot, TextTable};
use linfa_classify::prelude::*;

use common::{Flags, Outcome, Study, class_counts};
use data::{Lakes, SCORES, VARIABLES};

const FOLD_COUNTS: [usize; 5] = [5, 10, 20, 50, 100];

/// Classifies lakes by QDA, and compares ways to cross-validate it. --data takes the table as CSV or xlsx.
#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    flags: Flags,
}

fn main() -> std::process::ExitCode {
    common::run(|Options { flags }| {
        let lakes = match &flags.data {
            Some(path) => data::read(path)?,
            None => data::stand_in(flags.seed),
        };
        let mut study = Study::new(
            "lakes",
            "Lakes by temperature: QDA and cross-validation",
            &flags,
        )?;
        study.source(&flags, "ArcLakeGroupSummary.xlsx, from GloboLakes and ESA ARC-Lake, in the ArcLakeVis repository");
        let scores = ColumnSelection::keep(SCORES)
            .fit(&lakes)?
            .transform(lakes.clone())?;
        let variables = ColumnSelection::keep(VARIABLES)
            .fit(&lakes)?
            .transform(lakes)?;

        look_at_the_groups(&mut study, &scores)?;
        cross_validate_qda(
            &mut study,
            "Two scores",
            &scores,
            "0.046 to 0.052",
            flags.seed,
        )?;
        cross_validate_qda(
            &mut study,
            "Six variables",
            &variables,
            "0.092 to 0.101",
            flags.seed,
        )?;
        leave_one_out(
            &mut study,
            [("two scores", &scores), ("six variables", &variables)],
        )?;
        study.finish()
    })
}

fn look_at_the_groups(study: &mut Study, scores: &Lakes) -> Outcome {
    let counts = class_counts(&scores.targets);
    let mut table = TextTable::new(["group", "lakes"]);
    for (group, count) in &counts {
        table.row([group, count]);
    }
    let bars = BarPlot::new("Lakes in each group", counts.keys()).bars("lakes", counts.values());
    study
        .section("The groups")
        .table(&table)
        .figure(&bars.category_label("Group").value_label("Lakes"))?;

    let scatter = |title: &str| {
        let points = ScatterPlot::new(title)
            .x_label(SCORES[0])
            .y_label(SCORES[1]);
        points.classes(
            scores.records.column(0),
            scores.records.column(1),
            &scores.targets,
        )
    };
    let (lda, qda, knn) = (
        Lda::params().fit(scores)?,
        Qda::params().fit(scores)?,
        Knn::params(5).fit(scores)?,
    );
    study
        .figure(&scatter("The two scores, with each group's 95% ellipse").ellipses(0.95))?
        .figure(&scatter("Decision regions of LDA").regions(&lda))?
        .figure(&scatter("Decision regions of QDA").regions(&qda))?
        .figure(&scatter("Decision regions of 5 nearest neighbours").regions(&knn))?;
    Ok(())
}

fn cross_validate_qda(
    study: &mut Study,
    title: &str,
    lakes: &Lakes,
    published: &str,
    seed: u64,
) -> Outcome {
    let mut table = TextTable::new(["folds", "K", "error", "variance of the fold errors"]);
    let mut plot = LinePlot::new(format!("{title}: error against K, with one standard error"));
    for (name, stratified) in [("plain", false), ("stratified", true)] {
        let (mut errors, mut spreads) = (Vec::new(), Vec::new());
        for k in FOLD_COUNTS {
            let folds = if stratified {
                KFold::new(k).stratified()
            } else {
                KFold::new(k)
            };
            match cross_validate(&Qda::params(), lakes, &folds.seed(seed).split(lakes)?) {
                Ok(held_out) => {
                    let scores = held_out.scores(&Metric::error_rate())?;
                    let (error, variance) = (scores.mean(), scores.variance());
                    table.row([
                        name.into(),
                        k.to_string(),
                        common::decimal(error, 4),
                        common::decimal(variance, 6),
                    ]);
                    errors.push(error);
                    spreads.push(variance.map(|variance| (variance / k as f64).sqrt()));
                }
                // A plain fold can leave a small group too few lakes for a covariance.
                Err(error) => {
                    table.row([name.into(), k.to_string(), "none".into(), error.to_string()]);
                    errors.push(None);
                    spreads.push(None);
                }
            }
        }
        plot = plot.line_with_errors(name, FOLD_COUNTS, errors, spreads);
    }
    let features = lakes.feature_names().join(", ");
    study
        .section(title)
        .text(format!("QDA on {features}. Each fold's error counts by its size. The study published {published}."))
        .table(&table)
        .figure(&plot.log_x().x_label("Folds, K").y_label("Error rate"))?;
    Ok(())
}

fn leave_one_out(study: &mut Study, sets: [(&str, &Lakes); 2]) -> Outcome {
    let mut table = TextTable::new(["features", "priors", "QDA errors", "LDA errors"]);
    for (name, lakes) in sets {
        let of_all_lakes = Priors::Given(Lda::params().fit(lakes)?.priors());
        for (kind, priors) in [
            ("of all lakes, as in MASS", of_all_lakes),
            ("of the other lakes", Priors::default()),
        ] {
            let qda = Qda::params().priors(priors.clone()).leave_one_out(lakes)?;
            let lda = Lda::params().priors(priors).leave_one_out(lakes)?;
            table.row([
                name,
                kind,
                &qda.errors().to_string(),
                &lda.errors().to_string(),
            ]);
        }
    }
    study
        .section("Leave one out")
        .text("The study gave this up as too slow. In closed form it costs about one fit.")
        .table(&table);
    Ok(())
}
