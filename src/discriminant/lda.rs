//! Linear discriminant analysis.

use std::sync::OnceLock;

use linfa::Label;
use linfa::dataset::Records;
use linfa::traits::Transformer;
use ndarray::Array2;

use super::settings::{Form, Settings};
use super::{Discriminant, LdaProjection};
use crate::Result;
use crate::data::TrainingSet;
use crate::model::{Classification, Learner};
use crate::preprocess::{FittedStep, Step};

/// Linear discriminant analysis: the classes are Gaussians that share one covariance.
///
/// It classifies, and as a linfa `Transformer` or a pipeline step it applies its
/// [`LdaProjection`].
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let lda = Lda::params().fit(&iris)?;
/// assert_eq!(lda.predict(&iris)[0], 0);
/// assert_eq!(lda.transform(iris.records())?.dim(), (150, 2));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lda<L> {
    model: Classification<L, Discriminant>,
    /// Found on first use, as classifying does not need it.
    projection: OnceLock<LdaProjection>,
}

impl<L: PartialEq> PartialEq for Lda<L> {
    fn eq(&self, other: &Self) -> bool {
        self.model == other.model
    }
}

/// The parameters of an [`Lda`].
#[derive(Clone, Debug, PartialEq)]
pub struct LdaParams(LdaValidParams);

/// [`LdaParams`] that have been checked.
#[derive(Clone, Debug, PartialEq)]
pub struct LdaValidParams(Settings);

discriminant!(Lda, LdaParams, LdaValidParams);

impl Default for LdaParams {
    fn default() -> Self {
        Self(LdaValidParams(Settings::new(Form::Linear {
            n_components: None,
        })))
    }
}

impl LdaParams {
    /// Sets how many axes the projection keeps; classification always uses all. The default,
    /// `None`, keeps the most there can be: the number of classes less one, or of columns if fewer.
    pub fn n_components(mut self, n_components: Option<usize>) -> Self {
        self.0.0.form = Form::Linear { n_components };
        self
    }
}

impl Lda<usize> {
    /// The default parameters, for labels of any type.
    pub fn params() -> LdaParams {
        LdaParams::default()
    }
}

impl<L: Label> Lda<L> {
    fn new(model: Classification<L, Discriminant>) -> Self {
        Self {
            model,
            projection: OnceLock::new(),
        }
    }

    /// The pooled covariance, after shrinkage.
    pub fn covariance(&self) -> Array2<f64> {
        self.model.scorer.covariances().swap_remove(0)
    }

    /// The shrinkage that the covariance was given.
    pub fn shrinkage(&self) -> f64 {
        self.model.scorer.estimate.shrinkages[0]
    }

    /// The discriminant axes. Only a model that still waits for more batches has none.
    pub fn projection(&self) -> Result<&LdaProjection> {
        let Classification {
            features, scorer, ..
        } = &self.model;
        let (rule, count) = (self.model.rule()?, LdaProjection::count(&scorer.estimate)?);
        let find = || LdaProjection::new(features, &scorer.estimate.moments, rule, count);
        Ok(self.projection.get_or_init(find))
    }
}

/// As a pipeline step, LDA projects the rows.
impl Step for LdaParams {
    type Fitted = LdaProjection;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(LdaProjection, TrainingSet<'a>)> {
        let model = self.fit_whole(&data)?;
        let (rule, count) = (
            model.rule_for(&data)?,
            LdaProjection::count(&model.estimate)?,
        );
        let projection = LdaProjection::new(data.features(), &model.estimate.moments, rule, count);
        let projected = projection.transform_training(data)?;
        Ok((projection, projected))
    }
}

impl<L: Label, Input: Records, Output> Transformer<Input, Result<Output>> for Lda<L>
where
    LdaProjection: Transformer<Input, Result<Output>>,
{
    fn transform(&self, input: Input) -> Result<Output> {
        self.projection()?.transform(input)
    }
}
