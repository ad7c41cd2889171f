//! SMOTE within the clusters that a class dominates.

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::{KMeans, KMeansError};
use ndarray::{Array1, Array2, Axis, aview1};

use super::interpolate::{apportion, grow_among};
use super::params::check_positive;
use super::plan::Plan;
use super::pool::{Job, Pool};
use super::smote::{Growth, growths};
use super::{NeighborSampler, ResizingSampler, Sampler, SamplerParams};
use crate::data::Random;
use crate::error::check_parameter;
use crate::{Error, Result};

/// K-means SMOTE: [`Smote`](super::Smote) inside the clusters that a class dominates.
///
/// linfa's `KMeans` clusters all rows. A class grows in the clusters where it has more than
/// `k_neighbors` rows and at least `min_share` of all. Each gets new rows in proportion to
/// `d^e / n`, where `n` is the class's rows in it, `d` the root mean square of their distances from
/// each other, and `e` the `density_exponent`. So sparse clusters get more.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let params = KMeansSmote::params().n_clusters(3).counts([(0, 80)]);
/// assert_eq!(params.fit(&linfa_datasets::iris())?.class_counts(), [80, 50, 50]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansSmote {
    n_clusters: usize,
    min_share: f64,
    density_exponent: Option<f64>,
}

impl KMeansSmote {
    /// Parameters that balance the classes, with 8 clusters and 2 neighbours.
    pub fn params() -> SamplerParams<Self> {
        let sampler = Self {
            n_clusters: 8,
            min_share: 0.5,
            density_exponent: None,
        };
        SamplerParams::new(sampler).k_neighbors(2)
    }

    /// The cluster of each member.
    fn cluster(&self, points: &Array2<f64>, job: &mut Job<'_>) -> Result<Array1<usize>> {
        if points.nrows() < self.n_clusters && !job.lenient {
            let expected = format_args!("at most {}, the number of rows", points.nrows());
            return Err(Error::parameter("n_clusters", self.n_clusters, expected));
        }
        let random: Random = job.random.clone();
        job.random.jump();
        let model = KMeans::params_with_rng(self.n_clusters.min(points.nrows()), random)
            .n_runs(1)
            .tolerance(1e-2)
            .max_n_iterations(100)
            .fit(&DatasetBase::from(points.view()))
            .map_err(|error: KMeansError| Error::Foreign(error.into()))?;
        Ok(model.predict(points))
    }

    /// Each group's share of the new rows.
    fn shares(&self, points: &Array2<f64>, groups: &[Vec<u32>]) -> Vec<u32> {
        let exponent = self.density_exponent.unwrap_or(points.ncols() as f64);
        let log_sparsity = |group: &Vec<u32>| {
            let rows: Vec<usize> = group.iter().map(|&member| member as usize).collect();
            let variance = points.select(Axis(0), &rows).var_axis(Axis(0), 1.0).sum();
            exponent / 2.0 * variance.max(f64::MIN_POSITIVE).ln() - (group.len() as f64).ln()
        };
        let logs: Vec<f64> = groups.iter().map(log_sparsity).collect();
        let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let share = |log: &f64| ((log - largest).exp() * f64::from(u32::MAX)) as u32;
        logs.iter().map(share).collect()
    }
}

/// The members, centred and at a root mean square of 1, as linfa's tolerance is absolute.
fn normalized(pool: &Pool<'_>) -> Array2<f64> {
    let mut points = Array2::zeros((pool.rows.len(), pool.width));
    for (mut to, member) in points.rows_mut().into_iter().zip(0..) {
        to.assign(&aview1(pool.cells_of(member)));
    }
    // Dividing by the largest cell first keeps the sums within range.
    points /= points.fold(f64::MIN_POSITIVE, |largest, cell| cell.abs().max(largest));
    points -= &points.mean_axis(Axis(0)).expect("a pool has members");
    let squares = points.fold(0.0, |sum, cell| sum + cell * cell);
    points /= (squares / pool.rows.len() as f64)
        .sqrt()
        .max(f64::MIN_POSITIVE);
    points
}

impl SamplerParams<KMeansSmote> {
    /// The number of clusters. The default is 8.
    pub fn n_clusters(mut self, n_clusters: usize) -> Self {
        self.0.sampler.n_clusters = n_clusters;
        self
    }

    /// The least share of a cluster's rows that a class must have to grow in it. The default is 0.5.
    pub fn min_share(mut self, min_share: f64) -> Self {
        self.0.sampler.min_share = min_share;
        self
    }

    /// How strongly wide clusters are favoured. The default is the number of columns, which
    /// makes `d^e` a volume.
    pub fn density_exponent(mut self, density_exponent: f64) -> Self {
        self.0.sampler.density_exponent = Some(density_exponent);
        self
    }
}

impl ResizingSampler for KMeansSmote {}
impl NeighborSampler for KMeansSmote {}

impl Sampler for KMeansSmote {
    fn validate(&self) -> Result<()> {
        check_positive("n_clusters", self.n_clusters)?;
        let (share, exponent) = (self.min_share, self.density_exponent.unwrap_or(0.0));
        check_parameter(
            (0.0..=1.0).contains(&share),
            "min_share",
            share,
            "from 0 to 1",
        )?;
        let holds = exponent.is_finite() && exponent >= 0.0;
        check_parameter(
            holds,
            "density_exponent",
            exponent,
            "a finite number of 0 or more",
        )
    }

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut plan = Plan::keeping_all(pool);
        let growths = growths(pool, job)?;
        if growths.is_empty() {
            return Ok(plan);
        }
        let points = normalized(pool);
        let clusters = self.cluster(&points, job)?;
        let mut sizes = vec![0.0; self.n_clusters.min(points.nrows())];
        clusters.iter().for_each(|&cluster| sizes[cluster] += 1.0);
        for Growth { members, k, total } in growths {
            let mut groups = vec![Vec::new(); sizes.len()];
            for &member in members {
                groups[clusters[member as usize]].push(member);
            }
            groups.retain(|group| {
                let size = || sizes[clusters[group[0] as usize]];
                group.len() > k.max(1) && group.len() as f64 / size() >= self.min_share
            });
            let totals = if !groups.is_empty() {
                apportion(&self.shares(&points, &groups), total, &mut job.random)
            } else if job.lenient {
                groups.push(members.to_vec());
                vec![total]
            } else {
                let advice = format!(
                    "no cluster has over {k} of them making up {} of its rows, \
                     so raise `n_clusters` or lower `min_share`",
                    self.min_share
                );
                return Err(pool.too_small(pool.class_of(members[0]), advice));
            };
            for (group, total) in groups.iter().zip(totals) {
                let shares = vec![1; group.len()];
                grow_among(
                    pool,
                    group,
                    k,
                    &shares,
                    total,
                    &mut job.random,
                    &mut plan.new,
                );
            }
        }
        Ok(plan)
    }
}
