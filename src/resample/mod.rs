//! Samplers that change the sizes of classes, and the ensembles built on them.
//!
//! Each sampler's `params()` gives [`SamplerParams`], which is a linfa `Fit`, a linfa `Transformer`
//! and a pipeline step. Fitting decides on every row of the output and gives a [`Resampler`].
//!
//! Sizes count rows, not weights. A row keeps its sample weight, and a new row takes that of the
//! row that it grew from. Rows of weight zero take no part and pass through unchanged.

mod balanced;
mod cleaning;
mod interpolate;
#[cfg(feature = "interop")]
mod kmeans;
mod learner;
mod nominal;
mod params;
mod plan;
mod pool;
mod random;
mod resampler;
mod smote;
mod target;

pub use balanced::{BalancedBagging, BalancedForest, RusBoost};
pub use cleaning::{Agreement, EditedNearestNeighbors, SmoteEnn, SmoteTomek, TomekLinks};
#[cfg(feature = "interop")]
pub use kmeans::KMeansSmote;
pub use learner::Resampled;
pub use nominal::SmoteNc;
pub use params::{NeighborSampler, ResizingSampler, Sampler, SamplerParams, SamplerValidParams};
pub use plan::Origin;
pub use random::{RandomOverSampler, RandomUnderSampler};
pub use resampler::Resampler;
pub use smote::{Adasyn, Borderline, BorderlineSmote, Smote};

pub(crate) mod prelude {
    #[cfg(feature = "interop")]
    pub use super::KMeansSmote;
    pub use super::{
        Adasyn, BalancedBagging, BalancedForest, Borderline, BorderlineSmote,
        EditedNearestNeighbors, RandomOverSampler, RandomUnderSampler, Resampled, RusBoost, Smote,
        SmoteEnn, SmoteNc, SmoteTomek, TomekLinks,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/resampling.md")]
struct Guide;
