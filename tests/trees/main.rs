//! Trees, rule sets and ensembles, through the public API.

mod bagging;
mod boosting;
mod edges;
mod ensemble_pruning;
#[cfg(feature = "interop")]
mod foreign;
#[cfg(feature = "io")]
mod real_data;
mod reference;
mod rules;
mod sizing;
mod words;

use linfa::Dataset;
use ndarray::{Array1, Array2, Ix1};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

type Table<L = usize> = Dataset<f64, L, Ix1>;

/// One feature.
fn line<L>(values: impl IntoIterator<Item = f64>, labels: impl IntoIterator<Item = L>) -> Table<L> {
    Dataset::new(column(values), labels.into_iter().collect())
}

fn column(values: impl IntoIterator<Item = f64>) -> Array2<f64> {
    Array1::from_iter(values).insert_axis(ndarray::Axis(1))
}

/// Overlapping Gaussian classes on a circle in the first two of four features.
fn clouds(rows: usize, classes: usize, seed: u64) -> Table {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    let records = Array2::from_shape_fn((rows, 4), |(row, column)| {
        let angle = std::f64::consts::TAU * (row % classes) as f64 / classes as f64 + 0.5;
        1.5 * [angle.cos(), angle.sin(), 0.0, 0.0][column] + random.sample::<f64, _>(StandardNormal)
    });
    Dataset::new(records, (0..rows).map(|row| row % classes).collect())
}

fn accuracy<L: PartialEq>(predicted: &Array1<L>, truth: &Array1<L>) -> f64 {
    predicted.iter().zip(truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
}
