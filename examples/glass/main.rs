//! Two old jars and 214 samples of glass: SMOTE, forests and drift.
//!
//! ```text
//! cargo run --release --example glass
//! ```

#[path = "../common/mod.rs"]
mod common;

mod classify;
mod compare;
mod data;
mod drift;
mod explore;
mod published;
mod splits;
mod treatment;

use common::{Flags, Study};

/// Classifies two old jars by their glass, and asks whether they are like the training data.
///
/// The Glass data is included. --data takes UCI's glass.data, or a table with the columns RI, Na,
/// Mg, Al, Si, K, Ca, Ba, Fe and Type.
#[derive(clap::Parser)]
#[command(name = "glass")]
struct Options {
    #[command(flatten)]
    flags: Flags,
}

fn main() -> std::process::ExitCode {
    common::run(|Options { flags }| {
        let glass = data::read(flags.data.as_deref())?;
        let splits = splits::draw(&glass, flags.seed)?;
        let mut study = Study::new("glass", "Glass: SMOTE, forests and drift", &flags)?;
        study.text(data::source(flags.data.as_deref()));

        explore::summarise(&mut study, &glass)?;
        explore::rank_features(&mut study, &glass)?;
        compare::models(&mut study, &splits[0])?;
        classify::with_and_without_smote(&mut study, &splits)?;
        drift::published_and_sound(&mut study, &glass, flags.seed)?;
        treatment::weighted_forests(&mut study, &splits)?;
        study.finish()
    })
}
