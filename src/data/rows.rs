//! A matrix of either float type, in any layout, read as `f64`.

use std::any::TypeId;

use std::ops::Range;

use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, ArrayView2, ArrayViewMut2, Axis, CowArray, Data, Ix2, s};

use super::Block;
use crate::memory::{fill_rows, task_rows};
use crate::parallel::Threads;
use crate::simd::dispatch;
use crate::{Error, Result, simd};

/// Whether a model can take NaN as a missing value. No model takes infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// NaN is a missing value.
    Allowed,
    /// NaN is an error.
    Refused,
}

/// Borrowed rows whose float type has been erased.
#[derive(Clone, Debug)]
pub struct Rows<'a> {
    cells: Cells<'a>,
    /// The columns' names, if the rows came with any.
    pub(super) names: &'a [String],
}

#[derive(Clone, Debug)]
enum Cells<'a> {
    Single(CowArray<'a, f32, Ix2>),
    Double(CowArray<'a, f64, Ix2>),
}

/// Evaluates `$body` with `$cells` bound to the matrix, of whichever float type.
macro_rules! with_cells {
    ($rows:expr, $cells:ident => $body:expr) => {
        match &$rows.cells {
            Cells::Single($cells) => $body,
            Cells::Double($cells) => $body,
        }
    };
}

impl<'a> Rows<'a> {
    /// Borrows a view, without copying it.
    pub fn new<F: Float>(view: ArrayView2<'a, F>) -> Self {
        let cells = match (same_type(view), same_type(view)) {
            (Some(single), _) => Cells::Single(single.into()),
            (_, Some(double)) => Cells::Double(double.into()),
            _ => Cells::Double(view.mapv(to_f64).into()),
        };
        Self { cells, names: &[] }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        with_cells!(self, cells => cells.nrows())
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        with_cells!(self, cells => cells.ncols())
    }

    /// The same rows, borrowed again.
    pub fn view(&self) -> Rows<'_> {
        with_cells!(self, cells => Rows::new(cells.view()))
    }

    /// The rows as `f64` in standard layout, copied only if they are not that already.
    pub fn to_standard(&self) -> CowArray<'_, f64, Ix2> {
        if let Some(cells) = self.lent() {
            return ArrayView2::from_shape((self.nrows(), self.ncols()), cells)
                .expect("rows are whole")
                .into();
        }
        let (height, width) = (self.nrows(), self.ncols());
        let threads = Threads::for_nanoseconds(height * width / 2);
        let copy = fill_rows((height, width), threads, |first, to| {
            self.copy_rows(first, to)
        });
        Array2::from_shape_vec((height, width), copy)
            .expect("rows are whole")
            .into()
    }

    /// Fills `to` with whole rows, from `first` on.
    fn copy_rows(&self, first: usize, to: &mut [f64]) {
        let shape = (to.len() / self.ncols().max(1), self.ncols());
        self.copy_to(
            first,
            0,
            ArrayViewMut2::from_shape(shape, to).expect("rows are whole"),
        );
    }

    /// The cells, if they are `f64` in standard layout.
    fn lent(&self) -> Option<&[f64]> {
        match &self.cells {
            Cells::Double(cells) => cells.as_slice(),
            Cells::Single(_) => None,
        }
    }

    /// A copy of the listed rows, in standard layout.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Array2<f64> {
        let mut copy = Array2::zeros((rows.len(), self.ncols()));
        with_cells!(self, cells => {
            for (mut to, &row) in copy.rows_mut().into_iter().zip(rows) {
                to.zip_mut_with(&cells.row(row), |to, &from| *to = to_f64(from));
            }
        });
        copy
    }

    /// Copies the rectangle of cells that starts at `(row, column)` and has the shape of `to`.
    pub(crate) fn copy_to(&self, row: usize, column: usize, mut to: ArrayViewMut2<'_, f64>) {
        let area = s![row..row + to.nrows(), column..column + to.ncols()];
        with_cells!(self, cells => {
            let from = cells.slice(area);
            match (from.as_slice(), to.as_slice_mut()) {
                (Some(from), Some(to)) => convert(from, to),
                _ => to.zip_mut_with(&from, |to, &from| *to = to_f64(from)),
            }
        });
    }

    /// Copies the `listed` columns to `columns`, one after another. Row `i` goes to `positions[i]` of
    /// each.
    pub(crate) fn scatter_columns(&self, listed: &[usize], positions: &[u32], columns: &mut [f64]) {
        const TILE_ROWS: usize = 128;
        with_cells!(self, cells => {
            let tiles = cells.axis_chunks_iter(Axis(0), TILE_ROWS);
            for (tile, positions) in tiles.zip(positions.chunks(TILE_ROWS)) {
                for (to, &column) in columns.chunks_exact_mut(cells.nrows()).zip(listed) {
                    let from = tile.column(column);
                    for (row, &position) in positions.iter().enumerate() {
                        to[position as usize] = to_f64(from[row]);
                    }
                }
            }
        });
    }

    /// A run of rows as a checked [`Block`]. `buffer` is used unless they can be lent as they are.
    pub fn block<'b>(
        &'b self,
        rows: Range<usize>,
        missing: Missing,
        buffer: &'b mut Vec<f64>,
    ) -> Result<Block<'b>> {
        let width = self.ncols();
        let cells = match self.lent() {
            Some(cells) => &cells[rows.start * width..rows.end * width],
            None => {
                buffer.resize(rows.len() * width, 0.0);
                self.copy_rows(rows.start, buffer);
                buffer
            }
        };
        let mut block = Block::new(cells, width);
        block.first_row = rows.start;
        let refused =
            |value: &f64| value.is_infinite() || (value.is_nan() && missing == Missing::Refused);
        match block
            .has_missing()
            .then(|| cells.iter().position(refused))
            .flatten()
        {
            None => Ok(block),
            Some(cell) => Err(Error::InvalidValue {
                row: rows.start + cell / width,
                column: cell % width,
                value: cells[cell],
                expected: match missing {
                    Missing::Allowed => "a finite number, or NaN for a missing value",
                    Missing::Refused => "a finite number (this model takes no missing values)",
                },
            }),
        }
    }

    /// Names the first cell that is infinite, or NaN where that is refused.
    pub fn check(&self, missing: Missing) -> Result<()> {
        let (height, width) = (self.nrows(), self.ncols());
        let step = task_rows(width);
        let check = |buffer: &mut Vec<f64>, start: usize| {
            self.block(start..height.min(start + step), missing, buffer)
                .map(drop)
        };
        Threads::for_nanoseconds(height * width / 4)
            .map_with((0..height).step_by(step), Vec::new, check)
            .into_iter()
            .collect()
    }
}

impl From<Array2<f64>> for Rows<'_> {
    fn from(cells: Array2<f64>) -> Self {
        Self {
            cells: Cells::Double(cells.into()),
            names: &[],
        }
    }
}

/// The view, if `F` is `G`.
fn same_type<F: 'static, G: 'static>(view: ArrayView2<'_, F>) -> Option<ArrayView2<'_, G>> {
    // SAFETY: the types are one and the same, and the signature keeps the borrow's lifetime.
    (TypeId::of::<F>() == TypeId::of::<G>())
        .then(|| unsafe { view.raw_view().cast::<G>().deref_into_view() })
}

#[inline]
pub(crate) fn to_f64<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

#[inline]
pub(crate) fn from_f64<F: Float>(value: f64) -> F {
    F::from_f64(value).unwrap_or_else(F::nan)
}

/// Copies cells to another float type, or to the same.
pub(crate) fn convert<F: Float, G: Float>(from: &[F], to: &mut [G]) {
    dispatch!(simd::level(), _ => {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = from_f64(to_f64(from));
        }
    });
}

/// Anything that holds rows to predict: an array, a view or a dataset.
pub trait AsRows {
    /// The type of a cell.
    type Float: Float;

    /// Borrows the rows.
    fn as_rows(&self) -> Rows<'_>;
}

impl<F: Float, D: Data<Elem = F>> AsRows for ArrayBase<D, Ix2> {
    type Float = F;

    fn as_rows(&self) -> Rows<'_> {
        Rows::new(self.view())
    }
}

impl<F: Float, D: Data<Elem = F>, T> AsRows for DatasetBase<ArrayBase<D, Ix2>, T> {
    type Float = F;

    fn as_rows(&self) -> Rows<'_> {
        Rows {
            names: self.feature_names(),
            ..self.records.as_rows()
        }
    }
}
