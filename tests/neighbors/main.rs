//! Nearest neighbours through the public interface.

mod combined;
mod linfa_search;
mod voting;

use linfa::Dataset;
use ndarray::{Array1, Array2, Ix1};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Whole-numbered cells under `levels`, so that many distances tie, and three classes.
fn grid(shape: (usize, usize), levels: u32, seed: u64) -> Dataset<f64, usize, Ix1> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let records = Array2::from_shape_simple_fn(shape, || random.gen_range(0..levels).into());
    let targets = Array1::from_shape_simple_fn(shape.0, || random.gen_range(0..3));
    Dataset::new(records, targets)
}
