//! Scores and reports.
//!
//! Every score starts from a [`Truth`], so that truth and prediction cannot change places, and the
//! sample weights come along. A score that has no value, such as the precision of a class that is
//! never predicted, is `None`, and prints as `undefined`.
//!
//! ```
//! use linfa_classify::prelude::*;
//!
//! let truth = Truth::new(&["cat", "cat", "dog", "dog"]);
//! let confusion = truth.confusion(&["cat", "dog", "dog", "dog"])?;
//! assert_eq!(confusion.accuracy(), 0.75);
//! assert_eq!(confusion.kappa(), Some(0.5));
//! println!("{confusion}\n{}", confusion.report());
//!
//! let roc = truth.roc(&"dog", &[0.1, 0.6, 0.6, 0.9])?;
//! assert_eq!(roc.area(), Some(0.875));
//! # Ok::<(), linfa_classify::Error>(())
//! ```

mod binomial;
mod confusion;
mod counts;
mod curves;
mod metric;
mod probabilities;
mod regression;
mod report;
mod statistics;
mod text;
mod truth;

pub use confusion::Confusion;
pub use counts::ClassCounts;
pub use curves::{PrecisionRecall, PrecisionRecallPoint, Roc, RocPoint};
pub use metric::{Goal, Metric, Outcome};
pub use probabilities::Probabilities;
pub use report::{Average, ClassReport};
pub use statistics::Statistics;
pub(crate) use text::{TextTable, decimal};
pub use truth::Truth;

pub(crate) mod prelude {
    pub use super::{Average, Confusion, Metric, Truth};
}

/// A quotient, which is undefined when there is nothing to divide by.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The weighted mean of `(score, weight)` pairs. Undefined if a score of some weight is.
pub(crate) fn weighted_mean(scores: impl IntoIterator<Item = (Option<f64>, f64)>) -> Option<f64> {
    let (mut sum, mut total) = (0.0, 0.0);
    for (score, weight) in scores {
        if weight > 0.0 {
            sum += weight * score?;
            total += weight;
        }
    }
    ratio(sum, total)
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/metrics.md")]
struct Guide;
