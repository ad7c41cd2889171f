//! A forest with and without SMOTE.

use linfa::prelude::*;
use linfa_classify::plot::{BoxPlot, ScatterPlot, TextTable};
use linfa_classify::prelude::*;

use crate::common::{Outcome, Study};
use crate::data::{Glass, JAR_NAMES, column, jars, rows_by_type, type_name};
use crate::splits::{SPLITS, Split, Tally, spread};

const METHODS: [&str; 2] = ["Without SMOTE", "With SMOTE"];

pub fn with_and_without_smote(study: &mut Study, splits: &[Split]) -> Outcome {
    study.section("A forest, with and without SMOTE");
    let [mut without, mut with] = [Tally::default(), Tally::default()];
    for (index, split) in splits.iter().enumerate() {
        let forest = RandomForest::params()
            .class_weights(ClassWeights::Balanced)
            .seed(split.seed);
        let steps = (Scaler::standard(), Smote::params().seed(split.seed));
        let plain = Pipeline::params(Scaler::standard(), forest.clone()).fit(&split.train)?;
        let smoted = Pipeline::params(steps, forest).fit(&split.train)?;
        without.add(&plain, &split.test)?;
        with.add(&smoted, &split.test)?;
        if index == 0 {
            show_new_rows(study, split)?;
            describe(study, METHODS[0], &plain, &split.test)?;
            describe(study, METHODS[1], &smoted, &split.test)?;
        }
    }

    let mut table = TextTable::new(Tally::HEADER);
    table.row(without.row(METHODS[0])).row(with.row(METHODS[1]));
    let pairs = with.accuracies.iter().zip(&without.accuracies);
    let gains: Vec<f64> = pairs.map(|(with, without)| with - without).collect();
    let boxes = BoxPlot::new(format!("Test accuracy over {SPLITS} splits"))
        .group(METHODS[0], without.accuracies)
        .group(METHODS[1], with.accuracies)
        .value_label("Accuracy");
    study
        .subsection(format!("Over {SPLITS} splits"))
        .table(&table)
        .note(format!(
            "Published, from one split: 0.76 without SMOTE and 0.80 with it, and the facsimile \
             becomes a container. Here SMOTE changes the accuracy of a split by {}, so judge it \
             by many splits.",
            spread(&gains)
        ))
        .figure(&boxes)?;
    Ok(())
}

/// Shows what SMOTE adds to a training set, in the data's own units.
fn show_new_rows(study: &mut Study, Split { train, seed, .. }: &Split) -> Outcome {
    let scaler = Scaler::standard().fit(train)?;
    let mut more = Smote::params()
        .seed(*seed)
        .fit(&scaler.transform(train.clone())?)?
        .resample()?;
    more.records *= &ndarray::aview1(scaler.divisors());
    more.records += &ndarray::aview1(scaler.offsets());

    let codes = rows_by_type(train)
        .into_keys()
        .map(|code| format!("Type {code}"));
    let mut table = TextTable::new(["Training rows".to_owned()].into_iter().chain(codes));
    for (stage, glass) in [("Before SMOTE", train), ("After SMOTE", &more)] {
        let counts = rows_by_type(glass)
            .into_values()
            .map(|rows| rows.len().to_string());
        table.row([stage.to_owned()].into_iter().chain(counts));
        let [iron, aluminium] = ["Fe", "Al"].map(|oxide| glass.records.column(column(oxide)));
        let types = glass.targets.iter().map(|&code| type_name(code));
        let scatter = ScatterPlot::new(stage).classes(iron, aluminium, types);
        study.figure(&scatter.x_label("Fe, weight %").y_label("Al, weight %"))?;
    }
    study.table(&table);
    Ok(())
}

fn describe(
    study: &mut Study,
    method: &str,
    model: &impl Classifier<Target = usize>,
    test: &Glass,
) -> Outcome {
    let predicted = model.try_predict(test)?;
    let confusion = Truth::of(test)?.confusion(&predicted)?;
    let [truth, guesses] = [&test.targets, &predicted].map(|codes| codes.mapv(|code| code as f64));
    let error = Truth::new(&truth).mean_absolute_error(&guesses)?;
    let kappa = confusion
        .kappa()
        .map_or("undefined".to_owned(), |kappa| format!("{kappa:.3}"));

    let mut rankings = Vec::new();
    for chances in model.predict_proba(&jars())?.rows() {
        let mut ranked: Vec<_> = chances.iter().zip(model.classes()).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(a.0));
        let entry = |(chance, &code): (&f64, &usize)| format!("{}: {chance:.2}", type_name(code));
        rankings.push(ranked.into_iter().map(entry).collect::<Vec<_>>());
    }
    let mut table = TextTable::new(JAR_NAMES.map(|name| format!("The {name} is")));
    for (artifact, facsimile) in rankings[0].iter().zip(&rankings[1]) {
        table.row([artifact, facsimile]);
    }
    study
        .subsection(format!("{method}, on the first split"))
        .text(format!(
            "Accuracy {:.3}, kappa {kappa}, mean absolute error on the type code {error:.3}.",
            confusion.accuracy()
        ))
        .preformatted(&confusion)
        .preformatted(format!("{:.2}", confusion.report()))
        .table(&table);
    Ok(())
}
