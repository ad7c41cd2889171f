//! The parameters that all samplers share, and the traits through which they are used.

use std::fmt::Debug;

use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, Transformer};
use linfa::{Dataset, DatasetBase, Float, Label, ParamGuard};
use ndarray::{ArrayBase, Data, Ix1, Ix2};

use super::Resampler;
use super::plan::Plan;
use super::pool::{Job, Pool};
use super::target::Target;
use crate::data::{DEFAULT_SEED, Missing, TrainingSet, seeded};
use crate::error::check_parameter;
use crate::preprocess::{Step, Unchanged};
use crate::{Error, Result};

/// A way to resample, such as [`Smote`](super::Smote). Only this crate implements it.
pub trait Sampler: Clone + Send + Sync {
    /// Whether it reads the cells, which then may not be missing.
    #[doc(hidden)]
    const MEASURES: bool = true;
    /// Whether it makes rows that were not in its input.
    #[doc(hidden)]
    const SYNTHESIZES: bool = true;

    #[doc(hidden)]
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn plan(&self, pool: &Pool<'_>, job: &mut Job<'_>) -> Result<Plan>;
}

/// A sampler that takes classes to chosen sizes, at random.
pub trait ResizingSampler: Sampler {}

/// A sampler that looks at a chosen number of neighbours.
pub trait NeighborSampler: Sampler {}

/// Checked [`SamplerParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct SamplerValidParams<S> {
    pub(super) sampler: S,
    target: Target,
    k_neighbors: usize,
    pub(super) seed: u64,
}

/// The parameters of the sampler `S`.
///
/// `fit` gives a [`Resampler`], and `transform` goes straight to the resampled dataset. As a
/// pipeline step it acts only while fitting.
#[derive(Clone, Debug, PartialEq)]
pub struct SamplerParams<S>(pub(super) SamplerValidParams<S>);

param_guard!([S: Sampler] SamplerParams<S> => SamplerValidParams<S>);

impl<S> SamplerParams<S> {
    pub(super) fn new(sampler: S) -> Self {
        Self(SamplerValidParams {
            sampler,
            target: Target::Ratio(1.0),
            k_neighbors: 5,
            seed: DEFAULT_SEED,
        })
    }
}

impl<S: ResizingSampler> SamplerParams<S> {
    /// Makes every class as large as the largest, or when undersampling as small as the smallest.
    /// This is the default.
    pub fn balance(self) -> Self {
        self.ratio(1.0)
    }

    /// Resizes just enough that the smallest class has `ratio` times the rows of the largest, to
    /// the nearest row. It must be above 0 and at most 1.
    pub fn ratio(mut self, ratio: f64) -> Self {
        self.0.target = Target::Ratio(ratio);
        self
    }

    /// The number of rows that each listed class is to end with. Other classes stay as they are.
    pub fn counts(mut self, counts: impl IntoIterator<Item = (impl Debug, usize)>) -> Self {
        let named = |(class, count)| (format!("{class:?}"), count);
        self.0.target = Target::Counts(counts.into_iter().map(named).collect());
        self
    }

    /// The seed of the random choices.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}

impl<S: NeighborSampler> SamplerParams<S> {
    /// The number of neighbours. Each sampler's `params` gives its default.
    pub fn k_neighbors(mut self, k_neighbors: usize) -> Self {
        self.0.k_neighbors = k_neighbors;
        self
    }
}

pub(super) fn check_positive(name: &'static str, value: usize) -> Result<()> {
    check_parameter(value > 0, name, value, "at least 1")
}

impl<S: Sampler> SamplerValidParams<S> {
    fn validate(&self) -> Result<()> {
        check_positive("k_neighbors", self.k_neighbors)?;
        self.target.validate()?;
        self.sampler.validate()
    }

    /// Plans for a dataset, and lends its cells, row by row, to `finish`.
    fn plan_then<F: Float, L: Label, R>(
        &self,
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, impl AsSingleTargets<Elem = L>>,
        finish: impl FnOnce(Resampler<F, L>, &[F]) -> R,
    ) -> Result<R> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        let fitted = Resampler::new(dataset, &data, classes, self.plan_whole(&data)?)?;
        let cells = dataset.records.as_standard_layout();
        Ok(finish(
            fitted,
            cells.as_slice().expect("the layout is standard"),
        ))
    }

    /// Checks the cells, and plans for the whole training set.
    pub(super) fn plan_whole(&self, data: &TrainingSet<'_>) -> Result<Plan> {
        data.rows().check(if S::MEASURES {
            Missing::Refused
        } else {
            Missing::Allowed
        })?;
        let (rows, weightless): (Vec<u32>, Vec<u32>) =
            (0..data.nrows() as u32).partition(|&row| data.weights()[row as usize] > 0.0);
        let mut plan = self.plan(data, rows, self.seed, false)?;
        plan.kept.extend(weightless);
        plan.kept.sort();
        Ok(plan)
    }

    /// Plans for the listed rows, which may repeat. The cells have been checked.
    pub(super) fn plan(
        &self,
        data: &TrainingSet<'_>,
        rows: Vec<u32>,
        seed: u64,
        lenient: bool,
    ) -> Result<Plan> {
        let (classes, names) = data.classes()?;
        let standard = S::MEASURES.then(|| data.rows().to_standard());
        let cells = standard.as_ref().and_then(|cells| cells.as_slice());
        let width = data.features().count();
        let pool = Pool::new(cells.unwrap_or_default(), width, rows, classes, names);
        let found = pool.sizes().filter(|&size| size > 0).count();
        if found < 2 && !lenient {
            return Err(Error::TooFewClasses { needed: 2, found });
        }
        let mut job = Job {
            target: &self.target,
            k_neighbors: self.k_neighbors,
            random: seeded(seed),
            lenient,
        };
        self.sampler.plan(&pool, &mut job)
    }
}

impl<D, T, S> Fit<ArrayBase<D, Ix2>, T, Error> for SamplerValidParams<S>
where
    D: Data<Elem: Float>,
    T: AsSingleTargets<Elem: Label>,
    S: Sampler,
{
    type Object = Resampler<D::Elem, T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        self.plan_then(dataset, Resampler::holding)
    }
}

/// Implements `Transformer` of `$input`, a dataset or a reference to one.
macro_rules! transformer {
    ($input:ty) => {
        impl<D, T, S> Transformer<$input, Result<Dataset<D::Elem, T::Elem, Ix1>>>
            for SamplerParams<S>
        where
            D: Data<Elem: Float>,
            T: AsSingleTargets<Elem: Label>,
            S: Sampler,
        {
            fn transform(&self, dataset: $input) -> Result<Dataset<D::Elem, T::Elem, Ix1>> {
                let params = self.check_ref()?;
                params.plan_then(&dataset, |fitted, cells| fitted.output(cells))
            }
        }
    };
}

transformer!(DatasetBase<ArrayBase<D, Ix2>, T>);
transformer!(&DatasetBase<ArrayBase<D, Ix2>, T>);

impl<S: Sampler> Step for SamplerParams<S> {
    type Fitted = Unchanged;

    fn fit_step<'a>(&self, data: TrainingSet<'a>) -> Result<(Unchanged, TrainingSet<'a>)> {
        let plan = self.check_ref()?.plan_whole(&data)?;
        let weights = plan.inherit(data.weights());
        Ok((Unchanged, plan.training_set(&data, weights)?))
    }
}
