//! The map from rows to single precision, and the margins that make it safe to prune by.
//!
//! A row is centred, scaled by a power of two, clamped and rounded. Clamping only shrinks
//! distances, so lower bounds survive it. Let `q` and `p` be a mapped query and point of `d`
//! columns, `D` their true scaled squared distance, and `u = 2^-24`.
//!
//! - Rounding moves `q` by at most `u|q|`, so `|q - p|² <= D + 4u(|q|² + |p|²)`. Summing the norms
//!   and `|p|² - 2q·p` in `f32`, in any order, adds at most `3(d + 1)u(|q|² + |p|²)`. Shrinking
//!   both norms by the share `4(d + 8)u` therefore leaves a value under `D`.
//! - Also `|q - p| <= (1 + u)√D + 2u|q|`, and `(a + b)² <= (1 + t)a² + (1 + 1/t)b²` for any `t`.
//!   That bounds the distance to a box around `p`, whose sum has only a relative error.
//!
//! Underflow loses less than `f32::MIN_POSITIVE` in all, which both limits add.

use super::super::points::Selection;

/// Squares of this, summed over any number of columns, stay finite in `f32`.
const CLAMP: f64 = (1u64 << 40) as f64;
/// The `t` of the bound on boxes.
const BOX_SLACK: f64 = 1.0 / 1024.0;
/// Rows from which the centre and scale are taken. These affect only speed and range.
const SAMPLE_ROWS: usize = 31;

#[derive(Debug)]
pub(super) struct Frame {
    center: Vec<f64>,
    /// A power of two, so that multiplying by it is exact.
    pub(super) scale: f64,
    margin: f64,
}

/// The largest `f32` values at which a query may still gain a neighbour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// For a point's shrunk norm minus twice its product with the query.
    pub(super) point: f32,
    /// For the squared distance to a box.
    pub(super) reach: f32,
}

impl Frame {
    /// Centres and scales by medians, which outliers do not move.
    pub(super) fn around(selection: Selection<'_>, distinct: &[u32]) -> Self {
        let spaced = distinct
            .iter()
            .step_by(distinct.len().div_ceil(SAMPLE_ROWS));
        let sample: Vec<&[f64]> = spaced.map(|&row| selection.row(row)).collect();
        let mut values = Vec::with_capacity(sample.len());
        let mut median = |value: &dyn Fn(&[f64]) -> f64| {
            values.clear();
            values.extend(sample.iter().map(|row| value(row)));
            *values
                .select_nth_unstable_by(sample.len() / 2, f64::total_cmp)
                .1
        };
        let center: Vec<f64> = (0..selection.width)
            .map(|column| median(&|row| row[column]))
            .collect();
        let spread = median(&|row| {
            let gaps = row.iter().zip(&center).map(|(a, b)| (a - b).abs());
            gaps.fold(0.0, f64::max)
        });
        // A lone point has no spread, and lends its size instead.
        let size = center.iter().fold(0.0, |size, cell| cell.abs().max(size));
        let unit = [spread, size].into_iter().find(|&unit| unit > 0.0);
        let exponent = unit.map_or(0.0, f64::log2);
        Self {
            center,
            scale: f64::from_bits(((1023 - exponent.clamp(-1000.0, 1000.0) as i64) as u64) << 52),
            margin: 2.0 * (selection.width + 8) as f64 * f64::from(f32::EPSILON),
        }
    }

    #[inline(always)]
    fn map(&self, cell: f64, center: f64) -> f32 {
        ((cell - center) * self.scale).clamp(-CLAMP, CLAMP) as f32
    }

    #[inline(always)]
    pub(super) fn map_cell(&self, row: &[f64], column: usize) -> f32 {
        self.map(row[column], self.center[column])
    }

    #[inline(always)]
    pub(super) fn map_row(&self, row: &[f64], mapped: &mut [f32]) {
        for ((to, &cell), &center) in mapped.iter_mut().zip(row).zip(&self.center) {
            *to = self.map(cell, center);
        }
    }

    /// A mapped point's squared norm, less the margin.
    #[inline(always)]
    pub(super) fn shrink(&self, norm: f32) -> f32 {
        (f64::from(norm) * (1.0 - self.margin)) as f32
    }

    /// The limits of a query of squared norm `norm` that needs a squared distance up to `worst`.
    #[inline(always)]
    pub(super) fn limits(&self, norm: f32, worst: f64) -> Limits {
        const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;
        let norm = f64::from(norm);
        let worst = worst * (1.0 + self.margin) + f64::from(f32::MIN_POSITIVE);
        let drift = norm * (ROUNDING * ROUNDING * (1.0 + 1.0 / BOX_SLACK));
        // Padding is infinitely far away, and must stay beyond the limits.
        Limits {
            point: ((worst - norm * (1.0 - self.margin)) as f32).min(f32::MAX),
            reach: ((worst * (1.0 + BOX_SLACK) + drift) as f32).min(f32::MAX),
        }
    }
}
