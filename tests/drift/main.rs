//! Drift scoring: simulations, single features, single rows and the interface.

mod features;
mod interface;
mod rows;
mod simulations;

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

fn gaussian(random: &mut Random, rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), || random.sample(StandardNormal))
}

/// Gaussian rows whose first column has a mean of `shift`.
fn shifted(random: &mut Random, rows: usize, columns: usize, shift: f64) -> Array2<f64> {
    let mut cells = gaussian(random, rows, columns);
    cells.column_mut(0).mapv_inplace(|cell| cell + shift);
    cells
}

/// Two columns of whole numbers under `values`.
fn discrete(random: &mut Random, rows: usize, values: u8) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, 2), || random.gen_range(0..values).into())
}

fn fit(params: linfa_classify::drift::DriftParams, reference: &Array2<f64>) -> Drift {
    params.fit(&Dataset::from(reference.clone())).unwrap()
}

fn compare(reference: &Array2<f64>, new: &Array2<f64>) -> DriftReport {
    fit(Drift::params(), reference).score(new).unwrap()
}
