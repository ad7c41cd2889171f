//! The distinct rows of a dataset, and the distances between them.

use std::cmp::Ordering;

use fearless_simd::{f64x8, prelude::*};

use crate::Result;
use crate::data::{Missing, TrainingSet};

pub(super) const LANES: usize = 8;
/// The targets that meet a batch of queries at once: with AVX2, enough to hide all latency.
pub(super) const TILE: usize = 4;
/// The batches of queries that share one pass over the targets.
pub(super) const BATCHES: usize = 4;
pub(super) const TASK_QUERIES: usize = BATCHES * LANES;

pub(super) type Lanes = [f64; LANES];

/// Distinct rows in sorted order, so that nothing depends on the order in which they came.
pub(super) struct Points {
    cells: Vec<f64>,
    width: usize,
    /// The power of two that the cells were divided by, which keeps their squares in range.
    pub unit: f64,
}

impl Points {
    /// The points, without constant columns, and the point of each row.
    pub fn of(data: &TrainingSet<'_>) -> Result<(Self, Vec<u32>)> {
        data.rows().check(Missing::Refused)?;
        let standard = data.rows().to_standard();
        let all = standard.as_slice().expect("the layout is standard");
        let rows: Vec<&[f64]> = all.chunks_exact(standard.ncols()).collect();
        let mut columns: Vec<usize> = (0..standard.ncols())
            .filter(|&column| rows.iter().any(|row| row[column] != rows[0][column]))
            .collect();
        if columns.is_empty() {
            columns.push(0);
        }

        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_unstable_by(|&a, &b| rows[a].partial_cmp(rows[b]).unwrap_or(Ordering::Equal));
        let mut cells = Vec::with_capacity(rows.len() * columns.len());
        let mut point_of_row = vec![0; rows.len()];
        for (point, copies) in order.chunk_by(|&a, &b| rows[a] == rows[b]).enumerate() {
            cells.extend(columns.iter().map(|&column| rows[copies[0]][column]));
            copies
                .iter()
                .for_each(|&row| point_of_row[row] = point as u32);
        }

        let largest = cells
            .iter()
            .fold(f64::MIN_POSITIVE, |most, cell| most.max(cell.abs()));
        let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        cells.iter_mut().for_each(|cell| *cell /= unit);
        Ok((
            Self {
                cells,
                width: columns.len(),
                unit,
            },
            point_of_row,
        ))
    }

    pub fn count(&self) -> usize {
        self.cells.len() / self.width
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn get(&self, point: u32) -> &[f64] {
        &self.cells[point as usize * self.width..][..self.width]
    }

    /// Moves a point a `share` of the way toward another.
    pub fn pull(&mut self, point: u32, toward: u32, share: f64) {
        let (to, from) = (point as usize * self.width, toward as usize * self.width);
        for column in 0..self.width {
            self.cells[to + column] +=
                share * (self.cells[from + column] - self.cells[to + column]);
        }
    }

    pub fn squared_distance(&self, a: u32, b: u32) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (
            self.get(a).as_chunks::<LANES>(),
            self.get(b).as_chunks::<LANES>(),
        );
        let mut sums = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane] += (a[lane] - b[lane]).powi(2);
            }
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2));
        rest.chain(sums).sum()
    }

    /// The points in batches, one to a lane, with [`width`](Self::width) items for each batch.
    pub fn batches(&self, points: &[u32]) -> Vec<Lanes> {
        let mut batches = vec![[0.0; LANES]; points.len().div_ceil(LANES) * self.width];
        for (place, &point) in points.iter().enumerate() {
            for (column, &cell) in batches[place / LANES * self.width..]
                .iter_mut()
                .zip(self.get(point))
            {
                column[place % LANES] = cell;
            }
        }
        batches
    }

    /// The cells of up to a tile of points. A short tile repeats its last point.
    #[inline(always)]
    pub fn tile(&self, points: &[u32]) -> [&[f64]; TILE] {
        let mut tile = [&[][..]; TILE];
        for (place, cells) in tile.iter_mut().enumerate() {
            *cells = self.get(points[place.min(points.len() - 1)]);
        }
        tile
    }
}

/// For each point of a tile, its squared distances from a batch.
#[inline(always)]
pub(super) fn squared_distances<S: Simd>(
    simd: S,
    batch: &[Lanes],
    [a, b, c, d]: [&[f64]; TILE],
) -> [f64x8<S>; TILE] {
    let mut sums = [f64x8::splat(simd, 0.0); TILE];
    for ((((column, &a), &b), &c), &d) in batch.iter().zip(a).zip(b).zip(c).zip(d) {
        let column = f64x8::load_array(simd, *column);
        // One point at a time: all four differences at once would not fit in AVX2's registers.
        for (sum, cell) in sums.iter_mut().zip([a, b, c, d]) {
            let gap = column - cell;
            *sum = gap.mul_add(gap, *sum);
        }
    }
    sums
}

/// Random rows, for the tests of the kernels.
#[cfg(test)]
pub(super) fn random_dataset(rows: usize, columns: usize) -> linfa::Dataset<f64, (), ndarray::Ix1> {
    use rand::Rng;
    let mut random = crate::data::seeded(2);
    let records = ndarray::Array2::from_shape_fn((rows, columns), |_| random.gen_range(-1.0..1.0));
    linfa::DatasetBase::from(records)
        .with_weights((0..rows).map(|_| random.gen_range(1.0..3.0)).collect())
}
