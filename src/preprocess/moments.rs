//! Weighted summaries of columns.

use std::ops::Range;

use crate::data::{Missing, TrainingSet};
use crate::parallel::Threads;
use crate::simd::dispatch;
use crate::{Result, simd};

/// Rows are summarised in this many parts, so that sums are the same at any thread count.
const PARTS: usize = 4;
const BLOCK_ROWS: usize = 256;

/// Folds blocks of rows into a total for each of a few runs of them, and gives the totals in order.
pub(super) fn fold_parts<T: Send>(
    data: &TrainingSet<'_>,
    missing: Missing,
    row_nanoseconds: usize,
    empty: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, Range<usize>, &[f64]) + Sync,
) -> Result<Vec<T>> {
    let height = data.nrows();
    let part_rows = height.div_ceil(PARTS).next_multiple_of(BLOCK_ROWS);
    let fold_part = |first: usize| {
        let (mut total, mut buffer) = (empty(), Vec::new());
        for start in (first..height.min(first + part_rows)).step_by(BLOCK_ROWS) {
            let rows = start..height.min(start + BLOCK_ROWS);
            let block = data.rows().block(rows.clone(), missing, &mut buffer)?;
            add(&mut total, rows, block.cells());
        }
        Ok(total)
    };
    Threads::for_nanoseconds(height.saturating_sub(BLOCK_ROWS) * row_nanoseconds)
        .map((0..height).step_by(part_rows), fold_part)
        .into_iter()
        .collect()
}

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

    /// The moments of one cell.
    pub(super) fn of_cell(value: f64, weight: f64) -> Self {
        Self {
            weight,
            mean: value,
            squares: 0.0,
            min: value,
            max: value,
        }
    }

    /// The moments of every column.
    pub(super) fn of_columns(data: &TrainingSet<'_>, missing: Missing) -> Result<Vec<Self>> {
        let width = data.features().count();
        Self::of_parts(data, missing, width, |totals, rows, cells| {
            let rows = cells
                .chunks_exact(width)
                .zip(data.weights()[rows].iter().copied());
            dispatch!(simd::level(), _ => add_block(totals, rows));
        })
    }

    /// The moments of every column within each class, class after class. No cell may be missing.
    pub(super) fn by_class(data: &TrainingSet<'_>) -> Result<Vec<Self>> {
        let ((indices, names), width) = (data.classes()?, data.features().count());
        Self::of_parts(
            data,
            Missing::Refused,
            names.len() * width,
            |totals, rows, cells| {
                let (classes, weights) = (&indices[rows.clone()], &data.weights()[rows]);
                let keys = classes
                    .iter()
                    .zip(0..)
                    .map(|(&class, row): (_, u32)| u64::from(class) << 32 | u64::from(row));
                let mut order: Vec<u64> = keys.collect();
                order.sort_unstable();
                let mut members = Vec::with_capacity(order.len());
                for run in order.chunk_by(|a, b| a >> 32 == b >> 32) {
                    let rows = run.iter().map(|&key| key as u32 as usize);
                    members.clear();
                    members.extend(rows.map(|row| (&cells[row * width..][..width], weights[row])));
                    let totals = &mut totals[(run[0] >> 32) as usize * width..][..width];
                    dispatch!(simd::level(), _ => add_block(totals, members.iter().copied()));
                }
            },
        )
    }

    fn of_parts(
        data: &TrainingSet<'_>,
        missing: Missing,
        count: usize,
        add: impl Fn(&mut Vec<Self>, Range<usize>, &[f64]) + Sync,
    ) -> Result<Vec<Self>> {
        let empty = || vec![Self::EMPTY; count];
        let mut totals = empty();
        for part in fold_parts(data, missing, data.features().count(), empty, add)? {
            totals
                .iter_mut()
                .zip(part)
                .for_each(|(total, part)| total.merge(part));
        }
        Ok(totals)
    }

    /// Takes in more cells, by Chan's update, which never subtracts two large sums.
    #[inline(always)]
    pub(super) fn merge(&mut self, other: Self) {
        if other.weight > 0.0 {
            let (before, gap) = (self.weight, other.mean - self.mean);
            self.weight += other.weight;
            let shift = gap * (other.weight / self.weight);
            self.mean += shift;
            self.squares += other.squares + before * shift * gap;
            self.min = lesser(other.min, self.min);
            self.max = greater(other.max, self.max);
        }
    }

    /// The standard deviation, with the total weight as divisor; NaN if the squares underflowed.
    pub(super) fn deviation(&self) -> f64 {
        if self.max > self.min && self.squares < f64::MIN_POSITIVE {
            return f64::NAN;
        }
        (self.squares / self.weight).sqrt()
    }
}

/// Merges the columns of some weighted rows into `totals`, several columns at a time.
#[inline(always)]
fn add_block<'a>(totals: &mut [Moments], rows: impl Iterator<Item = (&'a [f64], f64)> + Clone) {
    let (width, mut start) = (totals.len(), 0);
    while start < width {
        start += match width - start {
            8.. => add_columns::<8>(totals, start, rows.clone()),
            2.. => add_columns::<2>(totals, start, rows.clone()),
            _ => add_columns::<1>(totals, start, rows.clone()),
        };
    }
}

/// Merges `N` columns from `start`, in two passes over cells that are in the cache. Gives `N`.
#[inline(always)]
fn add_columns<'a, const N: usize>(
    totals: &mut [Moments],
    start: usize,
    rows: impl Iterator<Item = (&'a [f64], f64)> + Clone,
) -> usize {
    let (mut present, mut sums, mut squares) = ([0.0; N], [0.0; N], [0.0; N]);
    let (mut min, mut max) = ([f64::INFINITY; N], [f64::NEG_INFINITY; N]);
    for (row, weight) in rows.clone() {
        if weight > 0.0 {
            for (lane, &cell) in row[start..start + N].iter().enumerate() {
                present[lane] += if cell.is_nan() { 0.0 } else { weight };
                sums[lane] += if cell.is_nan() { 0.0 } else { weight * cell };
                (min[lane], max[lane]) = (lesser(cell, min[lane]), greater(cell, max[lane]));
            }
        }
    }
    let mut means = [0.0; N];
    for lane in 0..N {
        // Held within the range, so that a constant's mean is exactly that constant.
        means[lane] = greater(lesser(sums[lane] / present[lane], max[lane]), min[lane]);
    }
    for (row, weight) in rows {
        for (lane, &cell) in row[start..start + N].iter().enumerate() {
            let gap = cell - means[lane];
            squares[lane] += greater(weight * gap * gap, 0.0);
        }
    }
    for lane in 0..N {
        totals[start + lane].merge(Moments {
            weight: present[lane],
            mean: means[lane],
            squares: squares[lane],
            min: min[lane],
            max: max[lane],
        });
    }
    N
}

/// `held` if `next` is NaN. One instruction, which `f64::min` is not.
#[inline(always)]
fn lesser(next: f64, held: f64) -> f64 {
    if next < held { next } else { held }
}

/// `held` if `next` is NaN.
#[inline(always)]
fn greater(next: f64, held: f64) -> f64 {
    if next > held { next } else { held }
}

/// A divisor that leaves a column without spread as it is.
pub(super) fn spread_or_one(spread: f64) -> f64 {
    if spread == 0.0 { 1.0 } else { spread }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::Array2;
    use rand::Rng;

    use super::*;
    use crate::data::{Rows, Targets, seeded};

    #[test]
    fn blocks_agree_with_plain_sums() {
        let mut random = seeded(0);
        let cells = Array2::from_shape_fn((1500, 11), |(row, column)| match column {
            _ if random.gen_bool(0.1) || (column == 2 && row < 600) => f64::NAN,
            3 => 0.1,
            _ => 1e4 + random.gen_range(0.0..1.0),
        });
        let weights: Vec<f64> = (0..1500).map(|row| f64::from(row % 4) * 0.3).collect();
        let (rows, targets) = (Rows::new(cells.view()), Targets::Values(vec![0.0; 1500]));
        let data = TrainingSet::new(rows, targets, weights.clone(), Vec::new()).unwrap();
        simd::on_every_level(|| {
            let found = Moments::of_columns(&data, Missing::Allowed).unwrap();
            assert_eq!((found[3].mean, found[3].squares), (0.1, 0.0));
            for column in (0..11).filter(|&column| column != 3) {
                let pairs = cells.column(column).into_iter().zip(&weights);
                let pairs = pairs.filter(|(cell, weight)| !cell.is_nan() && **weight > 0.0);
                let total: f64 = pairs.clone().map(|(_, weight)| weight).sum();
                let mean = pairs.clone().map(|(x, weight)| x * weight).sum::<f64>() / total;
                let squares: f64 = pairs.clone().map(|(x, w)| w * (x - mean).powi(2)).sum();
                let values = pairs.map(|(&cell, _)| cell);
                let found = found[column];
                assert_relative_eq!(found.mean, mean, max_relative = 1e-12);
                assert_relative_eq!(found.squares, squares, max_relative = 1e-9);
                assert_eq!(Some(found.min), values.clone().reduce(f64::min));
                assert_eq!(Some(found.max), values.reduce(f64::max));
            }
        });
    }
}
