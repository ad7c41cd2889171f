//! Where each row of a sampler's output comes from, and the one routine that makes the rows.

use linfa::Float;
use ndarray::Array2;

use super::pool::Pool;
use crate::Result;
use crate::data::{Targets, TrainingSet, from_f64, to_f64};
use crate::memory::fill_rows;
use crate::parallel::Threads;

/// Where a resampled row came from. Rows are positions in the sampler's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// This row itself.
    Original(usize),
    /// One more copy of this row.
    Copy(usize),
    /// The point `seed + step * (neighbor - seed)`, with the label and weight of `seed`.
    Synthetic {
        /// The row that it grew from.
        seed: usize,
        /// The row that it lies toward.
        neighbor: usize,
        /// How far along it lies, from 0 to 1.
        step: f64,
    },
}

impl Origin {
    /// The input row whose label and weight the row has.
    pub fn row(self) -> usize {
        match self {
            Self::Original(row) | Self::Copy(row) | Self::Synthetic { seed: row, .. } => row,
        }
    }
}

/// A new row. It is a copy if `neighbor` is `seed`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Blend {
    pub(super) seed: u32,
    pub(super) neighbor: u32,
    pub(super) step: f64,
}

impl Blend {
    pub(super) fn copy(row: u32) -> Self {
        Self {
            seed: row,
            neighbor: row,
            step: 0.0,
        }
    }
}

/// A sampler's output: the rows that it keeps, then new ones.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Plan {
    pub(super) kept: Vec<u32>,
    pub(super) new: Vec<Blend>,
    /// Columns that are not interpolated.
    pub(super) categorical: Vec<usize>,
    /// For each new row, its value in each of those columns.
    pub(super) levels: Vec<f64>,
}

impl Plan {
    pub(super) fn keeping(kept: Vec<u32>) -> Self {
        Self {
            kept,
            ..Self::default()
        }
    }

    pub(super) fn keeping_all(pool: &Pool<'_>) -> Self {
        Self::keeping(pool.rows.clone())
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len() + self.new.len()
    }

    /// The input row whose label and weight each output row has.
    pub(super) fn sources(&self) -> impl Iterator<Item = usize> {
        let seeds = self.new.iter().map(|blend| &blend.seed);
        self.kept.iter().chain(seeds).map(|&row| row as usize)
    }

    /// For each output row, the item of its source.
    pub(super) fn inherit<T: Copy>(&self, items: &[T]) -> Vec<T> {
        self.sources().map(|row| items[row]).collect()
    }

    pub(super) fn origins(&self) -> Vec<Origin> {
        let kept = self.kept.iter().map(|&row| Origin::Original(row as usize));
        let new = self.new.iter().map(|blend| {
            let (seed, neighbor) = (blend.seed as usize, blend.neighbor as usize);
            if seed == neighbor {
                Origin::Copy(seed)
            } else {
                Origin::Synthetic {
                    seed,
                    neighbor,
                    step: blend.step,
                }
            }
        });
        kept.chain(new).collect()
    }

    /// The output's cells, row by row, from those of the input.
    pub(super) fn cells<F: Float>(&self, input: &[F], width: usize) -> Vec<F> {
        let threads = Threads::for_nanoseconds(self.len() * width);
        fill_rows((self.len(), width), threads, |first, cells| {
            for (to, row) in cells.chunks_exact_mut(width).zip(first..) {
                self.write_row(row, input, to);
            }
        })
    }

    #[inline]
    fn write_row<F: Float>(&self, row: usize, input: &[F], to: &mut [F]) {
        let width = to.len();
        let cells_of = |row: u32| &input[row as usize * width..][..width];
        let new = row.checked_sub(self.kept.len());
        let blend = new.map_or_else(|| Blend::copy(self.kept[row]), |new| self.new[new]);
        let (seed, neighbor) = (cells_of(blend.seed), cells_of(blend.neighbor));
        match new {
            Some(new) if blend.seed != blend.neighbor => {
                for ((to, &from), &toward) in to.iter_mut().zip(seed).zip(neighbor) {
                    *to = from_f64(between(to_f64(from), to_f64(toward), blend.step));
                }
                let levels = &self.levels[new * self.categorical.len()..];
                for (&column, &level) in self.categorical.iter().zip(levels) {
                    to[column] = from_f64(level);
                }
            }
            _ => to.copy_from_slice(seed),
        }
    }

    pub(super) fn records<F: Float>(&self, input: &[F], width: usize) -> Array2<F> {
        Array2::from_shape_vec((self.len(), width), self.cells(input, width))
            .expect("rows are whole")
    }

    /// The output as a training set, with the given weights.
    pub(super) fn training_set<'a>(
        &self,
        data: &TrainingSet<'_>,
        weights: Vec<f64>,
    ) -> Result<TrainingSet<'a>> {
        let (classes, names) = data.classes()?;
        let input = data.rows().to_standard();
        let cells = input.as_slice().expect("the layout is standard");
        let targets = Targets::Classes {
            indices: self.inherit(classes),
            names: names.to_vec(),
        };
        let rows = self.records(cells, input.ncols()).into();
        TrainingSet::new(rows, targets, weights, data.features().names().to_vec())
    }
}

/// A point of the segment, which neither rounding nor overflow can take beyond its ends.
#[inline]
fn between(from: f64, toward: f64, step: f64) -> f64 {
    let (low, high) = if from < toward {
        (from, toward)
    } else {
        (toward, from)
    };
    let point = from + (step * toward - step * from);
    let point = if point > low { point } else { low };
    if point < high { point } else { high }
}
