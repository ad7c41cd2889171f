//! From scatter matrices to regularised covariances.

use super::moments::{Moments, Size};
use super::settings::{Divisor, Settings};
use crate::Result;
use crate::algebra::{Degenerate, Triangle};
use crate::data::{Missing, TrainingSet};
use crate::parallel::Threads;

/// The covariances of one fit, one for each scatter matrix. Each is built when it is asked for.
pub(super) struct Covariances<'a> {
    moments: &'a Moments,
    divisor: Divisor,
    pooling: f64,
    pooled: Triangle,
    pooled_divisor: f64,
    /// The variances that shrinkage draws toward. Only a column that never varies has zero.
    target: Vec<f64>,
}

impl<'a> Covariances<'a> {
    pub fn new(moments: &'a Moments, settings: &Settings) -> Self {
        Self::with_divisor(moments, settings.pooling(), settings.divisor)
    }

    fn with_divisor(moments: &'a Moments, pooling: f64, divisor: Divisor) -> Self {
        let mut pooled = Triangle::zeros(moments.width());
        moments
            .scatters
            .iter()
            .for_each(|scatter| pooled.add(1.0, scatter));
        let sizes = || moments.classes.iter().map(|class| class.size);
        let pooled_divisor: f64 = sizes().map(|size| size.divisor(divisor)).sum();
        let total: f64 = sizes().map(|size| size.weight).sum();
        let shares: Vec<f64> = sizes().map(|size| size.weight / total).collect();
        let centre = moments.centre(&shares);
        let variance = |column: usize| {
            if pooled.diagonal(column) > 0.0 && pooled_divisor > 0.0 {
                return pooled.diagonal(column) / pooled_divisor;
            }
            let gaps = moments
                .classes
                .iter()
                .map(|class| class.mean[column] - centre[column]);
            gaps.zip(&shares)
                .map(|(gap, share)| share * gap * gap)
                .sum()
        };
        let target = (0..moments.width()).map(variance).collect();
        Self {
            moments,
            divisor,
            pooling,
            pooled,
            pooled_divisor,
            target,
        }
    }

    /// What the blended scatter matrix of `slot` is divided by.
    pub fn divisor(&self, slot: usize) -> f64 {
        let own = self.moments.classes[slot].size.divisor(self.divisor);
        (1.0 - self.pooling) * own + self.pooling * self.pooled_divisor
    }

    pub fn matrix(&self, slot: usize, shrinkage: f64) -> Triangle {
        let mut matrix = Triangle::zeros(self.moments.width());
        let divisor = self.divisor(slot);
        if divisor > 0.0 {
            let scale = (1.0 - shrinkage) / divisor;
            matrix.add(scale * (1.0 - self.pooling), &self.moments.scatters[slot]);
            matrix.add(scale * self.pooling, &self.pooled);
        }
        for (column, variance) in self.target.iter().enumerate() {
            matrix.row_mut(column)[column] += shrinkage * variance;
        }
        matrix
    }

    /// The W for which WᵀW is the inverse covariance, and ln |W|.
    pub fn whitening(&self, slot: usize, shrinkage: f64) -> Result<(Triangle, f64), Degenerate> {
        let columns = 0..self.moments.width();
        let ignored = columns
            .clone()
            .filter(|&column| shrinkage > 0.0 && self.target[column] == 0.0);
        let mut matrix = self.matrix(slot, shrinkage);
        ignored
            .clone()
            .for_each(|column| matrix.row_mut(column)[column] = 1.0);
        let mut whitening = matrix.inverse_factor()?;
        let log_determinant = columns.map(|column| whitening.diagonal(column).ln()).sum();
        ignored.for_each(|column| whitening.row_mut(column)[column] = 0.0);
        Ok((whitening, log_determinant))
    }
}

/// Ledoit and Wolf's shrinkage for each covariance: the sampling variance of its cells over their
/// squared distance from the target, with every column scaled so that the target is the identity.
pub(super) fn ledoit_wolf(
    data: &TrainingSet<'_>,
    weights: &[f64],
    moments: &Moments,
    pooling: f64,
    threads: Threads,
) -> Result<Vec<f64>> {
    let covariances = Covariances::with_divisor(moments, pooling, Divisor::MaximumLikelihood);
    let scale = |&variance: &f64| {
        if variance > 0.0 {
            variance.sqrt().recip()
        } else {
            0.0
        }
    };
    let scales: Vec<f64> = covariances.target.iter().map(scale).collect();
    let fourth_powers = fourth_powers(data, weights, moments, &scales, threads)?;

    Ok(threads.map(0..moments.scatters.len(), |slot| {
        let (mut weight, mut squares, mut fourth) = (0.0, 0.0, 0.0);
        for (index, class) in moments.classes.iter().enumerate() {
            let share = if index == slot { 1.0 } else { pooling };
            let Size {
                weight: class_weight,
                squares: class_squares,
                ..
            } = class.size;
            weight += share * class_weight;
            squares += share * share * class_squares;
            fourth += share * fourth_powers[index];
        }
        let matrix = covariances.matrix(slot, 0.0);
        let (mut norm, mut distance) = (0.0, 0.0);
        for (row, &row_scale) in scales.iter().enumerate().filter(|(_, scale)| **scale > 0.0) {
            let cells = matrix.row(row)[..row].iter().zip(&scales);
            let beside: f64 = cells
                .map(|(cell, scale)| (cell * scale * row_scale).powi(2))
                .sum();
            let diagonal = matrix.diagonal(row) * row_scale * row_scale;
            norm += 2.0 * beside + diagonal.powi(2);
            distance += 2.0 * beside + (diagonal - 1.0).powi(2);
        }
        let noise = (fourth / weight - norm).max(0.0) * squares / weight / weight;
        let shrinkage = if noise < distance {
            noise / distance
        } else {
            1.0
        };
        // Two rows, for instance, have equal outer products, and so show no noise at all.
        let is_too_weak = shrinkage < 1e-6 && covariances.whitening(slot, shrinkage).is_err();
        if is_too_weak { 1.0 } else { shrinkage }
    }))
}

/// For each class, Σ w |z|⁴, where z is a row less its class mean, times `scales`.
fn fourth_powers(
    data: &TrainingSet<'_>,
    weights: &[f64],
    moments: &Moments,
    scales: &[f64],
    threads: Threads,
) -> Result<Vec<f64>> {
    const STEP: usize = 1024;
    let (indices, _) = data.classes()?;
    let starts = (0..data.nrows()).step_by(STEP);
    let parts = threads.map_with(starts, Vec::new, |buffer, start| -> Result<Vec<f64>> {
        let rows = start..data.nrows().min(start + STEP);
        let block = data.rows().block(rows.clone(), Missing::Refused, buffer)?;
        let mut sums = vec![0.0; moments.classes.len()];
        for (row, cells) in rows
            .zip(block.rows())
            .filter(|(row, _)| weights[*row] > 0.0)
        {
            let class = indices[row] as usize;
            let terms = cells.iter().zip(&moments.classes[class].mean).zip(scales);
            let square: f64 = terms
                .map(|((cell, mean), scale)| ((cell - mean) * scale).powi(2))
                .sum();
            sums[class] += weights[row] * square * square;
        }
        Ok(sums)
    });
    let mut totals = vec![0.0; moments.classes.len()];
    for part in parts {
        crate::algebra::add_scaled(&mut totals, 1.0, &part?);
    }
    Ok(totals)
}
