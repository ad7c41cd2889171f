//! Pipeline steps: scaling, imputation, projection, selection and functions of your own.
//!
//! Each works inside a [`Pipeline`](crate::validation::Pipeline), which fits it anew in every fold,
//! and on its own through linfa's `Fit` and `Transformer`. Weights and names flow through all.
//!
//! With the feature `interop`, these parameters of linfa's are steps too:
//!
//! | linfa's | Fitted form | Sample weights |
//! |---|---|---|
//! | `LinearScaler::standard()` and its kin | [`Scaler`] | used |
//! | `NormScaler` | `Normalizer` | not needed |
//! | `Pca::params(k)` | [`Projection`] | refused unless equal, or wrapped in `Unweighted` |
//! | `KMeans::params(k)` | `CentroidDistances` | refused unless equal, or wrapped in `Unweighted` |

#[macro_use]
mod macros;

mod anova;
mod axes;
mod chain;
mod columns;
mod eigen;
mod function;
mod imputer;
mod indicators;
#[cfg(feature = "interop")]
mod interop;
mod loadings;
mod mapped;
mod moments;
#[cfg(feature = "interop")]
mod normalizer;
mod pca;
mod projection;
mod scaler;
mod standalone;
mod step;

pub use anova::{AnovaParams, AnovaScore, AnovaSelection, AnovaValidParams};
pub(crate) use chain::{blame, renumber_rows};
pub use columns::{ColumnSelection, ColumnSelectionParams};
pub use function::{FittedFunction, RowFunction};
pub use imputer::{Imputer, ImputerParams};
pub use indicators::{IndicatorFolding, IndicatorFoldingParams};
#[cfg(feature = "interop")]
pub use interop::{CentroidDistances, Unweighted};
pub use loadings::{LoadingParams, LoadingSelection, LoadingValidParams};
pub(crate) use mapped::map_blocks;
#[cfg(feature = "interop")]
pub use normalizer::Normalizer;
pub use pca::{ExactPca, ExactPcaParams, ExactPcaValidParams, PcaMatrix};
pub use projection::Projection;
pub use scaler::{Scaler, ScalerParams};
pub(crate) use standalone::{narrow, rows_of_equal_weight};
pub use step::{FittedStep, Step, Unchanged};

pub(crate) mod prelude {
    #[cfg(feature = "interop")]
    pub use super::Normalizer;
    pub use super::{
        AnovaSelection, ColumnSelection, ExactPca, Imputer, IndicatorFolding, LoadingSelection,
        PcaMatrix, RowFunction, Scaler,
    };
}
