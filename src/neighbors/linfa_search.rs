//! Search by the distances and indexes of linfa-nn, kept from the inputs that break them.

use std::any::Any;
use std::sync::Arc;

use linfa_nn::distance::Distance;
use linfa_nn::{BallTree, CommonNearestNeighbour, NearestNeighbour, NearestNeighbourIndex};
use ndarray::{Array2, ArrayView, Dimension, aview1};
use rand::seq::SliceRandom;

use super::index::{Finder, Index, Search};
use super::nearest::{Nearest, Neighbor};
use super::points::{Points, Selection};
use crate::data::{DEFAULT_SEED, seeded};
use crate::{Error, Result};

/// The deepest that a ball tree may recurse.
const BALL_TREE_DEPTH: usize = 256;

/// Search by a linfa-nn distance `D` on a linfa-nn index `N`.
///
/// [`KnnParams::distance`](super::KnnParams::distance) and
/// [`KnnParams::index`](super::KnnParams::index) choose it. Ties still go to the first row, and any
/// layout and any number of identical rows will do. A distance of NaN counts as the farthest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinfaSearch<D, N = CommonNearestNeighbour> {
    pub(super) distance: D,
    pub(super) index: N,
}

impl<D, N> Search for LinfaSearch<D, N>
where
    D: Distance<f64> + 'static,
    N: NearestNeighbour + Clone + 'static,
{
    fn build(&self, selection: Selection<'_>) -> Result<Index> {
        // linfa's kd-tree takes rows one by one, so sorted rows would make it a chain.
        let (points, ()) = Points::new(selection, |order| order.shuffle(&mut seeded(DEFAULT_SEED)));
        let width = points.width();
        let shard_points = if is_ball_tree(&self.index) && repeats_a_value_often(&points) {
            BALL_TREE_DEPTH
        } else {
            points.len()
        };
        let distance = Finite(self.distance.clone());
        let shard = |cells: &[f64]| {
            let rows = Array2::from_shape_vec((cells.len() / width, width), cells.to_vec());
            Shard::new(rows.expect("rows are whole"), &self.index, distance.clone())
        };
        let shards = points.cells().chunks(shard_points * width).map(shard);
        let shards = shards.collect::<Result<_>>()?;
        Ok(Index::from_parts(points, Shards { shards, distance }))
    }
}

impl Index {
    /// Compares each query with all the listed rows, by any distance.
    pub(crate) fn scanning(
        cells: &[f64],
        width: usize,
        rows: &[u32],
        distance: impl Distance<f64> + 'static,
    ) -> Self {
        let index = CommonNearestNeighbour::LinearSearch;
        let built = LinfaSearch { distance, index }.build(Selection { cells, width, rows });
        built.expect("a linear search takes any rows that have columns")
    }
}

fn is_ball_tree(index: &dyn Any) -> bool {
    index.is::<BallTree>() || index.downcast_ref() == Some(&CommonNearestNeighbour::BallTree)
}

/// linfa's ball tree peels off one row a level wherever half of a node shares its least value.
fn repeats_a_value_often(points: &Points) -> bool {
    (0..points.width()).any(|column| {
        let cells = points.cells().iter().skip(column).step_by(points.width());
        let mut values: Vec<f64> = cells.copied().collect();
        values.sort_unstable_by(f64::total_cmp);
        let mut runs = values.chunk_by(|a, b| a == b);
        runs.any(|run| run.len() > BALL_TREE_DEPTH / 2)
    })
}

/// A distance that is never negative, infinite or NaN, on which linfa's indexes panic.
#[derive(Clone)]
struct Finite<D>(D);

fn finite(distance: f64) -> f64 {
    if distance <= 0.0 {
        0.0
    } else {
        distance.min(f64::MAX)
    }
}

impl<D: Distance<f64>> Distance<f64> for Finite<D> {
    fn distance<I: Dimension>(&self, a: ArrayView<f64, I>, b: ArrayView<f64, I>) -> f64 {
        finite(self.0.distance(a, b))
    }

    fn rdistance<I: Dimension>(&self, a: ArrayView<f64, I>, b: ArrayView<f64, I>) -> f64 {
        finite(self.0.rdistance(a, b))
    }

    fn rdist_to_dist(&self, reduced: f64) -> f64 {
        finite(self.0.rdist_to_dist(reduced))
    }

    fn dist_to_rdist(&self, distance: f64) -> f64 {
        finite(self.0.dist_to_rdist(distance))
    }
}

/// A linfa index together with the rows that it borrows.
struct Shard {
    /// Declared first, so that it is dropped before `rows`.
    index: Box<dyn NearestNeighbourIndex<f64> + Send + Sync>,
    rows: Arc<Array2<f64>>,
}

impl Shard {
    fn new(
        rows: Array2<f64>,
        kind: &impl NearestNeighbour,
        distance: impl Distance<f64> + 'static,
    ) -> Result<Self> {
        let rows = Arc::new(rows);
        // SAFETY: the rows stay where they are, unchanged, until after the index is dropped.
        // `from_batch` is generic over the lifetime, so it cannot keep the borrow anywhere else,
        // and the index lends rows only for as long as it is itself borrowed.
        let borrowed: &'static Array2<f64> = unsafe { &*Arc::as_ptr(&rows) };
        let index = kind.from_batch(borrowed, distance);
        Ok(Self {
            index: index.map_err(|error| Error::Foreign(error.into()))?,
            rows,
        })
    }

    /// The `k` nearest points and all that tie with the last, each with its reduced distance.
    fn candidates(
        &self,
        query: &[f64],
        k: usize,
        distance: &impl Distance<f64>,
    ) -> Vec<(f64, usize)> {
        let (query, count) = (aview1(query), self.rows.nrows());
        let measure = |point: usize| (distance.rdistance(query, self.rows.row(point)), point);
        let mut asked = k + 1;
        while asked < count {
            let answer = self.index.k_nearest(query, asked).unwrap_or_default();
            let mut found: Vec<_> = answer.iter().map(|&(_, point)| measure(point)).collect();
            found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            if found.len() == asked && found[k - 1].0 < found[asked - 1].0 {
                return found;
            }
            asked *= 2;
        }
        (0..count).map(measure).collect()
    }
}

/// Indexes over consecutive runs of the points.
struct Shards<D> {
    shards: Vec<Shard>,
    distance: Finite<D>,
}

impl<D: Distance<f64>> Finder for Shards<D> {
    fn find(&self, points: &Points, queries: &[f64], k: usize, found: &mut [Neighbor]) {
        for (query, found) in queries.chunks(points.width()).zip(found.chunks_mut(k)) {
            let mut nearest = Nearest(found);
            let mut first = 0;
            for shard in &self.shards {
                for (distance, point) in shard.candidates(query, k, &self.distance) {
                    nearest.offer(distance, points.rows_of(first + point));
                }
                first += shard.rows.nrows();
            }
            nearest.sort(|reduced| self.distance.rdist_to_dist(reduced));
        }
    }
}
