//! Ward's clustering as an estimator.

use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use super::dendrogram::{Dendrogram, Link, Merge};
use super::merging::merge_all;
use super::nearest::search;
use super::points::Points;
use crate::data::TrainingSet;
use crate::error::check_parameter;
use crate::{Error, Result};

/// Ward's hierarchy of a dataset's rows: R's `ward.D2`, and SciPy's `ward`.
///
/// Each step merges the two clusters whose union adds least to the sum of squares. Clusters of
/// weights a and b, whose centroids are d apart, merge at the height d √(2ab / (a + b)).
///
/// A sample weight counts as that many rows. A row of zero weight joins its nearest weighted row at
/// height 0 and moves nothing. Tied distances are resolved in the same way at any thread count
/// and in any order of the rows. Targets are ignored.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::ndarray::array;
/// use linfa_classify::prelude::*;
///
/// let data = DatasetBase::from(array![[0.0], [9.0], [1.0], [7.0]]);
/// let ward = Ward::params().fit(&data)?;
/// assert_eq!(ward.cut(2)?, array![0, 1, 0, 1]);
/// assert_eq!(ward.cut_at_height(1.5)?, array![0, 1, 0, 2]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Ward {
    merges: Dendrogram,
}

/// The parameters of a [`Ward`]. The method has none to set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WardParams(WardValidParams);

/// [`WardParams`] that have been checked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WardValidParams;

impl WardValidParams {
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

param_guard!([] WardParams => WardValidParams);

impl<F: Float, D: Data<Elem = F>, T> Fit<ArrayBase<D, Ix2>, T, Error> for WardValidParams {
    type Object = Ward;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Ward> {
        let links = link_rows(&TrainingSet::unlabelled(dataset)?)?;
        Dendrogram::from_links(&links).map(|merges| Ward { merges })
    }
}

fn link_rows(data: &TrainingSet<'_>) -> Result<Vec<Link>> {
    let (points, point_of_row) = Points::of(data)?;
    let count = points.count();
    let mut links = Vec::with_capacity(data.nrows());
    let (mut first_rows, mut weights) = (vec![u32::MAX; count], vec![0.0; count]);
    for ((row, &point), weight) in (0..).zip(&point_of_row).zip(data.weights()) {
        let first = &mut first_rows[point as usize];
        *first = row.min(*first);
        if *first != row {
            links.push(Link {
                first: *first,
                second: row,
                height: 0.0,
            });
        }
        weights[point as usize] += weight;
    }

    let (weighted, weightless): (Vec<u32>, Vec<u32>) =
        (0..count as u32).partition(|&point| weights[point as usize] > 0.0);
    let hosts = search(&points, &vec![1.0; count], &weightless, &weighted);
    let guests = weightless.iter().zip(hosts).map(|(&first, hosts)| Link {
        first,
        second: hosts.list()[0].0,
        height: 0.0,
    });
    for link in guests.chain(merge_all(points, weights, weighted)) {
        if !link.height.is_finite() {
            let reason = "the distances overflow: scale the columns down".to_owned();
            return Err(Error::Numerical {
                routine: "Ward clustering",
                reason,
            });
        }
        let [first, second] = [link.first, link.second].map(|point| first_rows[point as usize]);
        links.push(Link {
            first,
            second,
            ..link
        });
    }
    Ok(links)
}

impl Ward {
    /// The parameters.
    pub fn params() -> WardParams {
        WardParams::default()
    }

    /// The number of rows that were clustered.
    pub fn nrows(&self) -> usize {
        self.merges.leaves()
    }

    /// The merges, in rising order of height: one fewer than there are rows.
    pub fn merges(&self) -> &[Merge] {
        self.merges.merges()
    }

    /// The merges as SciPy's linkage matrix, with the columns left, right, height and size.
    pub fn linkage(&self) -> Array2<f64> {
        let row = |merge: &Merge| {
            [
                merge.left as f64,
                merge.right as f64,
                merge.height,
                merge.size as f64,
            ]
        };
        self.merges().iter().map(row).collect::<Vec<_>>().into()
    }

    /// The rows from left to right, as a dendrogram draws them.
    pub fn leaf_order(&self) -> Vec<usize> {
        self.merges.leaf_order()
    }

    /// Each row's cluster, out of exactly `n_clusters`. Clusters are numbered from 0 in the order of
    /// their first rows. Identical rows are parted only if there are too few distinct ones.
    pub fn cut(&self, n_clusters: usize) -> Result<Array1<usize>> {
        check_parameter(
            (1..=self.nrows()).contains(&n_clusters),
            "n_clusters",
            n_clusters,
            format_args!("from 1 to the number of rows, {}", self.nrows()),
        )?;
        Ok(self.merges.labels_after(self.nrows() - n_clusters))
    }

    /// Each row's cluster after all merges at or below `height`, numbered as by [`cut`](Self::cut).
    pub fn cut_at_height(&self, height: f64) -> Result<Array1<usize>> {
        check_parameter(height >= 0.0, "height", height, "0 or more")?;
        let steps = self
            .merges()
            .partition_point(|merge| merge.height <= height);
        Ok(self.merges.labels_after(steps))
    }
}
