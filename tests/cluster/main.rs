//! Ward clustering and silhouettes.

mod silhouette;
#[cfg(feature = "io")]
mod superconductors;
mod ward;

use linfa::Dataset;
use ndarray::{Array2, Ix1};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

type Data = Dataset<f64, (), Ix1>;

fn noise(rows: usize, columns: usize) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    Array2::from_shape_fn((rows, columns), |_| random.sample(StandardNormal))
}

/// Rows with the weights 0, 1, 2 and 3 in turn, and each row's index as often as its weight.
fn weighted(records: Array2<f64>) -> (Data, Vec<usize>) {
    let rows = 0..records.nrows();
    let weights = rows.clone().map(|row| (row % 4) as f32).collect();
    let repeats = rows.flat_map(|row| vec![row; row % 4]).collect();
    (Data::from(records).with_weights(weights), repeats)
}
