//! The arithmetic of the search.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x4, i32x16};

use super::tree::{Extent, LANES, Lanes};

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::load_array_ref(simd, &lanes.0)
}

/// The squared distance from a query to the box of each child of a node.
#[inline(always)]
pub(super) fn box_distances<S: Simd>(simd: S, extents: &[Extent], query: &[f32]) -> f32x16<S> {
    let mut sums = [f32x16::splat(simd, 0.0); 2];
    for (extent, &cell) in extents.iter().zip(query) {
        let cell = f32x16::splat(simd, cell);
        let gap = cell
            .max(load(simd, &extent.low))
            .min(load(simd, &extent.high))
            - cell;
        // Two sums in turn hide the latency of the addition.
        sums = [sums[1], gap.mul_add(gap, sums[0])];
    }
    sums[0] + sums[1]
}

/// The products of `QUERIES` quantised queries with the points of `PANELS` panels, summed in
/// registers. Each holds `pairs` pairs of columns.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "one index runs through several arrays"
)]
pub(super) fn tile<S: Simd, const QUERIES: usize, const PANELS: usize>(
    simd: S,
    pairs: usize,
    mut panels: [&[Lanes<i32>]; PANELS],
    mut queries: [&[i32]; QUERIES],
) -> [[i32x16<S>; PANELS]; QUERIES] {
    for panel in &mut panels {
        *panel = &panel[..pairs];
    }
    for query in &mut queries {
        *query = &query[..pairs];
    }
    let mut values = [i32x16::splat(simd, 0); PANELS];
    let mut sums = [values; QUERIES];
    for pair in 0..pairs {
        for panel in 0..PANELS {
            values[panel] = i32x16::load_array_ref(simd, &panels[panel][pair].0);
        }
        for query in 0..QUERIES {
            let cells = i32x16::splat(simd, queries[query][pair]).bitcast();
            for panel in 0..PANELS {
                sums[query][panel] +=
                    simd.pairwise_dot_product_i16x32(values[panel].bitcast(), cells);
            }
        }
    }
    sums
}

/// The squared distance that neighbours are ranked by. It has no fused operations and a fixed
/// order, so every instruction set gives the same bits.
#[inline(always)]
pub(super) fn squared_distance<S: Simd>(simd: S, a: &[f64], b: &[f64], scale: f64) -> f64 {
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sums = [f64x4::splat(simd, 0.0); 2];
    for (a, b) in a_runs.iter().zip(b_runs) {
        let gap = (f64x4::load_array_ref(simd, a) - f64x4::load_array_ref(simd, b)) * scale;
        sums = [sums[1], sums[0] + gap * gap];
    }
    let sums = (sums[0] + sums[1]).to_array();
    let mut sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (a, b) in a_rest.iter().zip(b_rest) {
        let gap = (a - b) * scale;
        sum += gap * gap;
    }
    sum
}

#[inline(always)]
pub(super) fn squared_norm<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let (runs, rest) = row.as_chunks();
    let mut sums = f32x16::splat(simd, 0.0);
    for run in runs {
        let run = f32x16::load_array_ref(simd, run);
        sums = run.mul_add(run, sums);
    }
    let mut sum = sums.reduce_sum();
    for cell in rest {
        sum += cell * cell;
    }
    sum
}

/// A bit for each of the `values` that is at most `limit`.
#[inline(always)]
pub(super) fn within<S: Simd>(values: &[f32x16<S>], limit: f32) -> u64 {
    let mut bits = 0;
    for (panel, values) in values.iter().enumerate() {
        bits |= values.simd_le(limit).to_bitmask() << (panel * LANES);
    }
    bits
}

/// The lane with the least finite value.
#[inline(always)]
pub(super) fn least_lane<S: Simd>(values: f32x16<S>) -> Option<usize> {
    let least = values.reduce_min();
    let lane = values.simd_eq(least).to_bitmask().trailing_zeros();
    least.is_finite().then_some(lane as usize % LANES)
}

/// Clears the lowest bit that is set, and gives its position.
#[inline(always)]
pub(super) fn take_lowest(bits: &mut u64) -> usize {
    let position = bits.trailing_zeros() as usize;
    *bits &= *bits - 1;
    position
}

pub(super) const LANE_NUMBERS: [f32; LANES] = [
    0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.,
];
