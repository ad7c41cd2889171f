//! Samplers that repeat or drop rows at random.

use rand::seq::SliceRandom;

use super::interpolate::apportion;
use super::plan::{Blend, Plan};
use super::pool::{Job, Pool};
use super::{ResizingSampler, Sampler, SamplerParams};
use crate::Result;

/// Grows classes with copies of their rows, which may have missing values.
///
/// The rows of a class are copied equally often, and those that get one copy more are random.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let sampler = RandomOverSampler::params().ratio(0.1).fit(&linfa_datasets::winequality())?;
/// assert_eq!(sampler.class_counts(), [68, 68, 681, 638, 199, 68]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RandomOverSampler;

impl RandomOverSampler {
    /// Parameters that balance the classes.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self)
    }
}

impl ResizingSampler for RandomOverSampler {}

impl Sampler for RandomOverSampler {
    const MEASURES: bool = false;
    const SYNTHESIZES: bool = false;

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut plan = Plan::keeping_all(pool);
        for (class, total) in job.shortfalls(pool)? {
            let rows = pool.rows_of(&pool.by_class[class]);
            let counts = apportion(&vec![1; rows.len()], total, &mut job.random);
            for (row, count) in rows.into_iter().zip(counts) {
                plan.new
                    .extend(std::iter::repeat_n(Blend::copy(row), count));
            }
        }
        Ok(plan)
    }
}

/// Shrinks classes to random subsets of their rows, which may have missing values.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let fewer = RandomUnderSampler::params().transform(&linfa_datasets::winequality())?;
/// assert_eq!(fewer.nsamples(), 6 * 10);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RandomUnderSampler;

impl RandomUnderSampler {
    /// Parameters that balance the classes.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self)
    }
}

impl ResizingSampler for RandomUnderSampler {}

impl Sampler for RandomUnderSampler {
    const MEASURES: bool = false;
    const SYNTHESIZES: bool = false;

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut kept = Vec::new();
        for (members, quota) in pool.by_class.iter().zip(job.quotas(pool)?) {
            let mut rows = pool.rows_of(members);
            if quota == rows.len() {
                kept.append(&mut rows);
            } else {
                kept.extend_from_slice(rows.partial_shuffle(&mut job.random, quota).0);
            }
        }
        Ok(Plan::keeping(kept))
    }
}
