//! Folds, pipelines and cross-validation.
//!
//! ```
//! use linfa_classify::prelude::*;
//!
//! let iris = linfa_datasets::iris();
//! let folds = KFold::new(5).stratified().seed(7).split(&iris)?;
//! # #[cfg(feature = "interop")] {
//! let bayes = External::params(linfa_bayes::GaussianNb::params());
//! let pipeline = Pipeline::params((Scaler::standard(), ExactPca::params(3)), bayes);
//! let held_out = cross_validate(&pipeline, &iris, &folds)?;
//! assert!(held_out.scores(&Metric::accuracy())?.mean() > Some(0.85));
//! # }
//! # Ok::<(), linfa_classify::Error>(())
//! ```

mod assignment;
mod comparison;
mod cross;
mod external;
mod folds;
mod groups;
mod importance;
mod out_of_fold;
mod pipeline;
mod pruning;
mod scores;
mod search;
mod splitters;
mod target;

pub use comparison::Comparison;
pub use cross::{cross_validate, cross_validate_proba};
pub use external::{External, ExternalParams};
pub use folds::{Fold, Folds, Parts};
pub use groups::Groups;
pub use importance::{PermutationImportance, PermutationParams};
pub use out_of_fold::OutOfFold;
pub use pipeline::{Pipeline, PipelineParams};
pub use pruning::{PruningSearch, SizeRule};
pub use scores::Scores;
pub use search::{GridSearch, GridSearchParams};
pub use splitters::{KFold, TrainTest};
pub use target::{Classes, Target, Values};

pub(crate) mod prelude {
    pub use super::{
        Comparison, External, Folds, GridSearch, Groups, KFold, PermutationImportance, Pipeline,
        PruningSearch, SizeRule, TrainTest, cross_validate, cross_validate_proba,
    };
}

#[cfg(all(doctest, feature = "interop"))]
#[doc = include_str!("../../docs/validation.md")]
struct Guide;
