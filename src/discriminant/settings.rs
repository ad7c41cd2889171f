//! The parameters that both discriminants share.

use crate::Result;
use crate::error::check_parameter;

/// How probable each class is before a row is seen.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Priors {
    /// Each class's share of the training weight.
    #[default]
    Observed,
    /// The same for every class.
    Equal,
    /// One number for each class, in sorted order. They are divided by their sum, and a class
    /// whose number is zero is never predicted.
    Given(Vec<f64>),
}

/// How far each covariance Σ is drawn toward a diagonal matrix D: (1 − s) Σ + s D.
///
/// D holds the pooled within-class variances, so the result does not depend on a column's units,
/// and exists even for a class of one row. A column that is constant within every class takes its
/// overall variance instead, and a column that is constant overall is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Shrinkage {
    /// Not at all: a singular covariance is an error.
    #[default]
    None,
    /// By this s, from 0 to 1.
    Fixed(f64),
    /// By Ledoit and Wolf's estimate of the s with the least squared error, for each covariance.
    /// A class too small to show that error, such as one of two rows, gets s = 1.
    LedoitWolf,
}

/// What a class's sums of squares and products are divided by. The pooled covariance divides
/// their total by the total of the divisors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Divisor {
    /// n − 1, as in R's MASS. With weights w of sum W, it is W − Σ w min(w, 1) / W.
    #[default]
    Unbiased,
    /// n, or the sum of the weights, as in scikit-learn's QDA.
    MaximumLikelihood,
}

/// Whether the classes have covariances of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Form {
    Quadratic { pooling: f64 },
    Linear { n_components: Option<usize> },
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Settings {
    pub form: Form,
    pub priors: Priors,
    pub shrinkage: Shrinkage,
    pub divisor: Divisor,
}

impl Settings {
    pub fn new(form: Form) -> Self {
        Self {
            form,
            priors: Priors::default(),
            shrinkage: Shrinkage::default(),
            divisor: Divisor::default(),
        }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.form, Form::Linear { .. })
    }

    /// How much the rows of other classes count toward a class's covariance.
    pub fn pooling(&self) -> f64 {
        match self.form {
            Form::Quadratic { pooling } => pooling,
            Form::Linear { .. } => 1.0,
        }
    }

    pub fn n_components(&self) -> Option<usize> {
        match self.form {
            Form::Quadratic { .. } => None,
            Form::Linear { n_components } => n_components,
        }
    }

    /// The shrinkage, unless it is to be estimated.
    pub fn fixed_shrinkage(&self) -> Option<f64> {
        match self.shrinkage {
            Shrinkage::None => Some(0.0),
            Shrinkage::Fixed(amount) => Some(amount),
            Shrinkage::LedoitWolf => None,
        }
    }

    pub fn validate(&self) -> Result<()> {
        let shrinkage = self.fixed_shrinkage().unwrap_or(0.0);
        for (name, value) in [("pooling", self.pooling()), ("shrinkage", shrinkage)] {
            let holds = (0.0..=1.0).contains(&value);
            check_parameter(holds, name, value, "a number from 0 to 1")?;
        }
        check_parameter(
            self.n_components() != Some(0),
            "n_components",
            0,
            "1 or more",
        )?;
        if let Priors::Given(priors) = &self.priors {
            let total: f64 = priors.iter().sum();
            check_parameter(
                total.is_finite() && total > 0.0 && priors.iter().all(|&prior| prior >= 0.0),
                "priors",
                format_args!("{priors:?}"),
                "finite numbers of 0 or more, not all zero",
            )?;
        }
        Ok(())
    }
}
