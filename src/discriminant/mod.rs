//! Quadratic and linear discriminant analysis.
//!
//! Both model class k as a Gaussian with mean μₖ, covariance Σₖ and prior πₖ, and score a row x by
//!
//! ln πₖ − ½ ln |Σₖ| − ½ (x − μₖ)ᵀ Σₖ⁻¹ (x − μₖ).
//!
//! [`Qda`] gives each class a covariance of its own. [`Lda`] pools them, and can also project rows
//! on the axes that best separate the classes. No result depends on a column's units.
//!
//! # Sample weights
//!
//! A row of weight w counts as w rows if w is 1 or more, and as one row of lesser reliability if
//! it is below 1. So whole weights equal repeated rows, and the scale of weights below 1, such as
//! those that sum to 1, does not matter. [`Divisor::Unbiased`] has the formula.

#[macro_use]
mod estimator;

mod covariance;
mod lda;
mod leave_one_out;
mod moments;
mod projection;
mod qda;
mod rule;
mod scorer;
mod settings;
mod summing;

pub use lda::{Lda, LdaParams, LdaValidParams};
pub use leave_one_out::LeftOut;
pub use projection::LdaProjection;
pub use qda::{Qda, QdaParams, QdaValidParams};
pub use scorer::Discriminant;
pub use settings::{Divisor, Priors, Shrinkage};

pub(crate) mod prelude {
    pub use super::{Divisor, Lda, Priors, Qda, Shrinkage};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/discriminants.md")]
struct Guide;
