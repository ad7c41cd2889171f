//! Prediction that returns errors, and class probabilities.

use ndarray::{Array1, Array2};

use crate::Result;
use crate::data::{AsRows, Rows, from_f64};
use crate::error::check_length;

/// A fitted model whose predictions can fail without a panic.
///
/// linfa's `predict` gives the same answers, but can only panic on bad input.
pub trait Predictor {
    /// A label, or a number.
    type Target;

    /// [`try_predict`](Self::try_predict) in the form that implementors and trait objects use.
    fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<Self::Target>>;

    /// Predicts each row of an array, a view or a dataset.
    fn try_predict(&self, rows: &impl AsRows) -> Result<Array1<Self::Target>>
    where
        Self: Sized,
    {
        self.predict_rows(&rows.as_rows())
    }
}

/// A fitted model that gives class probabilities.
pub trait Classifier: Predictor {
    /// The classes seen in training, sorted.
    fn classes(&self) -> &[Self::Target];

    /// [`predict_proba`](Self::predict_proba) in the form that implementors and trait objects use.
    fn proba_rows(&self, rows: &Rows<'_>) -> Result<Array2<f64>>;

    /// Each row's probabilities, with one column for each of [`classes`](Self::classes).
    ///
    /// The predicted label has the largest of them, unless the model has costs; a tie goes to the
    /// first class.
    fn predict_proba<R: AsRows>(&self, rows: &R) -> Result<Array2<R::Float>>
    where
        Self: Sized,
    {
        Ok(self.proba_rows(&rows.as_rows())?.mapv_into_any(from_f64))
    }
}

/// Unwraps a result inside one of linfa's methods that cannot return an error.
#[track_caller]
fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// The body of every `predict_inplace`.
#[track_caller]
pub(crate) fn overwrite<T>(targets: &mut Array1<T>, predictions: Result<Array1<T>>) {
    let predictions = or_panic(predictions);
    or_panic(check_length("targets", predictions.len(), targets.len()));
    *targets = predictions;
}
