//! Keeping M of the boosted trees, in three ways.

use linfa::prelude::*;
use linfa_classify::plot::{LinePlot, ScatterPlot, TextTable};
use linfa_classify::prelude::*;

use crate::common::{Outcome, Study, decimal, timed, waiting};
use crate::features::Split;
use crate::models::damped;

const PRUNERS: [&str; 3] = ["first M", "kappa", "reduce-error"];
const SIZES: [usize; 5] = [3, 5, 10, 20, 40];

struct Measures {
    accuracy: f64,
    leaves: f64,
    milliseconds: f64,
}

type Reading = fn(&Measures) -> f64;

fn measure(model: &AdaBoost<&'static str>, split: &Split) -> Outcome<Measures> {
    let seconds = (0..3)
        .map(|_| timed(|| model.predict(&split.test)).1)
        .fold(f64::INFINITY, f64::min);
    let leaves = model.members().map(|tree| tree.n_leaves() as f64).sum();
    Ok(Measures {
        accuracy: split.accuracy(model)?,
        leaves,
        milliseconds: 1000.0 * seconds,
    })
}

pub fn run(study: &mut Study, split: &Split, trees: usize, seed: u64) -> Outcome {
    let (train, held_out) = TrainTest::new(0.15)
        .stratified()
        .seed(seed)
        .split(&split.train)?;
    let whole = damped(split.tree(), trees).fit(&train)?;
    let sizes: Vec<usize> = SIZES
        .into_iter()
        .filter(|&size| size < whole.n_members())
        .collect();
    let mut table = TextTable::new(["M", "pruner", "accuracy", "leaves", "ms to predict"]);
    let mut add = |size: usize,
                   name: &str,
                   Measures {
                       accuracy,
                       leaves,
                       milliseconds,
                   }: &Measures| {
        table.row([
            size.to_string(),
            name.into(),
            decimal(*accuracy, 4),
            decimal(*leaves, 0),
            decimal(*milliseconds, 2),
        ]);
    };
    let mut results: [Vec<Measures>; 3] = Default::default();
    for &size in &sizes {
        let by_error = waiting(format!("Keeping {size}"), || {
            whole.prune_by_error(&held_out, size)
        })?;
        let pruned = [
            whole.keep_first(size)?,
            whole.prune_by_kappa(&train, size)?,
            by_error,
        ];
        for ((name, model), results) in PRUNERS.iter().zip(&pruned).zip(&mut results) {
            results.push(measure(model, split)?);
            add(size, name, &results[results.len() - 1]);
        }
    }
    let unpruned = measure(&whole, split)?;
    add(whole.n_members(), "none", &unpruned);

    let wins = |pruner: usize| {
        results[pruner]
            .iter()
            .zip(&results[0])
            .filter(|(own, first)| own.accuracy > first.accuracy)
            .count()
    };
    let pairs = whole.kappa_error_diagram(&train)?;
    let diagram = ScatterPlot::new("Kappa-error diagram of every pair of trees")
        .x_label("Kappa")
        .y_label("Mean training error");
    study
        .section("Pruning the ensemble")
        .text("The trees are boosted on 85% of the training rows. Kappa is taken on those, and reduce-error pruning uses the rest.")
        .table(&table)
        .note(format!(
            "The study expects kappa pruning to help. Of {} sizes, it beats keeping the first M at {}, and reduce-error pruning does at {}.",
            sizes.len(), wins(1), wins(2)
        ));
    if sizes.is_empty() {
        return Ok(());
    }
    study.figure(&diagram.points(
        "pairs",
        pairs.iter().map(|pair| pair.kappa),
        pairs.iter().map(|pair| pair.error),
    ))?;
    let axes: [(&str, Reading); 3] = [
        ("Test accuracy", |it| it.accuracy),
        ("Leaves", |it| it.leaves),
        ("Milliseconds to predict", |it| it.milliseconds),
    ];
    for (label, pick) in axes {
        let plot = LinePlot::new(format!("{label} against M"))
            .x_label("Members kept, M")
            .y_label(label);
        let plot = PRUNERS
            .iter()
            .zip(&results)
            .fold(plot, |plot, (name, results)| {
                plot.line(name, &sizes, results.iter().map(pick))
            });
        study.figure(&plot.horizontal_line("unpruned", pick(&unpruned)))?;
    }
    Ok(())
}
