//! The distinct rows of an index. Searching these keeps many copies of a row from costing anything.

use std::hint::black_box;

use crate::parallel::Threads;

/// Rows that one task takes in the parallel passes.
const TASK_ROWS: usize = 1024;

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

    /// For each row, the first one with the same bits.
    fn first_copies(&self) -> Vec<u32> {
        let count = self.rows.len();
        let hashes = self.threads().map((0..count).step_by(TASK_ROWS), |start| {
            (start..count.min(start + TASK_ROWS))
                .map(|row| hash(self.row(row as u32)))
                .collect::<Vec<_>>()
        });
        // A slot holds half a hash and its row plus one, so that zero means empty.
        let mut slots = vec![0u64; (count + count / 2 + 1).next_power_of_two()];
        let mask = slots.len() - 1;
        let mut first_copies = Vec::with_capacity(count);
        for hashes in hashes.iter().flat_map(|hashes| hashes.chunks(64)) {
            // Reading a batch of slots ahead lets their cache misses overlap.
            black_box(
                hashes
                    .iter()
                    .fold(0, |all, &hash| all | slots[hash as usize & mask]),
            );
            for &hash in hashes {
                let row = first_copies.len() as u32;
                let mut slot = hash as usize & mask;
                first_copies.push(loop {
                    if slots[slot] == 0 {
                        slots[slot] = hash >> 32 << 32 | u64::from(row + 1);
                        break row;
                    }
                    let earlier = slots[slot] as u32 - 1;
                    if slots[slot] >> 32 == hash >> 32
                        && same_bits(self.row(earlier), self.row(row))
                    {
                        break earlier;
                    }
                    slot = (slot + 1) & mask;
                });
            }
        }
        first_copies
    }
}

fn same_bits(a: &[f64], b: &[f64]) -> bool {
    let differences = a.iter().zip(b).map(|(a, b)| a.to_bits() ^ b.to_bits());
    differences.fold(0, |all, bits| all | bits) == 0
}

fn hash(row: &[f64]) -> u64 {
    let mix = |a: u64, b: u64| {
        let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
        product as u64 ^ (product >> 64) as u64
    };
    let (pairs, rest) = row.as_chunks();
    let state = rest.first().map_or(0, |cell| mix(cell.to_bits(), 0));
    let absorb = |state, [a, b]: &[f64; 2]| mix(a.to_bits(), b.to_bits() ^ state);
    mix(pairs.iter().fold(state, absorb), 0)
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
        let first_copies = selection.first_copies();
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
        let mut cells = vec![0.0; order.len() * width];
        let tasks = cells.chunks_mut(TASK_ROWS * width);
        selection
            .threads()
            .map(tasks.zip(order.chunks(TASK_ROWS)), |(cells, order)| {
                for (to, &row) in cells.chunks_exact_mut(width).zip(order) {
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
