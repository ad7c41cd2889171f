//! Exact nearest neighbours: a classifier, a regressor and the search under them.
//!
//! Rows at equal distance are taken in the order of the training set, so no answer depends on the
//! index, the instruction set or the number of threads.

mod cells;
mod euclidean;
mod index;
mod knn;
mod linfa_search;
mod nearest;
mod params;
mod points;
mod scorer;

pub use euclidean::Euclidean;
pub(crate) use index::Index;
pub use index::Search;
pub use knn::{Knn, KnnRegressor, Neighbors};
pub use linfa_nn;
pub use linfa_search::LinfaSearch;
pub(crate) use nearest::Neighbor;
pub use params::{KnnParams, KnnRegressorParams, KnnValidParams, NeighborWeights};
pub use scorer::KnnScorer;

pub(crate) mod prelude {
    pub use super::{Knn, KnnRegressor, NeighborWeights};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/neighbors.md")]
struct Guide;
