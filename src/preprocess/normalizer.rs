//! Scaling each row to length 1.

use linfa::traits::Transformer;
use linfa_preprocessing::norm_scaling::NormScaler;
use ndarray::Array2;

use super::mapped::map_blocks;
use super::step::apply;
use super::{FittedStep, Step};
use crate::Result;
use crate::data::{Features, Missing, Rows, TrainingSet};

/// Divides each row by its norm, with linfa's `NormScaler`. A row of zeros stays a row of zeros,
/// where linfa's alone gives NaN.
///
/// There is nothing to fit, so it is a `Transformer` as it stands.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let shares = Normalizer::l1().transform(array![[1.0, 3.0], [0.0, 0.0]])?;
/// assert_eq!(shares, array![[0.25, 0.75], [0.0, 0.0]]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Normalizer(NormScaler);

impl Normalizer {
    /// Divides by the sum of the magnitudes.
    pub fn l1() -> Self {
        Self(NormScaler::l1())
    }

    /// Divides by the Euclidean length.
    pub fn l2() -> Self {
        Self(NormScaler::l2())
    }

    /// Divides by the largest magnitude.
    pub fn max() -> Self {
        Self(NormScaler::max())
    }

    fn normalize<F: linfa::Float>(&self, rows: &Rows<'_>) -> Result<Array2<F>> {
        map_blocks(rows, Missing::Refused, rows.ncols(), &|block, out| {
            let mut cells = block.view().to_owned();
            for mut row in cells.rows_mut() {
                // Dividing by a power of two is exact, and keeps the squares in range.
                let largest = row.fold(f64::MIN_POSITIVE, |most, cell| most.max(cell.abs()));
                row /= f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
            }
            for (out, cell) in out.iter_mut().zip(self.0.transform(cells)) {
                // No cell was NaN, so this one is 0 / 0.
                *out = if cell.is_nan() { 0.0 } else { cell };
            }
            Ok(())
        })
    }
}

impl Step for Normalizer {
    type Fitted = Self;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Self, TrainingSet<'a>)> {
        apply(self.clone(), data)
    }
}

impl Step for NormScaler {
    type Fitted = Normalizer;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Normalizer, TrainingSet<'a>)> {
        apply(Normalizer(self.clone()), data)
    }
}

impl FittedStep for Normalizer {
    fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
        Ok(self.normalize::<f64>(&rows)?.into())
    }

    fn output_features(&self, input: &Features) -> Result<Features> {
        Ok(input.clone())
    }
}

transformer!(Normalizer, |step, rows| step.normalize(rows));
