//! Forest cover types: gain-ratio trees, rule sets, boosting, and pruning the boosted trees.

#[path = "../common/mod.rs"]
mod common;

mod data;
mod features;
mod models;
mod pruning;

use linfa_classify::prelude::*;

use common::{Flags, Study};

/// Predicts forest cover from terrain with boosted gain-ratio trees, then prunes the ensemble.
/// --data takes UCI's covtype.data, plain or gzipped, or Kaggle's train.csv.
#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    flags: Flags,

    /// The trees to boost
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..))]
    trees: u32,
}

fn main() -> std::process::ExitCode {
    common::run(|Options { flags, trees }| {
        let plots = match &flags.data {
            Some(path) => data::read(path)?,
            None => data::stand_in(flags.seed),
        };
        let mut study = Study::new(
            "covertype",
            "Forest cover: boosted gain-ratio trees and pruning",
            &flags,
        )?;
        study.source(
            &flags,
            "Covertype (J. A. Blackard), UCI Machine Learning Repository, doi 10.24432/C50K5N",
        );

        features::check_ranges(&mut study, &plots)?;
        // Every fifth row is held out.
        let folds = Folds::from_numbers((0..plots.targets.len()).map(|row| row % 5))?;
        let (train, test) = folds
            .iter()
            .last()
            .ok_or("there are no rows")?
            .split(&plots)?;
        let split = features::engineer(&mut study, train, test)?;
        models::run(&mut study, &split, trees as usize)?;
        pruning::run(&mut study, &split, trees as usize, flags.seed)?;
        study.finish()
    })
}
