//! Cells in a saved model. JSON has no NaN, so a missing cell is saved as none.

use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<S: Serializer>(cells: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cells.iter().map(|cell| (!cell.is_nan()).then_some(cell)))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
    let cells = Vec::<Option<f64>>::deserialize(from)?.into_iter();
    Ok(cells.map(|cell| cell.unwrap_or(f64::NAN)).collect())
}
