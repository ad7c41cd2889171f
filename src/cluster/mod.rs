//! Ward's hierarchical clustering, and silhouettes for any labelling.
//!
//! Both use Euclidean distances, computed in `f64` from differences. Neither holds a distance
//! matrix: memory grows with the size of the data, and time with the square of its distinct rows.

mod dendrogram;
mod distance_sums;
mod merging;
mod nearest;
mod points;
mod silhouette;
mod ward;

pub use dendrogram::Merge;
pub use silhouette::Silhouette;
pub use ward::{Ward, WardParams, WardValidParams};

pub(crate) mod prelude {
    pub use super::{Silhouette, Ward};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/clustering.md")]
struct Guide;
