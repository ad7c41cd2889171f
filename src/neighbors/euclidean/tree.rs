//! A kd-tree whose nodes have a vector's worth of children and whose leaves are panels of points.
//!
//! The tree is implicit. Leaf `i` is the `i`-th run of points, and child `c` of node `i` is item
//! `i * LANES + c` of the level below.

use fearless_simd::dispatch;

use super::super::points::{Points, Selection};
use super::frame::Frame;
use crate::parallel::Threads;
use crate::simd;

pub(super) const LANES: usize = 16;
/// Rows from which the widest column of a node is estimated.
const SAMPLE_ROWS: usize = 24;

/// One value for each point of a panel, or for each child of a node.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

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

    /// Makes `child` the box around the lanes of `inner`.
    #[inline(always)]
    fn enclose(&mut self, child: usize, inner: &Self) {
        self.low.0[child] = fold_lanes(inner.low, lesser);
        self.high.0[child] = fold_lanes(inner.high, greater);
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

/// Folds by halves, which compiles to vector instructions.
#[inline(always)]
fn fold_lanes(Lanes(mut lanes): Lanes, pick: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = pick(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// A node just above the leaves.
#[derive(Debug)]
pub(super) struct Twig {
    /// For each run of `LANES` points: their shrunk norms, then each column times -2.
    pub(super) panels: Vec<Lanes>,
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
            |(cells, extents)| dispatch!(simd::level(), _ => Twig::new(cells, &frame, extents)),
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
    fn new(cells: &[f64], frame: &Frame, extents: &mut [Extent]) -> Self {
        let width = extents.len();
        let leaf_cells = leaf_points(width) * width;
        let leaves = cells.chunks(leaf_cells);
        let leaf_lanes = leaf_points(width) / LANES * (width + 1);
        let mut panels = Vec::with_capacity(leaves.len() * leaf_lanes);
        let mut mapped = vec![0.0; LANES * width];
        let mut inner = vec![Extent::EMPTY; width];
        for (child, leaf) in leaves.enumerate() {
            inner.fill(Extent::EMPTY);
            for start in (0..leaf_cells).step_by(LANES * width) {
                // Spare lanes repeat the last point, which leaves the box as it is.
                for (lane, to) in mapped.chunks_exact_mut(width).enumerate() {
                    let at = (start + lane * width).min(leaf.len() - width);
                    frame.map_row(&leaf[at..at + width], to);
                }
                let head = panels.len();
                let mut norms = [0.0; LANES];
                panels.push(Lanes(norms));
                for (column, extent) in inner.iter_mut().enumerate() {
                    let mut values = [0.0; LANES];
                    for (lane, value) in values.iter_mut().enumerate() {
                        *value = mapped[lane * width + column];
                    }
                    for (lane, value) in values.iter_mut().enumerate() {
                        extent.low.0[lane] = lesser(extent.low.0[lane], *value);
                        extent.high.0[lane] = greater(extent.high.0[lane], *value);
                        norms[lane] += *value * *value;
                        *value *= -2.0;
                    }
                    panels.push(Lanes(values));
                }
                for (lane, norm) in norms.into_iter().enumerate() {
                    let real = start + lane * width < leaf.len();
                    panels[head].0[lane] = if real {
                        frame.shrink(norm)
                    } else {
                        f32::INFINITY
                    };
                }
            }
            for (extent, inner) in extents.iter_mut().zip(&inner) {
                extent.enclose(child, inner);
            }
        }
        Self { panels }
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
