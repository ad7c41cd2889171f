//! Scaling each column.

use super::mapped::{Mapped, RowMap, all_finite};
use super::moments::{Moments, spread_or_one};
use crate::Result;
use crate::data::{Block, Features, Missing, TrainingSet};
use crate::error::check_parameter;
use crate::simd::{self, dispatch};

/// A kind of scaling. See [`Scaler`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScalerParams(pub(super) Method);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Standard { centred: bool, scaled: bool },
    Range { low: f64, high: f64 },
    MaxAbs,
}

/// Shifts and scales each column.
///
/// It gives the results of linfa's `LinearScaler`, and it also uses the sample weights, passes
/// missing values through, and scales columns however narrow they are. A constant column is only shifted.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let train = DatasetBase::from(array![[2.0], [6.0]]);
/// let scaler = Scaler::min_max().fit(&train)?;
/// assert_eq!(scaler.transform(&array![[3.0]])?, array![[0.25]]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scaler(Mapped<Affine>);

/// `(x - offset) / divisor + shift`, for each column.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Affine {
    offsets: Vec<f64>,
    divisors: Vec<f64>,
    shifts: Vec<f64>,
}

impl Scaler {
    /// To mean 0 and variance 1, with the total weight as the variance's divisor.
    pub fn standard() -> ScalerParams {
        ScalerParams(Method::Standard {
            centred: true,
            scaled: true,
        })
    }

    /// To the range from 0 to 1.
    pub fn min_max() -> ScalerParams {
        Self::min_max_range(0.0, 1.0)
    }

    /// To the range from `low` to `high`.
    pub fn min_max_range(low: f64, high: f64) -> ScalerParams {
        ScalerParams(Method::Range { low, high })
    }

    /// To a largest magnitude of 1, with no shift.
    pub fn max_abs() -> ScalerParams {
        ScalerParams(Method::MaxAbs)
    }

    /// What is taken from each column.
    pub fn offsets(&self) -> &[f64] {
        &self.0.map.offsets
    }

    /// What each column is then divided by.
    pub fn divisors(&self) -> &[f64] {
        &self.0.map.divisors
    }
}

impl ScalerParams {
    fn learn(&self, data: &TrainingSet<'_>) -> Result<Scaler> {
        if let Method::Range { low, high } = self.0 {
            let (holds, range) = (
                low < high && (high - low).is_finite(),
                format!("{low} to {high}"),
            );
            check_parameter(holds, "min_max_range", range, "a finite, rising range")?;
        }
        let mut map = Affine::default();
        for column in Moments::of_columns(data, Missing::Allowed)? {
            let (offset, divisor, shift) = match self.0 {
                _ if column.weight == 0.0 => (0.0, 1.0, 0.0),
                Method::Standard { centred, scaled } => (
                    column.mean,
                    if scaled {
                        spread_or_one(column.deviation())
                    } else {
                        1.0
                    },
                    if centred { 0.0 } else { column.mean },
                ),
                Method::Range { low, high } => (
                    column.min,
                    spread_or_one(column.max - column.min) / (high - low),
                    low,
                ),
                Method::MaxAbs => (0.0, spread_or_one(column.max.max(-column.min)), 0.0),
            };
            map.offsets.push(offset);
            map.divisors.push(divisor);
            map.shifts.push(shift);
        }
        Mapped::new(data.features(), map).map(Scaler)
    }
}

unsupervised_step!(ScalerParams => Scaler);
mapped_step!(Scaler);

impl RowMap for Affine {
    const MISSING: Missing = Missing::Allowed;

    fn width(&self) -> usize {
        self.offsets.len()
    }

    fn names(&self, input: &Features) -> Vec<String> {
        input.names().to_vec()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        dispatch!(simd::level(), _ => {
            for (row, out) in block.rows().zip(out.chunks_exact_mut(self.width())) {
            let terms = self.offsets.iter().zip(&self.divisors).zip(&self.shifts);
            for ((out, cell), ((offset, divisor), shift)) in out.iter_mut().zip(row).zip(terms) {
                *out = (cell - offset) / divisor + shift;
                }
            }
        });
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        let terms = [&self.offsets, &self.divisors, &self.shifts];
        terms.into_iter().all(|terms| all_finite(terms, n_features))
            && self.divisors.iter().all(|&divisor| divisor > 0.0)
    }
}
