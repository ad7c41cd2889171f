//! Scores of predicted numbers.

use linfa::Float;
use ndarray::{ArrayView1, AsArray};

use super::{Truth, ratio};
use crate::data::to_f64;
use crate::{Error, Result};

impl<F: Float> Truth<'_, F> {
    /// The weighted mean of `(truth - predicted)²`.
    pub fn mean_squared_error<'p>(&self, predicted: impl AsArray<'p, F>) -> Result<f64> {
        self.mean_loss(predicted.into(), |truth, guess| (truth - guess).powi(2))
    }

    /// The weighted mean of `|truth - predicted|`.
    pub fn mean_absolute_error<'p>(&self, predicted: impl AsArray<'p, F>) -> Result<f64> {
        self.mean_loss(predicted.into(), |truth, guess| (truth - guess).abs())
    }

    /// One minus the mean squared error over the truth's variance. Undefined for a constant truth.
    pub fn r_squared<'p>(&self, predicted: impl AsArray<'p, F>) -> Result<Option<f64>> {
        let error = self.mean_squared_error(predicted)?;
        // Measured from a row that counts, so that a constant's variance is exactly zero.
        let counted = (0..self.targets.len()).find(|&row| self.weight(row) > 0.0);
        let origin = counted.map_or(0.0, |row| to_f64(self.targets[row]));
        let mean = self.mean_loss(self.targets.view(), |truth, _| truth - origin)?;
        let variance = self.mean_loss(self.targets.view(), |truth, _| {
            (truth - origin - mean).powi(2)
        })?;
        Ok(ratio(error, variance).map(|share| 1.0 - share))
    }

    fn mean_loss(
        &self,
        predicted: ArrayView1<'_, F>,
        loss: impl Fn(f64, f64) -> f64,
    ) -> Result<f64> {
        self.check_paired("predictions", predicted.len())?;
        let (truth, predicted) = (
            self.targets.as_standard_layout(),
            predicted.as_standard_layout(),
        );
        let pairs = || {
            let truth = truth.as_slice().expect("the layout is standard");
            let predicted = predicted.as_slice().expect("the layout is standard");
            let pairs = truth.iter().zip(predicted);
            pairs.map(|(&truth, &guess)| (to_f64(truth), to_f64(guess)))
        };
        let losses = pairs().map(|(truth, guess)| loss(truth, guess));
        let sum: f64 = losses
            .enumerate()
            .map(|(row, loss)| self.weight(row) * loss)
            .sum();
        // Bad input always spoils the sum, so it is looked for only then.
        if !sum.is_finite() {
            for (row, (value, guess)) in pairs().enumerate() {
                if !value.is_finite() {
                    return Err(Error::InvalidTarget { row, value });
                }
                if !guess.is_finite() {
                    let problem = format!("is predicted as {guess}, expected a finite number");
                    return Err(Error::InvalidRow { row, problem });
                }
            }
        }
        Ok(sum / self.total_weight())
    }
}
