//! Covariate drift.

pub(crate) mod prelude {}
