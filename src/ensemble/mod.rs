//! Boosting and bagging.

pub(crate) mod prelude {}
