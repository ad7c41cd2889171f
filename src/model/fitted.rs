//! A scorer with the columns and labels that it was fitted on.

use std::marker::PhantomData;

use linfa::{Float, Label};
use ndarray::{Array1, Array2};

use super::{Scorer, decide, outputs, votes};
use crate::Result;
use crate::data::{Features, Rows, TrainingSet, from_f64};

/// The inside of every classifier. Loading one checks it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(crate) struct Classification<L, S> {
    pub(crate) features: Features,
    pub(crate) classes: Vec<L>,
    pub(crate) scorer: S,
}

impl<L: Label, S: Scorer> Classification<L, S> {
    pub(crate) fn new(data: &TrainingSet<'_>, classes: Vec<L>, scorer: S) -> Self {
        Self {
            features: data.features().clone(),
            classes,
            scorer,
        }
    }

    pub(crate) fn predict(&self, rows: &Rows<'_>) -> Result<Array1<L>> {
        self.features.check_width(rows)?;
        let costs = self.scorer.costs();
        if costs.is_empty() {
            return Ok(self.labels(&votes(&self.scorer, rows)?));
        }
        let probabilities = outputs(&self.scorer, rows)?.into_raw_vec_and_offset().0;
        let cheapest = probabilities
            .chunks_exact(self.classes.len())
            .map(|row| decide(row, costs));
        Ok(self.labels(&cheapest.collect::<Vec<_>>()))
    }

    pub(crate) fn probabilities(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        self.features.check_width(rows)?;
        outputs(&self.scorer, rows)
    }

    /// The labels that class indices stand for.
    pub(crate) fn labels(&self, votes: &[u32]) -> Array1<L> {
        votes
            .iter()
            .map(|&vote| self.classes[vote as usize].clone())
            .collect()
    }
}

/// The inside of every regressor. Loading one checks it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(crate) struct Regression<F, S> {
    pub(crate) features: Features,
    pub(crate) scorer: S,
    #[cfg_attr(feature = "serde", serde(skip))]
    target: PhantomData<F>,
}

impl<F: Float, S: Scorer> Regression<F, S> {
    pub(crate) fn new(features: Features, scorer: S) -> Self {
        Self {
            features,
            scorer,
            target: PhantomData,
        }
    }

    pub(crate) fn predict(&self, rows: &Rows<'_>) -> Result<Array1<F>> {
        self.features.check_width(rows)?;
        Ok(outputs(&self.scorer, rows)?
            .into_iter()
            .map(from_f64)
            .collect())
    }
}

#[cfg(feature = "serde")]
mod load {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer};

    use super::*;
    use crate::error::check_model;

    fn validate(features: &Features, scorer: &dyn Scorer, width: usize) -> Result<()> {
        scorer.validate(features.count())?;
        check_model(
            width > 0 && scorer.width() == width,
            "it has the wrong number of outputs",
        )
    }

    impl<'de, L, S> Deserialize<'de> for Classification<L, S>
    where
        L: Label + Deserialize<'de>,
        S: Scorer + Deserialize<'de>,
    {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            #[derive(Deserialize)]
            #[serde(deny_unknown_fields)]
            struct Classification<L, S> {
                features: Features,
                classes: Vec<L>,
                scorer: S,
            }
            let Classification::<L, S> {
                features,
                classes,
                scorer,
            } = Deserialize::deserialize(deserializer)?;
            check_model(
                classes.is_sorted_by(|a, b| a < b),
                "its classes are not sorted",
            )
            .and_then(|()| validate(&features, &scorer, classes.len()))
            .map_err(D::Error::custom)?;
            Ok(Self {
                features,
                classes,
                scorer,
            })
        }
    }

    impl<'de, F: Float, S: Scorer + Deserialize<'de>> Deserialize<'de> for Regression<F, S> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            #[derive(Deserialize)]
            #[serde(deny_unknown_fields)]
            struct Regression<S> {
                features: Features,
                scorer: S,
            }
            let Regression::<S> { features, scorer } = Deserialize::deserialize(deserializer)?;
            validate(&features, &scorer, 1).map_err(D::Error::custom)?;
            Ok(Self::new(features, scorer))
        }
    }
}
