//! Nearest neighbours.

pub(crate) mod prelude {}
