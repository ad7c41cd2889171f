//! The map from rows to single precision, and the margin that makes it safe to prune by.
//!
//! A row is centred, scaled by a power of two, clamped and rounded. Let `a` be the distance between
//! a mapped query `q` and a mapped point, `s` their true scaled distance, and `u = 2^-24`. Rounding
//! moves each by at most `u` times its length, so `|a - s| <= u(2|q| + a)`. Clamping can only make
//! `a` smaller.
//!
//! So a point that is truly no farther than an unclamped one at `a` (or than `s = a`) is mapped
//! within `(1 + 3u)a + 5u|q|`. As `(x + y)² <= (1 + t)x² + (1 + 1/t)y²` for any `t`, the square of
//! that is at most `growth * a² + slack`. The growth also covers the relative error of summing
//! squares, and the slack covers underflow.

use super::super::points::Selection;

/// Squares of this, summed over any number of columns, stay finite in `f32`.
const CLAMP: f64 = (1u64 << 40) as f64;
/// The `t` of the bound.
const TRADE: f32 = 1.0 / 4096.0;
/// A squared length under which single precision is not trusted. Rows are scaled to about 1.
pub(super) const NEGLIGIBLE: f32 = 1e-30;
/// Rows from which the centre and scale are taken. These affect only speed and range.
const SAMPLE_ROWS: usize = 31;

#[derive(Debug)]
pub(super) struct Frame {
    center: Vec<f64>,
    /// A power of two, so that multiplying by it is exact.
    pub(super) scale: f64,
    growth: f32,
}

/// How far one query must look, in squared mapped distances.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margin {
    growth: f32,
    slack: f32,
    /// A point that is mapped nearer than this was not clamped, and neither was the query.
    pub(super) unclamped: f32,
}

impl Margin {
    /// The reach that takes in every point that is truly no farther than one at `distance`.
    #[inline(always)]
    pub(super) fn reach(&self, distance: f32) -> f32 {
        distance * self.growth + self.slack
    }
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
            growth: 1.0 + 2.0 * TRADE + (selection.width + 8) as f32 * f32::EPSILON,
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

    /// The margin of a mapped query of squared length `norm`.
    #[inline(always)]
    pub(super) fn margin(&self, norm: f32) -> Margin {
        const DRIFT: f32 = 3.0 * f32::EPSILON;
        Margin {
            growth: self.growth,
            slack: norm * (DRIFT * DRIFT * (1.0 + 1.0 / TRADE)) + 4.0 * NEGLIGIBLE,
            unclamped: (CLAMP * CLAMP / 4.0) as f32 - 4.0 * norm,
        }
    }
}
