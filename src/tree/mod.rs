//! Decision trees.

pub(crate) mod prelude {}
