//! Pipeline steps.

mod step;

pub use step::{FittedStep, Step, Unchanged};

pub(crate) mod prelude {}
