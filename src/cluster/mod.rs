//! Clustering.

pub(crate) mod prelude {}
