//! The distinct rows of an index. Searching these keeps many copies of a row from costing anything.

use crate::data::first_copies;
use crate::memory::fill_rows;
use crate::parallel::Threads;

/// The rows to index: those of a row-major matrix that `rows` lists. Its cells are finite.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub(super) cells: &'a [f64],
    pub(super) width: usize,
    pub(super) rows: &'a [u32],
}

impl<'a> Selection<'a> {
    #[inline(always)]
    pub(super) fn row(&self, position: u32) -> &'a [f64] {
        &self.cells[self.rows[position as usize] as usize * self.width..][..self.width]
    }

    pub(super) fn threads(&self) -> Threads {
        Threads::for_nanoseconds(self.rows.len() * (self.width + 20) / 2)
    }
}

/// Distinct rows, each with the rows that equal it.
#[derive(Debug)]
pub(super) struct Points {
    cells: Vec<f64>,
    width: usize,
    /// Point `i` stands for `rows[starts[i]..starts[i + 1]]`, which rise.
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Points {
    /// Merges equal rows. `arrange` puts the first row of each kind in the order to store them in.
    pub(super) fn new<T>(
        selection: Selection<'_>,
        arrange: impl FnOnce(&mut [u32]) -> T,
    ) -> (Self, T) {
        let first_copies = first_copies(
            selection.rows.len(),
            |row| selection.row(row),
            selection.threads(),
        );
        let mut cursors = vec![0u32; first_copies.len()];
        for &first in &first_copies {
            cursors[first as usize] += 1;
        }
        let mut order: Vec<u32> = (0..cursors.len() as u32)
            .filter(|&row| cursors[row as usize] > 0)
            .collect();
        let arranged = arrange(&mut order);

        let mut starts = Vec::with_capacity(order.len() + 1);
        let mut start = 0;
        for &first in &order {
            starts.push(start);
            start += std::mem::replace(&mut cursors[first as usize], start);
        }
        starts.push(start);
        let mut rows = vec![0; first_copies.len()];
        for (&first, row) in first_copies.iter().zip(0..) {
            rows[cursors[first as usize] as usize] = row;
            cursors[first as usize] += 1;
        }

        let width = selection.width;
        let cells = fill_rows((order.len(), width), selection.threads(), |first, cells| {
            for (to, &row) in cells.chunks_exact_mut(width).zip(&order[first..]) {
                to.copy_from_slice(selection.row(row));
            }
        });
        let points = Self {
            cells,
            width,
            starts,
            rows,
        };
        (points, arranged)
    }

    /// The number of distinct rows.
    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of rows, copies included.
    pub(super) fn nrows(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Every point's cells, one point after another.
    pub(super) fn cells(&self) -> &[f64] {
        &self.cells
    }

    #[inline(always)]
    pub(super) fn point(&self, point: usize) -> &[f64] {
        &self.cells[point * self.width..][..self.width]
    }

    /// The rows that a point stands for, rising.
    #[inline(always)]
    pub(super) fn rows_of(&self, point: usize) -> &[u32] {
        &self.rows[self.starts[point] as usize..self.starts[point + 1] as usize]
    }

    /// The point that stands for each row.
    pub(super) fn point_of_each_row(&self) -> Vec<u32> {
        let mut points = vec![0; self.nrows()];
        for point in 0..self.len() {
            for &row in self.rows_of(point) {
                points[row as usize] = point as u32;
            }
        }
        points
    }

    /// The cells of every row, as they were given.
    pub(super) fn to_rows(&self) -> Vec<f64> {
        let points = self.point_of_each_row().into_iter();
        let rows = points.flat_map(|point| self.point(point as usize));
        rows.copied().collect()
    }
}
