//! Weighted summaries of columns.

use crate::Result;
use crate::data::{Missing, TrainingSet};

/// The range, mean and spread of one column's cells that are present and have weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub(super) weight: f64,
    pub(super) mean: f64,
    /// The weighted sum of squared distances from the mean: exactly zero for a constant.
    pub(super) squares: f64,
    pub(super) min: f64,
    pub(super) max: f64,
}

impl Moments {
    pub(super) const EMPTY: Self = Self {
        weight: 0.0,
        mean: 0.0,
        squares: 0.0,
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
    };

    /// The moments of every column.
    pub(super) fn of_columns(data: &TrainingSet<'_>, missing: Missing) -> Result<Vec<Self>> {
        Self::by_group(data, missing, 1, |_| 0)
    }

    /// The moments of every column within each of `groups` groups of rows, group after group.
    pub(super) fn by_group(
        data: &TrainingSet<'_>,
        missing: Missing,
        groups: usize,
        group_of: impl Fn(usize) -> usize,
    ) -> Result<Vec<Self>> {
        let (height, width) = (data.nrows(), data.features().count());
        let mut moments = vec![Self::EMPTY; groups * width];
        let mut buffer = Vec::new();
        for start in (0..height).step_by(256) {
            let rows = start..height.min(start + 256);
            let block = data.rows().block(rows.clone(), missing, &mut buffer)?;
            for (row, cells) in rows.zip(block.rows()) {
                let columns = &mut moments[group_of(row) * width..][..width];
                for (column, &cell) in columns.iter_mut().zip(cells) {
                    column.add(cell, data.weights()[row]);
                }
            }
        }
        Ok(moments)
    }

    /// Takes in one cell, by West's update, which never subtracts two large sums.
    #[inline]
    pub(super) fn add(&mut self, value: f64, weight: f64) {
        if weight > 0.0 && !value.is_nan() {
            let (before, gap) = (self.weight, value - self.mean);
            self.weight += weight;
            let shift = gap * (weight / self.weight);
            self.mean += shift;
            self.squares += before * shift * gap;
            self.min = if value < self.min { value } else { self.min };
            self.max = if value > self.max { value } else { self.max };
        }
    }

    /// The standard deviation, with the total weight as divisor.
    pub(super) fn deviation(&self) -> f64 {
        (self.squares / self.weight).sqrt()
    }
}

/// A divisor that leaves a column without spread as it is.
pub(super) fn spread_or_one(spread: f64) -> f64 {
    if spread > 0.0 { spread } else { 1.0 }
}
