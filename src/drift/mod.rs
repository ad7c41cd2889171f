//! Covariate drift: whether new rows differ from a reference, where, and how to weight for it.
//!
//! [`Drift`] holds the reference. [`Drift::score`] compares a sample with it and gives a
//! [`DriftReport`], and `predict` flags single rows that are unlike it.

mod batch;
mod contest;
mod detector;
mod embedding;
mod features;
mod novelty;
mod params;
mod pool;
mod report;
#[cfg(feature = "serde")]
mod saved;
mod significance;
mod two_sample;
mod weights;

pub use batch::Batch;
pub use detector::Drift;
pub use features::{FeatureDrift, FeatureTest};
pub use params::{DriftParams, DriftValidParams, WeightModel};
pub use report::DriftReport;

pub(crate) mod prelude {
    pub use super::{Drift, DriftReport, WeightModel};
}

#[cfg(all(doctest, feature = "interop"))]
#[doc = include_str!("../../docs/drift.md")]
struct Guide;
