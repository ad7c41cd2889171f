//! SMOTE for tables with categorical columns.

use std::cmp::Reverse;
use std::f64::consts::FRAC_1_SQRT_2;

use linfa_nn::distance::Distance;
use ndarray::{Array1, ArrayView, Dimension};

use super::interpolate::{Neighborhood, apportion};
use super::plan::Plan;
use super::pool::{Job, Pool};
use super::smote::{Growth, growths};
use super::{NeighborSampler, ResizingSampler, Sampler, SamplerParams};
use crate::Result;
use crate::data::Categories;
use crate::error::check_parameter;
use crate::neighbors::Index;

/// With more levels than this in all, a column for each would cost too much memory.
const MAX_INDICATORS: usize = 512;

/// SMOTE-NC: [`Smote`](super::Smote) for tables with categorical columns.
///
/// Each category in which two rows differ adds `s²` to their squared distance, where `s` is the
/// median standard deviation of the class's numeric columns that vary. A new row takes the commonest
/// level among its seed's neighbours; of equally common ones, the nearest.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let records = array![[0.0, 2.0], [1.0, 2.0], [5.0, 0.0], [6.0, 1.0], [7.0, 0.0]];
/// let train = Dataset::new(records, array![true, true, false, false, false]);
/// let more = SmoteNc::params([1]).k_neighbors(1).transform(&train)?;
/// assert_eq!(more.records[[5, 1]], 2.0);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SmoteNc {
    categorical: Vec<usize>,
}

impl SmoteNc {
    /// Parameters that balance the classes, with 5 neighbours. Any or all columns may be categorical.
    pub fn params(categorical: impl Into<Categories>) -> SamplerParams<Self> {
        let categorical = categorical.into().columns().collect();
        SamplerParams::new(Self { categorical })
    }

    /// A search over one class by the mixed distance.
    fn index(&self, pool: &Pool<'_>, members: &[u32]) -> Index {
        let cells_in = |column: usize| members.iter().map(move |&at| pool.cells_of(at)[column]);
        let is_categorical: Vec<bool> = (0..pool.width)
            .map(|column| self.categorical.contains(&column))
            .collect();
        let numeric: Vec<usize> = (0..pool.width).filter(|&at| !is_categorical[at]).collect();
        let deviations = numeric
            .iter()
            .map(|&at| Array1::from_iter(cells_in(at)).std(0.0));
        let penalty = typical(deviations);
        let levels_in = |&column: &usize| {
            let mut levels: Vec<f64> = cells_in(column).collect();
            levels.sort_unstable_by(f64::total_cmp);
            levels.dedup();
            levels
        };
        let levels: Vec<Vec<f64>> = self.categorical.iter().map(levels_in).collect();
        let indicators: usize = levels.iter().map(Vec::len).sum();
        if indicators > MAX_INDICATORS {
            let distance = Mixed {
                is_categorical,
                penalty,
            };
            return Index::scanning(pool.cells, pool.width, &pool.rows_of(members), distance);
        }
        // Rows that differ in a category differ in two of its indicators.
        let height = penalty * FRAC_1_SQRT_2;
        let width = numeric.len() + indicators;
        let mut cells = Vec::with_capacity(members.len() * width);
        for row in members.iter().map(|&member| pool.cells_of(member)) {
            cells.extend(numeric.iter().map(|&column| row[column]));
            for (&column, levels) in self.categorical.iter().zip(&levels) {
                let indicator = |&level: &f64| if level == row[column] { height } else { 0.0 };
                cells.extend(levels.iter().map(indicator));
            }
        }
        Index::euclidean(&cells, width)
    }
}

/// The median of the positive `deviations`. If there are none, any penalty ranks rows alike.
fn typical(deviations: impl Iterator<Item = f64>) -> f64 {
    let mut positive: Vec<f64> = deviations.filter(|value| value.is_normal()).collect();
    positive.sort_unstable_by(f64::total_cmp);
    match positive.len() {
        0 => 1.0,
        count => positive[(count - 1) / 2].midpoint(positive[count / 2]),
    }
}

#[derive(Clone)]
struct Mixed {
    is_categorical: Vec<bool>,
    penalty: f64,
}

impl Distance<f64> for Mixed {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        let cells = a.iter().zip(&b).zip(&self.is_categorical);
        let gaps = cells.map(|((a, b), &is_categorical)| {
            if is_categorical && a != b {
                self.penalty
            } else {
                a - b
            }
        });
        gaps.map(|gap| gap * gap).sum::<f64>().sqrt()
    }
}

/// The commonest of `levels`, or the first of those that are.
fn commonest(levels: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = |level: &f64| Reverse(levels.clone().filter(|other| other == level).count());
    levels
        .clone()
        .min_by_key(count)
        .expect("a seed has a neighbour")
}

impl ResizingSampler for SmoteNc {}
impl NeighborSampler for SmoteNc {}

impl Sampler for SmoteNc {
    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        if let Some(&last) = self.categorical.last() {
            let expected = format_args!("columns under {}", pool.width);
            check_parameter(last < pool.width, "categorical", last, expected)?;
        }
        let mut plan = Plan::keeping_all(pool);
        plan.categorical.clone_from(&self.categorical);
        for Growth { members, k, total } in growths(pool, job)? {
            let counts = (0..).zip(apportion(&vec![1; members.len()], total, &mut job.random));
            let vote = |neighbors: &[u32], count: usize| {
                let level = |&column: &usize| {
                    commonest(neighbors.iter().map(|&at| pool.cells_of(at)[column]))
                };
                let levels: Vec<f64> = self.categorical.iter().map(level).collect();
                plan.levels.extend(levels.repeat(count));
            };
            let index = &self.index(pool, members);
            let around = Neighborhood { members, index, k };
            around.grow(pool, counts, &mut job.random, &mut plan.new, vote);
        }
        Ok(plan)
    }
}
