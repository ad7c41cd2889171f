//! A kd-tree whose nodes have a vector's worth of children and whose leaves are panels of points.
//!
//! The tree is implicit. Leaf `i` is the `i`-th run of points, and child `c` of node `i` is item
//! `i * LANES + c` of the level below.

use fearless_simd::Simd;

use super::super::points::{Points, Selection};
use super::frame::Frame;
use super::quantize::Quantizer;
use crate::parallel::Threads;
use crate::simd::{self, dispatch};

pub(super) const LANES: usize = 16;
/// Rows from which the widest column of a node is estimated.
const SAMPLE_ROWS: usize = 24;
/// The most cells that are copied together before they are split.
const COMPACT_CELLS: usize = 1 << 18;

/// One value for each point of a panel, or for each child of a node.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes<T = f32>(pub(super) [T; LANES]);

/// The least and greatest value of one column in each child of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) low: Lanes,
    pub(super) high: Lanes,
}

impl Extent {
    /// Infinitely far from every query.
    const EMPTY: Self = Self {
        low: Lanes([f32::INFINITY; LANES]),
        high: Lanes([f32::NEG_INFINITY; LANES]),
    };

    /// Makes `child` the box around the children of `inner`.
    fn enclose(&mut self, child: usize, inner: &Self) {
        self.low.0[child] = inner.low.0.into_iter().fold(f32::INFINITY, lesser);
        self.high.0[child] = inner.high.0.into_iter().fold(f32::NEG_INFINITY, greater);
    }
}

/// `f32::min` without the cost of caring for NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A node just above the leaves, with its points in panels of `LANES`.
#[derive(Debug)]
pub(super) struct Twig {
    /// One of the points. Measuring from it keeps the error of quantising local.
    pub(super) origin: Vec<f32>,
    pub(super) heads: Vec<PanelHead>,
    /// For each panel, each pair of quantised columns.
    pub(super) pairs: Vec<Lanes<i32>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PanelHead {
    /// Each point's shrunk norm; infinite in spare lanes.
    pub(super) norms: Lanes,
    /// Each point's unit, times -2.
    pub(super) units: Lanes,
}

#[derive(Debug)]
pub(super) struct Tree {
    pub(super) frame: Frame,
    pub(super) twigs: Vec<Twig>,
    /// From the twigs up to the root: for each node, an extent for each column.
    pub(super) levels: Vec<Vec<Extent>>,
}

/// Points in a leaf: an even number of panels. Boxes prune less as rows widen.
pub(super) fn leaf_points(width: usize) -> usize {
    if width <= 12 { 2 * LANES } else { 4 * LANES }
}

impl Tree {
    /// Builds over points that [`arrange`] has put in order.
    pub(super) fn new(points: &Points, frame: Frame, threads: Threads) -> Self {
        let width = points.width();
        let runs = points.cells().chunks(LANES * leaf_points(width) * width);
        let mut level = vec![Extent::EMPTY; runs.len() * width];
        let twigs = threads.map(
            runs.zip(level.chunks_mut(width)),
            |(cells, extents)| dispatch!(simd::level(), simd => Twig::new(simd, cells, &frame, extents)),
        );
        let mut levels = Vec::new();
        while level.len() > width {
            let mut above = vec![Extent::EMPTY; (level.len() / width).div_ceil(LANES) * width];
            for (node, inner) in level.chunks(width).enumerate() {
                for (extent, inner) in above[node / LANES * width..].iter_mut().zip(inner) {
                    extent.enclose(node % LANES, inner);
                }
            }
            levels.push(std::mem::replace(&mut level, above));
        }
        levels.push(level);
        Self {
            frame,
            twigs,
            levels,
        }
    }
}

impl Twig {
    #[inline(always)]
    fn new<S: Simd>(simd: S, cells: &[f64], frame: &Frame, extents: &mut [Extent]) -> Self {
        let width = extents.len();
        let (count, leaf_points) = (cells.len() / width, leaf_points(width));
        let panels = count.next_multiple_of(leaf_points) / LANES;
        let mut quantizer = Quantizer::new(width);
        let pairs = quantizer.pairs();
        let spare = PanelHead {
            norms: Lanes([f32::INFINITY; LANES]),
            units: Lanes([0.0; LANES]),
        };
        let mut twig = Self {
            origin: vec![0.0; width],
            heads: vec![spare; panels],
            pairs: vec![Lanes([0; LANES]); panels * pairs],
        };
        frame.map_row(&cells[count / 2 * width..][..width], &mut twig.origin);

        let (mut mapped, mut packed) = (vec![0.0; width], vec![0; pairs]);
        let (mut lows, mut highs) = (mapped.clone(), mapped.clone());
        for (child, leaf) in cells.chunks(leaf_points * width).enumerate() {
            lows.fill(f32::INFINITY);
            highs.fill(f32::NEG_INFINITY);
            for (row, point) in leaf.chunks_exact(width).zip(child * leaf_points..) {
                frame.map_row(row, &mut mapped);
                for ((low, high), &cell) in lows.iter_mut().zip(&mut highs).zip(&mapped) {
                    (*low, *high) = (lesser(*low, cell), greater(*high, cell));
                }
                let size = quantizer.quantize(simd, &mapped, &twig.origin, &mut packed);
                let (panel, lane) = (point / LANES, point % LANES);
                twig.heads[panel].norms.0[lane] = size.norm;
                twig.heads[panel].units.0[lane] = -2.0 * size.unit;
                for (to, &pair) in twig.pairs[panel * pairs..].iter_mut().zip(&packed) {
                    to.0[lane] = pair;
                }
            }
            for ((extent, &low), &high) in extents.iter_mut().zip(&lows).zip(&highs) {
                (extent.low.0[child], extent.high.0[child]) = (low, high);
            }
        }
        twig
    }
}

/// Orders rows so that every leaf and node of the implicit tree is a cell of a kd-tree.
pub(super) fn arrange(selection: Selection<'_>, frame: &Frame, order: &mut [u32]) {
    let mut keys: Vec<u64> = order.iter().map(|&row| row.into()).collect();
    split(selection, frame, &mut keys, &mut Spread::default());
    for (row, key) in order.iter_mut().zip(keys) {
        *row = key as u32;
    }
}

/// Each key holds a row in its low half. The high half takes the value that it is split by.
fn split(selection: Selection<'_>, frame: &Frame, keys: &mut [u64], spread: &mut Spread) {
    let mut child_points = leaf_points(selection.width);
    if keys.len() <= child_points {
        return;
    }
    let compact = keys.len() > 8 * child_points && keys.len() * selection.width <= COMPACT_CELLS;
    if compact && selection.cells.len() > 4 * COMPACT_CELLS {
        return split_copy(selection, frame, keys);
    }
    while child_points * LANES < keys.len() {
        child_points *= LANES;
    }
    let middle = keys.len().div_ceil(child_points) / 2 * child_points;
    let column = dispatch!(simd::level(), _ => spread.widest_column(selection, frame, keys));
    for key in &mut *keys {
        let row = *key as u32;
        let bits = frame.map_cell(selection.row(row), column).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        *key = u64::from(ordered) << 32 | u64::from(row);
    }
    keys.select_nth_unstable(middle);
    let threads = Threads::for_nanoseconds(keys.len() * 30);
    let halves: [_; 2] = keys.split_at_mut(middle).into();
    if threads == Threads::Many {
        threads.map_with(halves, Spread::default, |spread, half| {
            split(selection, frame, half, spread);
        });
    } else {
        for half in halves {
            split(selection, frame, half, spread);
        }
    }
}

/// Splits a compact copy of rows that are scattered over more memory than the caches hold.
fn split_copy(selection: Selection<'_>, frame: &Frame, keys: &mut [u64]) {
    let rows: Vec<u32> = keys.iter().map(|&key| key as u32).collect();
    let mut cells = Vec::with_capacity(rows.len() * selection.width);
    for &row in &rows {
        cells.extend_from_slice(selection.row(row));
    }
    let positions: Vec<u32> = (0..rows.len() as u32).collect();
    let copy = Selection {
        cells: &cells,
        rows: &positions,
        ..selection
    };
    let mut order = positions.clone();
    arrange(copy, frame, &mut order);
    for (key, position) in keys.iter_mut().zip(order) {
        *key = rows[position as usize].into();
    }
}

/// Space for the column variances of a sample.
#[derive(Default)]
struct Spread(Vec<f64>);

impl Spread {
    #[inline(always)]
    fn widest_column(&mut self, selection: Selection<'_>, frame: &Frame, keys: &[u64]) -> usize {
        self.0.clear();
        self.0.resize(2 * selection.width, 0.0);
        let (sums, squares) = self.0.split_at_mut(selection.width);
        let origin = selection.row(keys[0] as u32);
        let count = SAMPLE_ROWS.max(keys.len() / 64).min(256);
        for drawn in 0..count {
            let row = selection.row(keys[drawn * keys.len() / count] as u32);
            let totals = sums.iter_mut().zip(&mut *squares);
            for ((sum, square), (cell, origin)) in totals.zip(row.iter().zip(origin)) {
                let gap = (cell - origin) * frame.scale;
                *sum += gap;
                *square += gap * gap;
            }
        }
        for (square, sum) in squares.iter_mut().zip(sums) {
            *square = *square * count as f64 - *sum * *sum;
        }
        crate::model::arg_max(squares)
    }
}
