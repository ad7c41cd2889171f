//! Fitting and then pruning as one estimator, so that it can be cross-validated.

use linfa::dataset::AsSingleTargets;
use linfa::traits::Fit;
use linfa::{DatasetBase, Float, Label};
use ndarray::{ArrayBase, Data, Ix2};
use rand::seq::SliceRandom;

use super::{backfit, check_kept};
use crate::data::{DEFAULT_SEED, TrainingSet, seeded};
use crate::ensemble::tally::Trial;
use crate::ensemble::{Committee, Ensemble, EnsembleParams};
use crate::error::check_parameter;
use crate::model::Sample;
use crate::{Error, Result};

/// Fits an ensemble and keeps its most diverse members; see [`Ensemble::prune_by_kappa`].
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let wine = linfa_datasets::winequality();
/// let small = KappaPruning::params(AdaBoost::params().n_estimators(30), 7).fit(&wine)?;
/// assert_eq!(small.n_members(), 7);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KappaPruning;

/// Fits an ensemble on most of the rows, and keeps the members that do best together on the rest;
/// see [`Ensemble::prune_by_error`].
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let forest = RandomForest::params().n_estimators(20);
/// let small = ReduceErrorPruning::params(forest, 5).fit(&linfa_datasets::winequality())?;
/// assert_eq!(small.n_members(), 5);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ReduceErrorPruning {
    held_out: f64,
    seed: u64,
}

/// Fits an ensemble and keeps its first members: the baseline that a pruner has to beat.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let small = FirstMembers::params(AdaBoost::params(), 5).fit(&linfa_datasets::iris())?;
/// assert_eq!(small.n_members(), 5);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FirstMembers;

#[derive(Clone, Copy, Debug)]
enum Pruner {
    Kappa,
    ReduceError(ReduceErrorPruning),
    First,
}

/// Checked [`PruningParams`].
#[derive(Clone, Debug)]
pub struct PruningValidParams<E> {
    ensemble: E,
    members: usize,
    pruner: Pruner,
}

/// The parameters of [`KappaPruning`], [`ReduceErrorPruning`] and [`FirstMembers`]. Fitting gives
/// the same type as fitting the ensemble alone does.
#[derive(Clone, Debug)]
pub struct PruningParams<E>(PruningValidParams<E>);

param_guard!([E: EnsembleParams] PruningParams<E> => PruningValidParams<E>);

impl KappaPruning {
    /// Keeps `members` of the members of `ensemble`.
    pub fn params<E: EnsembleParams>(ensemble: E, members: usize) -> PruningParams<E> {
        PruningParams(PruningValidParams {
            ensemble,
            members,
            pruner: Pruner::Kappa,
        })
    }
}

impl FirstMembers {
    /// Keeps `members` of the members of `ensemble`.
    pub fn params<E: EnsembleParams>(ensemble: E, members: usize) -> PruningParams<E> {
        PruningParams(PruningValidParams {
            ensemble,
            members,
            pruner: Pruner::First,
        })
    }
}

impl ReduceErrorPruning {
    /// Keeps `members` of the members of `ensemble`, judged on 15% of each class's rows.
    pub fn params<E: EnsembleParams>(ensemble: E, members: usize) -> PruningParams<E> {
        Self::holding_out(ensemble, members, 0.15, DEFAULT_SEED)
    }

    /// Keeps `members` of the members of `ensemble`, judged on the share `held_out` of each class's
    /// rows, which `seed` picks.
    pub fn holding_out<E: EnsembleParams>(
        ensemble: E,
        members: usize,
        held_out: f64,
        seed: u64,
    ) -> PruningParams<E> {
        PruningParams(PruningValidParams {
            ensemble,
            members,
            pruner: Pruner::ReduceError(Self { held_out, seed }),
        })
    }

    /// The rows to judge on. Every class keeps a row to be fitted on.
    fn held_out_rows(self, data: &TrainingSet<'_>) -> Result<Vec<usize>> {
        let (classes, _) = data.classes()?;
        let mut rows: Vec<usize> = (0..data.nrows())
            .filter(|&row| data.weights()[row] > 0.0)
            .collect();
        rows.shuffle(&mut seeded(self.seed));
        rows.sort_by_key(|&row| classes[row]);
        let count = |class: &[usize]| {
            ((self.held_out * class.len() as f64).ceil() as usize).min(class.len() - 1)
        };
        let held: Vec<usize> = rows
            .chunk_by(|&a, &b| classes[a] == classes[b])
            .flat_map(|class| &class[..count(class)])
            .copied()
            .collect();
        if held.is_empty() {
            return Err(Error::TooFewRows {
                purpose: "reduce-error pruning",
                needed: rows.len() + 1,
                found: rows.len(),
            });
        }
        Ok(held)
    }
}

impl<E: EnsembleParams> PruningValidParams<E> {
    fn validate(&self) -> Result<()> {
        if let Pruner::ReduceError(ReduceErrorPruning { held_out, .. }) = self.pruner {
            check_parameter(
                held_out > 0.0 && held_out < 1.0,
                "held_out",
                held_out,
                "a share in (0, 1)",
            )?;
        }
        check_kept(self.members, self.ensemble.planned_members())
    }
}

impl<E: EnsembleParams<Base: Clone>> PruningValidParams<E> {
    fn fit_committee(&self, data: &TrainingSet<'_>) -> Result<Committee<E::Base, E::Record>> {
        let held_out = match self.pruner {
            Pruner::ReduceError(pruner) => pruner.held_out_rows(data)?,
            _ => Vec::new(),
        };
        let mut weights = data.weights().to_vec();
        held_out.iter().for_each(|&row| weights[row] = 0.0);
        let sample = Sample {
            weights: &weights,
            ..Sample::whole(data)
        };
        let whole = self.ensemble.fit_member(
            data,
            &self.ensemble.prepare(data)?,
            &mut Default::default(),
            sample,
        )?;
        whole.keep(self.members, || match self.pruner {
            Pruner::Kappa => whole.most_diverse(data.rows(), data.weights(), self.members),
            Pruner::ReduceError(_) => {
                backfit::least_error(&whole, &Trial::part_of(data, &held_out)?, self.members)
            }
            Pruner::First => Ok((0..self.members).collect()),
        })
    }
}

impl<E: EnsembleParams<Base: Clone>, D: Data<Elem: Float>, T: AsSingleTargets<Elem: Label>>
    Fit<ArrayBase<D, Ix2>, T, Error> for PruningValidParams<E>
{
    type Object = Ensemble<T::Elem, E::Base, E::Record>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let (data, classes) = TrainingSet::classification(dataset)?;
        Ok(Ensemble::new(&data, classes, self.fit_committee(&data)?))
    }
}
