//! The rows that each fold holds out.

use std::sync::Arc;

use linfa::dataset::AsSingleTargets;
use linfa::{Dataset, DatasetBase, Float};
use ndarray::{ArrayBase, ArrayView1, Data, Ix1, Ix2};

use super::assignment::strata_of;
use crate::Result;
use crate::data::select_rows;
use crate::error::{check_length, check_parameter};

/// A training set and a test set.
pub type Parts<F, T> = (Dataset<F, T, Ix1>, Dataset<F, T, Ix1>);

/// Folds of some rows, in one or more repeats. Each repeat holds out every row once.
///
/// [`KFold`](super::KFold) makes them. Clones share their memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    /// The rising test rows of each fold, repeat after repeat.
    tests: Arc<[Vec<usize>]>,
    n_folds: usize,
    nrows: usize,
}

impl Folds {
    /// Takes each row's fold, for each repeat.
    pub(super) fn new(n_folds: usize, repeats: impl IntoIterator<Item = Vec<usize>>) -> Self {
        let (mut tests, mut nrows) = (Vec::new(), 0);
        for folds in repeats {
            let first = tests.len();
            tests.resize(first + n_folds, Vec::new());
            nrows = folds.len();
            for (row, fold) in folds.into_iter().enumerate() {
                tests[first + fold].push(row);
            }
        }
        Self {
            tests: tests.into(),
            n_folds,
            nrows,
        }
    }

    /// Folds of your own: one number for each row, and one fold for each distinct number.
    pub fn from_numbers(numbers: impl IntoIterator<Item = usize>) -> Result<Self> {
        let numbers: Vec<usize> = numbers.into_iter().collect();
        let tests = strata_of(ArrayView1::from(&numbers))?;
        let n_folds = tests.len();
        check_parameter(
            n_folds >= 2,
            "numbers",
            format_args!("{n_folds} distinct"),
            "2 or more",
        )?;
        Ok(Self {
            tests: tests.into(),
            n_folds,
            nrows: numbers.len(),
        })
    }

    /// The number of folds in each repeat.
    pub fn n_folds(&self) -> usize {
        self.n_folds
    }

    /// The number of repeats.
    pub fn repeats(&self) -> usize {
        self.tests.len() / self.n_folds
    }

    /// The number of rows that were split.
    pub fn nrows(&self) -> usize {
        self.nrows
    }

    /// Every fold, repeat after repeat.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Fold<'_>> {
        let nrows = self.nrows;
        self.tests.iter().map(move |test| Fold { test, nrows })
    }
}

/// One of some [`Folds`].
#[derive(Clone, Copy, Debug)]
pub struct Fold<'a> {
    test: &'a [usize],
    nrows: usize,
}

impl<'a> Fold<'a> {
    /// The positions of the rows that are held out, rising.
    pub fn test_rows(&self) -> &'a [usize] {
        self.test
    }

    /// The positions of all the other rows, rising.
    pub fn train_rows(&self) -> Vec<usize> {
        let (mut rows, mut start) = (Vec::with_capacity(self.nrows - self.test.len()), 0);
        for &held_out in self.test.iter().chain([&self.nrows]) {
            rows.extend(start..held_out);
            start = held_out + 1;
        }
        rows
    }

    /// Copies of the training rows and the test rows, with their weights and the names.
    pub fn split<F: Float, T: AsSingleTargets<Elem: Clone>>(
        &self,
        dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    ) -> Result<Parts<F, T::Elem>> {
        check_rows(self.nrows, dataset.records.nrows())?;
        select_parts(dataset, &self.train_rows(), self.test)
    }
}

pub(super) fn check_rows(split: usize, found: usize) -> Result<()> {
    check_length("rows, as the folds were made for", split, found)
}

pub(super) fn select_parts<F: Float, T: AsSingleTargets<Elem: Clone>>(
    dataset: &DatasetBase<ArrayBase<impl Data<Elem = F>, Ix2>, T>,
    train: &[usize],
    test: &[usize],
) -> Result<Parts<F, T::Elem>> {
    Ok((select_rows(dataset, train)?, select_rows(dataset, test)?))
}
