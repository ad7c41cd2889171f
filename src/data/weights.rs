//! Sample weights: checking them, and taking away their scale.

use crate::error::check_length;
use crate::{Error, Result};

/// One valid weight for each of `rows` rows, not all zero. No weights mean 1 for every row.
pub(crate) fn checked_weights(weights: Vec<f64>, rows: usize) -> Result<Vec<f64>> {
    if weights.is_empty() {
        return Ok(vec![1.0; rows]);
    }
    check_length("weights", rows, weights.len())?;
    let valid = |weight: &f64| weight.is_finite() && *weight >= 0.0;
    if let Some(row) = weights.iter().position(|weight| !valid(weight)) {
        let value = weights[row];
        return Err(Error::InvalidWeight { row, value });
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::ZeroWeights);
    }
    Ok(weights)
}

/// The weights in units of the least positive one.
///
/// Weights that are whole multiples of it but for `f32` rounding become those whole numbers, so that
/// rescaling a dataset's weights cannot break a tie.
pub(crate) fn scale_free(weights: &[f64]) -> Vec<f64> {
    let positive = weights.iter().filter(|&&weight| weight > 0.0);
    let (least, most) = positive.fold((f64::MAX, 0.0), |(least, most), &weight| {
        (weight.min(least), weight.max(most))
    });
    let unit = least.max(most * 1e-200);
    let mut multiples: Vec<f64> = weights.iter().map(|weight| weight / unit).collect();
    let whole = |multiple: f64| (multiple + 0.5) as u32 as f64;
    let tolerance = 2.0 * f64::from(f32::EPSILON);
    let nearly_whole = |&multiple: &f64| (multiple - whole(multiple)).abs() <= tolerance * multiple;
    if least < most && multiples.iter().all(nearly_whole) {
        multiples
            .iter_mut()
            .for_each(|multiple| *multiple = whole(*multiple));
    }
    multiples
}

/// The power of two that brings `total` to at least `2^bits`, and under twice that.
pub(crate) fn scale_to_bits(total: f64, bits: i32) -> f64 {
    let exponent = (total.to_bits() >> 52) as i32 - 1023;
    2f64.powi(bits - exponent)
}
