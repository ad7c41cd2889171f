//! The weight of each training row, from round to round.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x8};

use crate::data::{scale_free, scale_to_bits};
use crate::parallel::{PASS_ROWS, Threads};
use crate::simd::{self, dispatch};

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
        weights.change(classes, move |weight, _, _| weight * scale);
        weights
    }

    /// The weights as whole numbers, zero only for rows that are out of the sample.
    pub(super) fn whole(&self) -> &[f64] {
        &self.whole
    }

    pub(super) fn judge(&self, votes: &[u32]) -> Verdicts {
        self.sum_up(votes, &self.exact)
    }

    fn sum_up(&self, votes: &[u32], weights: &[f64]) -> Verdicts {
        let parts = votes
            .chunks(PASS_ROWS)
            .zip(self.classes.chunks(PASS_ROWS))
            .zip(weights.chunks(PASS_ROWS));
        let parts = self.threads().map(parts, |((votes, classes), weights)| {
            Self::sum_part(votes, classes, weights)
        });
        Verdicts {
            wrong_weight: parts.iter().map(|([wrong, _], _)| wrong).sum(),
            right_weight: parts.iter().map(|([_, right], _)| right).sum(),
            mostly_right: 2 * parts
                .iter()
                .map(|(_, right_rows)| right_rows)
                .sum::<usize>()
                > votes.len(),
        }
    }

    fn threads(&self) -> Threads {
        Threads::for_nanoseconds(self.classes.len())
    }

    /// The wrong and the right weight, and the right rows. It sums in eight parts, which is the same
    /// order with any instruction set.
    fn sum_part(votes: &[u32], classes: &[u32], weights: &[f64]) -> ([f64; 2], usize) {
        let (votes, classes, weights) = (
            votes.as_chunks::<8>(),
            classes.as_chunks::<8>(),
            weights.as_chunks::<8>(),
        );
        let (mut sums, mut right_rows) = dispatch!(simd::level(), simd => {
            let zero = f64x8::splat(simd, 0.0);
            let (mut wrong, mut right, mut right_rows) = (zero, zero, u32x8::splat(simd, 0));
            for ((votes, classes), weights) in votes.0.iter().zip(classes.0).zip(weights.0) {
                let is_right = u32x8::from_slice(simd, votes).simd_eq(u32x8::from_slice(simd, classes));
                let ((low, high), weights) = (is_right.widen(), f64x8::from_slice(simd, weights));
                let (first, second) = weights.split();
                let kept = low.select(first, zero.split().0).combine(high.select(second, zero.split().0));
                (wrong, right) = (wrong + (weights - kept), right + kept);
                right_rows -= is_right.to_vector().bitcast::<u32x8<_>>();
            }
            ([wrong, right].map(|parts| parts.to_array().iter().sum::<f64>()), right_rows.reduce_sum() as usize)
        });
        for ((vote, class), weight) in votes.1.iter().zip(classes.1).zip(weights.1) {
            sums[usize::from(vote == class)] += weight;
            right_rows += usize::from(vote == class);
        }
        (sums, right_rows)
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
        self.change(votes, move |weight, _, wrong| {
            weight * if wrong { factors.0 } else { factors.1 }
        });
    }

    /// Moves `share` of all weight from the right rows, in proportion to theirs, to the wrong rows,
    /// in proportion to their given weights.
    pub(super) fn transfer(&mut self, votes: &[u32], verdicts: Verdicts, share: f64) {
        let moved = share * (verdicts.wrong_weight + verdicts.right_weight);
        let (gain, kept) = (
            moved / self.sum_up(votes, &self.given).wrong_weight,
            1.0 - moved / verdicts.right_weight,
        );
        self.change(votes, move |weight, given, wrong| {
            if wrong {
                weight + gain * given
            } else {
                weight * kept
            }
        });
    }

    fn change(
        &mut self,
        votes: &[u32],
        new_weight: impl Fn(f64, f64, bool) -> f64 + Copy + Send + Sync,
    ) {
        /// Adding this leaves no bits for a fraction.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        // One instruction, where `max` takes three to mind NaN.
        let at_least = |weight: f64, least: f64| if weight > least { weight } else { least };
        let threads = self.threads();
        let inputs = votes
            .chunks(PASS_ROWS)
            .zip(self.classes.chunks(PASS_ROWS))
            .zip(self.given.chunks(PASS_ROWS));
        let parts = self
            .exact
            .chunks_mut(PASS_ROWS)
            .zip(self.whole.chunks_mut(PASS_ROWS))
            .zip(inputs);
        threads.map(parts, |((exact, whole), ((votes, classes), given))| {
            let rows = votes.iter().zip(classes).zip(given);
            dispatch!(simd::level(), _ => {
                // A copy of its own lets the compiler keep the factors in registers.
                let weigh = new_weight;
                for ((exact, whole), ((vote, class), &given)) in exact.iter_mut().zip(whole).zip(rows) {
                    let least = if *exact > 0.0 { (LEAST_WEIGHT, 1.0) } else { (0.0, 0.0) };
                    *exact = at_least(weigh(*exact, given, vote != class), least.0);
                    *whole = at_least((*exact + ROUNDER) - ROUNDER, least.1);
                }
            });
        });
    }
}
