//! A matrix of either float type, in any layout, read as `f64`.

use std::any::TypeId;
use std::cell::OnceCell;
use std::ops::Range;

use linfa::{DatasetBase, Float};
use ndarray::{Array2, ArrayBase, ArrayView2, ArrayViewMut2, CowArray, Data, Ix2, s};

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
        match &self.cells {
            Cells::Double(cells) => cells.as_standard_layout(),
            Cells::Single(cells) => {
                let mut copy = Array2::zeros(cells.dim());
                copy.zip_mut_with(cells, |to, &from| *to = from.into());
                copy.into()
            }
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
        with_cells!(self, cells => to.zip_mut_with(&cells.slice(area), |to, &from| *to = to_f64(from)));
    }

    /// A run of rows as a checked [`Block`]. `buffer` is used unless they can be lent as they are.
    pub fn block<'b>(
        &'b self,
        rows: Range<usize>,
        missing: Missing,
        buffer: &'b mut Vec<f64>,
    ) -> Result<Block<'b>> {
        let width = self.ncols();
        let lent = match &self.cells {
            Cells::Double(cells) => cells.as_slice(),
            Cells::Single(_) => None,
        };
        let cells = match lent {
            Some(cells) => &cells[rows.start * width..rows.end * width],
            None => {
                buffer.resize(rows.len() * width, 0.0);
                let to = ArrayViewMut2::from_shape((rows.len(), width), &mut buffer[..]);
                self.copy_to(rows.start, 0, to.expect("the buffer was sized to fit"));
                buffer
            }
        };
        let block = Block {
            first_row: rows.start,
            ..Block::new(cells, width)
        };
        let refused =
            |value: &f64| value.is_infinite() || (value.is_nan() && missing == Missing::Refused);
        match block
            .has_missing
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
        let step = (1 << 14) / width.max(1) + 1;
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

/// A few rows of `f64`, one after another, none infinite: what a model scores at a time.
#[derive(Debug)]
pub struct Block<'a> {
    cells: &'a [f64],
    width: usize,
    first_row: usize,
    has_missing: bool,
    columns: OnceCell<Vec<f64>>,
}

impl<'a> Block<'a> {
    /// The columns of a block are padded to a multiple of this many rows.
    pub(crate) const COLUMN_PADDING: usize = 16;

    /// Wraps cells that are known not to be infinite.
    pub(crate) fn new(cells: &'a [f64], width: usize) -> Self {
        let all_finite = dispatch!(simd::level(), _ => {
            cells.iter().fold(true, |finite, cell| finite & cell.is_finite())
        });
        Self {
            cells,
            width,
            first_row: 0,
            has_missing: !all_finite,
            columns: OnceCell::new(),
        }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.width
    }

    /// The position of the first row among those that the block was cut from.
    pub(crate) fn first_row(&self) -> usize {
        self.first_row
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> &'a [f64] {
        self.cells
    }

    /// Each row.
    pub fn rows(&self) -> std::slice::ChunksExact<'a, f64> {
        self.cells.chunks_exact(self.width.max(1))
    }

    /// The block as a matrix.
    pub fn view(&self) -> ArrayView2<'a, f64> {
        ArrayView2::from_shape((self.nrows(), self.width), self.cells).expect("rows are whole")
    }

    /// Whether any cell is NaN.
    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// Every cell, column by column, each column padded with zeros. Transposed on first use.
    pub(crate) fn columns(&self) -> &[f64] {
        self.columns.get_or_init(|| {
            let height = self.nrows().next_multiple_of(Self::COLUMN_PADDING);
            let mut columns = vec![0.0; height * self.width];
            for (index, column) in columns.chunks_exact_mut(height.max(1)).enumerate() {
                for (to, row) in column.iter_mut().zip(self.rows()) {
                    *to = row[index];
                }
            }
            columns
        })
    }
}
