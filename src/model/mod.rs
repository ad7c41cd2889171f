//! The traits that let each piece of logic exist once.
//!
//! Users call [`Predictor`] and [`Classifier`]. Behind them, a [`Learner`] turns weighted samples
//! of a prepared training set into [`Scorer`]s, and a scorer fills outputs for a block of rows.

#[macro_use]
mod macros;

mod fitted;
mod foreign;
mod learner;
mod predictor;
mod scorer;
mod softmax;
mod task;

pub(crate) use fitted::{Classification, Regression};
pub use foreign::{FittedLinfa, ForeignModel, Linfa, LinfaModel, Probabilities};
pub use learner::{Learner, Sample, Weighting};
pub(crate) use predictor::overwrite;
pub use predictor::{Classifier, Predictor};
pub use scorer::Scorer;
pub(crate) use scorer::{arg_max, decide, for_each_block, outputs, votes};
pub(crate) use softmax::softmax;
pub use task::{Classify, Regress, Task};
