//! Folds, pipelines and cross-validation.

pub(crate) mod prelude {}
