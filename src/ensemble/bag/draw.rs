//! Drawing a member's rows. A bag is a vector of weights, and can be drawn again from its record.

use rand::{Rng, RngCore};

use crate::Result;
use crate::data::{Targets, TrainingSet, child_seed, random_below, seeded};
use crate::error::check_parameter;
use crate::model::{Sample, Weighting};

/// The most draws for one member, as a multiple of the rows, or this many thousand if that is more.
const MOST_DRAWS_PER_ROW: usize = 1000;

/// How many rows each member draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleSize {
    /// This many.
    Rows(usize),
    /// This share of the rows that have any weight, rounded, and at least one.
    Fraction(f64),
}

impl SampleSize {
    pub(super) fn validate(self) -> Result<()> {
        let sound = match self {
            Self::Rows(rows) => rows > 0,
            Self::Fraction(share) => share > 0.0 && share.is_finite(),
        };
        check_parameter(
            sound,
            "sample_size",
            format_args!("{self:?}"),
            "a finite size above 0",
        )
    }
}

/// How a bagged member's rows were drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Bag {
    pub(super) seed: u64,
    /// The member's place among those of its seed.
    pub(super) index: usize,
    pub(super) size: usize,
    pub(super) replacement: bool,
    /// A hash of the data that was drawn from.
    pub(super) source: u64,
}

impl Bag {
    pub(super) fn identity(&self) -> (u64, usize, u64) {
        (self.seed, self.index, self.source)
    }

    fn own_seed(&self, purpose: usize) -> u64 {
        child_seed(child_seed(self.seed, self.index), purpose)
    }
}

/// The rows that bags are drawn from.
pub(super) struct Urn<'a> {
    sample: Sample<'a>,
    /// The rows that have any weight.
    rows: Vec<u32>,
    evenly_weighted: bool,
    pub(super) fingerprint: u64,
}

impl<'a> Urn<'a> {
    pub(super) fn new(data: &TrainingSet<'_>, sample: Sample<'a>) -> Self {
        let rows: Vec<u32> = (0..)
            .zip(sample.weights)
            .filter(|row| *row.1 > 0.0)
            .map(|row| row.0)
            .collect();
        let first = sample.weights[rows[0] as usize];
        let evenly_weighted = rows
            .iter()
            .all(|&row| sample.weights[row as usize] == first);
        Self {
            sample,
            rows,
            evenly_weighted,
            fingerprint: fingerprint(data, sample.weights),
        }
    }

    /// The number of draws that `size` stands for.
    pub(super) fn draws(&self, size: SampleSize, replacement: bool) -> Result<usize> {
        let draws = match size {
            SampleSize::Rows(rows) => rows,
            SampleSize::Fraction(share) => {
                ((share * self.rows.len() as f64).round() as usize).max(1)
            }
        };
        let (most, manner) = match replacement {
            true => (
                MOST_DRAWS_PER_ROW.saturating_mul(self.rows.len().max(1000)),
                "with",
            ),
            false => (self.rows.len(), "without"),
        };
        let expected = format_args!("at most {most} rows {manner} replacement");
        check_parameter(
            draws <= most,
            "sample_size",
            format_args!("{size:?}"),
            expected,
        )?;
        Ok(draws)
    }

    /// Draws `bag` into `weights`, and gives the sample that its member is fitted on.
    pub(super) fn draw<'b>(&self, bag: &Bag, weights: &'b mut Vec<f64>) -> Sample<'b> {
        let mut random = seeded(bag.own_seed(0));
        weights.clear();
        weights.resize(self.sample.weights.len(), 0.0);
        let mut weighting = Weighting::Draws;
        if !bag.replacement {
            weighting = self.sample.weighting;
            // Each row in turn is taken with the chance that leaves every subset equally likely.
            let mut wanted = bag.size;
            for (left, &row) in (1..=self.rows.len()).rev().zip(&self.rows) {
                let taken = random_below(random.next_u64(), left) < wanted;
                weights[row as usize] = if taken {
                    self.sample.weights[row as usize]
                } else {
                    0.0
                };
                wanted -= usize::from(taken);
            }
        } else if self.evenly_weighted {
            for _ in 0..bag.size {
                weights[self.rows[random_below(random.next_u64(), self.rows.len())] as usize] +=
                    1.0;
            }
        } else {
            // Sorted uniform numbers, made from the largest down, need one pass over the weights.
            let total: f64 = self.sample.weights.iter().sum();
            let (mut point, mut last) = (total, self.rows.len() - 1);
            let mut start = total - self.sample.weights[self.rows[last] as usize];
            for left in (1..=bag.size).rev() {
                point *= random.r#gen::<f64>().powf((left as f64).recip());
                while point < start && last > 0 {
                    last -= 1;
                    start -= self.sample.weights[self.rows[last] as usize];
                }
                weights[self.rows[last] as usize] += 1.0;
            }
        }
        Sample {
            weights,
            weighting,
            seed: Some(bag.own_seed(1)),
            concurrent: self.sample.concurrent,
        }
    }
}

/// Tells one training set from another, by its targets, its weights and a few of its rows.
fn fingerprint(data: &TrainingSet<'_>, weights: &[f64]) -> u64 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mix_float =
        |hash: u64, value: &f64| mix(hash, if value.is_nan() { 1 } else { value.to_bits() });
    let hash = match data.targets() {
        Targets::Classes { indices, .. } => indices
            .iter()
            .fold(0, |hash, &class| mix(hash, class.into())),
        Targets::Values(values) => values.iter().fold(0, mix_float),
    };
    let some_rows: Vec<usize> = (0..data.nrows())
        .step_by(data.nrows().div_ceil(64))
        .collect();
    weights
        .iter()
        .chain(&data.rows().select(&some_rows))
        .fold(hash, mix_float)
}
