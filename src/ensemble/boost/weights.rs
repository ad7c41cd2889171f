//! The weight of each training row, from round to round.

use fearless_simd::dispatch;

use crate::data::{scale_free, scale_to_bits};
use crate::simd;

/// Learners get whole numbers. Totals in this range keep their sums exact and their rounding small.
const TOTALS: std::ops::Range<f64> = (1u64 << 45) as f64..(1u64 << 51) as f64;
const FRESH_TOTAL_BITS: i32 = 48;
/// No row's weight falls to zero, from where it could never return.
const LEAST_WEIGHT: f64 = 1e-200;

/// What a member got wrong and right.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdicts {
    pub(super) wrong_weight: f64,
    right_weight: f64,
    mostly_right: bool,
}

impl Verdicts {
    pub(super) fn error(self) -> f64 {
        self.wrong_weight / (self.wrong_weight + self.right_weight)
    }
}

pub(super) struct RowWeights<'a> {
    classes: &'a [u32],
    /// The sample's own weights.
    given: Vec<f64>,
    exact: Vec<f64>,
    whole: Vec<f64>,
}

impl<'a> RowWeights<'a> {
    pub(super) fn new(classes: &'a [u32], weights: &[f64]) -> Self {
        let given = scale_free(weights);
        let scale = scale_to_bits(given.iter().sum(), FRESH_TOTAL_BITS);
        let mut weights = Self {
            classes,
            exact: given.clone(),
            whole: given.clone(),
            given,
        };
        weights.change(classes, |weight, _, _| weight * scale);
        weights
    }

    /// The weights as whole numbers, zero only for rows that are out of the sample.
    pub(super) fn whole(&self) -> &[f64] {
        &self.whole
    }

    pub(super) fn judge(&self, votes: &[u32]) -> Verdicts {
        dispatch!(simd::level(), _ => {
            let wrong_rows = votes.iter().zip(self.classes).map(|(vote, class)| u32::from(vote != class));
            Verdicts {
                wrong_weight: self.sum_where(votes, &self.exact, true),
                right_weight: self.sum_where(votes, &self.exact, false),
                mostly_right: (wrong_rows.sum::<u32>() as usize) < votes.len() / 2,
            }
        })
    }

    /// Sums in eight parts, which is the same order with any instruction set.
    #[inline(always)]
    fn sum_where(&self, votes: &[u32], weights: &[f64], wrong: bool) -> f64 {
        let mut parts = [0.0; 8];
        let mut add = |votes: &[u32], classes: &[u32], weights: &[f64]| {
            for (((part, vote), class), &weight) in
                parts.iter_mut().zip(votes).zip(classes).zip(weights)
            {
                *part += if (vote != class) == wrong {
                    weight
                } else {
                    0.0
                };
            }
        };
        let (votes, classes, weights) = (
            votes.as_chunks::<8>(),
            self.classes.as_chunks::<8>(),
            weights.as_chunks::<8>(),
        );
        for ((votes, classes), weights) in votes.0.iter().zip(classes.0).zip(weights.0) {
            add(votes, classes, weights);
        }
        add(votes.1, classes.1, weights.1);
        parts.iter().sum()
    }

    /// Raises the wrong rows by `exp(alpha)` against the right ones. Only the smaller group changes,
    /// unless the total must be brought back into range, so a learner can reuse most of its sums.
    pub(super) fn multiply(&mut self, votes: &[u32], verdicts: Verdicts, alpha: f64) {
        let total = |(wrong, right): (f64, f64)| {
            wrong * verdicts.wrong_weight + right * verdicts.right_weight
        };
        let lowered = (1.0, (-alpha).exp());
        let mut factors = if verdicts.mostly_right {
            (alpha.exp(), 1.0)
        } else {
            lowered
        };
        if !TOTALS.contains(&total(factors)) {
            let scale = scale_to_bits(total(lowered).max(LEAST_WEIGHT), FRESH_TOTAL_BITS);
            factors = (scale, lowered.1 * scale);
        }
        self.change(votes, |weight, _, wrong| {
            weight * if wrong { factors.0 } else { factors.1 }
        });
    }

    /// Moves `share` of all weight from the right rows, in proportion to theirs, to the wrong rows,
    /// in proportion to their given weights.
    pub(super) fn transfer(&mut self, votes: &[u32], verdicts: Verdicts, share: f64) {
        let moved = share * (verdicts.wrong_weight + verdicts.right_weight);
        let (gain, kept) = (
            moved / self.sum_where(votes, &self.given, true),
            1.0 - moved / verdicts.right_weight,
        );
        self.change(votes, |weight, given, wrong| {
            if wrong {
                weight + gain * given
            } else {
                weight * kept
            }
        });
    }

    #[inline(always)]
    fn change(&mut self, votes: &[u32], new_weight: impl Fn(f64, f64, bool) -> f64) {
        /// Adding this leaves no bits for a fraction.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let rows = votes.iter().zip(self.classes).zip(&self.given);
        dispatch!(simd::level(), _ => {
            for ((exact, whole), ((vote, class), &given)) in self.exact.iter_mut().zip(&mut self.whole).zip(rows) {
                let least = if given > 0.0 { (LEAST_WEIGHT, 1.0) } else { (0.0, 0.0) };
                *exact = new_weight(*exact, given, vote != class).max(least.0);
                *whole = ((*exact + ROUNDER) - ROUNDER).max(least.1);
            }
        });
    }
}
