//! A fitted sampler.

use linfa::{Dataset, DatasetBase, Float, Label};
use ndarray::{Array1, Ix1};

use super::Origin;
use super::plan::Plan;
use crate::Result;
use crate::data::{Features, TrainingSet};
use crate::memory::copy_of;

/// A fitted sampler: a copy of its training set, and where each row of its output comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Resampler<F, L> {
    parts: Parts<F, L>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        deny_unknown_fields,
        bound(
            serialize = "F: Float, L: serde::Serialize",
            deserialize = "F: Float, L: serde::Deserialize<'de>"
        )
    )
)]
struct Parts<F, L> {
    features: Features,
    target_names: Vec<String>,
    classes: Vec<L>,
    #[cfg_attr(feature = "serde", serde(with = "crate::data::saved_cells"))]
    cells: Vec<F>,
    indices: Vec<u32>,
    /// Empty if the dataset had none.
    weights: Vec<f32>,
    plan: Plan,
}

impl<F: Float, L: Label> Resampler<F, L> {
    /// A sampler that has yet to be given its cells.
    pub(super) fn new<R: linfa::dataset::Records, T: linfa::dataset::AsTargets>(
        dataset: &DatasetBase<R, T>,
        data: &TrainingSet<'_>,
        classes: Vec<L>,
        plan: Plan,
    ) -> Result<Self> {
        let parts = Parts {
            features: data.features().clone(),
            target_names: dataset.target_names().to_vec(),
            classes,
            cells: Vec::new(),
            indices: data.classes()?.0.to_vec(),
            weights: dataset.weights.to_vec(),
            plan,
        };
        Ok(Self { parts })
    }

    /// Takes a copy of the input's `cells`, row by row.
    pub(super) fn holding(mut self, cells: &[F]) -> Self {
        self.parts.cells = copy_of(cells);
        self
    }

    /// The rows that are kept, in their order, and then the new ones, class by class.
    ///
    /// Names are kept, and so are weights if there were any. Every call gives the same dataset.
    pub fn resample(&self) -> Result<Dataset<F, L, Ix1>> {
        Ok(self.output(&self.parts.cells))
    }

    /// The output, made from the input's `cells`.
    pub(super) fn output(&self, cells: &[F]) -> Dataset<F, L, Ix1> {
        let Parts {
            features,
            classes,
            indices,
            weights,
            plan,
            ..
        } = &self.parts;
        let records = plan.records(cells, features.count());
        let label = |row: usize| classes[indices[row] as usize].clone();
        let mut dataset = Dataset::new(records, plan.sources().map(label).collect::<Array1<L>>())
            .with_feature_names(features.names().to_vec())
            .with_target_names(self.parts.target_names.clone());
        if !weights.is_empty() {
            dataset.weights = plan.inherit(weights).into();
        }
        dataset
    }

    /// Where each row of [`resample`](Self::resample) comes from.
    pub fn origins(&self) -> Vec<Origin> {
        self.parts.plan.origins()
    }

    /// The classes of the input, sorted.
    pub fn classes(&self) -> &[L] {
        &self.parts.classes
    }

    /// The number of rows that each of [`classes`](Self::classes) has in the output.
    pub fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.parts.classes.len()];
        for row in self.parts.plan.sources() {
            counts[self.parts.indices[row] as usize] += 1;
        }
        counts
    }

    /// The columns that the sampler was fitted on.
    pub fn features(&self) -> &Features {
        &self.parts.features
    }
}

#[cfg(feature = "serde")]
mod saved {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::*;
    use crate::error::check_model;

    impl<F, L> Parts<F, L> {
        fn validate(&self) -> Result<()> {
            let (height, width, plan) = (self.indices.len(), self.features.count(), &self.plan);
            check_model(
                height > 0
                    && height.checked_mul(width) == Some(self.cells.len())
                    && [0, height].contains(&self.weights.len())
                    && self.target_names.len() <= 1
                    && self
                        .indices
                        .iter()
                        .all(|&class| (class as usize) < self.classes.len()),
                "its rows, labels, weights and names do not fit together",
            )?;
            let neighbors = plan.new.iter().map(|blend| blend.neighbor as usize);
            check_model(
                plan.sources().chain(neighbors).all(|row| row < height)
                    && plan
                        .new
                        .iter()
                        .all(|blend| (0.0..=1.0).contains(&blend.step))
                    && plan.categorical.iter().all(|&column| column < width)
                    && plan.new.len().checked_mul(plan.categorical.len())
                        == Some(plan.levels.len()),
                "its output does not come from its rows",
            )
        }
    }

    impl<F: Float, L: Serialize> Serialize for Resampler<F, L> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.parts.serialize(serializer)
        }
    }

    impl<'de, F: Float, L: Deserialize<'de>> Deserialize<'de> for Resampler<F, L> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let parts = Parts::deserialize(deserializer)?;
            parts.validate().map_err(D::Error::custom)?;
            Ok(Self { parts })
        }
    }
}
