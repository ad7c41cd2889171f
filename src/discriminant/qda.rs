//! Quadratic discriminant analysis.

use linfa::Label;
use ndarray::Array2;

use super::Discriminant;
use super::settings::{Form, Settings};
use crate::model::Classification;

/// Quadratic discriminant analysis: each class is a Gaussian with a covariance of its own.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let qda = Qda::params().fit(&iris)?;
/// assert_eq!(qda.predict(&iris)[0], 0);
/// assert_eq!(qda.predict_proba(&iris)?.dim(), (150, 3));
/// assert_eq!(Qda::params().leave_one_out(&iris)?.errors(), 4);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Qda<L> {
    model: Classification<L, Discriminant>,
}

/// The parameters of a [`Qda`].
#[derive(Clone, Debug, PartialEq)]
pub struct QdaParams(QdaValidParams);

/// [`QdaParams`] that have been checked.
#[derive(Clone, Debug, PartialEq)]
pub struct QdaValidParams(Settings);

discriminant!(Qda, QdaParams, QdaValidParams);

impl Default for QdaParams {
    fn default() -> Self {
        Self(QdaValidParams(Settings::new(Form::Quadratic {
            pooling: 0.0,
        })))
    }
}

impl QdaParams {
    /// Sets Friedman's λ, which blends each covariance toward the pooled one: 0, the default, is
    /// QDA and 1 is LDA. Shrinkage applies to the blend.
    ///
    /// With scatter matrices Sₖ and divisors νₖ, of totals S and ν, the covariance of class k is
    /// ((1 − λ) Sₖ + λ S) / ((1 − λ) νₖ + λ ν).
    pub fn pooling(mut self, pooling: f64) -> Self {
        self.0.0.form = Form::Quadratic { pooling };
        self
    }
}

impl Qda<usize> {
    /// The default parameters, for labels of any type.
    pub fn params() -> QdaParams {
        QdaParams::default()
    }
}

impl<L: Label> Qda<L> {
    fn new(model: Classification<L, Discriminant>) -> Self {
        Self { model }
    }

    /// Each class's covariance, after pooling and shrinkage.
    pub fn covariances(&self) -> Vec<Array2<f64>> {
        self.model.scorer.covariances()
    }

    /// The shrinkage that each class's covariance was given.
    pub fn shrinkages(&self) -> &[f64] {
        &self.model.scorer.estimate.shrinkages
    }
}
