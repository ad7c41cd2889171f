//! The true targets and their weights.

use linfa::DatasetBase;
use linfa::dataset::{AsSingleTargets, Records};
use ndarray::{ArrayView1, AsArray};

use crate::data::checked_weights;
use crate::error::check_length;
use crate::{Error, Result};

/// The true labels or values of some rows, with their sample weights: what predictions are scored
/// against.
///
/// A row of weight 2 counts as two rows, and a row of weight 0 as none.
#[derive(Clone, Debug)]
pub struct Truth<'a, T> {
    pub(super) targets: ArrayView1<'a, T>,
    /// Checked, or empty if every row has weight 1.
    weights: Vec<f64>,
}

impl<'a, T> Truth<'a, T> {
    /// The targets in an array, a view or a slice, each of weight 1.
    pub fn new(targets: impl AsArray<'a, T>) -> Self {
        Self {
            targets: targets.into(),
            weights: Vec::new(),
        }
    }

    /// The targets of a dataset, with its sample weights.
    pub fn of(
        dataset: &'a DatasetBase<impl Records, impl AsSingleTargets<Elem = T>>,
    ) -> Result<Self> {
        let truth = Self::new(dataset.targets.as_single_targets());
        check_length("targets", dataset.records.nsamples(), truth.targets.len())?;
        if dataset.weights.is_empty() {
            Ok(truth)
        } else {
            truth.weighted(&dataset.weights)
        }
    }

    /// Gives each row a weight: finite, not negative, and not all zero.
    pub fn weighted<'w, W: Copy + Into<f64> + 'w>(
        mut self,
        weights: impl AsArray<'w, W>,
    ) -> Result<Self> {
        let weights: Vec<f64> = weights.into().iter().map(|&weight| weight.into()).collect();
        check_length("weights", self.targets.len(), weights.len())?;
        self.weights = checked_weights(weights, self.targets.len())?;
        Ok(self)
    }

    /// The true targets.
    pub fn targets(&self) -> ArrayView1<'a, T> {
        self.targets
    }

    /// The weight of a row.
    ///
    /// # Panics
    /// If there are weights, and `row` is past their end.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        if self.weights.is_empty() {
            1.0
        } else {
            self.weights[row]
        }
    }

    /// The weight of all rows together.
    pub fn total_weight(&self) -> f64 {
        if self.weights.is_empty() {
            self.targets.len() as f64
        } else {
            self.weights.iter().sum()
        }
    }

    /// The same truth, borrowed again.
    pub(crate) fn view(&self) -> Truth<'_, T> {
        Truth {
            targets: self.targets.view(),
            weights: self.weights.clone(),
        }
    }

    pub(super) fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Refuses anything but one of `what` for each of at least one row.
    pub(super) fn check_paired(&self, what: &'static str, found: usize) -> Result<()> {
        check_length(what, self.targets.len(), found)?;
        if found == 0 {
            return Err(Error::Empty { what: "rows" });
        }
        Ok(())
    }
}
