//! SMOTE, and the two variants that favour rows near other classes.

use super::interpolate::{Neighborhood, apportion, grow_among};
use super::params::check_positive;
use super::plan::Plan;
use super::pool::{Job, Pool};
use super::{NeighborSampler, ResizingSampler, Sampler, SamplerParams};
use crate::Result;
use crate::neighbors::Index;

/// SMOTE: grows classes with points between a row and one of its nearest of the same class.
///
/// A new row is `x + u (n - x)`, where `n` is one of the `k_neighbors` nearest to the seed `x`, and
/// `u` is uniform on `[0, 1)`. The rows of a class seed equally many, give or take one. Distances
/// are Euclidean, so scale the columns first if their units differ.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality(); // 10 to 681 rows in each of six classes
/// let more = Smote::params().seed(7).fit(&wine)?.resample()?;
/// assert_eq!(more.nsamples(), 6 * 681);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Smote;

impl Smote {
    /// Parameters that balance the classes, with 5 neighbours.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self)
    }
}

impl ResizingSampler for Smote {}
impl NeighborSampler for Smote {}

impl Sampler for Smote {
    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut plan = Plan::keeping_all(pool);
        for Growth { members, k, total } in growths(pool, job)? {
            let shares = vec![1; members.len()];
            grow_among(
                pool,
                members,
                k,
                &shares,
                total,
                &mut job.random,
                &mut plan.new,
            );
        }
        Ok(plan)
    }
}

/// A class that is to gain `total` rows, by `k` neighbours.
pub(super) struct Growth<'a> {
    pub(super) members: &'a [u32],
    pub(super) k: usize,
    pub(super) total: usize,
}

/// Checks every class that must grow, before any is searched.
pub(super) fn growths<'a>(pool: &'a Pool<'_>, job: &Job<'_>) -> Result<Vec<Growth<'a>>> {
    let growth = |(class, total): (usize, usize)| {
        Ok(Growth {
            members: &pool.by_class[class],
            k: job.neighbors_within(pool, class)?,
            total,
        })
    };
    job.shortfalls(pool)?.into_iter().map(growth).collect()
}

/// For each member of each growing class, how many of its `k` nearest rows are of other classes.
fn strangers(pool: &Pool<'_>, index: &Index, growths: &[Growth<'_>], k: usize) -> Vec<Vec<u32>> {
    let asked: Vec<u32> = growths
        .iter()
        .flat_map(|growth| growth.members)
        .copied()
        .collect();
    let found = index.nearest_others_of(&asked, k);
    let mut counts = asked.iter().enumerate().map(|(at, &member)| {
        let classes = found[at * k..][..k]
            .iter()
            .map(|neighbor| pool.class_of(neighbor.row));
        classes
            .filter(|&class| class != pool.class_of(member))
            .count() as u32
    });
    let of_class = |growth: &Growth<'_>| counts.by_ref().take(growth.members.len()).collect();
    growths.iter().map(of_class).collect()
}

/// ADASYN: [`Smote`] in which a row seeds in proportion to how many of its `k_neighbors` nearest
/// rows are of other classes.
///
/// If no row of a class has such a neighbour, all seed evenly. Targets are met exactly.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let more = Adasyn::params().transform(&linfa_datasets::winequality())?;
/// assert_eq!(more.nsamples(), 6 * 681);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Adasyn;

impl Adasyn {
    /// Parameters that balance the classes, with 5 neighbours.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self)
    }
}

impl ResizingSampler for Adasyn {}
impl NeighborSampler for Adasyn {}

impl Sampler for Adasyn {
    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut plan = Plan::keeping_all(pool);
        let growths = growths(pool, job)?;
        if growths.is_empty() {
            return Ok(plan);
        }
        let k = job.neighbors_overall(pool, "k_neighbors", job.k_neighbors)?;
        let shares = strangers(pool, &pool.index(), &growths, k);
        for (Growth { members, k, total }, shares) in growths.into_iter().zip(shares) {
            grow_among(
                pool,
                members,
                k,
                &shares,
                total,
                &mut job.random,
                &mut plan.new,
            );
        }
        Ok(plan)
    }
}

/// Which neighbours [`BorderlineSmote`] interpolates toward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Borderline {
    /// Borderline-SMOTE 1: the nearest of the seed's own class.
    #[default]
    One,
    /// Borderline-SMOTE 2: the nearest of any class, at most half way to those of another.
    Two,
}

/// Borderline-SMOTE: [`Smote`] seeded only by rows on the border of their class.
///
/// A row is on the border if at least half of its `m_neighbors` nearest rows are of other classes,
/// but not all, which marks noise. In a class with no border, the rows that are not noise seed, or
/// failing that all rows.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let params = BorderlineSmote::params().kind(Borderline::Two).m_neighbors(12);
/// assert_eq!(params.transform(&linfa_datasets::winequality())?.nsamples(), 6 * 681);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BorderlineSmote {
    kind: Borderline,
    m_neighbors: usize,
}

impl BorderlineSmote {
    /// Parameters for Borderline-SMOTE 1 that balance the classes.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self {
            kind: Borderline::One,
            m_neighbors: 10,
        })
    }
}

impl SamplerParams<BorderlineSmote> {
    /// The variant. The default is [`Borderline::One`].
    pub fn kind(mut self, kind: Borderline) -> Self {
        self.0.sampler.kind = kind;
        self
    }

    /// The number of neighbours that decide whether a row is on the border. The default is 10.
    pub fn m_neighbors(mut self, m_neighbors: usize) -> Self {
        self.0.sampler.m_neighbors = m_neighbors;
        self
    }
}

impl ResizingSampler for BorderlineSmote {}
impl NeighborSampler for BorderlineSmote {}

impl Sampler for BorderlineSmote {
    fn validate(&self) -> Result<()> {
        check_positive("m_neighbors", self.m_neighbors)
    }

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        let mut plan = Plan::keeping_all(pool);
        let growths = growths(pool, job)?;
        if growths.is_empty() {
            return Ok(plan);
        }
        let m = job.neighbors_overall(pool, "m_neighbors", self.m_neighbors)?;
        let index = &pool.index();
        let everyone: Vec<u32> = (0..pool.rows.len() as u32).collect();
        let strangers = strangers(pool, index, &growths, m);
        for (Growth { members, k, total }, strangers) in growths.into_iter().zip(strangers) {
            let (shares, random) = (border(&strangers, m as u32), &mut job.random);
            match self.kind {
                Borderline::One => {
                    grow_among(pool, members, k, &shares, total, random, &mut plan.new)
                }
                Borderline::Two => {
                    let counts = members
                        .iter()
                        .copied()
                        .zip(apportion(&shares, total, random));
                    let around = Neighborhood {
                        members: &everyone,
                        index,
                        k,
                    };
                    around.grow(pool, counts, random, &mut plan.new, |_, _| ());
                }
            }
        }
        Ok(plan)
    }
}

/// 1 for each row that seeds, given how many of its `m` nearest are of other classes.
fn border(strangers: &[u32], m: u32) -> Vec<u32> {
    let border = m.div_ceil(2)..m;
    let has_border = strangers.iter().any(|count| border.contains(count));
    let seeding = if has_border { border } else { 0..m };
    strangers
        .iter()
        .map(|count| seeding.contains(count).into())
        .collect()
}
