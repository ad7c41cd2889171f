//! The jobs of `benches/peers/jobs/cluster.py`.

use linfa::Float;
use linfa::prelude::Fit;
use linfa_classify::prelude::*;
use ndarray::Array1;

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    match case.task() {
        "ward" => {
            let ward = case.time("fit", || Ward::params().fit(&case.train))?;
            case.quality(
                "top merge",
                ward.merges().last().map_or(0.0, |merge| merge.height),
            );
        }
        "silhouettes" => {
            let count = case.count("labellings").ok_or("no labellings")?;
            let labellings: Vec<_> = (3..3 + count)
                .map(|clusters| nearest_seed(case, clusters))
                .collect();
            let scores = case.time("score", || Silhouette::of_each(&case.train, &labellings))?;
            case.quality("last mean", scores[count - 1].mean());
        }
        _ => case.unknown()?,
    }
    Ok(())
}

/// Labels each row by the nearest of some evenly spaced rows, as the peer's script does.
fn nearest_seed<F: Float>(case: &Case<F>, clusters: usize) -> Array1<usize> {
    let rows = &case.train.records;
    let label = |row: ndarray::ArrayView1<F>| {
        let distance = |seed: &usize| {
            (&rows.row(seed * (rows.nrows() / clusters)) - &row)
                .pow2()
                .sum()
        };
        let nearest = (0..clusters).min_by(|a, b| distance(a).partial_cmp(&distance(b)).unwrap());
        nearest.unwrap_or(0)
    };
    rows.outer_iter().map(label).collect()
}
