//! Tests and distances between two samples of one feature, from the counts of its values.

use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::checked_gamma_ur;

use super::significance::least_of;

/// How many reference rows and how many new rows hold a value.
pub(super) type Counts = [u64; 2];

/// The least expected count at which the chi-square distribution is trusted.
const LEAST_EXPECTED: f64 = 5.0;

pub(super) fn totals(counts: &[Counts]) -> Counts {
    (counts.iter()).fold([0, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
}

/// The rows at or below each value.
fn running_totals(counts: &[Counts]) -> impl Iterator<Item = Counts> {
    counts.iter().scan([0, 0], |sum, own| {
        *sum = totals(&[*sum, *own]);
        Some(*sum)
    })
}

/// The gap between the distribution functions, times the product of the samples' sizes.
fn gap([old, new]: Counts, sizes: Counts) -> u64 {
    (old * sizes[1]).abs_diff(new * sizes[0])
}

/// Kolmogorov and Smirnov's distance and its two-sided p-value, unless a sample is empty.
pub(super) fn kolmogorov_smirnov(counts: &[Counts]) -> Option<(f64, f64)> {
    let sizes @ [old, new] = totals(counts);
    let widest = running_totals(counts).map(|sum| gap(sum, sizes)).max()?;
    let distance = widest as f64 / (old * new) as f64;
    let p_value = match old.min(new) {
        0 => return None,
        _ if widest == 0 => 1.0,
        smaller if smaller <= 10 || old * new <= 10_000 => exact_tail(counts, widest),
        _ => limiting_tail(distance * ((old * new) as f64 / (old + new) as f64).sqrt()),
    };
    Some((distance, p_value.min(1.0)))
}

/// The chance that shuffled labels open a gap of `widest`, ties included.
fn exact_tail(counts: &[Counts], widest: u64) -> f64 {
    let sizes = totals(counts);
    let (few, many) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
    // The chance of having met each number of the smaller sample's rows, and no such gap yet.
    let mut chances = vec![0.0; few as usize + 1];
    chances[0] = 1.0;
    let (mut seen, mut tail) = (0, 0.0);
    for [old, new] in counts {
        for _ in 0..old + new {
            for met in (0..few as usize).rev() {
                let step = chances[met] * ((few - met as u64) as f64 / (few + many - seen) as f64);
                chances[met + 1] += step;
                chances[met] -= step;
            }
            seen += 1;
        }
        for (met, chance) in (0..=seen).zip(&mut chances) {
            if gap([met, seen - met], [few, many]) >= widest {
                tail += std::mem::take(chance);
            }
        }
    }
    tail
}

/// The tail of Kolmogorov's distribution.
fn limiting_tail(scaled: f64) -> f64 {
    // The series converges slowly below this, where the tail is 1 to twelve places.
    if scaled < 0.2 {
        return 1.0;
    }
    let term = |index: i32| (-2.0 * (f64::from(index) * scaled).powi(2)).exp();
    2.0 * (1..30)
        .step_by(2)
        .map(|odd| term(odd) - term(odd + 1))
        .sum::<f64>()
}

/// Pearson's statistic for levels that all occur, and a p-value.
///
/// Levels too rare for the chi-square distribution get Fisher's exact test, one by one.
pub(super) fn chi_square(counts: &[Counts]) -> (f64, f64) {
    let sizes = totals(counts);
    let smaller_share = sizes[0].min(sizes[1]) as f64 / (sizes[0] + sizes[1]) as f64;
    let is_common = |own: &Counts| (own[0] + own[1]) as f64 * smaller_share >= LEAST_EXPECTED;
    let (common, rare): (Vec<Counts>, Vec<Counts>) = counts.iter().copied().partition(is_common);
    let of_common = (common.len() > 1).then(|| {
        // The function refuses a statistic of 0.
        checked_gamma_ur((common.len() - 1) as f64 / 2.0, pearson(&common) / 2.0).unwrap_or(1.0)
    });
    let of_rare = least_of(rare.iter().map(|&level| fisher(level, sizes)));
    let p_value = least_of(of_common.into_iter().chain(of_rare));
    (pearson(counts), p_value.unwrap_or(1.0))
}

fn pearson(counts: &[Counts]) -> f64 {
    let sizes = totals(counts);
    let term = |&own: &Counts| (gap(own, sizes) as f64).powi(2) / (own[0] + own[1]) as f64;
    counts.iter().map(term).sum::<f64>() / (sizes[0] * sizes[1]).max(1) as f64
}

/// Twice the smaller tail of one level's count among the new rows.
fn fisher([old, new]: Counts, sizes: Counts) -> f64 {
    let both = old + new;
    let ways = ln_binomial(sizes[0] + sizes[1], both);
    let chance =
        |new| (ln_binomial(sizes[1], new) + ln_binomial(sizes[0], both - new) - ways).exp();
    let below: f64 = (both.saturating_sub(sizes[0])..=new).map(chance).sum();
    let above: f64 = (new..=both.min(sizes[1])).map(chance).sum();
    (2.0 * below.min(above)).min(1.0)
}

/// The area between the distribution functions, unless a sample is empty.
pub(super) fn wasserstein(values: &[f64], counts: &[Counts]) -> Option<f64> {
    let sizes = totals(counts);
    let pairs = (sizes[0] * sizes[1]) as f64;
    let strips = running_totals(counts).zip(values.windows(2));
    let area = |(sum, ends): (Counts, &[f64])| {
        let height = gap(sum, sizes) as f64 / pairs;
        height * ends[1] - height * ends[0]
    };
    (pairs > 0.0).then(|| strips.map(area).fold(0.0, |sum, area| sum + area))
}

/// Merges values into bins that end at the reference's deciles.
pub(super) fn deciles(counts: &[Counts]) -> Vec<Counts> {
    let size = totals(counts)[0].max(1);
    let (mut bins, mut below) = (vec![[0, 0]; 10], 0);
    for own in counts {
        let bin = &mut bins[(10 * below / size).min(9) as usize];
        *bin = totals(&[*bin, *own]);
        below += own[0];
    }
    bins
}

/// The population stability index. A bin that only one sample fills has half a row of the other.
pub(super) fn stability_index(bins: &[Counts]) -> f64 {
    let sizes = totals(bins);
    let term = |bin: &Counts| {
        let [old, new] = [0, 1].map(|side| (bin[side] as f64).max(0.5) / sizes[side] as f64);
        (new - old) * (new / old).ln()
    };
    bins.iter().filter(|&&bin| bin != [0, 0]).map(term).sum()
}
