//! Both samples as one table, and the ways to divide it.
//!
//! A held-out row whose twin was trained on under the other label is reliably misjudged, so
//! identical rows go to one fold. But a row with many copies is a value of discrete data, whose
//! frequency can be learnt only if it is in every fold, so its copies are dealt out one by one.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::seq::SliceRandom;

use crate::data::{Rows, canonical, seeded};

/// The fewest copies that make a row a value of discrete data.
const COMMON: usize = 10;

/// The reference rows, then the new ones.
pub(super) struct Pool {
    /// In standard layout, with one form of zero and one of NaN.
    pub(super) cells: Array2<f64>,
    pub(super) n_reference: usize,
    /// Every row, with identical ones together and in rising order.
    order: Vec<usize>,
    /// The length of each run of identical rows in `order`.
    runs: Vec<usize>,
}

impl Pool {
    pub(super) fn new(reference: ArrayView2<'_, f64>, new: &Rows<'_>) -> Self {
        let (n_reference, width) = reference.dim();
        let mut cells = Array2::zeros((n_reference + new.nrows(), width));
        cells.slice_mut(s![..n_reference, ..]).assign(&reference);
        new.copy_to(0, 0, cells.view_mut().split_at(Axis(0), n_reference).1);
        cells.mapv_inplace(canonical);

        let flat = cells.as_slice().expect("the layout is standard");
        let bits = |row: usize| flat[row * width..][..width].iter().map(|it| it.to_bits());
        let mut order: Vec<usize> = (0..cells.nrows()).collect();
        order.sort_by(|&a, &b| bits(a).cmp(bits(b)));
        let runs = order.chunk_by(|&a, &b| bits(a).eq(bits(b)));
        let runs = runs.map(<[usize]>::len).collect();
        Self {
            cells,
            n_reference,
            order,
            runs,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.order.len()
    }

    pub(super) fn n_new(&self) -> usize {
        self.len() - self.n_reference
    }

    pub(super) fn is_new(&self, row: usize) -> bool {
        row >= self.n_reference
    }

    pub(super) fn count_new(&self, rows: &[usize]) -> usize {
        rows.iter().filter(|&&row| self.is_new(row)).count()
    }

    /// Up to `count` stratified folds for cross-validation.
    ///
    /// A value that both samples hold equally often is dealt in pairs. Otherwise what a fold had
    /// too much of, the other folds would lack, and a sample would seem to differ from itself.
    pub(super) fn folds(&self, count: usize, seed: u64) -> Vec<Vec<usize>> {
        let mut pairs = Vec::new();
        let mut units = Vec::new();
        for group in self.groups() {
            if group.len() >= COMMON && 2 * self.count_new(group) == group.len() {
                let (old, new) = group.split_at(group.len() / 2);
                pairs.extend(old.iter().zip(new).map(|(&old, &new)| [old, new]));
            } else {
                units.extend(units_of(group));
            }
        }
        units.extend(pairs.iter().map(|pair| &pair[..]));
        self.deal(units, count, true, seed)
    }

    /// Up to `count` blocks for a permutation test: with no drift, every way to place a block's
    /// new rows within it is equally likely, whatever the other blocks hold.
    pub(super) fn blocks(&self, count: usize, seed: u64) -> Vec<Vec<usize>> {
        let units: Vec<_> = self.groups().flat_map(units_of).collect();
        // Stratifying units of several rows would tell something of where the new rows lie.
        let stratified = units.len() == self.len();
        self.deal(units, count, stratified, seed)
    }

    fn groups(&self) -> impl Iterator<Item = &[usize]> {
        let mut rest = &self.order[..];
        self.runs
            .iter()
            .filter_map(move |&run| rest.split_off(..run))
    }

    fn deal(
        &self,
        mut units: Vec<&[usize]>,
        count: usize,
        stratified: bool,
        seed: u64,
    ) -> Vec<Vec<usize>> {
        units.shuffle(&mut seeded(seed));
        if stratified {
            units.sort_by_cached_key(|unit| (self.count_new(unit), unit.len()));
        }
        let count = count.min(units.len());
        let mut parts = vec![Vec::new(); count];
        for (turn, unit) in units.into_iter().enumerate() {
            parts[turn % count].extend(unit);
        }
        parts.iter_mut().for_each(|part| part.sort_unstable());
        parts
    }
}

/// The parts of a group of identical rows that each stay in one fold.
fn units_of(group: &[usize]) -> impl Iterator<Item = &[usize]> {
    group.chunks(if group.len() < COMMON { group.len() } else { 1 })
}
