//! Whether weighting the samples toward the jars helps to classify them.

use linfa::prelude::*;
use linfa_classify::plot::TextTable;
use linfa_classify::prelude::*;
use ndarray::{Array1, Axis};

use crate::common::{Outcome, Study};
use crate::data::{Glass, jars};
use crate::published;
use crate::splits::{SPLITS, Split, Tally};

const METHODS: [&str; 4] = [
    "No weights",
    "Published",
    "Sign corrected",
    "Drift, logistic",
];

pub fn weighted_forests(study: &mut Study, splits: &[Split]) -> Outcome {
    let mut results = METHODS.map(|_| (Tally::default(), 0.0_f64));
    for Split { train, test, seed } in splits {
        let published = published::logistic_weights(&train.records, &jars())?;
        let corrected = published::with_mean_one(1.0 / &published);
        let detector = Drift::params()
            .weight_model(WeightModel::Logistic)
            .max_ratio(published::CLIP.exp())
            .seed(*seed)
            .fit(train)?;
        let sound = detector.score(&jars())?.weights().clone();

        let progress = progress_toward_the_jars(train)?;
        let weightings = [Array1::ones(train.nsamples()), published, corrected, sound];
        for ((tally, closed), weights) in results.iter_mut().zip(weightings) {
            *closed += progress.dot(&weights) / weights.sum() / splits.len() as f64;
            let weighted = train
                .clone()
                .with_weights(weights.mapv(|weight| weight as f32));
            let forest = RandomForest::params().max_depth(Some(5)).seed(*seed);
            tally.add(&forest.fit(&weighted)?, test)?;
        }
    }

    let mut table = TextTable::new(Tally::HEADER.into_iter().chain(["Gap closed"]));
    for (method, (tally, closed)) in METHODS.iter().zip(results) {
        // Adding zero turns a rounded -0 into 0.
        let percent = format!("{:.1}%", (1000.0 * closed).round() / 10.0 + 0.0);
        table.row(tally.row(method).into_iter().chain([percent]));
    }
    study
        .section("Treatment: weighting the samples")
        .text(format!(
            "A forest of depth 5 over {SPLITS} splits, on rows weighted by a logistic model's \
             clipped odds. The last column is how far the weights move the mean of the \
             standardised rows toward the mean of the jars."
        ))
        .table(&table)
        .note(
            "The published weights are the odds of being an old row, so they favour the rows least \
             like the jars. Drift takes the odds of being a new one, and trusts them only as far \
             as they hold on rows that were held out.",
        );
    Ok(())
}

/// Each row's place on the line from the rows' mean, at 0, to the jars' mean, at 1.
fn progress_toward_the_jars(train: &Glass) -> Outcome<Array1<f64>> {
    let scaler = Scaler::standard().fit(train)?;
    let gap = scaler.transform(jars())?.sum_axis(Axis(0)) / 2.0;
    Ok(scaler.transform(train.records.clone())?.dot(&gap) / gap.dot(&gap))
}
