//! Pipeline steps.

pub(crate) mod prelude {}
