//! Rows of any kind as finite points on one scale, for distances and linear models.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::data::Categories;

/// The most axes for one categorical column. Its rarest levels share the last.
const MOST_LEVELS: usize = 32;

/// Standard scores stop here, so that their squares stay finite.
const FARTHEST: f64 = 1e9;

/// Gives numbers their standard scores, and levels and gaps an indicator each.
///
/// A last axis counts what the fitted rows never showed: a new level, a gap in a full column, or
/// a second value in a constant one.
#[derive(Clone, Debug)]
pub(super) struct Embedding {
    columns: Vec<Column>,
    /// The standard score of something that happens once among the fitted rows.
    surprise: f64,
}

#[derive(Clone, Debug)]
enum Column {
    Numbers {
        /// The largest magnitude, in units of which nothing overflows.
        unit: f64,
        mean: f64,
        deviation: f64,
        has_missing: bool,
    },
    /// The axis of each value, by its [`key`].
    Levels(BTreeMap<u64, usize>),
}

fn key(cell: f64) -> u64 {
    if cell.is_nan() { f64::NAN } else { cell + 0.0 }.to_bits()
}

impl Column {
    fn new(cells: ArrayView1<'_, f64>, categorical: bool) -> Self {
        let present: Vec<f64> = cells.iter().copied().filter(|it| !it.is_nan()).collect();
        if categorical || present.iter().all(|&cell| cell == present[0]) {
            return Self::levels(cells);
        }
        let unit = present.iter().fold(0.0, |most, cell| cell.abs().max(most));
        let scaled = || present.iter().map(|cell| cell / unit);
        let mean = scaled().sum::<f64>() / present.len() as f64;
        let squares: f64 = scaled().map(|cell| (cell - mean).powi(2)).sum();
        Self::Numbers {
            unit,
            mean,
            deviation: (squares / present.len() as f64).sqrt(),
            has_missing: present.len() < cells.len(),
        }
    }

    fn levels(cells: ArrayView1<'_, f64>) -> Self {
        let mut counts = BTreeMap::new();
        for &cell in cells {
            *counts.entry(key(cell)).or_insert(0_usize) += 1;
        }
        let mut levels: Vec<_> = counts.into_iter().collect();
        levels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let axis = |(place, (level, _)): (usize, (u64, usize))| (level, place.min(MOST_LEVELS - 1));
        Self::Levels(levels.into_iter().enumerate().map(axis).collect())
    }

    fn width(&self) -> usize {
        match self {
            Self::Numbers { has_missing, .. } => 1 + usize::from(*has_missing),
            Self::Levels(axes) => axes.len().min(MOST_LEVELS),
        }
    }

    /// The one axis of this column that a cell is not zero on, and its place there.
    fn locate(&self, cell: f64) -> Option<(usize, f64)> {
        match self {
            Self::Levels(axes) => Some((*axes.get(&key(cell))?, 1.0)),
            Self::Numbers { has_missing, .. } if cell.is_nan() => has_missing.then_some((1, 1.0)),
            Self::Numbers {
                unit,
                mean,
                deviation,
                ..
            } => Some((
                0,
                ((cell / unit - mean) / deviation).clamp(-FARTHEST, FARTHEST),
            )),
        }
    }
}

impl Embedding {
    pub(super) fn new(rows: ArrayView2<'_, f64>, categorical: &Categories) -> Self {
        let column = |index| Column::new(rows.column(index), categorical.contains(index));
        Self {
            columns: (0..rows.ncols()).map(column).collect(),
            surprise: (rows.nrows() as f64).sqrt(),
        }
    }

    /// The points of `rows`, in standard layout.
    pub(super) fn apply(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        let last: usize = self.columns.iter().map(Column::width).sum();
        let mut points = Array2::zeros((rows.nrows(), last + 1));
        for (mut point, row) in points.rows_mut().into_iter().zip(rows.rows()) {
            let mut first = 0;
            for (column, &cell) in self.columns.iter().zip(row) {
                match column.locate(cell) {
                    Some((axis, place)) => point[first + axis] = place,
                    None => point[last] += self.surprise,
                }
                first += column.width();
            }
        }
        points
    }
}
