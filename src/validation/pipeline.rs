//! Steps and a final model, fitted as one.

use std::marker::PhantomData;

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::Target;
use super::target::to_dataset;
use crate::data::{Features, Rows};
use crate::model::{Classifier, Predictor};
use crate::preprocess::{FittedStep, Step, blame};
use crate::{Error, Result};

const FINAL_MODEL: &str = "final model";

/// The parameters of a [`Pipeline`]. Each part checks its own when it is fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct PipelineParams<S, P, Kind> {
    steps: S,
    model: P,
    kind: PhantomData<Kind>,
}

/// Fitted steps and the model that follows them.
///
/// Fitting a pipeline fits every step on the training rows alone, so under cross-validation nothing
/// leaks from a test fold. Samplers act only while fitting. Between the steps, cells are `f64`.
///
/// It is a [`Classifier`] if its model is, and it can be saved if all of its parts can. The type to
/// load is that of the fitted parts, such as `Pipeline<(Scaler, ExactPca), Qda<usize>>`.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let diabetes = linfa_datasets::diabetes();
/// let steps = (Imputer::median(), Scaler::standard(), ExactPca::params(5));
/// let model = External::params(linfa_linear::LinearRegression::new());
/// let pipeline = Pipeline::params(steps, model).fit(&diabetes)?;
/// assert_eq!(pipeline.predict(&diabetes).len(), diabetes.nsamples());
/// assert_eq!(pipeline.steps().2.components().nrows(), 5);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Pipeline<S, M> {
    features: Features,
    steps: S,
    model: M,
}

impl Pipeline<(), ()> {
    /// `steps` is one step, or a tuple of up to eight steps or tuples. `model` is the parameters of
    /// any classifier or regressor of this crate, or of an [`External`](super::External) one.
    pub fn params<S: Step, P, Kind>(steps: S, model: P) -> PipelineParams<S, P, Kind> {
        PipelineParams {
            steps,
            model,
            kind: PhantomData,
        }
    }
}

impl<S, M> Pipeline<S, M> {
    /// The columns that the pipeline was fitted on.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The fitted steps, in the shape in which their parameters were given.
    pub fn steps(&self) -> &S {
        &self.steps
    }

    /// The final model, which takes the rows that the steps give.
    pub fn model(&self) -> &M {
        &self.model
    }
}

impl<D, T, S, P, Kind> Fit<ArrayBase<D, Ix2>, T, Error> for PipelineParams<S, P, Kind>
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Target<Kind>>,
    S: Step,
    P: Fit<Array2<f64>, Array1<T::Elem>, Error>,
{
    type Object = Pipeline<S::Fitted, P::Object>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = T::Elem::encode(dataset)?;
        let (features, given) = (data.features().clone(), data.nrows());
        let (steps, data) = self.steps.fit_step(data)?;
        let resampled = data.nrows() != given;
        let last = to_dataset(data, &classes)?.with_target_names(dataset.target_names().to_vec());
        let model = self
            .model
            .fit(&last)
            .map_err(|cause| blame(FINAL_MODEL, resampled, cause))?;
        Ok(Pipeline {
            features,
            steps,
            model,
        })
    }
}

impl<S: FittedStep, M> Pipeline<S, M> {
    fn after_steps<R>(
        &self,
        rows: &Rows<'_>,
        ask: impl Fn(&M, &Rows<'_>) -> Result<R>,
    ) -> Result<R> {
        self.features.check_width(rows)?;
        let rows = self.steps.transform_rows(rows.view())?;
        ask(&self.model, &rows).map_err(|cause| blame(FINAL_MODEL, false, cause))
    }
}

impl<S: FittedStep, M: Predictor> Predictor for Pipeline<S, M> {
    type Target = M::Target;

    fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<M::Target>> {
        self.after_steps(rows, M::predict_rows)
    }
}

impl<S: FittedStep, M: Classifier> Classifier for Pipeline<S, M> {
    fn classes(&self) -> &[M::Target] {
        self.model.classes()
    }

    fn proba_rows(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        self.after_steps(rows, M::proba_rows)
    }
}

predict_inplace!([T: Default, S: FittedStep, M: Predictor<Target = T>] Pipeline<S, M> => T);

#[cfg(feature = "serde")]
mod load {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer};

    use super::*;

    impl<S: FittedStep, M: Predictor> Pipeline<S, M> {
        /// Each part has checked itself. This checks that they fit together.
        fn validate(&self) -> Result<()> {
            let width = self.steps.output_features(&self.features)?.count();

            self.model
                .predict_rows(&Array2::zeros((0, width)).into())
                .map(drop)
        }
    }

    impl<'de, S, M> Deserialize<'de> for Pipeline<S, M>
    where
        S: FittedStep + Deserialize<'de>,
        M: Predictor + Deserialize<'de>,
    {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            #[derive(Deserialize)]
            #[serde(deny_unknown_fields)]
            struct Pipeline<S, M> {
                features: Features,
                steps: S,
                model: M,
            }
            let Pipeline::<S, M> {
                features,
                steps,
                model,
            } = Deserialize::deserialize(deserializer)?;
            let pipeline = Self {
                features,
                steps,
                model,
            };
            pipeline.validate().map_err(D::Error::custom)?;
            Ok(pipeline)
        }
    }
}
