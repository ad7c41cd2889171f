//! Rows that can be searched, by whichever method.

use std::fmt;
use std::sync::Arc;

use super::Euclidean;
use super::nearest::Neighbor;
use super::points::{Points, Selection};
use crate::Result;
use crate::parallel::Threads;

/// A way to find neighbours: [`Euclidean`], or [`LinfaSearch`](super::LinfaSearch) for the
/// distances and indexes of linfa-nn.
pub trait Search: Clone + Send + Sync {
    #[doc(hidden)]
    fn build(&self, selection: Selection<'_>) -> Result<Index>;
}

/// The structure that a [`Search`] builds over some points.
pub(super) trait Finder: Send + Sync {
    /// Fills `found`, which holds `k` empty places for each query, nearest first.
    fn find(&self, points: &Points, queries: &[f64], k: usize, found: &mut [Neighbor]);
}

/// An exact search over at least one row. Cells and queries are finite and row-major.
#[derive(Clone)]
pub struct Index {
    points: Arc<Points>,
    finder: Arc<dyn Finder>,
}

impl Index {
    pub(super) fn from_parts(points: Points, finder: impl Finder + 'static) -> Self {
        Self {
            points: Arc::new(points),
            finder: Arc::new(finder),
        }
    }

    /// Indexes every row by Euclidean distance.
    pub(crate) fn euclidean(cells: &[f64], width: usize) -> Self {
        let rows: Vec<u32> = (0..(cells.len() / width) as u32).collect();
        Self::euclidean_among(cells, width, &rows)
    }

    /// Indexes the listed rows. A neighbour's `row` is then a position in that list.
    pub(crate) fn euclidean_among(cells: &[f64], width: usize, rows: &[u32]) -> Self {
        Euclidean::index(Selection { cells, width, rows })
    }

    pub(super) fn points(&self) -> &Points {
        &self.points
    }

    /// Roughly the nanoseconds that a query takes.
    pub(super) fn query_cost(&self) -> usize {
        500 + self.points.cells().len() / 16
    }

    /// Queries share the reading of the index, as long as they fit in the cache together.
    pub(super) fn block_rows(&self) -> usize {
        ((1 << 17) / self.points.width()).clamp(192, 4096)
    }

    /// The `k` nearest rows of each query in turn, nearest first, on the caller's thread.
    pub(super) fn nearest_in_block(&self, queries: &[f64], k: usize) -> Vec<Neighbor> {
        let mut found = vec![Neighbor::NONE; queries.len() / self.points.width() * k];
        self.finder.find(&self.points, queries, k, &mut found);
        found
    }

    /// The `k` nearest rows of each query in turn, nearest first.
    ///
    /// # Panics
    /// Unless `k` is between 1 and the number of rows.
    pub(crate) fn nearest(&self, queries: &[f64], k: usize) -> Vec<Neighbor> {
        assert!((1..=self.points.nrows()).contains(&k));
        let width = self.points.width();
        let count = queries.len() / width;
        let threads = match count {
            0 | 1 => Threads::One,
            _ => Threads::for_nanoseconds(count.saturating_mul(self.query_cost())),
        };
        let blocks = count.div_ceil(self.block_rows()).max(1);
        let step = count
            .div_ceil(blocks.next_multiple_of(threads.count()))
            .max(1);
        let mut found = vec![Neighbor::NONE; count * k];
        let tasks = queries.chunks(step * width).zip(found.chunks_mut(step * k));
        threads.map(tasks, |(queries, found)| {
            self.finder.find(&self.points, queries, k, found);
        });
        found
    }

    /// The `k` nearest other rows of each indexed row in turn. A copy of a row is another row.
    ///
    /// # Panics
    /// Unless `k` is under the number of rows.
    pub(crate) fn nearest_others(&self, k: usize) -> Vec<Neighbor> {
        let found = self.nearest(self.points.cells(), k + 1);
        let points = self.points.point_of_each_row();
        without_self(&found, k, points.into_iter().zip(0..))
    }

    /// [`nearest_others`](Self::nearest_others) of the listed rows only, which may repeat.
    pub(crate) fn nearest_others_of(&self, rows: &[u32], k: usize) -> Vec<Neighbor> {
        let point_of = self.points.point_of_each_row();
        let mut wanted = vec![false; self.points.len()];
        for &row in rows {
            wanted[point_of[row as usize] as usize] = true;
        }
        // In stored order, the queries of a block lie close together.
        let mut queries = Vec::new();
        let mut query_of = vec![0; wanted.len()];
        for (point, query) in (0..wanted.len()).filter(|&point| wanted[point]).zip(0..) {
            queries.extend_from_slice(self.points.point(point));
            query_of[point] = query;
        }
        let query = |&row: &u32| (query_of[point_of[row as usize] as usize], row);
        without_self(&self.nearest(&queries, k + 1), k, rows.iter().map(query))
    }
}

/// For each `(query, row)`, the first `k` of the query's `k + 1` neighbours that are not the row.
fn without_self(
    found: &[Neighbor],
    k: usize,
    rows: impl Iterator<Item = (u32, u32)>,
) -> Vec<Neighbor> {
    let mut others = Vec::with_capacity(rows.size_hint().0 * k);
    for (query, row) in rows {
        let nearest = found[query as usize * (k + 1)..][..=k].iter();
        others.extend(nearest.filter(|neighbor| neighbor.row != row).take(k));
    }
    others
}

impl fmt::Debug for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, columns) = (self.points.nrows(), self.points.width());
        write!(formatter, "Index({rows} x {columns})")
    }
}

impl PartialEq for Index {
    fn eq(&self, other: &Self) -> bool {
        self.points.width() == other.points.width()
            && self.points.to_rows() == other.points.to_rows()
    }
}
