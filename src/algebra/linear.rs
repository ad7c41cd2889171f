//! A linear map of rows.

use fearless_simd::{f64x4, prelude::*};

use crate::simd::{self, dispatch};

/// The outputs that one vector holds.
const LANES: usize = 4;
/// Rows that are mapped together: enough to hide the latency of a multiply-add.
const ABREAST: usize = 8;

/// The map from x to A (x − centre) + b. No row's result depends on another's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LinearMap {
    /// For each vector of outputs, its factors in each column.
    factors: Vec<[f64; LANES]>,
    intercepts: Vec<[f64; LANES]>,
    /// The centre, repeated if it is short, so that one vector loop serves several rows.
    centres: Vec<f64>,
    width: usize,
    outputs: usize,
}

impl LinearMap {
    /// Takes the rows of A, one after another, of which there is at least one. b is zero.
    pub fn new(matrix: &[f64], centre: &[f64]) -> Self {
        let (width, outputs) = (centre.len(), matrix.len() / centre.len());
        let mut factors = vec![[0.0; LANES]; outputs.div_ceil(LANES) * width];
        for (output, row) in matrix.chunks_exact(width).enumerate() {
            for (lanes, &factor) in factors[output / LANES * width..].iter_mut().zip(row) {
                lanes[output % LANES] = factor;
            }
        }
        Self {
            factors,
            intercepts: vec![[0.0; LANES]; outputs.div_ceil(LANES)],
            centres: centre.repeat(if width < 64 { ABREAST } else { 1 }),
            width,
            outputs,
        }
    }

    /// Sets b.
    pub fn plus(mut self, intercepts: &[f64]) -> Self {
        self.intercepts.as_flattened_mut()[..self.outputs].copy_from_slice(intercepts);
        self
    }

    pub fn apply(&self, cells: &[f64], out: &mut [f64]) {
        let (width, outputs) = (self.width, self.outputs);
        let mut centred = vec![0.0; cells.len().min(ABREAST * width)];
        dispatch!(simd::level(), simd => {
            for (index, rows) in cells.chunks(ABREAST * width).enumerate() {
                let out = &mut out[index * ABREAST * outputs..];
                let (centred, run) = (&mut centred[..rows.len()], self.centres.len());
                for (centred, rows) in centred.chunks_mut(run).zip(rows.chunks(run)) {
                    for ((to, cell), centre) in centred.iter_mut().zip(rows).zip(&self.centres) {
                        *to = cell - centre;
                    }
                }
                if rows.len() == ABREAST * width {
                    self.multiply::<_, ABREAST>(simd, centred, out);
                    continue;
                }
                for (row, out) in centred.chunks(width).zip(out.chunks_mut(outputs)) {
                    self.multiply::<_, 1>(simd, row, out);
                }
            }
        });
    }

    /// Writes whole vectors where `out` has room. What spills into later rows is overwritten, as the
    /// rows go forward and a row's vectors backward.
    #[inline(always)]
    #[allow(
        clippy::needless_range_loop,
        reason = "one index runs through several arrays"
    )]
    fn multiply<S: Simd, const ROWS: usize>(&self, simd: S, centred: &[f64], out: &mut [f64]) {
        let width = self.width;
        let mut rows: [&[f64]; ROWS] = [&[]; ROWS];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = &centred[index * width..][..width];
        }
        for (vector, intercepts) in self.intercepts.iter().enumerate().rev() {
            let factors = &self.factors[vector * width..][..width];
            let mut sums = [f64x4::load_array(simd, *intercepts); ROWS];
            for column in 0..width {
                let factors = f64x4::load_array(simd, factors[column]);
                for row in 0..ROWS {
                    sums[row] = factors.mul_add(rows[row][column], sums[row]);
                }
            }
            for row in 0..ROWS {
                let to = &mut out[row * self.outputs + vector * LANES..];
                match to.first_chunk_mut() {
                    Some(to) => sums[row].store_array(to),
                    None => to.copy_from_slice(&sums[row].to_array()[..to.len()]),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};
    use rand::Rng;

    use super::*;
    use crate::data::seeded;

    #[test]
    fn it_agrees_with_a_plain_product_in_a_batch_and_alone() {
        simd::on_every_level(|| {
            let mut random = seeded(1);
            let mut draw = || random.gen_range(-1.0..3.0);
            for (width, outputs) in [(1, 1), (3, 4), (9, 5), (70, 2)] {
                let rows = Array2::from_shape_simple_fn((21, width), &mut draw);
                let matrix = Array2::from_shape_simple_fn((outputs, width), &mut draw);
                let centre = Array1::from_shape_simple_fn(width, &mut draw);
                let intercepts = Array1::from_shape_simple_fn(outputs, &mut draw);
                let map = LinearMap::new(matrix.as_slice().unwrap(), &centre.to_vec())
                    .plus(&intercepts.to_vec());
                let (mut all, mut first) = (vec![0.0; 21 * outputs], vec![0.0; outputs]);
                map.apply(rows.as_slice().unwrap(), &mut all);
                map.apply(&rows.row(0).to_vec(), &mut first);
                assert_eq!(first, all[..outputs]);
                let expected = (rows - centre).dot(&matrix.t()) + intercepts;
                for (found, expected) in all.iter().zip(&expected) {
                    approx::assert_abs_diff_eq!(found, expected, epsilon = 1e-12);
                }
            }
        });
    }
}
