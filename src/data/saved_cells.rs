//! Cells in a saved model, always as `f64`. JSON has no NaN, so a missing cell is saved as none.

use linfa::Float;
use serde::{Deserialize, Deserializer, Serializer};

use super::{from_f64, to_f64};

pub(crate) fn serialize<S: Serializer>(
    cells: &[impl Float],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        cells
            .iter()
            .map(|&cell| (!cell.is_nan()).then(|| to_f64(cell))),
    )
}

pub(crate) fn deserialize<'de, F: Float, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<F>, D::Error> {
    let cells = Vec::<Option<f64>>::deserialize(from)?.into_iter();
    Ok(cells.map(|cell| cell.map_or(F::nan(), from_f64)).collect())
}
