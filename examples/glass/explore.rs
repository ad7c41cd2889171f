//! A first look at the samples.

use linfa::prelude::*;
use linfa_classify::plot::{BarPlot, HeatMap, TextTable};
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis};

use crate::common::{Outcome, Study};
use crate::data::{FEATURES, Glass, JAR_NAMES, column, jars, rows_by_type, type_name};

/// How near a sample's weight per cent must be to a jar's.
const NEAR: f64 = 0.15;

pub fn summarise(study: &mut Study, glass: &Glass) -> Outcome {
    let (cells, types) = (&glass.records, rows_by_type(glass));
    study.section("The samples and the jars").text(format!(
        "{} samples of {} types, each with its refractive index and the weight per cent of eight \
         oxides. Two old jars, both truly containers, are to be classified.",
        glass.nsamples(),
        types.len()
    ));

    let mut overall = TextTable::new([""].into_iter().chain(FEATURES));
    let extreme =
        |start, pick: fn(f64, f64) -> f64| cells.fold_axis(Axis(0), start, |&a, &b| pick(a, b));
    overall
        .row(row("mean", &means(cells)))
        .row(row("deviation", &cells.std_axis(Axis(0), 1.0)))
        .row(row("least", &extreme(f64::MAX, f64::min)))
        .row(row("greatest", &extreme(f64::MIN, f64::max)));
    for (name, jar) in JAR_NAMES.iter().zip(jars().rows()) {
        overall.row(row(name, jar));
    }
    let mut by_type = TextTable::new(["Mean of type (samples)"].into_iter().chain(FEATURES));
    for (&code, rows) in &types {
        let name = format!("{} ({})", type_name(code), rows.len());
        by_type.row(row(&name, &means(&cells.select(Axis(0), rows))));
    }
    study.table(&overall).table(&by_type);
    study.table(&near_the_jars(glass));

    study.report().subheading("Correlations within each type");
    for (&code, rows) in &types {
        let matrix = correlations(&cells.select(Axis(0), rows));
        let map = HeatMap::new(format!("Type {}", type_name(code)), &matrix);
        study.figure(
            &map.names(FEATURES)
                .value_range(-1.0, 1.0)
                .value_label("Correlation"),
        )?;
    }
    Ok(())
}

pub fn rank_features(study: &mut Study, glass: &Glass) -> Outcome {
    let anova = AnovaSelection::params(FEATURES.len()).fit(glass)?;
    let ranked = || {
        anova
            .selected()
            .iter()
            .map(|&column| anova.scores()[column])
    };
    let mut table = TextTable::new(["Feature", "F", "p"]);
    for (name, score) in anova.selected_names().into_iter().zip(ranked()) {
        let statistic = score.f_statistic().map(|f| format!("{f:.6}"));
        let p_value = score.p_value().map(|p| format!("{p:.1e}"));
        table.row([Some(name), statistic, p_value].map(|it| it.unwrap_or("undefined".to_owned())));
    }
    let bars = BarPlot::new(
        "How far the types differ in each feature",
        anova.selected_names(),
    )
    .bars("", ranked().map(|score| score.f_statistic()))
    .value_label("ANOVA F");
    study
        .section("Features by ANOVA F")
        .table(&table)
        .figure(&bars)?;
    Ok(())
}

fn near_the_jars(glass: &Glass) -> TextTable {
    let types = rows_by_type(glass);
    let title = format!("Samples within {NEAR} of");
    let mut table = TextTable::new(
        [title]
            .into_iter()
            .chain(types.keys().map(|code| format!("Type {code}"))),
    );
    for (name, jar) in JAR_NAMES.iter().zip(jars().rows()) {
        for oxide in ["Mg", "Ca", "Ba"] {
            let (amounts, own) = (glass.records.column(column(oxide)), jar[column(oxide)]);
            // Amounts have two decimals, and a gap of exactly 0.15 must not hang on rounding.
            let is_near =
                |&&row: &&usize| ((amounts[row] - own).abs() * 100.0).round() <= NEAR * 100.0;
            let counts = types
                .values()
                .map(|rows| rows.iter().filter(is_near).count().to_string());
            table.row([format!("the {name}'s {oxide}")].into_iter().chain(counts));
        }
    }
    table
}

fn row<'a>(name: &str, values: impl IntoIterator<Item = &'a f64>) -> Vec<String> {
    let cells = values.into_iter().map(|value| format!("{value:.3}"));
    [name.to_owned()].into_iter().chain(cells).collect()
}

fn means(cells: &Array2<f64>) -> ndarray::Array1<f64> {
    cells.sum_axis(Axis(0)) / cells.nrows() as f64
}

/// NaN for a constant feature, which the heat map leaves blank.
fn correlations(cells: &Array2<f64>) -> Array2<f64> {
    let standard = (cells - means(cells)) / cells.std_axis(Axis(0), 0.0);
    standard.t().dot(&standard) / cells.nrows() as f64
}
