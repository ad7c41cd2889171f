//! Families of materials, by the share of each element.

use linfa::prelude::*;
use linfa_classify::plot::{BarPlot, BoxPlot, DendrogramPlot, Histogram, LinePlot, TextTable};
use linfa_classify::prelude::*;
use ndarray::{Array1, Axis};

use crate::common::{Outcome, Study, decimal, waiting};
use crate::data::Formulas;

const COUNTS: std::ops::RangeInclusive<usize> = 3..=10;
const PUBLISHED_COUNT: usize = 4;
const ELEMENTS_SHOWN: usize = 8;
const OUTLIERS_SHOWN: usize = 5;
const HOT_KELVIN: f64 = 70.0;

pub fn run(study: &mut Study, formulas: &Formulas) -> Outcome {
    let shares = Normalizer::l1().transform(formulas.amounts.clone())?;
    let ward = waiting("Ward's method", || Ward::params().fit(&shares))?;
    let cuts = COUNTS
        .map(|count| ward.cut(count))
        .collect::<Result<Vec<_>, _>>()?;
    let silhouettes: Vec<f64> = Silhouette::of_each(&shares, &cuts)?
        .iter()
        .map(Silhouette::mean)
        .collect();

    let mut table = TextTable::new(["clusters", "mean silhouette"]);
    let mut scored: Vec<(usize, f64)> = COUNTS.zip(silhouettes.iter().copied()).collect();
    for &(count, silhouette) in &scored {
        table.row([count.to_string(), decimal(silhouette, 3)]);
    }
    scored.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (lowest, highest) = (scored[0], scored[scored.len() - 1]);
    let families = ward.cut(PUBLISHED_COUNT)? + 1;
    let curve =
        LinePlot::new("Mean silhouette of each cut").line("silhouette", COUNTS, silhouettes);
    study
        .section("Clusters")
        .figure(&DendrogramPlot::new("Ward's hierarchy of the materials", &ward.linkage()).clusters(&families).y_label("Height"))?
        .table(&table)
        .figure(&curve.x_label("Clusters").y_label("Mean silhouette"))?
        .note(format!(
            "The study chose {PUBLISHED_COUNT} clusters by the lowest silhouette, which here is {:.3} at {}. The highest is \
             the best: {:.3} at {}. Its {PUBLISHED_COUNT} are described below.",
            lowest.1, lowest.0, highest.1, highest.0
        ));
    describe(study, formulas, &families)
}

fn describe(
    study: &mut Study,
    Formulas { amounts, names }: &Formulas,
    families: &Array1<usize>,
) -> Outcome {
    let mut table = TextTable::new([
        "cluster",
        "materials",
        "commonest elements",
        "median K",
        "far-out temperatures",
        "those above 70 K",
    ]);
    let mut boxes = BoxPlot::new("Critical temperature in each cluster")
        .category_label("Cluster")
        .value_label("Kelvin");
    let mut element_bars = Vec::new();
    for family in 1..=PUBLISHED_COUNT {
        let mut rows: Vec<usize> = (0..families.len())
            .filter(|&row| families[row] == family)
            .collect();
        rows.sort_by(|&a, &b| amounts.targets[a].total_cmp(&amounts.targets[b]));
        let temperatures = amounts.targets.select(Axis(0), &rows);
        let quartile = |quarters: usize| temperatures[(rows.len() - 1) * quarters / 4];
        // Tukey's "far out": three times the middle half's width above it.
        let fence = quartile(3) + 3.0 * (quartile(3) - quartile(1));
        let outliers: Vec<usize> = rows
            .iter()
            .rev()
            .copied()
            .take_while(|&row| amounts.targets[row] > fence)
            .collect();
        let hottest: Vec<String> = outliers
            .iter()
            .take_while(|&&row| amounts.targets[row] > HOT_KELVIN)
            .take(OUTLIERS_SHOWN)
            .map(|&row| format!("{} {:.0} K", names[row], amounts.targets[row]))
            .collect();

        let holders =
            amounts
                .records
                .select(Axis(0), &rows)
                .fold_axis(Axis(0), 0usize, |count, &amount| {
                    count + usize::from(amount > 0.0)
                });
        let mut elements: Vec<(&str, usize)> = amounts
            .feature_names()
            .iter()
            .map(String::as_str)
            .zip(holders)
            .collect();
        elements.sort_by_key(|&(_, holders)| std::cmp::Reverse(holders));
        let (symbols, holders): (Vec<&str>, Vec<usize>) =
            elements.into_iter().take(ELEMENTS_SHOWN).unzip();
        let leading: Vec<&str> = symbols.iter().copied().take(3).collect();

        table.row([
            family.to_string(),
            rows.len().to_string(),
            leading.join(", "),
            decimal(quartile(2), 1),
            outliers.len().to_string(),
            hottest.join(", "),
        ]);
        let bars = BarPlot::new(
            format!("The commonest elements of cluster {family}"),
            symbols,
        )
        .bars("materials", holders);
        element_bars.push(
            bars.category_label("Element")
                .value_label("Materials that hold it"),
        );
        boxes = boxes.group(family, &temperatures);
    }
    study.table(&table);
    element_bars
        .iter()
        .try_for_each(|bars| study.figure(bars).map(drop))?;
    let histogram = Histogram::new("Critical temperature of all materials")
        .sample("materials", &amounts.targets);
    study.figure(&boxes)?.figure(
        &histogram
            .x_label("Kelvin")
            .y_label("Materials")
            .vertical_line("30 K", 30),
    )?;
    Ok(())
}
