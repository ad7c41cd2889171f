//! Samplers that drop rows which sit among other classes, alone or after SMOTE.

use super::params::check_positive;
use super::plan::Plan;
use super::pool::{Job, Pool};
use super::{NeighborSampler, ResizingSampler, Sampler, SamplerParams, Smote};
use crate::Result;

/// Drops rows in Tomek links: pairs from different classes that are each other's nearest.
///
/// The smallest class is left whole, and so is any class that would lose every row.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let train = Dataset::new(array![[0.0], [2.0], [5.0], [5.1]], array!["a", "a", "a", "b"]);
/// assert_eq!(TomekLinks::params().transform(&train)?.records, array![[0.0], [2.0], [5.1]]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TomekLinks {
    all_classes: bool,
}

impl TomekLinks {
    /// Parameters that clean every class but the smallest.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self { all_classes: false })
    }
}

impl SamplerParams<TomekLinks> {
    /// Whether the smallest class is cleaned too. The default is `false`.
    pub fn all_classes(mut self, all_classes: bool) -> Self {
        self.0.sampler.all_classes = all_classes;
        self
    }
}

impl Sampler for TomekLinks {
    const SYNTHESIZES: bool = false;

    fn plan(&self, pool: &Pool<'_>, _: &mut Job<'_>) -> Result<Plan> {
        if pool.rows.len() < 2 {
            return Ok(Plan::keeping_all(pool));
        }
        let nearest = pool.index().nearest_others(1);
        Ok(without(pool, self.all_classes, |member| {
            let other = nearest[member as usize].row;
            nearest[other as usize].row == member && pool.class_of(other) != pool.class_of(member)
        }))
    }
}

/// What [`EditedNearestNeighbors`] asks of a row's neighbours if the row is to stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agreement {
    /// All are of its class.
    #[default]
    All,
    /// No class is commoner among them than its own.
    Mode,
}

/// Edited nearest neighbours: drops rows whose `k_neighbors` nearest rows disagree with them.
///
/// The smallest class is left whole, and so is any class that would lose every row.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let sampler = EditedNearestNeighbors::params().fit(&linfa_datasets::iris())?;
/// assert!(sampler.resample()?.nsamples() < 150);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct EditedNearestNeighbors {
    agreement: Agreement,
    all_classes: bool,
}

impl EditedNearestNeighbors {
    /// Parameters that clean every class but the smallest, by 3 neighbours that must all agree.
    pub fn params() -> SamplerParams<Self> {
        let sampler = Self {
            agreement: Agreement::All,
            all_classes: false,
        };
        SamplerParams::new(sampler).k_neighbors(3)
    }

    fn edit(&self, pool: &Pool<'_>, k: usize) -> Plan {
        let nearest = pool.index().nearest_others(k);
        without(pool, self.all_classes, |member| {
            let neighbors = nearest[member as usize * k..][..k].iter();
            let classes = neighbors.map(|neighbor| pool.class_of(neighbor.row));
            let votes = |class: usize| classes.clone().filter(|&other| other == class).count();
            let own = votes(pool.class_of(member));
            match self.agreement {
                Agreement::All => own < k,
                Agreement::Mode => classes.clone().any(|class| votes(class) > own),
            }
        })
    }
}

impl SamplerParams<EditedNearestNeighbors> {
    /// What a row's neighbours must do for it to stay. The default is [`Agreement::All`].
    pub fn agreement(mut self, agreement: Agreement) -> Self {
        self.0.sampler.agreement = agreement;
        self
    }

    /// Whether the smallest class is cleaned too. The default is `false`.
    pub fn all_classes(mut self, all_classes: bool) -> Self {
        self.0.sampler.all_classes = all_classes;
        self
    }
}

impl NeighborSampler for EditedNearestNeighbors {}

impl Sampler for EditedNearestNeighbors {
    const SYNTHESIZES: bool = false;

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        Ok(self.edit(
            pool,
            job.neighbors_overall(pool, "k_neighbors", job.k_neighbors)?,
        ))
    }
}

/// Keeps the members that are not `suspect`, and those of the classes that must stay whole.
fn without(pool: &Pool<'_>, all_classes: bool, suspect: impl Fn(u32) -> bool) -> Plan {
    let present = pool.by_class.iter().filter(|members| !members.is_empty());
    let smallest = present.clone().min_by_key(|members| members.len());
    let mut kept = Vec::with_capacity(pool.rows.len());
    for members in present {
        let before = kept.len();
        if all_classes || Some(members) != smallest {
            kept.extend(members.iter().filter(|&&member| !suspect(member)));
        }
        if kept.len() == before {
            kept.extend(members);
        }
    }
    Plan::keeping(pool.rows_of(&kept))
}

/// Runs SMOTE, and keeps of its output what `clean` keeps.
fn smote_then(
    pool: &Pool<'_>,
    job: &mut Job<'_>,
    clean: impl FnOnce(&Pool<'_>, &mut Job<'_>) -> Result<Plan>,
) -> Result<Plan> {
    let mut plan = Smote.plan(pool, job)?;
    let (cells, classes) = (
        plan.cells(pool.cells, pool.width),
        plan.inherit(pool.classes),
    );
    let rows = (0..plan.len() as u32).collect();
    let grown = Pool::new(&cells, pool.width, rows, &classes, pool.names);
    let mut stays = vec![false; plan.len()];
    for row in clean(&grown, job)?.kept {
        stays[row as usize] = true;
    }
    let mut stays = stays.into_iter();
    plan.kept.retain(|_| stays.next() == Some(true));
    plan.new.retain(|_| stays.next() == Some(true));
    Ok(plan)
}

/// [`Smote`], then [`TomekLinks`] on all classes.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let more = SmoteTomek::params().transform(&linfa_datasets::winequality())?;
/// assert!((3500..6 * 681).contains(&more.nsamples()));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SmoteTomek;

impl SmoteTomek {
    /// Parameters that balance the classes before cleaning, with 5 neighbours.
    pub fn params() -> SamplerParams<Self> {
        SamplerParams::new(Self)
    }
}

impl ResizingSampler for SmoteTomek {}
impl NeighborSampler for SmoteTomek {}

impl Sampler for SmoteTomek {
    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        smote_then(pool, job, |grown, job| {
            TomekLinks { all_classes: true }.plan(grown, job)
        })
    }
}

/// [`Smote`], then [`EditedNearestNeighbors`] on all classes.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let more = SmoteEnn::params().transform(&linfa_datasets::winequality())?;
/// assert!((2000..3500).contains(&more.nsamples()));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SmoteEnn {
    editor: EditedNearestNeighbors,
    edit_neighbors: usize,
}

impl SmoteEnn {
    /// Parameters that balance the classes with 5 neighbours, then edit by 3 that must all agree.
    pub fn params() -> SamplerParams<Self> {
        let editor = EditedNearestNeighbors {
            agreement: Agreement::All,
            all_classes: true,
        };
        SamplerParams::new(Self {
            editor,
            edit_neighbors: 3,
        })
    }
}

impl SamplerParams<SmoteEnn> {
    /// The number of neighbours that the editing looks at. The default is 3.
    pub fn edit_neighbors(mut self, edit_neighbors: usize) -> Self {
        self.0.sampler.edit_neighbors = edit_neighbors;
        self
    }

    /// What a row's neighbours must do for it to stay. The default is [`Agreement::All`].
    pub fn agreement(mut self, agreement: Agreement) -> Self {
        self.0.sampler.editor.agreement = agreement;
        self
    }
}

impl ResizingSampler for SmoteEnn {}
impl NeighborSampler for SmoteEnn {}

impl Sampler for SmoteEnn {
    fn validate(&self) -> Result<()> {
        check_positive("edit_neighbors", self.edit_neighbors)
    }

    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan> {
        smote_then(pool, job, |grown, job| {
            let k = job.neighbors_overall(grown, "edit_neighbors", self.edit_neighbors)?;
            Ok(self.editor.edit(grown, k))
        })
    }
}
