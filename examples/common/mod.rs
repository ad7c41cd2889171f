//! What the examples share: their flags, their way of failing, and their output.
//!
//! ```ignore
//! mod common;
//!
//! /// What the example does, for --help.
//! #[derive(clap::Parser)]
//! struct Options {
//!     #[command(flatten)]
//!     flags: common::Flags,
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     common::run(|Options { flags }| {
//!         let mut study = common::Study::new("lakes", "Lakes by temperature", &flags)?;
//!         study.source(&flags, "ESA ARC-Lake, as ArcLakeGroupSummary.xlsx");
//!         study.section("Classes").table(&counts).figure(&bars)?;
//!         study.finish()
//!     })
//! }
//! ```

// No one example uses all of it.
#![allow(dead_code, unused_imports)]

mod command;
mod noise;
mod progress;
mod study;
mod values;

pub use command::{Flags, Outcome, column, run};
pub use noise::Noise;
pub use progress::{progress, ticking, waiting};
pub use study::Study;
pub use values::{class_counts, decimal, timed};
