//! Classification tools for [linfa]: trees, boosting, bagging, discriminants, nearest neighbours,
//! samplers, drift scoring and the validation around them.

pub use linfa;
pub use ndarray;

pub mod error;
mod parallel;
mod simd;

pub mod data;

#[macro_use]
pub mod model;
pub mod metrics;

pub mod cluster;
pub mod discriminant;
pub mod neighbors;
pub mod preprocess;
pub mod tree;

pub mod ensemble;
pub mod resample;

pub mod validation;

pub mod drift;

#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "serde")]
pub mod persist;
#[cfg(feature = "plot")]
pub mod plot;

pub use error::{Error, Result};

/// The estimators and traits that most programs need. No name clashes with linfa's prelude.
pub mod prelude {
    pub use crate::cluster::prelude::*;
    pub use crate::data::Categories;
    pub use crate::discriminant::prelude::*;
    pub use crate::drift::prelude::*;
    pub use crate::ensemble::prelude::*;
    pub use crate::metrics::prelude::*;
    pub use crate::model::{Classifier, Linfa, Predictor};
    pub use crate::neighbors::prelude::*;
    pub use crate::preprocess::prelude::*;
    pub use crate::resample::prelude::*;
    pub use crate::tree::prelude::*;
    pub use crate::validation::prelude::*;
}
