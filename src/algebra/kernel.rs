//! The vector kernels: sums of products and quadratic forms, both on one tile.

use fearless_simd::{f64x8, prelude::*};

use super::triangle::{Triangle, add_scaled};
use crate::simd::{self, dispatch};

const LANES: usize = 8;
/// The vectors that a tile accumulates: with AVX2, enough to hide the latency of a multiply-add.
const GROUP: usize = 4;

/// The rows of a [`Panel`] that suit the cache.
pub(crate) const PANEL_ROWS: usize = 128;

pub(crate) type Lanes = [f64; LANES];

/// For each place of the group, the sum over all steps of that place's factor times the vector.
#[inline(always)]
fn tile<'a, S: Simd>(
    simd: S,
    factors: impl Iterator<Item = &'a [f64; GROUP]>,
    vectors: &[Lanes],
) -> [f64x8<S>; GROUP] {
    let mut sums = [f64x8::splat(simd, 0.0); GROUP];
    for (factors, vector) in factors.zip(vectors) {
        let vector = f64x8::load_array(simd, *vector);
        for place in 0..GROUP {
            sums[place] = vector.mul_add(factors[place], sums[place]);
        }
    }
    sums
}

/// Eight cells from `start` on. Those past the end of a row are padding that nobody reads.
#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[f64], start: usize) -> f64x8<S> {
    let cells = &cells[start..];
    let lanes = match cells.first_chunk() {
        Some(lanes) => *lanes,
        None => {
            let mut lanes = [0.0; LANES];
            lanes[..cells.len()].copy_from_slice(cells);
            lanes
        }
    };
    f64x8::load_array(simd, lanes)
}

/// Some rows of a matrix, and their weights.
pub(crate) struct Panel<'a> {
    pub cells: &'a [f64],
    pub rows: &'a [usize],
    pub weights: &'a [f64],
    pub total_weight: f64,
}

/// Adds a panel to a group of weight `held`, updating its `mean` and `scatter`.
///
/// The rows are centred on their own mean, and one more row stands for the gap between the two
/// means. A constant column comes out with exactly no scatter.
pub(crate) fn accumulate(
    panel: &Panel<'_>,
    held: f64,
    mean: &mut [f64],
    scatter: &mut Triangle,
    strips: &mut Vec<Lanes>,
) {
    let &Panel {
        cells,
        rows,
        weights,
        total_weight,
    } = panel;
    let (width, height) = (mean.len(), rows.len() + 1);
    let length = width.div_ceil(LANES) * height;
    strips.resize(strips.len().max(length), [0.0; LANES]);
    let strips = &mut strips[..length];
    let share = total_weight / (held + total_weight);
    let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
    dispatch!(simd::level(), simd => {
        for (index, strip) in strips.chunks_exact_mut(height).enumerate() {
            let start = index * LANES;
            let origin = load(simd, cells, rows[0] * width + start);
            let mut sum = f64x8::splat(simd, 0.0);
            for ((to, &row), &weight) in strip.iter_mut().zip(rows).zip(weights) {
                let offset = load(simd, cells, row * width + start) - origin;
                sum = offset.mul_add(weight, sum);
                offset.store_array(to);
            }
            let centre = sum / total_weight;
            for (to, &root) in strip.iter_mut().zip(&roots) {
                ((f64x8::load_array(simd, *to) - centre) * root).store_array(to);
            }
            let gap = origin - load(simd, mean, start) + centre;
            (gap * (held * share).sqrt()).store_array(&mut strip[height - 1]);
            add_lanes(simd, &mut mean[start..], gap * share);
        }
        add_products(simd, strips, height, scatter);
    });
}

/// Adds XᵀX to `scatter`, where X is held as strips of eight columns and `height` rows.
#[inline(always)]
fn add_products<S: Simd>(simd: S, strips: &[Lanes], height: usize, scatter: &mut Triangle) {
    for (band, factors) in strips.chunks_exact(height).enumerate() {
        for (index, strip) in strips.chunks_exact(height).take(band + 1).enumerate() {
            for half in 0..LANES / GROUP {
                let top = band * LANES + half * GROUP;
                if top < scatter.size() {
                    let factors = factors.iter().map(|lanes| &lanes.as_chunks().0[half]);
                    for (row, sum) in (top..scatter.size()).zip(tile(simd, factors, strip)) {
                        add_lanes(simd, &mut scatter.row_mut(row)[index * LANES..], sum);
                    }
                }
            }
        }
    }
}

/// Adds as many lanes as fit to the start of `cells`.
#[inline(always)]
fn add_lanes<S: Simd>(simd: S, cells: &mut [f64], lanes: f64x8<S>) {
    match cells.first_chunk_mut() {
        Some(cells) => (f64x8::load_array(simd, *cells) + lanes).store_array(cells),
        None => add_scaled(cells, 1.0, lanes.as_slice()),
    }
}

/// Interleaves rows in groups, padding the last group and short rows with zeros.
fn pack(rows: &[&[f64]]) -> Vec<[f64; GROUP]> {
    let mut packed = Vec::new();
    for group in rows.chunks(GROUP) {
        let start = packed.len();
        packed.resize(start + group[group.len() - 1].len(), [0.0; GROUP]);
        for (place, row) in group.iter().enumerate() {
            for (to, &cell) in packed[start..].iter_mut().zip(*row) {
                to[place] = cell;
            }
        }
    }
    packed
}

/// Rows in batches of eight, one to a lane, so that no row's result depends on another's.
pub(crate) struct Batches {
    columns: Vec<Lanes>,
    width: usize,
}

impl Batches {
    pub fn new(cells: &[f64], width: usize) -> Self {
        let mut columns = vec![[0.0; LANES]; cells.len().div_ceil(width * LANES) * width];
        for (batch, rows) in columns
            .chunks_exact_mut(width)
            .zip(cells.chunks(width * LANES))
        {
            for (lane, row) in (0..LANES).zip(rows.chunks_exact(width)) {
                for (column, &cell) in batch.iter_mut().zip(row) {
                    column[lane] = cell;
                }
            }
        }
        Self { columns, width }
    }

    /// Writes batch `index`, less `centre`, to `centred`.
    #[inline(always)]
    fn centre<S: Simd>(&self, simd: S, index: usize, centre: &[f64], centred: &mut [Lanes]) {
        let batch = &self.columns[index * self.width..][..self.width];
        for ((to, column), &centre) in centred.iter_mut().zip(batch).zip(centre) {
            (f64x8::load_array(simd, *column) - centre).store_array(to);
        }
    }
}

/// Writes the lanes down one column of a batch of rows.
#[inline(always)]
fn write_column<S: Simd>(lanes: f64x8<S>, rows: &mut [f64], column: usize, width: usize) {
    for (lane, value) in lanes.to_array().into_iter().enumerate() {
        if let Some(to) = rows.get_mut(lane * width + column) {
            *to = value;
        }
    }
}

/// The squared Mahalanobis distance |W (x − centre)|², for a triangular W.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Metric(Vec<[f64; GROUP]>);

impl Metric {
    pub fn new(whitening: &Triangle) -> Self {
        let rows: Vec<_> = (0..whitening.size())
            .map(|row| whitening.row(row))
            .collect();
        Self(pack(&rows))
    }

    /// Writes each row's squared distance from `centre` to one `column` of `out`.
    pub fn distances(
        &self,
        rows: &Batches,
        centre: &[f64],
        out: &mut [f64],
        column: usize,
        out_width: usize,
    ) {
        // This many batches share each pass over W, which may be too large for the cache.
        const SHARED: usize = 4;
        let width = rows.width;
        let mut centred = vec![[0.0; LANES]; rows.columns.len().min(SHARED * width)];
        dispatch!(simd::level(), simd => {
            for (round, out) in out.chunks_mut(SHARED * LANES * out_width).enumerate() {
                let count = SHARED.min(rows.columns.len() / width - round * SHARED);
                for batch in 0..count {
                    rows.centre(simd, round * SHARED + batch, centre, &mut centred[batch * width..]);
                }
                let mut totals = [f64x8::splat(simd, 0.0); SHARED];
                let (mut rest, mut length) = (&self.0[..], 0);
                while length < width {
                    length = width.min(length + GROUP);
                    for (batch, total) in totals[..count].iter_mut().enumerate() {
                        let [a, b, c, d] = tile(simd, rest[..length].iter(), &centred[batch * width..]);
                        *total += a.mul_add(a, b * b) + c.mul_add(c, d * d);
                    }
                    rest = &rest[length..];
                }
                for (total, out) in totals.into_iter().zip(out.chunks_mut(LANES * out_width)) {
                    write_column(total, out, column, out_width);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::{Array1, Array2, Axis};
    use rand::Rng;

    use super::*;
    use crate::data::seeded;

    #[test]
    fn kernels_agree_with_plain_matrix_products() {
        simd::on_every_level(|| {
            let mut random = seeded(1);
            for width in [1, 3, 4, 8, 9, 21] {
                let rows = Array2::from_shape_fn((45, width), |_| random.gen_range(-1.0..3.0));
                let weights = Array1::from_shape_fn(45, |_| random.gen_range(0.1..2.0));
                let (cells, flat) = (rows.as_slice().unwrap(), weights.as_slice().unwrap());

                let (mut mean, mut scatter) = (vec![0.0; width], Triangle::zeros(width));
                let mut held = 0.0;
                for (rows, weights) in Vec::from_iter(0..45).chunks(11).zip(flat.chunks(11)) {
                    let total_weight = weights.iter().sum();
                    let panel = Panel {
                        cells,
                        rows,
                        weights,
                        total_weight,
                    };
                    accumulate(&panel, held, &mut mean, &mut scatter, &mut Vec::new());
                    held += total_weight;
                }
                let centred = &rows - weights.dot(&rows) / held;
                let weighted = &centred * &weights.view().insert_axis(Axis(1));
                let expected = weighted.t().dot(&centred);
                assert_close(scatter.to_symmetric().iter(), &expected);

                let whitening = scatter.inverse_factor().unwrap();
                let mut dense = whitening.to_symmetric();
                dense.indexed_iter_mut().for_each(|((row, column), cell)| {
                    *cell *= f64::from(column <= row);
                });
                let identity = dense.dot(&expected).dot(&dense.t());
                assert_close(identity.iter(), &Array2::eye(width));

                let whitened = centred.dot(&dense.t());
                let batches = Batches::new(cells, width);
                let mut distances = vec![0.0; 45];
                Metric::new(&whitening).distances(&batches, &mean, &mut distances, 0, 1);
                assert_close(distances.iter(), &whitened.pow2().sum_axis(Axis(1)));
            }
        });
    }

    fn assert_close<'a>(
        found: impl Iterator<Item = &'a f64>,
        expected: impl IntoIterator<Item = &'a f64>,
    ) {
        for (found, expected) in found.zip(expected) {
            assert_relative_eq!(found, expected, epsilon = 1e-11, max_relative = 1e-11);
        }
    }
}
