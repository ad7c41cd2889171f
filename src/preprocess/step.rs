//! What a pipeline asks of its steps.

use crate::Result;
use crate::data::{Features, Rows, TrainingSet};

/// The parameters of one stage of a pipeline.
pub trait Step: Sync {
    /// What the step does to rows at prediction time. A sampler's is [`Unchanged`].
    type Fitted: FittedStep;

    /// Checks the parameters, fits on `data`, and gives the training set of the next stage.
    ///
    /// A sampler changes the rows, targets and weights here, and every class keeps its index. Other
    /// steps change only the columns, which [`FittedStep::transform_training`] does for them.
    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self::Fitted, TrainingSet<'a>)>;
}

/// A fitted step: a map from rows to as many rows, each of which depends on no other.
pub trait FittedStep: Send + Sync {
    /// Transforms rows, or says why it cannot.
    fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>>;

    /// The columns that come out when `input` goes in; an error if the step cannot take those.
    fn output_features(&self, input: &Features) -> Result<Features>;

    /// Transforms a training set's rows and names, and keeps its targets and weights.
    fn transform_training<'a>(&self, data: TrainingSet<'a>) -> Result<TrainingSet<'a>> {
        let rows = self.transform_rows(data.rows().clone())?;
        with_rows(self, &data, rows)
    }
}

/// `data` with the `rows` that `step` made of its own, under their new names.
pub(super) fn with_rows<'a>(
    step: &(impl FittedStep + ?Sized),
    data: &TrainingSet<'_>,
    rows: Rows<'a>,
) -> Result<TrainingSet<'a>> {
    let names = step.output_features(data.features())?.names().to_vec();
    TrainingSet::new(rows, data.targets().clone(), data.weights().to_vec(), names)
}

/// The step that leaves rows as they are: an empty pipeline, or a sampler at prediction time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Unchanged;

impl Step for Unchanged {
    type Fitted = Self;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self, TrainingSet<'a>)> {
        Ok((Self, data))
    }
}

impl FittedStep for Unchanged {
    fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
        Ok(rows)
    }

    fn output_features(&self, input: &Features) -> Result<Features> {
        Ok(input.clone())
    }
}

/// A fitted step, beside the training set as it leaves it.
pub(super) fn apply<'a, S: FittedStep>(
    fitted: S,
    data: TrainingSet<'a>,
) -> Result<(S, TrainingSet<'a>)> {
    let data = fitted.transform_training(data)?;
    Ok((fitted, data))
}
