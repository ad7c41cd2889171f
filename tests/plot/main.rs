//! Plots and reports.
#![cfg(feature = "plot")]

use linfa_classify::plot::*;
use ndarray::{Array2, array};

fn every_kind(name: &str, v: [f64; 3]) -> Vec<Box<dyn Plot>> {
    let linkage = array![[0.0, 1.0, v[0].abs().min(f64::MAX), 2.0]];
    let line = LinePlot::new(name)
        .x_label(name)
        .horizontal_line(name, v[0]);
    let bars = BarPlot::new(name, [name; 3]).bars_with_errors(name, v, v);
    let histogram = Histogram::new(name).sample(name, v);
    vec![
        Box::new(line.clone().line_with_errors(name, v, v, v)),
        Box::new(line.log_x().log_y().line(name, v, v)),
        Box::new(bars.clone()),
        Box::new(bars.log_values().horizontal()),
        Box::new(histogram.clone()),
        Box::new(histogram.log_x().log_y()),
        Box::new(BoxPlot::new(name).group(name, v)),
        Box::new(RangePlot::new(name).group(name, v).log_values()),
        Box::new(
            ScatterPlot::new(name)
                .classes(v, v, [name; 3])
                .ellipses(0.9),
        ),
        Box::new(HeatMap::new(name, &array![v]).row_names([name])),
        Box::new(
            DendrogramPlot::new(name, &linkage)
                .leaf_names([name; 2])
                .clusters([name; 2]),
        ),
    ]
}

#[test]
fn awkward_values_are_drawn_inside_the_figure() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let cases = [
        [0.0; 3],
        [7.5; 3],
        [nan; 3],
        [1.0, nan, -infinity],
        [-1e300, 0.0, 1e300],
        [1e-300, 2e-300, 0.0],
        [1.0, 1.0 + f64::EPSILON, 1.0],
        [-3.0, -2.0, -1.0],
    ];
    for values in cases {
        for (kind, plot) in every_kind("a", values).iter().enumerate() {
            let figure = plot.draw().unwrap();
            for mistake in ["NaN", "2147483647", "2147483648", " x=\"-", " y=\"-"] {
                assert!(
                    !figure.svg().contains(mistake),
                    "{mistake}: {kind} {values:?}"
                );
            }
        }
    }
}

#[test]
fn users_text_stays_text() {
    let name = "<q>\"&";
    let (mut report, mut table) = (Report::new(name), TextTable::new([name]));
    report
        .heading(name)
        .subheading(name)
        .text(name)
        .note(name)
        .preformatted(name);
    report.table(table.row([name]));
    for plot in every_kind(&format!("{name}\u{1b}"), [1.0, 2.0, 4.0]) {
        let figure = plot.draw().unwrap();
        assert!(figure.svg().contains("&lt;q&gt;&quot;&amp;") && !figure.svg().contains('\u{1b}'));
        report.figure(&figure).unwrap();
    }
    assert!(!report.to_html().contains("<q>") && !report.to_html().contains("\"&\""));
}

#[test]
fn what_is_left_out_is_counted() {
    let plot = LinePlot::new("")
        .log_y()
        .line("", [1, 2, 3], [1.0, 0.0, f64::NAN]);
    assert!(plot.draw().unwrap().svg().contains("not positive: 2"));
}

#[test]
fn bad_input_is_an_error() {
    let plots: [&dyn Plot; 7] = [
        &LinePlot::new(""),
        &LinePlot::new("").line("a", [1, 2], [1]),
        &LinePlot::new("").line("a", [1], [1]).y_range(1.0, 1.0),
        &BarPlot::new("", ["a"]).bars("", [1, 2]),
        &ScatterPlot::new("").classes([1, 2], [1, 2], ["a"]),
        &Histogram::new("").sample("", [1]).bins(0),
        &DendrogramPlot::new("", &array![[0.0, 2.0, 1.0, 2.0]]),
    ];
    assert!(plots.iter().all(|plot| plot.draw().is_err()));
}

#[test]
fn a_chain_of_20_000_leaves_stays_small() {
    let linkage = Array2::from_shape_fn((19_999, 4), |(row, column)| match (row, column) {
        (0, 0) => 0.0,
        (_, 0) => (19_999 + row) as f64,
        (_, 3) => (row + 2) as f64,
        _ => (row + 1) as f64,
    });
    let figure = DendrogramPlot::new("", &linkage).draw().unwrap();
    assert!(figure.svg().contains("(19961)") && figure.svg().len() < 40_000);
}
