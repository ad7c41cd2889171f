//! Filling in missing values.

use ndarray::{Array1, Axis};

use super::mapped::{Mapped, RowMap, all_finite};
use super::moments::Moments;
use crate::data::{Block, Features, Missing, TrainingSet};
use crate::error::check_parameter;
use crate::parallel::Threads;
use crate::{Error, Result};

/// What to fill gaps with. See [`Imputer`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImputerParams(Fill);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fill {
    Mean,
    Median,
    MostFrequent,
    Constant(f64),
}

/// Replaces each NaN with a value learned from its column, using the sample weights.
///
/// A column with no values to learn from is an error; it is never dropped.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let train = DatasetBase::from(array![[1.0], [f64::NAN], [2.0], [9.0]]);
/// let imputer = Imputer::median().fit(&train)?;
/// assert_eq!(imputer.transform(train)?.records[[1, 0]], 2.0);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Imputer(Mapped<Fills>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Fills(Vec<f64>);

impl Imputer {
    /// Fills with the column's mean.
    pub fn mean() -> ImputerParams {
        ImputerParams(Fill::Mean)
    }

    /// Fills with the column's median.
    pub fn median() -> ImputerParams {
        ImputerParams(Fill::Median)
    }

    /// Fills with the column's commonest value, the lowest if there is a tie. It suits categories.
    pub fn most_frequent() -> ImputerParams {
        ImputerParams(Fill::MostFrequent)
    }

    /// Fills every column with `value`.
    pub fn constant(value: f64) -> ImputerParams {
        ImputerParams(Fill::Constant(value))
    }

    /// The value for each column.
    pub fn fills(&self) -> &[f64] {
        &self.0.map.0
    }
}

impl ImputerParams {
    fn learn(&self, data: &TrainingSet<'_>) -> Result<Imputer> {
        let moments = Moments::of_columns(data, Missing::Allowed)?;
        let by_sorting = |summary: fn(&[(f64, f64)]) -> Option<f64>| {
            Threads::for_nanoseconds(data.nrows() * moments.len() * 20)
                .map(0..moments.len(), |column| {
                    summary(&distinct_values(data, column))
                })
        };
        let fills = match self.0 {
            Fill::Mean => moments
                .iter()
                .map(|it| (it.weight > 0.0).then_some(it.mean))
                .collect(),
            Fill::Median => by_sorting(median),
            Fill::MostFrequent => by_sorting(most_frequent),
            Fill::Constant(value) => {
                check_parameter(value.is_finite(), "constant", value, "a finite number")?;
                vec![Some(value); moments.len()]
            }
        };
        let fills = fills.into_iter().enumerate().map(|(column, fill)| {
            fill.ok_or_else(|| Error::InvalidColumn {
                column: data.features().name(column).into_owned(),
                problem: "has no values to learn from: drop it, or use `Imputer::constant`".into(),
            })
        });
        Mapped::new(data.features(), Fills(fills.collect::<Result<_>>()?)).map(Imputer)
    }
}

/// A column's values in rising order, each with its total weight, which is above zero.
fn distinct_values(data: &TrainingSet<'_>, column: usize) -> Vec<(f64, f64)> {
    let mut cells = Array1::zeros(data.nrows());
    data.rows()
        .copy_to(0, column, cells.view_mut().insert_axis(Axis(1)));
    let mut values: Vec<(f64, f64)> = (cells.into_iter().zip(data.weights().iter().copied()))
        .filter(|&(value, weight)| weight > 0.0 && !value.is_nan())
        .collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    values.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 += if same { next.1 } else { 0.0 };
        same
    });
    values
}

fn median(values: &[(f64, f64)]) -> Option<f64> {
    // Summing from each end makes equal halves come out equal, whatever the weights' scale.
    let (mut low, mut high) = (0, values.len().checked_sub(1)?);
    let (mut below, mut above) = (values[low].1, values[high].1);
    while low < high {
        if below == above && low + 1 == high {
            break;
        } else if below < above {
            low += 1;
            below += values[low].1;
        } else {
            high -= 1;
            above += values[high].1;
        }
    }
    Some(values[low].0.midpoint(values[high].0))
}

fn most_frequent(values: &[(f64, f64)]) -> Option<f64> {
    let commonest = values.iter().min_by(|a, b| b.1.total_cmp(&a.1));
    commonest.map(|&(value, _)| value)
}

unsupervised_step!(ImputerParams => Imputer);
mapped_step!(Imputer);

impl RowMap for Fills {
    const MISSING: Missing = Missing::Allowed;

    fn width(&self) -> usize {
        self.0.len()
    }

    fn names(&self, input: &Features) -> Vec<String> {
        input.names().to_vec()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        for (row, out) in block.rows().zip(out.chunks_exact_mut(self.width())) {
            for ((out, &cell), &fill) in out.iter_mut().zip(row).zip(&self.0) {
                *out = if cell.is_nan() { fill } else { cell };
            }
        }
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        all_finite(&self.0, n_features)
    }
}
