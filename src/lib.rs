//! Classification tools for [linfa]: trees, boosting, bagging, discriminants, nearest neighbours,
//! samplers, drift scoring and the validation around them.
//!
//! Every estimator follows linfa's pattern: `X::params()`, setters, then `fit` on a dataset of `f32`
//! or `f64` in any layout, with any label type and the dataset's sample weights. Bad input gives an
//! [`Error`] that names its place. The same seed gives the same model at any thread count.
//!
//! ```
//! use linfa::prelude::*;
//! use linfa_classify::prelude::*;
//!
//! let iris = linfa_datasets::iris();
//! let forest = RandomForest::params().n_estimators(50).fit(&iris)?;
//! let labels = forest.predict(&iris); // or try_predict, which returns a Result
//! let probabilities = forest.predict_proba(&iris)?; // a column for each of forest.classes()
//! assert_eq!((labels[0], probabilities[(0, 0)]), (0, 1.0));
//! # Ok::<(), linfa_classify::Error>(())
//! ```
//!
//! | Feature, all on by default | Adds |
//! |---|---|
//! | `parallel` | threads, through rayon |
//! | `interop` | linfa's scalers, PCA and k-means as steps, and its classifiers' probabilities |
//! | `io` | reading CSV, gzip and xlsx tables |
//! | `plot` | SVG plots and HTML reports |
//! | `serde` | saving and loading models |

pub use linfa;
pub use ndarray;

pub mod error;
mod memory;
mod parallel;
mod simd;

pub mod data;

mod algebra;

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

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
