//! Whether the jars are like the samples, by the published method and by `Drift`.

use linfa::prelude::*;
use linfa_classify::metrics::Roc;
use linfa_classify::plot::{Histogram, LinePlot, TextTable};
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Axis};

use crate::common::{Outcome, Study};
use crate::data::{CONTAINER, Glass, JAR_NAMES, jars};
use crate::published;

/// Pairs of ordinary rows to try in the place of the jars.
const PAIRS: u64 = 10;

/// Old rows against new ones, both ways.
struct Case {
    name: &'static str,
    published_roc: Roc,
    published_weights: Array1<f64>,
    sound: DriftReport,
}

pub fn published_and_sound(study: &mut Study, glass: &Glass, seed: u64) -> Outcome {
    let ordinary_pair = |index| {
        let two_rows = TrainTest::new(2.0 / glass.nsamples() as f64);
        let (rest, pair) = two_rows.seed(seed.wrapping_add(index)).split(glass)?;
        Case::new("two ordinary rows", &rest, &pair.records, seed)
    };
    let pairs = (0..PAIRS).map(ordinary_pair).collect::<Outcome<Vec<_>>>()?;
    let (half, other) = TrainTest::new(0.5).stratified().seed(seed).split(glass)?;
    let kept: Vec<usize> = (0..other.nsamples())
        .filter(|&row| other.targets[row] >= CONTAINER)
        .collect();
    let no_windows = other.records.select(Axis(0), &kept);
    let cases = [
        Case::new("the jars", glass, &jars(), seed)?,
        Case::new("the data itself", glass, &glass.records, seed)?,
        Case::new("a batch with no windows", &half, &no_windows, seed)?,
    ];
    let [of_jars, control, real] = &cases;

    let mut table = TextTable::new([
        "New rows",
        "Published area",
        "Sound area",
        "p-value",
        "Drift found",
    ]);
    table
        .row(of_jars.row())
        .row(control.row())
        .row(mean_row(&pairs))
        .row(real.row());
    study
        .section("Drift: are the jars like the samples?")
        .text(format!(
            "A forest tries to tell old rows from new. A ROC area of 0.5 means that it cannot. The \
             published method copies the new rows until they are as many as the old, and draws {} \
             folds with no regard to identical rows. The sound one is Drift, with its defaults.",
            published::FOLDS
        ))
        .table(&table)
        .note(
            "The second and third cases have no drift, and the published method fails both: a \
             held-out row's twin is in training under the other label, and copies are recognised \
             whatever they are copies of. The last case has real drift. An area from two rows is \
             mostly noise, which the p-value allows for.",
        )
        .figure(&curves("Published", &cases, |case| &case.published_roc))?
        .figure(&curves("Sound", &cases, |case| case.sound.roc()))?
        .figure(&of_jars.weights())?
        .figure(&real.weights())?
        .subsection(format!("The full report for {}", real.name))
        .preformatted(format!("{:.3}", real.sound));
    each_jar(study, glass, seed)
}

fn each_jar(study: &mut Study, glass: &Glass, seed: u64) -> Outcome {
    let detector = Drift::params().seed(seed).fit(glass)?;
    let (p_values, flags) = (
        detector.row_p_values(&jars())?,
        detector.try_predict(&jars())?,
    );
    let mut table = TextTable::new(["Jar", "p-value", "Unlike the samples"]);
    for ((name, p_value), flag) in JAR_NAMES.into_iter().zip(p_values).zip(flags) {
        table.row([name, &format!("{p_value:.3}"), yes_or_no(flag)]);
    }
    study
        .subsection("Each jar alone")
        .text(
            "Two rows are too few to train on. A conformal p-value judges each by its distance \
             from the samples.",
        )
        .table(&table);
    Ok(())
}

impl Case {
    fn new(name: &'static str, old: &Glass, new: &Array2<f64>, seed: u64) -> Outcome<Self> {
        let sound = Drift::params().seed(seed).fit(old)?.score(new);
        let sound = sound.map_err(|error| format!("{name}: {error}"))?;
        let (published_roc, published_weights) = published::score(&old.records, new, seed)?;
        Ok(Self {
            name,
            published_roc,
            published_weights,
            sound,
        })
    }

    fn published_area(&self) -> f64 {
        self.published_roc.area().expect("both samples have rows")
    }

    fn row(&self) -> [String; 5] {
        [
            self.name.to_owned(),
            format!("{:.3}", self.published_area()),
            format!("{:.3}", self.sound.auc()),
            format!("{:.5}", self.sound.p_value()),
            yes_or_no(self.sound.drifted()).to_owned(),
        ]
    }

    fn weights(&self) -> Histogram {
        Histogram::new(format!("Weights of the old rows, for {}", self.name))
            .sample("published", &self.published_weights)
            .sample("sound", self.sound.weights())
            .x_label("Weight")
            .y_label("Rows")
    }
}

fn mean_row(cases: &[Case]) -> [String; 5] {
    let count = cases.len();
    let mean = |of: fn(&Case) -> f64| cases.iter().map(of).sum::<f64>() / count as f64;
    let found = cases.iter().filter(|case| case.sound.drifted()).count();
    [
        format!("{}, mean of {count}", cases[0].name),
        format!("{:.3}", mean(Case::published_area)),
        format!("{:.3}", mean(|case| case.sound.auc())),
        format!("{:.5}", mean(|case| case.sound.p_value())),
        format!("in {found} of {count}"),
    ]
}

fn curves(method: &str, cases: &[Case], roc: fn(&Case) -> &Roc) -> LinePlot {
    let plot = LinePlot::roc(format!("{method} method: old rows against new"));
    cases.iter().fold(plot, |plot, case| {
        let points = roc(case).points();
        let false_rates = points.iter().map(|point| point.false_positive_rate);
        let true_rates = points.iter().map(|point| point.true_positive_rate);
        plot.line(case.name, false_rates, true_rates)
    })
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}
