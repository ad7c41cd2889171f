//! A checked dataset, as learners see it.

use std::borrow::Cow;

use linfa::dataset::{AsSingleTargets, Records};
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, ArrayView1, Data, Ix2};

use super::{AsRows, Rows, checked_weights, class_name, encode_classes, to_f64};
use crate::error::check_length;
use crate::{Error, Result};

/// Rows and ranks are held as `u32`, with the top bit to spare.
pub(crate) const MAX_ROWS: usize = i32::MAX as usize;
const MAX_COLUMNS: usize = 1 << 24;

/// The columns that a model was fitted on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "SavedFeatures")
)]
pub struct Features {
    count: usize,
    names: Vec<String>,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedFeatures {
    count: usize,
    names: Vec<String>,
}

#[cfg(feature = "serde")]
impl TryFrom<SavedFeatures> for Features {
    type Error = Error;

    fn try_from(SavedFeatures { count, names }: SavedFeatures) -> Result<Self> {
        crate::error::check_model(count > 0, "it has no features")?;
        Self::new(count, names)
    }
}

impl Features {
    /// `count` columns. `names` has one name for each, or none at all.
    pub fn new(count: usize, names: Vec<String>) -> Result<Self> {
        if count > MAX_COLUMNS {
            return Err(Error::LimitExceeded {
                what: "columns",
                limit: MAX_COLUMNS as u64,
            });
        }
        if !names.is_empty() {
            check_length("feature names", count, names.len())?;
        }
        Ok(Self { count, names })
    }

    /// The columns of a dataset.
    pub fn of<R: Records, T>(dataset: &DatasetBase<R, T>) -> Result<Self> {
        Self::new(
            dataset.records.nfeatures(),
            dataset.feature_names().to_vec(),
        )
    }

    /// The number of columns.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The columns' names; empty if the dataset had none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A column's name, or `x0`, `x1` and so on if it has none.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        match self.names.get(column) {
            Some(name) => name.into(),
            None => format!("x{column}").into(),
        }
    }

    /// Refuses rows of another width or, if both sides have names, with other names.
    pub fn check_width(&self, rows: &Rows<'_>) -> Result<()> {
        self.check_columns(rows.ncols(), rows.names)
    }

    pub(crate) fn check_columns(&self, count: usize, names: &[String]) -> Result<()> {
        if count != self.count {
            return Err(Error::WidthMismatch {
                expected: self.count,
                found: count,
            });
        }
        let differing = self
            .names
            .iter()
            .zip(names)
            .find(|(own, other)| own != other);
        differing.map_or(Ok(()), |(own, other)| {
            let problem = format!("is in the place where the model was fitted on {own}");
            Err(Error::InvalidColumn {
                column: other.clone(),
                problem,
            })
        })
    }
}

/// What each row is to predict.
#[derive(Clone, Debug, PartialEq)]
pub enum Targets {
    /// A class.
    Classes {
        /// Each row's index into `names`.
        indices: Vec<u32>,
        /// The sorted classes, as `Debug` prints them. Some may have no rows.
        names: Vec<String>,
    },
    /// A finite number.
    Values(Vec<f64>),
}

impl Targets {
    /// The number of outputs that a model gives for each row: one per class, or one value.
    pub fn width(&self) -> usize {
        match self {
            Self::Classes { names, .. } => names.len(),
            Self::Values(_) => 1,
        }
    }

    /// The targets of the listed rows. Every class keeps its index.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { indices, names } => Self::Classes {
                indices: rows.iter().map(|&row| indices[row]).collect(),
                names: names.clone(),
            },
            Self::Values(values) => Self::Values(rows.iter().map(|&row| values[row]).collect()),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Classes { indices, .. } => indices.len(),
            Self::Values(values) => values.len(),
        }
    }
}

/// Rows, targets and weights of equal, non-zero length, with some weight above zero.
///
/// The cells are not checked here: each learner calls [`Rows::check`] or [`Rows::block`], as it
/// alone knows whether it takes missing values.
#[derive(Clone, Debug)]
pub struct TrainingSet<'a> {
    rows: Rows<'a>,
    targets: Targets,
    weights: Vec<f64>,
    features: Features,
}

impl<'a> TrainingSet<'a> {
    /// Checks the parts. Empty `weights` mean 1 for every row; empty `names` mean none.
    pub fn new(
        rows: Rows<'a>,
        targets: Targets,
        weights: Vec<f64>,
        names: Vec<String>,
    ) -> Result<Self> {
        match (rows.nrows(), rows.ncols()) {
            (0, _) => return Err(Error::Empty { what: "rows" }),
            (_, 0) => return Err(Error::Empty { what: "columns" }),
            (height, _) if height > MAX_ROWS => {
                return Err(Error::LimitExceeded {
                    what: "rows",
                    limit: MAX_ROWS as u64,
                });
            }
            _ => {}
        }
        check_length("targets", rows.nrows(), targets.len())?;
        match &targets {
            Targets::Values(values) => {
                if let Some(row) = values.iter().position(|value| !value.is_finite()) {
                    let value = values[row];
                    return Err(Error::InvalidTarget { row, value });
                }
            }
            Targets::Classes { indices, names } => {
                if let Some(index) = indices.iter().find(|&&index| index as usize >= names.len()) {
                    let class = format!("at index {index}");
                    return Err(Error::UnknownClass { class });
                }
            }
        }
        Ok(Self {
            weights: checked_weights(weights, rows.nrows())?,
            features: Features::new(rows.ncols(), names)?,
            rows,
            targets,
        })
    }

    /// Checks a labelled dataset, and gives its sorted classes too.
    pub fn classification<F: Float, L: Label>(
        dataset: &'a DatasetBase<
            ArrayBase<impl Data<Elem = F>, Ix2>,
            impl AsSingleTargets<Elem = L>,
        >,
    ) -> Result<(Self, Vec<L>)> {
        let (classes, indices) = encode_classes(dataset.targets.as_single_targets());
        let names = classes.iter().map(class_name).collect();
        let data = Self::with_targets(dataset, Targets::Classes { indices, names })?;
        Ok((data, classes))
    }

    /// Checks a dataset whose targets are numbers.
    pub fn regression<F: Float, V: Float>(
        dataset: &'a DatasetBase<
            ArrayBase<impl Data<Elem = F>, Ix2>,
            impl AsSingleTargets<Elem = V>,
        >,
    ) -> Result<Self> {
        let values: ArrayView1<'_, V> = dataset.targets.as_single_targets();
        Self::with_targets(
            dataset,
            Targets::Values(values.iter().copied().map(to_f64).collect()),
        )
    }

    /// Checks a dataset's records, weights and names, and leaves its targets aside.
    pub(crate) fn unlabelled<T>(
        dataset: &'a DatasetBase<ArrayBase<impl Data<Elem: Float>, Ix2>, T>,
    ) -> Result<Self> {
        Self::with_targets(dataset, Targets::Values(vec![0.0; dataset.records.nrows()]))
    }

    /// Checks a dataset's records, weights and names, with `targets` in place of its own.
    pub fn with_targets<F: Float, T>(
        dataset: &'a DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
        targets: Targets,
    ) -> Result<Self> {
        // linfa's `weights()` panics on a strided array, so the field is read instead.
        let weights = dataset
            .weights
            .iter()
            .map(|&weight| weight.into())
            .collect();
        Self::new(
            dataset.as_rows(),
            targets,
            weights,
            dataset.feature_names().to_vec(),
        )
    }

    /// The records.
    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.weights.len()
    }

    /// The targets.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// Each row's class index and the classes' names, for learners that only classify.
    pub fn classes(&self) -> Result<(&[u32], &[String])> {
        match &self.targets {
            Targets::Classes { indices, names } => Ok((indices, names)),
            Targets::Values(_) => Err(Error::incompatible(
                "this estimator needs class labels, but the targets are numbers",
            )),
        }
    }

    /// One weight for each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The columns.
    pub fn features(&self) -> &Features {
        &self.features
    }
}
