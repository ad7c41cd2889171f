//! Labels and numbers as one kind of thing, so that a pipeline serves both.

use linfa::dataset::AsSingleTargets;
use linfa::{Dataset, DatasetBase, Float, Label};
use ndarray::{Array1, ArrayBase, Data, Ix1, Ix2};

use crate::Result;
use crate::data::{Targets, TrainingSet, from_f64};
use crate::preprocess::narrow;

/// Marks a [`Target`] that is a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes;

/// Marks a [`Target`] that is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Values;

/// What a model predicts: any `Label` or any `Float`. The compiler works out the `Kind`.
pub trait Target<Kind>: Clone + Default {
    /// The type of the cells that go with such targets: a number's own, and `f64` for labels.
    type Cell: Float;

    /// Checks a dataset, and gives its sorted classes too, if it has any.
    fn encode<F: Float>(
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem = F>, Ix2>,
            impl AsSingleTargets<Elem = Self>,
        >,
    ) -> Result<(TrainingSet<'_>, Vec<Self>)>;

    /// The targets that encoded ones stand for, or `None` if they are of the other kind.
    fn decode(targets: &Targets, classes: &[Self]) -> Option<Array1<Self>>;
}

impl<L: Label> Target<Classes> for L {
    type Cell = f64;

    fn encode<F: Float>(
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = L>>,
    ) -> Result<(TrainingSet<'_>, Vec<L>)> {
        TrainingSet::classification(dataset)
    }

    fn decode(targets: &Targets, classes: &[L]) -> Option<Array1<L>> {
        let Targets::Classes { indices, .. } = targets else {
            return None;
        };
        indices
            .iter()
            .map(|&index| classes.get(index as usize).cloned())
            .collect()
    }
}

impl<V: Float> Target<Values> for V {
    type Cell = V;

    fn encode<F: Float>(
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = V>>,
    ) -> Result<(TrainingSet<'_>, Vec<V>)> {
        Ok((TrainingSet::regression(dataset)?, Vec::new()))
    }

    fn decode(targets: &Targets, _: &[V]) -> Option<Array1<V>> {
        let Targets::Values(values) = targets else {
            return None;
        };
        Some(values.iter().copied().map(from_f64).collect())
    }
}

/// A training set as linfa's `Fit` takes it. Weights that are all 1 become none.
pub(super) fn to_dataset<F: Float, T: Target<Kind>, Kind>(
    data: TrainingSet<'_>,
    classes: &[T],
) -> Result<Dataset<F, T, Ix1>> {
    let targets = T::decode(data.targets(), classes)
        .ok_or_else(|| crate::Error::incompatible("a step changed the kind of the targets"))?;
    let mut dataset = Dataset::new(narrow(data.rows().to_standard().into_owned()), targets)
        .with_feature_names(data.features().names().to_vec());
    if data.weights().iter().any(|&weight| weight != 1.0) {
        dataset.weights = data.weights().iter().map(|&weight| weight as f32).collect();
    }
    Ok(dataset)
}
