//! Models from other linfa crates, with their input checked.

use std::fmt;
use std::marker::PhantomData;

use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use linfa::{DatasetBase, Float};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::Target;
use super::target::to_dataset;
use crate::data::{Features, Missing, Rows, select_rows};
use crate::error::check_length;
use crate::model::Predictor;
use crate::preprocess::{narrow, rows_of_equal_weight};
use crate::{Error, Result};

/// The parameters of an [`External`] model. The compiler works out `E`, its error type.
pub struct ExternalParams<P, E, Kind> {
    params: P,
    pass_weights: bool,
    types: PhantomData<fn() -> (E, Kind)>,
}

/// Any classifier or regressor that follows linfa's traits, made fit for pipelines,
/// cross-validation and search.
///
/// Missing values, infinities and rows of the wrong width become errors, where the model alone
/// would panic or answer wrongly. A classifier gets its cells as `f64`, and a regressor in the type
/// of its targets. The model cannot be checked on loading, so it cannot be saved through here.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let diabetes = linfa_datasets::diabetes();
/// let lasso = External::params(linfa_elasticnet::ElasticNet::lasso().penalty(0.1));
/// let held_out = cross_validate(&lasso, &diabetes, &KFold::new(5).split(&diabetes)?)?;
/// assert!(held_out.scores(&Metric::r_squared())?.mean() > Some(0.4));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct External<M, F, T> {
    features: Features,
    model: M,
    types: PhantomData<fn(F) -> T>,
}

impl External<(), (), ()> {
    /// Wraps the parameters of the model.
    pub fn params<P, E, Kind>(params: P) -> ExternalParams<P, E, Kind> {
        ExternalParams {
            params,
            pass_weights: false,
            types: PhantomData,
        }
    }
}

impl<M, F, T> External<M, F, T> {
    /// The columns that the model was fitted on.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The fitted model.
    pub fn model(&self) -> &M {
        &self.model
    }
}

impl<P, E, Kind> ExternalParams<P, E, Kind> {
    /// Hands the sample weights to the model, to use or to ignore.
    ///
    /// linfa's `DecisionTree` uses them. Its naive Bayes, logistic, linear, elastic-net and SVM
    /// models ignore them without a word, so by default rows of weight zero are left out, and
    /// unequal weights on the rest are an error.
    pub fn pass_weights(mut self) -> Self {
        self.pass_weights = true;
        self
    }
}

impl<P: Clone, E, Kind> Clone for ExternalParams<P, E, Kind> {
    fn clone(&self) -> Self {
        Self {
            params: self.params.clone(),
            ..*self
        }
    }
}

impl<P: fmt::Debug, E, Kind> fmt::Debug for ExternalParams<P, E, Kind> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ExternalParams")
            .field("params", &self.params)
            .field("pass_weights", &self.pass_weights)
            .finish()
    }
}

impl<D, T, F, P, E, Kind> Fit<ArrayBase<D, Ix2>, T, Error> for ExternalParams<P, E, Kind>
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Target<Kind, Cell = F>>,
    F: Float,
    P: Fit<Array2<F>, Array1<T::Elem>, E>,
    E: std::error::Error + From<linfa::Error> + Send + Sync + 'static,
{
    type Object = External<P::Object, F, T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = T::Elem::encode(dataset)?;
        data.rows().check(Missing::Refused)?;
        let (features, equal) = (
            data.features().clone(),
            rows_of_equal_weight(data.weights()),
        );
        let mut dataset =
            to_dataset(data, &classes)?.with_target_names(dataset.target_names().to_vec());
        if !self.pass_weights && !dataset.weights.is_empty() {
            let rows = equal.ok_or_else(|| {
                Error::incompatible(
                    "the sample weights are unequal, and most of linfa's models ignore weights: \
                     call `pass_weights` to hand them over all the same",
                )
            })?;
            dataset = select_rows(&dataset, &rows)?.with_weights(Array1::zeros(0));
        }
        let model = self
            .params
            .fit(&dataset)
            .map_err(|error| Error::Foreign(error.into()))?;
        Ok(External {
            features,
            model,
            types: PhantomData,
        })
    }
}

impl<F: Float, T, M: PredictInplace<Array2<F>, Array1<T>>> Predictor for External<M, F, T> {
    type Target = T;

    fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<T>> {
        self.features.check_width(rows)?;
        rows.check(Missing::Refused)?;
        if rows.nrows() == 0 {
            return Ok(Array1::from(Vec::new()));
        }
        let cells = narrow(rows.to_standard().into_owned());
        let mut targets = self.model.default_target(&cells);
        self.model.predict_inplace(&cells, &mut targets);
        check_length("predictions", rows.nrows(), targets.len())?;
        Ok(targets)
    }
}

predict_inplace!([F: Float, T: Default, M: PredictInplace<Array2<F>, Array1<T>>] External<M, F, T> => T);
