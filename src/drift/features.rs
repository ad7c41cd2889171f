//! How each feature moved.

use super::DriftValidParams;
use super::pool::Pool;
use super::significance::{holm, least_of};
use super::two_sample::{
    Counts, chi_square, deciles, kolmogorov_smirnov, stability_index, totals, wasserstein,
};
use crate::Result;
use crate::data::{Features, Rank, RankedColumn, Rows, rank_columns, with_ranks};
use crate::parallel::Threads;

/// The test of a feature's values, with its statistic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FeatureTest {
    /// For numbers: the widest gap between the distribution functions of the values present.
    KolmogorovSmirnov(f64),
    /// For levels, of which a missing value is one: Pearson's statistic.
    ChiSquare(f64),
}

/// How one feature differs between the reference and the new rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureDrift {
    /// The feature's position.
    pub column: usize,
    /// Its name in the reference, or `x0`, `x1` and so on.
    pub name: String,
    /// Its share of the classifier's impurity importance, if that is made of trees.
    pub importance: Option<f64>,
    /// `None` for a numeric feature that is wholly missing in a sample.
    pub test: Option<FeatureTest>,
    /// The p-value of the test. If numbers are missing, it covers a test of their share too.
    pub p_value: f64,
    /// The p-value after Holm's correction for testing every feature.
    pub adjusted_p_value: f64,
    /// Whether the adjusted p-value is at most the significance level.
    pub drifted: bool,
    /// The population stability index, `Σ (q - p) ln(q / p)`, over the levels or the reference's
    /// deciles, and the missing values.
    pub psi: f64,
    /// The first Wasserstein distance between the numbers present, in the feature's own unit.
    pub wasserstein: Option<f64>,
    /// The share of the new rows that are missing, less that of the reference rows.
    pub missing_change: f64,
}

/// Compares the samples on each feature.
pub(super) fn compare(
    pool: &Pool,
    features: &Features,
    importances: Option<Vec<f64>>,
    params: &DriftValidParams,
) -> Result<Vec<FeatureDrift>> {
    let positions: Vec<u32> = (0..pool.len() as u32).collect();
    let columns = rank_columns(&Rows::new(pool.cells.view()), &positions)?;
    let threads = Threads::for_nanoseconds(pool.cells.len() * 10);
    let mut drifts = threads.map(columns.iter().enumerate(), |(column, ranked)| {
        FeatureDrift {
            column,
            name: features.name(column).into_owned(),
            importance: importances.as_ref().map(|shares| shares[column]),
            ..measure(ranked, pool, params.categorical.contains(column))
        }
    });
    let p_values: Vec<f64> = drifts.iter().map(|drift| drift.p_value).collect();
    for (drift, adjusted) in drifts.iter_mut().zip(holm(&p_values)) {
        drift.adjusted_p_value = adjusted;
        drift.drifted = adjusted <= params.significance;
    }
    Ok(drifts)
}

/// Fills in what the column alone tells.
fn measure(column: &RankedColumn, pool: &Pool, categorical: bool) -> FeatureDrift {
    let mut counts: Vec<Counts> = vec![[0, 0]; column.values.len()];
    with_ranks!(column, ranks => for (row, rank) in ranks[..pool.len()].iter().enumerate() {
        counts[rank.widen() as usize][usize::from(pool.is_new(row))] += 1;
    });
    let first = usize::from(column.has_missing());
    let (missing, present) = (totals(&counts[..first]), &counts[first..]);

    let (test, p_value, bins, wasserstein) = if categorical {
        let (statistic, p_value) = chi_square(&counts);
        let test = FeatureTest::ChiSquare(statistic);
        (Some(test), p_value, counts, None)
    } else {
        let (distance, of_values) = kolmogorov_smirnov(present).unzip();
        let is_partly_missing = column.has_missing() && !present.is_empty();
        let of_gaps = is_partly_missing.then(|| chi_square(&[missing, totals(present)]).1);
        (
            distance.map(FeatureTest::KolmogorovSmirnov),
            least_of(of_values.into_iter().chain(of_gaps)).unwrap_or(1.0),
            [deciles(present), vec![missing]].concat(),
            wasserstein(&column.values[first..], present),
        )
    };
    FeatureDrift {
        column: 0,
        name: String::new(),
        importance: None,
        test,
        p_value,
        adjusted_p_value: p_value,
        drifted: false,
        psi: stability_index(&bins),
        wasserstein,
        missing_change: missing[1] as f64 / pool.n_new() as f64
            - missing[0] as f64 / pool.n_reference as f64,
    }
}
