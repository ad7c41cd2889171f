//! Quadratic and linear discriminant analysis.

mod batches;
mod degenerate;
mod leave_one_out;
mod projection;
mod references;
#[cfg(feature = "serde")]
mod saving;
mod weights;

use linfa::Dataset;
use ndarray::{Array1, Array2, Axis, Ix1};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

type Data = Dataset<f64, usize, Ix1>;

/// Overlapping classes of unlike spreads, in turn, with correlated columns.
fn clouds(rows: usize, columns: usize, classes: usize) -> Data {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let labels = Array1::from_shape_fn(rows, |row| row % classes);
    let mut records = Array2::from_shape_fn((rows, columns), |(row, column)| {
        let noise: f64 = random.sample(StandardNormal);
        noise * (1.0 + 0.3 * labels[row] as f64) + (labels[row] * (column + 1) % 3) as f64
    });
    records.accumulate_axis_inplace(Axis(1), |before, cell| *cell += 0.5 * before);
    Dataset::new(records, labels)
}

fn select(data: &Data, rows: &[usize]) -> Data {
    Dataset::new(
        data.records.select(Axis(0), rows),
        data.targets.select(Axis(0), rows),
    )
}

#[track_caller]
fn assert_close(found: &Array2<f64>, expected: &Array2<f64>) {
    assert_eq!(found.dim(), expected.dim());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
    }
}
