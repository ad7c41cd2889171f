//! The saved form of a detector: its parameters and its reference rows.

use ndarray::Array2;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Drift, DriftValidParams};
use crate::data::Features;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    params: DriftValidParams,
    features: Features,
    /// Row by row.
    #[serde(with = "crate::data::saved_cells")]
    cells: Vec<f64>,
}

impl Saved {
    fn load(self) -> Result<Drift> {
        self.params.validate()?;
        let width = self.features.count();
        let shape = (self.cells.len() / width, width);
        let reference =
            Array2::from_shape_vec(shape, self.cells).map_err(|_| Error::InvalidModel {
                reason: "its cells do not make whole rows".to_owned(),
            })?;
        Drift::new(self.params, self.features, reference, Vec::new())
    }
}

impl Serialize for Drift {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = Saved {
            params: self.params.clone(),
            features: self.features.clone(),
            cells: self.reference.iter().copied().collect(),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Drift {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        saved.load().map_err(D::Error::custom)
    }
}
