//! Split-conformal p-values for single rows.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;

use super::DriftValidParams;
use super::embedding::Embedding;
use crate::data::{child_seed, seeded};
use crate::neighbors::Index;
use crate::{Error, Result};

const NEIGHBORS: usize = 5;

/// Calibration rows past this many cost searches and add little.
const AMPLE_CALIBRATION: usize = 2000;

/// Some reference rows to measure distances to, and how far the others are from those.
///
/// The calibration rows shape neither the scale nor the index, so with no drift a new row is
/// exchangeable with them.
#[derive(Clone)]
pub(super) struct Novelty {
    embedding: Embedding,
    index: Index,
    /// Rising.
    calibration: Vec<f64>,
}

impl Novelty {
    /// How many of a reference's `rows` to set aside: half, or as many as a flag needs.
    pub(super) fn calibration_size(rows: usize, params: &DriftValidParams) -> Result<usize> {
        let fewest = (params.significance.recip().ceil() - 1.0) as usize;
        let needed = fewest.saturating_add(NEIGHBORS);
        if rows < needed {
            return Err(Error::TooFewRows {
                purpose: "a reference for flagging rows at this `significance`",
                needed,
                found: rows,
            });
        }
        let ample = AMPLE_CALIBRATION.max(fewest.saturating_mul(10));
        Ok((rows / 2).min(ample).clamp(fewest, rows - NEIGHBORS))
    }

    pub(super) fn new(
        reference: ArrayView2<'_, f64>,
        calibration_size: usize,
        params: &DriftValidParams,
    ) -> Self {
        let mut rows: Vec<usize> = (0..reference.nrows()).collect();
        rows.shuffle(&mut seeded(child_seed(params.seed, 2)));
        let (aside, indexed) = rows.split_at(calibration_size);
        let indexed = reference.select(Axis(0), indexed);
        let embedding = Embedding::new(indexed.view(), &params.categorical);
        let points = embedding.apply(indexed.view());
        let mut novelty = Self {
            index: Index::euclidean(cells_of(&points), points.ncols()),
            embedding,
            calibration: Vec::new(),
        };
        novelty.calibration = novelty.remoteness(reference.select(Axis(0), aside).view());
        novelty.calibration.sort_unstable_by(f64::total_cmp);
        novelty
    }

    pub(super) fn p_values(&self, rows: ArrayView2<'_, f64>) -> Array1<f64> {
        let total = self.calibration.len() + 1;
        let p_value = |own: f64| {
            let nearer = self.calibration.partition_point(|&other| other < own);
            (total - nearer) as f64 / total as f64
        };
        self.remoteness(rows).into_iter().map(p_value).collect()
    }

    /// The sum of each row's distances to its nearest indexed rows.
    fn remoteness(&self, rows: ArrayView2<'_, f64>) -> Vec<f64> {
        let points = self.embedding.apply(rows);
        let found = self.index.nearest(cells_of(&points), NEIGHBORS);
        (found.chunks_exact(NEIGHBORS))
            .map(|nearest| nearest.iter().map(|neighbor| neighbor.distance).sum())
            .collect()
    }
}

fn cells_of(points: &Array2<f64>) -> &[f64] {
    points.as_slice().expect("the layout is standard")
}
