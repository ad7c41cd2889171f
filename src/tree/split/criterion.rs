//! The gain of four cuts at a time, and a bound on the cuts inside four slots.
//!
//! A side with lane sums `x` has a purity `g(x)`: `Σx²/Σx` for Gini, `Σ x ln(x/Σx)` for entropy. A
//! cut gains `g(left) + g(right) - g(node)`. Both `g` are convex, which gives the bounds.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use super::statistic::Statistic;

/// The sums to the left of four neighbouring cuts.
#[derive(Clone, Copy)]
pub(super) struct Cuts<'a, S> {
    pub(super) simd: S,
    /// Starts at the first cut of the first lane.
    pub(super) sums: &'a [f64],
    pub(super) stride: usize,
}

impl<S: Simd> Cuts<'_, S> {
    #[inline(always)]
    pub(super) fn left(&self, lane: usize) -> f64x4<S> {
        f64x4::from_slice(self.simd, &self.sums[lane * self.stride..][..4])
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> f64x4<S> {
        f64x4::splat(self.simd, value)
    }
}

/// Gains are shares of the node's impurity, and NaN where a side is empty.
pub(super) trait Criterion<S: Simd>: Copy {
    fn gain(self, cuts: Cuts<'_, S>) -> f64x4<S>;

    /// No cut between `before` and `after` gains more, whatever the order of the rows between.
    /// NaN where there are no such rows.
    fn bound(self, before: Cuts<'_, S>, after: Cuts<'_, S>) -> f64x4<S>;
}

/// Gini impurity on two lanes, where a gain takes one division.
#[derive(Clone, Copy)]
pub(super) struct TwoLanes(pub(super) [f64; 2]);

impl TwoLanes {
    #[inline(always)]
    fn gain_of<S: Simd>(self, first: f64x4<S>, second: f64x4<S>) -> f64x4<S> {
        let [total_first, total_second] = self.0;
        let rest = |total, left: f64x4<S>| f64x4::splat(left.simd, total) - left;
        let (first_right, second_right) = (rest(total_first, first), rest(total_second, second));
        let cross = first * second_right - second * first_right;
        let sides = (first + second) * (first_right + second_right);
        cross * cross / (sides * (total_first * total_second))
    }
}

impl<S: Simd> Criterion<S> for TwoLanes {
    #[inline(always)]
    fn gain(self, cuts: Cuts<'_, S>) -> f64x4<S> {
        self.gain_of(cuts.left(0), cuts.left(1))
    }

    /// A convex function peaks at a corner of the box that the left sums move in. Two corners are
    /// the slot's ends, which are cuts themselves unless a row limit forbids them.
    #[inline(always)]
    fn bound(self, before: Cuts<'_, S>, after: Cuts<'_, S>) -> f64x4<S> {
        let (start, end) = (
            [before.left(0), before.left(1)],
            [after.left(0), after.left(1)],
        );
        let corners = self
            .gain_of(end[0], start[1])
            .max_precise(self.gain_of(start[0], end[1]));
        (end[0] + end[1])
            .simd_gt(start[0] + start[1])
            .select(corners, before.splat(f64::NAN))
    }
}

/// Gini impurity (`ENTROPY` false) or entropy on any number of lanes.
#[derive(Clone, Copy)]
pub(super) struct ManyLanes<'a, const ENTROPY: bool> {
    node: &'a Statistic,
    /// Weights are divided by the node's inside logarithms, which keeps rounding errors small.
    inverse_weight: f64,
    inverse_scale: f64,
    node_purity: f64,
}

/// The weight and the purity of one side.
struct Side<S: Simd> {
    weight: f64x4<S>,
    purity: f64x4<S>,
}

impl<'a, const ENTROPY: bool> ManyLanes<'a, ENTROPY> {
    #[inline(always)]
    pub(super) fn new(node: &'a Statistic) -> Self {
        Self {
            node,
            inverse_weight: node.inverses.0,
            inverse_scale: node.inverses.1,
            node_purity: if ENTROPY {
                -node.scale
            } else {
                node.weight - node.scale
            },
        }
    }

    #[inline(always)]
    fn term<S: Simd>(self, sum: f64x4<S>) -> f64x4<S> {
        if ENTROPY {
            sum * ln(sum * self.inverse_weight)
        } else {
            sum * sum
        }
    }

    #[inline(always)]
    fn side<S: Simd>(self, weight: f64x4<S>, terms: f64x4<S>) -> Side<S> {
        // A side that is not empty weighs at least 1.
        let purity = if ENTROPY {
            terms - self.term(weight)
        } else {
            terms / weight.max(1.0)
        };
        Side { weight, purity }
    }

    /// The numerator and the denominator in the slope of a class; see `bound`.
    #[inline(always)]
    fn slope<S: Simd>(
        side: &Side<S>,
        sum: f64x4<S>,
        own: f64x4<S>,
        inside: f64x4<S>,
    ) -> (f64x4<S>, f64x4<S>) {
        if ENTROPY {
            return (sum + own, side.weight + own);
        }
        let rise = sum + sum + own - side.purity;
        (rise, side.weight + rise.simd_gt(0.0).select(own, inside))
    }

    /// What lies left of `first`, and right of `second`.
    #[inline(always)]
    fn sides<S: Simd>(self, first: Cuts<'_, S>, second: Cuts<'_, S>) -> [Side<S>; 2] {
        let [
            mut left_weight,
            mut left_terms,
            mut right_weight,
            mut right_terms,
        ] = [first.splat(0.0); 4];
        for (lane, &total) in self.node.totals.iter().enumerate() {
            let (left, right) = (first.left(lane), second.splat(total) - second.left(lane));
            left_weight += left;
            left_terms += self.term(left);
            right_weight += right;
            right_terms += self.term(right);
        }
        [
            self.side(left_weight, left_terms),
            self.side(right_weight, right_terms),
        ]
    }
}

impl<S: Simd, const ENTROPY: bool> Criterion<S> for ManyLanes<'_, ENTROPY> {
    #[inline(always)]
    fn gain(self, cuts: Cuts<'_, S>) -> f64x4<S> {
        let [left, right] = self.sides(cuts, cuts);
        let gain = (left.purity + right.purity - self.node_purity) * self.inverse_scale;
        (left.weight * right.weight)
            .simd_gt(0.0)
            .select(gain.max(0.0), cuts.splat(f64::NAN))
    }

    /// Starts from the two sides without the slot, and bounds what a unit of each class can add to a
    /// side's purity, however much of the slot goes with it. Each class then goes to the side where
    /// that slope is steeper. This is linear in the lanes, where the corners are exponential.
    ///
    /// For a side with sums `x`, weight `w` and purity `g`, and a slot with sums `d` and weight `D`,
    /// the slope of class `k` is at most `ln((x_k + d_k) / (w + d_k))` for entropy. For Gini it is at
    /// most `2x_k + d_k - g` over `w + d_k`, or over `w + D` if that numerator is negative.
    #[inline(always)]
    fn bound(self, before: Cuts<'_, S>, after: Cuts<'_, S>) -> f64x4<S> {
        let [left, right] = self.sides(before, after);
        let inside = before.splat(self.node.weight) - left.weight - right.weight;
        let mut purity = left.purity + right.purity;
        for (lane, &total) in self.node.totals.iter().enumerate() {
            let (start, end) = (before.left(lane), after.left(lane));
            let (own, rest) = (end - start, before.splat(total) - end);
            let (to_left, to_right) = (
                Self::slope(&left, start, own, inside),
                Self::slope(&right, rest, own, inside),
            );
            let left_is_steeper = (to_left.0 * to_right.1).simd_gt(to_right.0 * to_left.1);
            let slope = left_is_steeper.select(to_left.0, to_right.0)
                / left_is_steeper.select(to_left.1, to_right.1).max(1.0);
            purity += own * if ENTROPY { ln(slope) } else { slope };
        }
        // Covers the rounding of purities, which are as large as the node's weight.
        let slack = self.node.weight * 2f64.powi(-44);
        let bound = (purity + (slack - self.node_purity)) * self.inverse_scale;
        inside.simd_gt(0.0).select(bound, before.splat(f64::NAN))
    }
}

/// The natural logarithm of positive normal numbers. It is finite at 0, so `0 * ln(0)` is 0.
#[inline(always)]
fn ln<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    const TWO_52: f64 = (1u64 << 52) as f64;
    let simd = x.simd;
    // x = 2^exponent * mantissa, with the mantissa between √½ and √2.
    let root_half = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let bits: u64x4<S> = x.bitcast::<u64x4<S>>() + (1f64.to_bits() - root_half);
    let biased: f64x4<S> = ((bits >> 52) | TWO_52.to_bits()).bitcast();
    let exponent = biased - (TWO_52 + 1023.0);
    let mantissa: f64x4<S> = ((bits & ((1 << 52) - 1)) + root_half).bitcast();
    // ln(m) = 2 artanh((m - 1) / (m + 1)), by its Taylor series, in even and odd terms.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let fourth = square * square;
    let (mut even, mut odd) = (
        f64x4::splat(simd, 2.0 / 17.0),
        f64x4::splat(simd, 2.0 / 19.0),
    );
    for power in [13.0, 9.0, 5.0, 1.0] {
        even = even.mul_add(fourth, 2.0 / power);
        odd = odd.mul_add(fourth, 2.0 / (power + 2.0));
    }
    odd.mul_add(square, even)
        .mul_add(ratio, exponent * std::f64::consts::LN_2)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::simd::{self, dispatch};

    #[test]
    fn the_vector_logarithm_agrees_with_the_scalar_one() {
        simd::on_every_level(|| {
            for step in 0..4000 {
                let x = [0.99f64.powi(step), 1.0 - 0.99f64.powi(step + 1), 1.0, 0.5];
                let logs =
                    dispatch!(simd::level(), simd => ln(f64x4::from_slice(simd, &x)).to_array());
                for (x, log) in x.into_iter().zip(logs) {
                    assert!(
                        (log - x.ln()).abs() <= 4.0 * f64::EPSILON * x.ln().abs(),
                        "{x}"
                    );
                }
            }
        });
    }
}
