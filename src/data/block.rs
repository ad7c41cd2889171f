//! The few rows that a model scores at a time.

use std::cell::OnceCell;

use ndarray::ArrayView2;

use crate::simd::{self, dispatch};

/// One column's cells in [`Block::GROUP_ROWS`] rows.
pub(crate) type ColumnPiece = [f64; Block::GROUP_ROWS];

/// A few rows of `f64`, one after another, none infinite: what a model scores at a time.
#[derive(Debug)]
pub struct Block<'a> {
    cells: &'a [f64],
    height: usize,
    width: usize,
    pub(super) first_row: usize,
    has_missing: bool,
    groups: OnceCell<Vec<ColumnPiece>>,
}

impl<'a> Block<'a> {
    /// The rows in each of [`groups`](Self::groups).
    pub(crate) const GROUP_ROWS: usize = 16;

    /// Wraps cells that are known not to be infinite.
    pub(crate) fn new(cells: &'a [f64], width: usize) -> Self {
        Self {
            cells,
            height: cells.len().checked_div(width).unwrap_or(0),
            width,
            first_row: 0,
            has_missing: !all_finite(cells),
            groups: OnceCell::new(),
        }
    }

    /// The number of rows.
    #[inline]
    pub fn nrows(&self) -> usize {
        self.height
    }

    /// The number of columns.
    #[inline]
    pub fn ncols(&self) -> usize {
        self.width
    }

    /// The position of the first row among those that the block was cut from.
    pub(crate) fn first_row(&self) -> usize {
        self.first_row
    }

    /// Every cell, row by row.
    #[inline]
    pub fn cells(&self) -> &'a [f64] {
        self.cells
    }

    /// Each row.
    pub fn rows(&self) -> std::slice::ChunksExact<'a, f64> {
        self.cells.chunks_exact(self.width.max(1))
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &'a [f64] {
        &self.cells[row * self.width..][..self.width]
    }

    /// The block as a matrix.
    pub fn view(&self) -> ArrayView2<'a, f64> {
        ArrayView2::from_shape((self.height, self.width), self.cells).expect("rows are whole")
    }

    /// Whether any cell is NaN.
    #[inline]
    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// Group after group of rows, each column by column. The last group repeats its last row.
    /// Transposed on first use.
    pub(crate) fn groups(&self) -> &[ColumnPiece] {
        self.groups.get_or_init(|| {
            let groups = self.height.div_ceil(Self::GROUP_ROWS);
            let mut pieces = vec![[0.0; Block::GROUP_ROWS]; groups * self.width];
            for (group, pieces) in pieces.chunks_exact_mut(self.width).enumerate() {
                // Four rows at a time fill half a cache line.
                for quarter in 0..Self::GROUP_ROWS / 4 {
                    let first = group * Self::GROUP_ROWS + quarter * 4;
                    let row = |offset: usize| self.row((first + offset).min(self.height - 1));
                    let columns = row(0).iter().zip(row(1)).zip(row(2).iter().zip(row(3)));
                    for (piece, ((&a, &b), (&c, &d))) in pieces.iter_mut().zip(columns) {
                        piece.as_chunks_mut().0[quarter] = [a, b, c, d];
                    }
                }
            }
            pieces
        })
    }
}

pub(crate) fn all_finite(cells: &[f64]) -> bool {
    // Unlike a test of each cell, this needs no narrowing of vector masks.
    dispatch!(simd::level(), _ => {
        cells.iter().fold(0, |bits, cell| bits | (cell * 0.0).to_bits()) << 1 == 0
    })
}
