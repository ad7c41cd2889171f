//! A permutation test of held-out scores, and rules for combining p-values.

use rand::RngCore;

use crate::data::{random_below, seeded};

/// Permuting stops once this many permutations have matched the data (Besag and Clifford, 1991).
const ENOUGH_MATCHES: usize = 100;

/// The share of the significance level that goes to the tail bound, and not to the permutations.
const BOUND_SHARE: f64 = 0.01;

/// The one-sided p-value of the rank sum of the scores that follow the first `n_reference`.
///
/// Random permutations cannot show a p-value under one in their number, so they are joined, by
/// Bonferroni's rule, with Serfling's (1974) bound on the tail. Both hold at any size, with any ties.
pub(super) fn rank_test(scores: &[f64], n_reference: usize, seed: u64) -> f64 {
    let total = scores.len();
    // Only the smaller sample is drawn. If that is the reference, its low scores are the evidence.
    let (sign, drawn) = match 2 * n_reference < total {
        true => (-1.0, 0..n_reference),
        false => (1.0, n_reference..total),
    };
    let mut ranks = doubled_ranks(&scores.iter().map(|it| sign * it).collect::<Vec<_>>());
    let (size, observed) = (drawn.len(), ranks[drawn].iter().sum::<u64>());

    // The ranks have a mean of `total` and a range of under twice that.
    let excess = (observed as f64 / total as f64 - size as f64).max(0.0) / 2.0;
    let spread = size as f64 * (1.0 - (size - 1) as f64 / total as f64);
    let bound = (-2.0 * excess * excess / spread).exp() / BOUND_SHARE;
    let draws = (2_000_000 / size).clamp(999, 9_999);
    if bound * (draws + 1) as f64 <= 1.0 {
        return bound;
    }

    let (mut random, mut matches) = (seeded(seed), 0);
    let last = (1..=draws).find(|_| {
        for place in 0..size {
            let other = place + random_below(random.next_u64(), total - place);
            ranks.swap(place, other);
        }
        matches += usize::from(ranks[..size].iter().sum::<u64>() >= observed);
        matches == ENOUGH_MATCHES
    });
    let permuted = match last {
        Some(last) => matches as f64 / last as f64,
        None => (matches + 1) as f64 / (draws + 1) as f64,
    };
    (permuted / (1.0 - BOUND_SHARE)).min(bound).min(1.0)
}

/// `2 rank - 1` for each score, which is whole even where ties share their mean rank.
fn doubled_ranks(scores: &[f64]) -> Vec<u64> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_unstable_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let (mut ranks, mut below) = (vec![0; scores.len()], 0);
    for ties in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
        let rank = (2 * below + ties.len()) as u64;
        ties.iter().for_each(|&row| ranks[row] = rank);
        below += ties.len();
    }
    ranks
}

/// Fisher's rule: the chance that as many uniform numbers have so small a product. 1 for none.
pub(super) fn combine(p_values: &[f64]) -> f64 {
    let product = p_values.iter().product::<f64>().max(f64::MIN_POSITIVE);
    let (mut term, mut sum) = (product, product);
    for index in 1..p_values.len() {
        term *= -product.ln() / index as f64;
        sum += term;
    }
    sum.min(1.0)
}

/// Bonferroni's rule for the least of some p-values, or `None` if there are none.
pub(super) fn least_of(p_values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let fold = |(count, least): (f64, f64), p_value: f64| (count + 1.0, least.min(p_value));
    let (count, least) = p_values.into_iter().fold((0.0, 1.0), fold);
    (count > 0.0).then(|| (count * least).min(1.0))
}

/// Holm's adjusted p-values, which bound the chance of any false alarm among the tests.
pub(super) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![1.0; p_values.len()], 0.0_f64);
    for (rejected, &test) in order.iter().enumerate() {
        highest = highest.max((order.len() - rejected) as f64 * p_values[test]);
        adjusted[test] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// The share of all choices of new rows that win at least as many pairs.
    fn by_enumeration(scores: &[f64], n_reference: usize) -> f64 {
        let rows = || 0..scores.len();
        let wins = |new: u32| -> i32 {
            let side = |is_new| rows().filter(move |row| new >> row & 1 == is_new);
            let pairs = side(1).flat_map(|a| side(0).map(move |b| (a, b)));
            pairs
                .map(|(a, b)| scores[a].total_cmp(&scores[b]) as i32)
                .sum()
        };
        let actual = (1_u32 << scores.len()) - (1 << n_reference);
        let choices = (0..=actual).filter(|new| new.count_ones() == actual.count_ones());
        let as_good = choices.clone().filter(|&new| wins(new) >= wins(actual));
        as_good.count() as f64 / choices.count() as f64
    }

    #[test]
    fn the_rank_test_agrees_with_enumeration() {
        let scores = [1.0, 1.0, 3.0, 2.0, 5.0, 3.0, 3.0, 7.0, 2.0, 7.0, 6.0];
        for n_reference in [2, 5, 9] {
            let mean = (0..50).map(|seed| rank_test(&scores, n_reference, seed) / 50.0);
            let exact = by_enumeration(&scores, n_reference);
            assert_relative_eq!(mean.sum::<f64>(), exact, max_relative = 0.06);
        }
        assert_eq!(rank_test(&[0.5; 40], 10, 1), 1.0);
    }

    #[test]
    fn overwhelming_evidence_goes_below_the_permutations() {
        let scores: Vec<f64> = (0..1000).map(f64::from).collect();
        assert!(rank_test(&scores, 500, 1) < 1e-50);
    }

    #[test]
    fn the_rules_give_known_answers() {
        assert_eq!(combine(&[]), 1.0);
        assert_eq!(combine(&[0.3]), 0.3);
        assert_relative_eq!(combine(&[0.1, 0.2]), 0.098240, max_relative = 1e-5);
        assert_eq!(holm(&[0.25, 0.0625, 0.1875]), [0.375, 0.1875, 0.375]);
    }
}
