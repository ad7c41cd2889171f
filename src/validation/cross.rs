//! Fitting a model in every fold.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{Dataset, DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, ArrayView1, Data, Ix1, Ix2};

use super::folds::check_rows;
use super::{Fold, Folds, OutOfFold};
use crate::data::{
    AsRows, Features, Rows, checked_weights, class_index, encode_classes, select_rows,
};
use crate::error::check_length;
use crate::model::{Classifier, Predictor};
use crate::parallel::Threads;
use crate::preprocess::renumber_rows;
use crate::{Error, Result};

/// Fits `params` once for each fold, in parallel, and predicts the rows that the fold holds out.
///
/// Models are fitted with the sample weights, and scores use them too. An error names the fold,
/// counting from 0, and any row that it names is a row of `dataset`. To cross-validate a model from
/// another crate, wrap it in [`External`](super::External).
pub fn cross_validate<F, T, P>(
    params: &P,
    dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = T>>,
    folds: &Folds,
) -> Result<OutOfFold<T>>
where
    F: Float,
    T: Clone + Send + Sync,
    P: Fit<Array2<F>, Array1<T>, Error, Object: Predictor<Target = T>> + Sync,
{
    run(&|train| params.fit(train), None, dataset, folds)
}

/// As [`cross_validate`], and keeps the class probabilities too, for metrics such as log loss.
pub fn cross_validate_proba<F, L, P>(
    params: &P,
    dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = L>>,
    folds: &Folds,
) -> Result<OutOfFold<L>>
where
    F: Float,
    L: Label + Send + Sync,
    P: Fit<Array2<F>, Array1<L>, Error, Object: Classifier<Target = L>> + Sync,
{
    run(
        &|train| params.fit(train),
        Some(&ProbaReader::new()),
        dataset,
        folds,
    )
}

/// How to get probabilities from a model, for code that also serves models which have none.
#[derive(Debug)]
pub(super) struct ProbaReader<M, T> {
    /// The sorted classes of some targets.
    pub(super) classes: fn(ArrayView1<'_, T>) -> Vec<T>,
    /// A model's probabilities, with a column for each of the given classes.
    pub(super) read: fn(&M, &Rows<'_>, &[T]) -> Result<Array2<f64>>,
}

impl<M, T> Clone for ProbaReader<M, T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<L: Label, M: Classifier<Target = L>> ProbaReader<M, L> {
    pub(super) fn new() -> Self {
        Self {
            classes: |labels| encode_classes(labels).0,
            read: aligned_proba,
        }
    }
}

/// Probabilities with a column for each of `classes`, which are sorted and include the model's.
pub(super) fn aligned_proba<L: Label>(
    model: &impl Classifier<Target = L>,
    rows: &Rows<'_>,
    classes: &[L],
) -> Result<Array2<f64>> {
    let proba = model.proba_rows(rows)?;
    check_length("rows of probabilities", rows.nrows(), proba.nrows())?;
    let mut aligned = Array2::zeros((rows.nrows(), classes.len()));
    for (class, column) in model.classes().iter().zip(proba.columns()) {
        aligned
            .column_mut(class_index(classes, class)?)
            .assign(&column);
    }
    Ok(aligned)
}

type Fitter<'a, F, T, M> = dyn Fn(&Dataset<F, T, Ix1>) -> Result<M> + Sync + 'a;

pub(super) fn run<F: Float, T: Clone + Send + Sync, M: Predictor<Target = T>>(
    fit: &Fitter<'_, F, T, M>,
    reader: Option<&ProbaReader<M, T>>,
    dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = T>>,
    folds: &Folds,
) -> Result<OutOfFold<T>> {
    let (truth, nrows) = (dataset.targets.as_single_targets(), dataset.records.nrows());
    check_rows(folds.nrows(), nrows)?;
    check_length("targets", nrows, truth.len())?;
    let weights = checked_weights(dataset.weights.iter().map(|&it| it.into()).collect(), nrows)?;
    // Views can be shared between threads, whatever holds the cells and the targets.
    let shared = DatasetBase::new(dataset.records.view(), truth.view())
        .with_weights(dataset.weights.clone())
        .with_feature_names(Features::of(dataset)?.names().to_vec())
        .with_target_names(dataset.target_names().to_vec());
    let classes = reader.map_or_else(Vec::new, |reader| (reader.classes)(truth.view()));

    let predict_fold = |fold: Fold<'_>| {
        let (train, test) = (fold.train_rows(), fold.test_rows());
        let model = fit(&select_rows(&shared, &train)?)
            .map_err(|error| renumber_rows(error, |row| train.get(row).copied()))?;
        let rows = Rows::from(shared.as_rows().select(test));
        let renumber = |error| renumber_rows(error, |row| test.get(row).copied());
        let predicted = model.predict_rows(&rows).map_err(renumber)?;
        check_length("predictions", test.len(), predicted.len())?;
        let proba = match reader {
            Some(reader) => (reader.read)(&model, &rows, &classes).map_err(renumber)?,
            None => Array2::zeros((test.len(), 0)),
        };
        Ok((predicted, proba))
    };
    let results = Threads::Many.map(folds.iter(), predict_fold);

    let height = nrows * folds.repeats();
    let mut predicted = Array1::from_shape_fn(height, |place| truth[place % nrows].clone());
    let mut proba = Array2::zeros((height, classes.len()));
    for (index, (fold, result)) in folds.iter().zip(results).enumerate() {
        let (guesses, chances) = result.map_err(|cause| Error::Within {
            part: format!("fold {index}"),
            cause: Box::new(cause),
        })?;
        let start = index / folds.n_folds() * nrows;
        for (position, (row, guess)) in fold.test_rows().iter().zip(guesses).enumerate() {
            predicted[start + row] = guess;
            proba.row_mut(start + row).assign(&chances.row(position));
        }
    }
    Ok(OutOfFold {
        folds: folds.clone(),
        truth: truth.to_owned(),
        weights: weights.into(),
        classes,
        predicted,
        proba,
    })
}
