//! Scores and reports.

pub(crate) mod prelude {}
