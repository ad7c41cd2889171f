//! The samplers through the public interface.

mod cleaning;
mod ensembles;
mod interface;
mod smote;

use linfa::Dataset;
use linfa_classify::resample::{Origin, Resampler};
use ndarray::{Array1, Array2, Ix1};
use serde_json::Value;

type Table = Dataset<f64, usize, Ix1>;

fn fixture(name: &str) -> Value {
    let all: Value = serde_json::from_str(include_str!("../fixtures/resample.json")).unwrap();
    all[name].clone()
}

fn listed(name: &str) -> Vec<usize> {
    serde_json::from_value(fixture(name)).unwrap()
}

/// Three overlapping classes of 70, 20 and 40 rows.
fn overlapping() -> Table {
    let records: Vec<[f64; 3]> = serde_json::from_value(fixture("x")).unwrap();
    Dataset::new(records.into(), listed("y").into())
}

/// The rows of class 0, then those of class 1.
fn two_classes<const WIDTH: usize>(first: &[[f64; WIDTH]], second: &[[f64; WIDTH]]) -> Table {
    let records = Array2::from([first, second].concat());
    let labels = Array1::from_shape_fn(records.nrows(), |row| usize::from(row >= first.len()));
    Dataset::new(records, labels)
}

/// `count` rows in a line, far from the origin.
fn far<const WIDTH: usize>(count: usize) -> Vec<[f64; WIDTH]> {
    (0..count).map(|row| [1e3 + row as f64; WIDTH]).collect()
}

/// The seed, neighbour and step of each synthetic row.
fn blends(sampler: &Resampler<f64, usize>) -> Vec<(usize, usize, f64)> {
    let blend = |origin| match origin {
        Origin::Synthetic {
            seed,
            neighbor,
            step,
        } => Some((seed, neighbor, step)),
        _ => None,
    };
    sampler.origins().into_iter().filter_map(blend).collect()
}

/// How many synthetic rows each of the first `rows` rows seeds.
fn seeded(sampler: &Resampler<f64, usize>, rows: usize) -> Vec<usize> {
    let mut counts = vec![0; rows];
    blends(sampler)
        .iter()
        .for_each(|blend| counts[blend.0] += 1);
    counts
}
