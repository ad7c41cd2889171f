//! Exact binomial tails and intervals.
//!
//! statrs cuts its incomplete beta function off after 140 terms, which is too few for millions of
//! rows, so the tails are summed here.

use statrs::function::factorial::ln_binomial;

/// The probability of at least `successes` in `trials`, each of probability `chance`.
pub(super) fn upper_tail(successes: u64, trials: u64, chance: f64) -> f64 {
    if successes > trials {
        return 0.0;
    }
    if successes == 0 || chance >= 1.0 {
        return 1.0;
    }
    if (successes as f64) < chance * trials as f64 {
        return 1.0 - upper_tail(trials - successes + 1, trials, 1.0 - chance);
    }
    // Past the mean the terms only fall, so they are summed relative to the first.
    let odds = chance / (1.0 - chance);
    let (mut term, mut sum) = (1.0, 1.0);
    for count in successes..trials {
        term *= odds * (trials - count) as f64 / (count + 1) as f64;
        sum += term;
        if term < sum * f64::EPSILON {
            break;
        }
    }
    let first = ln_binomial(trials, successes)
        + successes as f64 * chance.ln()
        + (trials - successes) as f64 * (-chance).ln_1p();
    (first.exp() * sum).min(1.0)
}

/// Clopper and Pearson's interval, which leaves out a probability of `tail` on each side.
pub(super) fn exact_interval(successes: u64, trials: u64, tail: f64) -> (f64, f64) {
    let lower_end = |successes| {
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = (low + high) / 2.0;
            if upper_tail(successes, trials, middle) < tail {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    };
    (lower_end(successes), 1.0 - lower_end(trials - successes))
}
