//! Discriminant analysis.

pub(crate) mod prelude {}
