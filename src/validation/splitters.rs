//! Train/test splits and K folds.

use linfa::dataset::AsSingleTargets;
use linfa::{DatasetBase, Float};
use ndarray::{ArrayBase, Data, Ix2};

use super::assignment::{Population, strata_of};
use super::{Folds, Groups, Parts};
use crate::Result;
use crate::data::{AsRows, DEFAULT_SEED, Random, child_seed, seeded};
use crate::error::{check_length, check_parameter};

/// What both splitters can be told.
#[derive(Clone, Debug, PartialEq)]
struct Rules {
    stratified: bool,
    groups: Option<Groups>,
    shuffle: bool,
    seed: u64,
}

impl Rules {
    const DEFAULT: Self = Self {
        stratified: false,
        groups: None,
        shuffle: true,
        seed: DEFAULT_SEED,
    };

    fn population<F: Float>(
        &self,
        dataset: &DatasetBase<
            ArrayBase<impl Data<Elem = F>, Ix2>,
            impl AsSingleTargets<Elem: PartialOrd>,
        >,
    ) -> Result<Population> {
        let (rows, targets) = (dataset.as_rows(), dataset.targets.as_single_targets());
        check_length("targets", rows.nrows(), targets.len())?;
        let strata = self.stratified.then(|| strata_of(targets)).transpose()?;
        let groups = self.groups.as_ref().map(|groups| groups.of(&rows));
        Ok(Population::new(rows.nrows(), strata, groups.transpose()?))
    }

    fn random(&self, repeat: usize) -> Option<Random> {
        self.shuffle.then(|| seeded(child_seed(self.seed, repeat)))
    }
}

/// Defines the setters of a splitter's `rules`.
macro_rules! rule_setters {
    () => {
        /// Gives each part its share of each class, counted in rows. Each distinct value of a
        /// numeric target is a class.
        pub fn stratified(mut self) -> Self {
            self.rules.stratified = true;
            self
        }

        /// Keeps each group whole. Sizes and class shares are then as near as the groups allow.
        pub fn grouped(mut self, groups: Groups) -> Self {
            self.rules.groups = Some(groups);
            self
        }

        /// Sets whether rows are assigned at random, as they are by default, or in their order.
        pub fn shuffle(mut self, shuffle: bool) -> Self {
            self.rules.shuffle = shuffle;
            self
        }

        /// Sets the seed of the shuffle.
        pub fn seed(mut self, seed: u64) -> Self {
            self.rules.seed = seed;
            self
        }
    };
}

/// Splits a dataset in two, keeping its weights and names, and the order of the rows in each part.
///
/// ```
/// use linfa_classify::prelude::*;
///
/// let (train, test) = TrainTest::new(0.2).stratified().seed(7).split(&linfa_datasets::iris())?;
/// assert_eq!((train.records.nrows(), test.records.nrows()), (120, 30));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TrainTest {
    test_share: f64,
    rules: Rules,
}

impl TrainTest {
    /// Holds out `test_share` of the rows, rounded to the nearest; each part gets at least one.
    pub fn new(test_share: f64) -> Self {
        Self {
            test_share,
            rules: Rules::DEFAULT,
        }
    }

    rule_setters!();

    /// The training set and the test set.
    pub fn split<F: Float, T: AsSingleTargets<Elem: Clone + PartialOrd>>(
        &self,
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    ) -> Result<Parts<F, T::Elem>> {
        let (train, test) = self.rows(dataset)?;
        super::folds::select_parts(dataset, &train, &test)
    }

    /// The positions of the training rows and of the test rows.
    pub fn rows<F: Float, T: AsSingleTargets<Elem: PartialOrd>>(
        &self,
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    ) -> Result<(Vec<usize>, Vec<usize>)> {
        let (share, nrows) = (self.test_share, dataset.records.nrows());
        check_parameter(
            share > 0.0 && share < 1.0,
            "test_share",
            share,
            "above 0 and below 1",
        )?;
        let population = self.rules.population(dataset)?;
        population.check_enough("a train/test split", 2)?;
        let wanted = ((share * nrows as f64).round() as usize).clamp(1, nrows - 1);
        let parts = population.two_parts(wanted, self.rules.random(0));
        Ok((0..nrows).partition(|&row| parts[row] == 0))
    }
}

/// Makes [`Folds`], each of which is held out once.
///
/// Without groups, the folds' sizes differ by one at most, and if they are stratified so do each
/// class's counts. A class may have fewer rows than there are folds.
///
/// ```
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let folds = KFold::new(10).stratified().repeats(3).split(&iris)?;
/// assert_eq!(folds.iter().len(), 30);
/// for fold in folds.iter() {
///     let (train, test) = fold.split(&iris)?;
///     assert_eq!((train.targets.len(), test.targets.len()), (135, 15));
/// }
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KFold {
    /// `None` for one fold for each row or group.
    n_folds: Option<usize>,
    repeats: usize,
    rules: Rules,
}

impl KFold {
    /// `n_folds` shuffled folds, made once.
    pub fn new(n_folds: usize) -> Self {
        Self {
            n_folds: Some(n_folds),
            ..Self::leave_one_out()
        }
    }

    /// One fold for each row, or for each group if it is [`grouped`](Self::grouped), in their order.
    pub fn leave_one_out() -> Self {
        Self {
            n_folds: None,
            repeats: 1,
            rules: Rules::DEFAULT,
        }
    }

    /// Makes the folds this many times, shuffled anew each time.
    pub fn repeats(mut self, repeats: usize) -> Self {
        self.repeats = repeats;
        self
    }

    rule_setters!();

    /// The folds of `dataset`. They serve for any dataset of the same rows.
    pub fn split<F: Float, T: AsSingleTargets<Elem: PartialOrd>>(
        &self,
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    ) -> Result<Folds> {
        self.folds(&self.rules.population(dataset)?)
    }

    fn folds(&self, population: &Population) -> Result<Folds> {
        let repeats = self.repeats;
        check_parameter(repeats > 0, "repeats", repeats, "1 or more")?;
        let useful = repeats == 1 || (self.rules.shuffle && self.n_folds.is_some());
        check_parameter(
            useful,
            "repeats",
            repeats,
            "1, as these folds are the same every time",
        )?;
        let Some(count) = self.n_folds else {
            population.check_enough("leaving one out", 2)?;
            return Ok(Folds::new(population.units(), [population.one_each()]));
        };
        check_parameter(count >= 2, "n_folds", count, "2 or more")?;
        population.check_enough("this number of folds", count)?;
        let parts = |repeat| population.equal_parts(count, self.rules.random(repeat));
        Ok(Folds::new(count, (0..repeats).map(parts)))
    }
}
