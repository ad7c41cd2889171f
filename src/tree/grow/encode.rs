//! The training set as every tree of an ensemble sees it.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;
use crate::data::{RankedColumn, Targets, TrainingSet, rank_columns};
use crate::tree::Criterion;
use crate::tree::params::Settings;
use crate::tree::split::{Buckets, Responses};
use crate::tree::verdict::Verdict;

/// A training set as ranks, with its rows in order of class.
#[derive(Debug)]
pub struct Encoded {
    /// Tells a workspace whether what it kept belongs to this data.
    pub(super) id: u64,
    /// The training row that each encoded row came from.
    pub(super) origins: Vec<u32>,
    pub(super) columns: Vec<RankedColumn>,
    pub(super) categorical: Vec<bool>,
    pub(super) responses: Responses,
    pub(super) class_factors: Option<Vec<f64>>,
    /// Present if large nodes are searched through histograms.
    pub(super) buckets: Option<Buckets>,
    /// The fewest rows in a node that is worth threads, and a histogram if there are buckets.
    pub(super) large_node: usize,
    pub(in crate::tree) verdict: Verdict,
}

impl Encoded {
    /// The class of each encoded row; empty in regression.
    pub(in crate::tree) fn classes(&self) -> &[u32] {
        match &self.responses {
            Responses::Classes { of_row, .. } => of_row,
            Responses::Values(_) => &[],
        }
    }

    /// Each training row's weight, times its class's factor.
    pub(in crate::tree) fn with_class_weights(&self, mut weights: Vec<f64>) -> Vec<f64> {
        if let Some(factors) = &self.class_factors {
            self.origins
                .iter()
                .zip(self.classes())
                .for_each(|(&row, &class)| weights[row as usize] *= factors[class as usize]);
        }
        weights
    }

    pub(in crate::tree) fn new(settings: &Settings, data: &TrainingSet<'_>) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let (rows, features) = (data.nrows(), data.features().count());

        let width = data.targets().width();
        let mut verdict = Verdict {
            width,
            smoothing: Vec::new(),
            costs: Vec::new(),
        };
        let mut class_factors = None;
        let (positions, responses) = match data.targets() {
            Targets::Values(values) => (
                (0..rows as u32).collect(),
                Responses::Values(values.clone()),
            ),
            Targets::Classes { indices, names } => {
                class_factors = settings
                    .class_weights
                    .factors((indices, names), data.weights())?;
                verdict.costs = settings.costs.matrix(names)?;
                if settings.smoothing > 0.0 {
                    verdict.smoothing = vec![settings.smoothing / width as f64; width];
                }
                order_by_class(indices, width)
            }
        };
        let mut origins = vec![0; rows];
        (0..)
            .zip(&positions)
            .for_each(|(row, &position)| origins[position as usize] = row);
        let columns = rank_columns(data.rows(), &positions)?;
        settings.categorical.check_codes(data.rows())?;

        let categorical: Vec<bool> = (0..features)
            .map(|column| settings.categorical.contains(column))
            .collect();
        // Below this size, scanning 256 buckets for each class costs more than the rows do.
        let large_node = (rows / 64).max(100 * (width + 2));
        let histograms_pay = settings.criterion != Criterion::GainRatio
            && settings.max_features.of(features) == features
            && rows >= large_node
            && Buckets::can_hold(&columns, width);
        let numeric = (0..features as u32).filter(|&feature| !categorical[feature as usize]);
        let buckets = match &responses {
            Responses::Classes { of_row, .. } if histograms_pay => {
                Some(Buckets::new(&columns, numeric, (of_row, width)))
            }
            _ => None,
        };
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            id,
            origins,
            columns,
            categorical,
            responses,
            class_factors,
            buckets,
            large_node,
            verdict,
        })
    }
}

/// Each row's position once the rows are in order of class.
fn order_by_class(indices: &[u32], classes: usize) -> (Vec<u32>, Responses) {
    let mut counts = vec![0; classes];
    indices
        .iter()
        .for_each(|&class| counts[class as usize] += 1);
    let (mut of_row, mut ends) = (Vec::with_capacity(indices.len()), Vec::new());
    for (class, count) in (0..).zip(counts) {
        // The start for now: placing the class's rows moves it to the end.
        ends.push(of_row.len() as u32);
        of_row.extend(std::iter::repeat_n(class, count));
    }
    let place = |&class: &u32| {
        ends[class as usize] += 1;
        ends[class as usize] - 1
    };
    (
        indices.iter().map(place).collect(),
        Responses::Classes { of_row, ends },
    )
}
