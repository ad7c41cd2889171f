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
    /// Row by row. JSON has no NaN, so a missing cell is none.
    cells: Vec<Option<f64>>,
}

impl Saved {
    fn load(self) -> Result<Drift> {
        self.params.validate()?;
        let width = self.features.count();
        let features = Features::new(width, self.features.names().to_vec())?;
        let shape = (self.cells.len() / width.max(1), width);
        let cells = self.cells.iter().map(|cell| cell.unwrap_or(f64::NAN));
        let reference =
            Array2::from_shape_vec(shape, cells.collect()).map_err(|_| Error::InvalidModel {
                reason: "its cells do not make whole rows".to_owned(),
            })?;
        Drift::new(self.params, features, reference, Vec::new())
    }
}

impl Serialize for Drift {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let present = |&cell: &f64| (!cell.is_nan()).then_some(cell);
        let saved = Saved {
            params: self.params.clone(),
            features: self.features.clone(),
            cells: self.reference.iter().map(present).collect(),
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
