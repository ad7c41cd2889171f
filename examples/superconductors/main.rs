//! Superconductors: families by Ward's method, and boosting and bagging for critical temperature.

#[path = "../common/mod.rs"]
mod common;

mod clusters;
mod curves;
mod data;
mod features;
mod models;
mod neighbors;
mod split;
mod stand_in;

use common::{Flags, Study};
use split::Design;

/// Clusters superconductors by their elements, and predicts which of them work at 30 K or more.
/// --data takes the folder that holds train.csv and unique_m.csv.
#[derive(clap::Parser)]
struct Options {
    #[command(flatten)]
    flags: Flags,

    /// Run this part alone
    #[arg(long)]
    part: Option<Part>,

    /// The rounds of AdaBoost
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Clusters,
    Features,
    Models,
    Curves,
    Variance,
    Neighbors,
}

fn main() -> std::process::ExitCode {
    common::run(
        |Options {
             flags,
             part,
             rounds,
         }| {
            let wanted = |this| part.is_none_or(|part| part == this);
            let (materials, formulas) = match &flags.data {
                Some(folder) => data::read(folder, part == Some(Part::Clusters))?,
                None => stand_in::generate(flags.seed),
            };
            let mut study = Study::new(
                "superconductors",
                "Superconductors: boosting and bagging",
                &flags,
            )?;
            study.source(&flags, "Superconductivty Data (K. Hamidieh), UCI Machine Learning Repository, doi 10.24432/C53P47");

            match formulas.filter(|_| wanted(Part::Clusters)) {
                Some(formulas) => clusters::run(&mut study, &formulas)?,
                None if wanted(Part::Clusters) => {
                    study.note("There is no unique_m.csv, so the clusters are left out.");
                }
                None => {}
            }
            let design = Design::new(materials, flags.seed)?;
            if wanted(Part::Features) {
                features::run(&mut study, &design)?;
            }
            if wanted(Part::Models) {
                models::run(&mut study, &design, rounds as usize)?;
            }
            if wanted(Part::Curves) {
                curves::boosting_and_bagging(&mut study, &design.as_published(0)?)?;
            }
            if wanted(Part::Variance) {
                curves::variance(&mut study, &design.as_published(0)?)?;
            }
            if wanted(Part::Neighbors) {
                neighbors::run(&mut study, &design.as_published(0)?)?;
            }
            study.finish()
        },
    )
}
