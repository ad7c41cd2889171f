//! An estimator with its types erased, so that each check is written and compiled once.

use linfa::prelude::*;
use linfa::{DatasetView, Label};
use linfa_classify::Result;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, ArrayView2, Axis, Ix1, concatenate};

/// All that a fitted model says about some rows, as one row of numbers for each.
pub type Answerer<F> = Box<dyn Fn(ArrayView2<'_, F>) -> Result<Array2<f64>>>;

pub type Fitter<F, T> = fn(&DatasetView<'_, F, T, Ix1>) -> Result<Answerer<F>>;

/// What sets an estimator apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Trait {
    /// It takes NaN as a missing value.
    TakesMissing,
    /// A draw or a row limit keeps a whole weight from acting as repeated rows.
    CountsRows,
    /// It needs weights to be equal.
    RefusesWeights,
    /// It never looks at the targets.
    IgnoresTargets,
}

pub struct Subject<T, U> {
    pub traits: &'static [Trait],
    pub double: Fitter<f64, T>,
    pub single: Fitter<f32, U>,
}

impl<T, U> Subject<T, U> {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}

/// A kind of target, made from a class index in a way that keeps the order.
pub trait FromClass: Clone + Send + Sync + 'static {
    fn from_class(class: usize) -> Self;
}

macro_rules! from_class {
    ($($target:ty = $convert:expr),*) => {$(
        impl FromClass for $target {
            fn from_class(class: usize) -> Self {
                $convert(class)
            }
        }
    )*};
}
from_class!(
    usize = |class| class,
    bool = |class| class > 0,
    String = |class| format!("kind {class}")
);
from_class!(f32 = |class| class as f32, f64 = |class| class as f64);

/// Probabilities, and then the index of the label, which must be their first largest.
pub fn classifier<F: Float, M>(model: M) -> Answerer<F>
where
    M: Classifier<Target: Label> + 'static,
{
    Box::new(move |rows| {
        let labels = model.try_predict(&rows)?;
        let shares = model.proba_rows(&linfa_classify::data::Rows::new(rows))?;
        let index = |label| {
            model
                .classes()
                .binary_search(label)
                .expect("a label is a class")
        };
        Ok(with_labels(shares, labels.iter().map(index).collect()))
    })
}

fn with_labels(shares: Array2<f64>, labels: Array1<usize>) -> Array2<f64> {
    for (shares, &label) in shares.outer_iter().zip(&labels) {
        assert!((shares.sum() - 1.0).abs() < 1e-9 && shares.iter().all(|&share| share >= 0.0));
        assert!(shares.iter().all(|&share| share <= shares[label]));
    }
    concatenate![
        Axis(1),
        shares,
        labels.mapv(|label| label as f64).insert_axis(Axis(1))
    ]
}

pub fn regressor<F: Float, M: Predictor<Target: Float> + 'static>(model: M) -> Answerer<F> {
    Box::new(move |rows| Ok(model.try_predict(&rows)?.mapv(widen).insert_axis(Axis(1))))
}

fn widen<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap()
}
