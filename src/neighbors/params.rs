//! The parameters of the classifier and the regressor.

use std::marker::PhantomData;

use linfa_nn::CommonNearestNeighbour;
use linfa_nn::distance::L2Dist;

use super::cells::Cells;
use super::{Euclidean, KnnScorer, LinfaSearch, Search};
use crate::Result;
use crate::data::TrainingSet;
use crate::data::scale_free;
use crate::error::check_parameter;
use crate::model::{Classify, Learner, Regress, Sample, Weighting};

/// How much say each of the `k` neighbours has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NeighborWeights {
    /// All have the same.
    #[default]
    Uniform,
    /// In proportion to 1 / distance. If some are at distance zero, they alone decide.
    Distance,
}

/// Checked [`KnnParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct KnnValidParams<S = Euclidean, Task = Classify> {
    pub(super) k: usize,
    pub(super) weights: NeighborWeights,
    pub(super) weights_as_copies: bool,
    pub(super) search: S,
    task: PhantomData<fn() -> Task>,
}

/// The parameters of [`Knn`](super::Knn), and through [`KnnRegressorParams`] of the regressor.
#[derive(Clone, Debug, PartialEq)]
pub struct KnnParams<S = Euclidean, Task = Classify>(KnnValidParams<S, Task>);

/// The parameters of [`KnnRegressor`](super::KnnRegressor).
pub type KnnRegressorParams<S = Euclidean> = KnnParams<S, Regress>;

param_guard!([S, Task] KnnParams<S, Task> => KnnValidParams<S, Task>);

impl<S, Task> KnnValidParams<S, Task> {
    fn validate(&self) -> Result<()> {
        check_parameter(self.k > 0, "k", self.k, "at least 1")
    }
}

impl<S: Search, Task> KnnValidParams<S, Task> {
    pub(super) fn fit_scorer(&self, data: &TrainingSet<'_>) -> Result<KnnScorer<S>> {
        let cells = Cells::checked(data.rows())?;
        KnnScorer::fit(self, data, &cells, data.weights(), self.weights_as_copies)
    }
}

impl<Task> KnnParams<Euclidean, Task> {
    pub(super) fn new(k: usize) -> Self {
        Self(KnnValidParams {
            k,
            weights: NeighborWeights::Uniform,
            weights_as_copies: true,
            search: Euclidean,
            task: PhantomData,
        })
    }

    /// Measures by a linfa-nn distance, such as `L1Dist` or your own.
    ///
    /// Every row is compared, which is right for any distance, unless an `index` is chosen too.
    pub fn distance<D>(self, distance: D) -> KnnParams<LinfaSearch<D>, Task> {
        let index = CommonNearestNeighbour::LinearSearch;
        self.map_search(|_| LinfaSearch { distance, index })
    }

    /// Searches with a linfa-nn index, such as `KdTree` or `BallTree`.
    pub fn index<N>(self, index: N) -> KnnParams<LinfaSearch<L2Dist, N>, Task> {
        self.distance(L2Dist).index(index)
    }
}

impl<D, N, Task> KnnParams<LinfaSearch<D, N>, Task> {
    /// Measures by another linfa-nn distance.
    pub fn distance<E>(self, distance: E) -> KnnParams<LinfaSearch<E, N>, Task> {
        self.map_search(|LinfaSearch { index, .. }| LinfaSearch { distance, index })
    }

    /// Searches with another linfa-nn index. `BallTree` needs a distance that obeys the triangle
    /// inequality, and `KdTree` one that grows with the gap in each column.
    pub fn index<M>(self, index: M) -> KnnParams<LinfaSearch<D, M>, Task> {
        self.map_search(|LinfaSearch { distance, .. }| LinfaSearch { distance, index })
    }
}

impl<S, Task> KnnParams<S, Task> {
    /// The number of neighbours.
    pub fn k(mut self, k: usize) -> Self {
        self.0.k = k;
        self
    }

    /// How much say each neighbour has. The default is [`NeighborWeights::Uniform`].
    pub fn weights(mut self, weights: NeighborWeights) -> Self {
        self.0.weights = weights;
        self
    }

    /// Whether sample weights that are all whole multiples of the least one take up that many of the
    /// `k` places, as repeated rows would. The default is `true`.
    ///
    /// With `false`, or with any other weights, every row takes one place. Either way only the ratios
    /// of the weights matter, a row's vote is multiplied by its weight, and a row of weight zero is
    /// no neighbour.
    pub fn weights_as_copies(mut self, weights_as_copies: bool) -> Self {
        self.0.weights_as_copies = weights_as_copies;
        self
    }

    fn map_search<T>(self, change: impl FnOnce(S) -> T) -> KnnParams<T, Task> {
        KnnParams(KnnValidParams {
            k: self.0.k,
            weights: self.0.weights,
            weights_as_copies: self.0.weights_as_copies,
            search: change(self.0.search),
            task: PhantomData,
        })
    }
}

impl<S: Search, Task> Learner for KnnParams<S, Task> {
    type Member = KnnScorer<S>;
    type Prepared = Cells;
    type Workspace = ();

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Cells> {
        self.0.validate()?;
        Cells::checked(data.rows())
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        cells: &Cells,
        _: &mut (),
        sample: Sample<'_>,
    ) -> Result<KnnScorer<S>> {
        let (weights, copies) = match sample.weighting {
            Weighting::Draws => (sample.weights.to_vec(), true),
            Weighting::Relative => (sample.weights.to_vec(), false),
            Weighting::Given => {
                let multiples = scale_free(sample.weights);
                let whole = multiples.iter().all(|multiple| multiple.fract() == 0.0);
                (multiples, whole)
            }
        };
        KnnScorer::fit(
            &self.0,
            data,
            cells,
            &weights,
            copies && self.0.weights_as_copies,
        )
    }
}
