//! The classifier and the regressor.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::{Euclidean, KnnParams, KnnRegressorParams, KnnScorer, KnnValidParams, Search};
use crate::data::{AsRows, Features, Rows, TrainingSet, from_f64};
use crate::model::{Classification, Classify, Regress, Regression, Scorer, arg_max};
use crate::{Error, Result};

/// Classifies a row by a vote of its `k` nearest training rows.
///
/// A class's probability is its share of the vote. Rows at equal distance are taken in training
/// order, and a tied vote goes to the first class. Columns count in their own units, so scale them
/// first if those differ.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let train = Dataset::new(array![[0.0], [1.0], [1.1], [5.0]], array!["a", "b", "b", "a"]);
/// let knn = Knn::params(3).fit(&train)?;
/// assert_eq!(knn.predict(&array![[0.2]]), array!["b"]);
/// assert_eq!(knn.predict_proba(&array![[0.2]])?, array![[1.0 / 3.0, 2.0 / 3.0]]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(bound(
        deserialize = "L: Label + serde::Deserialize<'de>, S: Search + serde::Deserialize<'de>"
    ))
)]
pub struct Knn<L, S = Euclidean> {
    model: Classification<L, KnnScorer<S>>,
}

/// Predicts the mean target of a row's `k` nearest training rows, found as for [`Knn`].
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let train = Dataset::new(array![[0.0], [1.0], [5.0]], array![10.0, 20.0, 90.0]);
/// let knn = KnnRegressor::params(2).fit(&train)?;
/// assert_eq!(knn.predict(&array![[0.2]]), array![15.0]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(bound(
        serialize = "F: serde::Serialize, S: serde::Serialize",
        deserialize = "F: Float, S: Search + serde::Deserialize<'de>"
    ))
)]
pub struct KnnRegressor<F, S = Euclidean> {
    model: Regression<F, KnnScorer<S>>,
}

/// The nearest training rows: one row for each query, nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors<F> {
    /// Positions in the training set.
    pub rows: Array2<usize>,
    /// The distance to each of them.
    pub distances: Array2<F>,
}

classifier!([L: Label, S: Search] Knn<L, S> => L);
predictor!([F: Float, S: Search] KnnRegressor<F, S> => F);

impl Knn<usize> {
    /// Parameters for a uniform vote of `k` neighbours by Euclidean distance.
    pub fn params(k: usize) -> KnnParams {
        KnnParams::new(k)
    }
}

impl KnnRegressor<f64> {
    /// Parameters for the plain mean of `k` neighbours by Euclidean distance.
    pub fn params(k: usize) -> KnnRegressorParams {
        KnnParams::new(k)
    }
}

impl<L: Label, S: Search> Knn<L, S> {
    /// The number of neighbours that vote.
    pub fn k(&self) -> usize {
        self.model.scorer.k()
    }

    /// The `k` nearest training rows of each row. Rows of weight zero are never among them.
    pub fn neighbors<R: AsRows>(&self, rows: &R, k: usize) -> Result<Neighbors<R::Float>> {
        neighbors(&self.model.scorer, checked(self.features(), rows)?, k)
    }

    /// The labels that a model with each of `ks` would predict, for the price of one search.
    pub fn sweep(&self, rows: &impl AsRows, ks: &[usize]) -> Result<Vec<Array1<L>>> {
        let rows = checked(self.features(), rows)?;
        let vote = |shares: &[f64], to: &mut [u32]| to[0] = arg_max(shares) as u32;
        let votes = self.model.scorer.sweep(&rows, ks, 1, vote)?.into_iter();
        let labels = |votes: Array2<u32>| self.model.labels(&votes.into_raw_vec_and_offset().0);
        Ok(votes.map(labels).collect())
    }

    /// The probabilities that a model with each of `ks` would give, for the price of one search.
    pub fn sweep_proba<R: AsRows>(&self, rows: &R, ks: &[usize]) -> Result<Vec<Array2<R::Float>>> {
        let scorer = &self.model.scorer;
        scorer.sweep(
            &checked(self.features(), rows)?,
            ks,
            scorer.width(),
            convert,
        )
    }
}

impl<F: Float, S: Search> KnnRegressor<F, S> {
    /// The number of neighbours that are averaged.
    pub fn k(&self) -> usize {
        self.model.scorer.k()
    }

    /// The `k` nearest training rows of each row. Rows of weight zero are never among them.
    pub fn neighbors<R: AsRows>(&self, rows: &R, k: usize) -> Result<Neighbors<R::Float>> {
        neighbors(&self.model.scorer, checked(self.features(), rows)?, k)
    }

    /// The values that a model with each of `ks` would predict, for the price of one search.
    pub fn sweep(&self, rows: &impl AsRows, ks: &[usize]) -> Result<Vec<Array1<F>>> {
        let rows = checked(self.features(), rows)?;
        let columns = self.model.scorer.sweep(&rows, ks, 1, convert)?;
        Ok(columns.into_iter().map(Array1::from_iter).collect())
    }
}

fn checked<'a>(features: &Features, rows: &'a impl AsRows) -> Result<Rows<'a>> {
    let rows = rows.as_rows();
    features.check_width(&rows)?;
    Ok(rows)
}

fn convert<F: Float>(outputs: &[f64], to: &mut [F]) {
    for (to, &output) in to.iter_mut().zip(outputs) {
        *to = from_f64(output);
    }
}

fn neighbors<F: Float>(
    scorer: &KnnScorer<impl Search>,
    rows: Rows<'_>,
    k: usize,
) -> Result<Neighbors<F>> {
    let found = scorer.neighbors(&rows, k)?;
    Ok(Neighbors {
        rows: found.mapv(|(row, _)| row),
        distances: found.mapv(|(_, distance)| from_f64(distance)),
    })
}

impl<D, T, S> Fit<ArrayBase<D, Ix2>, T, Error> for KnnValidParams<S, Classify>
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Label>,
    S: Search,
{
    type Object = Knn<T::Elem, S>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        let model = Classification::new(&data, classes, self.fit_scorer(&data)?);
        Ok(Knn { model })
    }
}

impl<D, T, S> Fit<ArrayBase<D, Ix2>, T, Error> for KnnValidParams<S, Regress>
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Float>,
    S: Search,
{
    type Object = KnnRegressor<T::Elem, S>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let data = TrainingSet::regression(dataset)?;
        let model = Regression::new(data.features().clone(), self.fit_scorer(&data)?);
        Ok(KnnRegressor { model })
    }
}
