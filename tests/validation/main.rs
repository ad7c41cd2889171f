//! Splitters, steps, pipelines, cross-validation and search.

mod cross;
#[cfg(feature = "interop")]
mod interop;
mod pca;
mod pipeline;
#[cfg(feature = "serde")]
mod saving;
mod search;
mod splitters;
mod steps;
#[cfg(feature = "io")]
mod studies;

use linfa::Dataset;
use linfa_classify::Error;
use ndarray::{Array1, Array2, ArrayBase, Data, Dimension, Ix1};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

type Labelled = Dataset<f64, usize, Ix1>;

fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || random.sample(StandardNormal))
}

/// Classes of the given sizes, one after another. The only column holds the row's position.
fn numbered(sizes: &[usize]) -> Labelled {
    let classes = sizes.iter().enumerate();
    let labels: Array1<usize> = classes
        .flat_map(|(class, &size)| vec![class; size])
        .collect();
    Dataset::new(
        Array2::from_shape_fn((labels.len(), 1), |(row, _)| row as f64),
        labels,
    )
}

/// Iris with weights 0, 1 and 2 in turn, and iris with each row repeated that often.
fn weighted_and_repeated() -> (Labelled, Labelled) {
    let iris = linfa_datasets::iris();
    let rows: Vec<usize> = (0..150).flat_map(|row| vec![row; row % 3]).collect();
    let repeated = linfa_classify::data::select_rows(&iris, &rows).unwrap();
    (
        iris.with_weights((0..150).map(|row| (row % 3) as f32).collect()),
        repeated,
    )
}

/// Asserts that no cell is further from the one expected than a `share` of the largest.
#[track_caller]
fn assert_close<D: Dimension>(
    found: &ArrayBase<impl Data<Elem = f64>, D>,
    expected: &ArrayBase<impl Data<Elem = f64>, D>,
    share: f64,
) {
    assert_eq!(found.shape(), expected.shape());
    let limit = share * expected.fold(0.0f64, |most, cell| most.max(cell.abs()));
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() <= limit);
    assert!(close, "got {found}, expected {expected}");
}

/// The error inside any folds and steps.
fn root(error: Error) -> Error {
    match error {
        Error::Within { cause, .. } => root(*cause),
        error => error,
    }
}

#[track_caller]
fn assert_refused<T>(result: linfa_classify::Result<T>, words: &str) {
    let message = result.err().expect("no error").to_string();
    assert!(message.contains(words), "{message}");
}
