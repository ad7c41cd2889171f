//! From log-probabilities to probabilities.

use crate::simd::{self, dispatch};

/// Turns rows of `width` log-probabilities, each known up to a constant, into probabilities. One of
/// each row must be finite.
pub(crate) fn softmax(scores: &mut [f64], width: usize) {
    dispatch!(simd::level(), _ => {
        for row in scores.chunks_exact_mut(width) {
            let greater = |top: f64, &score: &f64| if score > top { score } else { top };
            let largest = row.iter().fold(f64::NEG_INFINITY, greater);
            row.iter_mut().for_each(|score| *score -= largest);
        }
        for score in &mut *scores {
            *score = exp(*score);
        }
        for row in scores.chunks_exact_mut(width) {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|score| *score /= total);
        }
    });
}

/// The exponential of a number up to 0. It has no branch or call, so a loop of it takes vectors, and
/// no fused operation, so every instruction set gives the same bits.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    /// ln 2 in two parts, the first short enough that its multiples are exact.
    const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);
    /// Scaling in two steps reaches the subnormal numbers.
    const DETOUR: u64 = 512;
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut power) = ([1.0; 14], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let x = if x < -746.0 { -746.0 } else { x };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let twos = shifted - ROUNDER;
    let rest = (x - twos * LN_2.0) - twos * LN_2.1;
    let series = TAYLOR.iter().rev().fold(0.0, |sum, term| sum * rest + term);
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023 + DETOUR) << 52);
    series * scale * f64::from_bits((1023 - DETOUR) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_exponential() {
        simd::on_every_level(|| {
            let gaps = (0..80_000).map(|step| f64::from(step) * -0.00937);
            let gaps: Vec<f64> = gaps.chain([-1e-300, -1e300, f64::NEG_INFINITY]).collect();
            let mut scores: Vec<f64> = gaps.iter().flat_map(|&gap| [gap, 0.0]).collect();
            softmax(&mut scores, 2);
            for (gap, row) in gaps.iter().zip(scores.chunks(2)) {
                let expected = gap.exp() / (1.0 + gap.exp());
                let tolerance = 3.0 * f64::EPSILON * expected + 5e-324;
                assert!((row[0] - expected).abs() <= tolerance, "{gap}");
            }
            assert_eq!(scores[scores.len() - 2..], [0.0, 1.0]);
        });
    }
}
