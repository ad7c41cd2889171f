//! Samplers.

pub(crate) mod prelude {}
