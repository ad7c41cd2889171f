//! What comparing two samples found.

use std::fmt;

use linfa::DatasetBase;
use linfa::dataset::Records;
use ndarray::Array1;

use super::{FeatureDrift, FeatureTest};
use crate::Result;
use crate::data::checked_weights;
use crate::error::check_length;
use crate::metrics::{Roc, TextTable, decimal};

/// How a sample differs from the reference. It prints as a verdict and a table of the features.
#[derive(Clone, Debug, PartialEq)]
pub struct DriftReport {
    pub(super) roc: Roc,
    pub(super) p_value: f64,
    pub(super) significance: f64,
    pub(super) features: Vec<FeatureDrift>,
    pub(super) weights: Array1<f64>,
    pub(super) n_new: usize,
}

impl DriftReport {
    /// The cross-validated ROC curve of the classifier, with the new rows as the positive ones.
    ///
    /// A row's score is the share of its fold's reference rows that look less new than it does.
    pub fn roc(&self) -> &Roc {
        &self.roc
    }

    /// The area under [`roc`](Self::roc): about 0.5 with no drift, and 1 with no overlap.
    pub fn auc(&self) -> f64 {
        self.roc.area().expect("both samples have rows")
    }

    /// The one-sided p-value of the classifier's skill.
    ///
    /// The rows are dealt into three blocks. The second and third are each scored by a classifier
    /// of the blocks before, their rank sums get permutation tests, and Fisher's rule joins the
    /// two. If all rows are independent draws from one distribution, the chance of a p-value of `α`
    /// or less is at most `α`, for any sizes, ties and classifier. Very small ones are upper bounds.
    pub fn p_value(&self) -> f64 {
        self.p_value
    }

    /// The verdict: whether the p-value is at most the significance level.
    pub fn drifted(&self) -> bool {
        self.p_value <= self.significance
    }

    /// How each feature moved, in the order of the columns.
    pub fn features(&self) -> &[FeatureDrift] {
        &self.features
    }

    /// The features that drifted, by rising p-value, and then the others, by falling importance.
    pub fn ranked_features(&self) -> Vec<&FeatureDrift> {
        let key = |it: &FeatureDrift| {
            let evidence = if it.drifted { it.p_value } else { 1.0 };
            (evidence, -it.importance.unwrap_or(0.0), it.p_value)
        };
        let mut ranked: Vec<_> = self.features.iter().collect();
        ranked.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("none is NaN"));
        ranked
    }

    /// Each reference row's importance weight, `p(new) / p(reference)`, clipped and of mean 1.
    ///
    /// Weights can only stress rows that the reference has. With an area near 1 it has few that
    /// are like the new ones, and no weights will help.
    pub fn weights(&self) -> &Array1<f64> {
        &self.weights
    }

    /// How many equal rows the weighted reference is worth: `(Σ w)² / Σ w²`.
    pub fn effective_sample_size(&self) -> f64 {
        self.weights.sum().powi(2) / self.weights.dot(&self.weights)
    }

    /// Puts the weights on a dataset of the reference's rows, multiplying any that it has.
    pub fn reweight<R: Records, T>(&self, reference: &mut DatasetBase<R, T>) -> Result<()> {
        let rows = self.weights.len();
        check_length("reference rows", rows, reference.records.nsamples())?;
        let own = reference.weights.iter().map(|&weight| weight.into());
        let products = Array1::from(checked_weights(own.collect(), rows)?) * &self.weights;
        reference.weights = products.mapv(|weight| weight as f32);
        Ok(())
    }
}

impl fmt::Display for DriftReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.drifted() { "Drift" } else { "No drift" };
        let (p_value, area) = (decimal(self.p_value, out), decimal(self.auc(), out));
        let level = self.significance;
        writeln!(
            out,
            "{verdict} found at level {level}: p = {p_value}, ROC area {area}"
        )?;
        writeln!(
            out,
            "{} new rows against {}, which are worth {:.0} once weighted\n",
            self.n_new,
            self.weights.len(),
            self.effective_sample_size()
        )?;
        let mut table = TextTable::default();
        let header = "importance,test,adjusted p,PSI,Wasserstein,missing change,drifted";
        table.row("feature", header.split(','));
        let optional = |it: Option<f64>| it.map_or("-".to_owned(), |it| decimal(it, out));
        for feature in self.ranked_features() {
            let test = match feature.test {
                Some(FeatureTest::KolmogorovSmirnov(it)) => format!("KS {}", decimal(it, out)),
                Some(FeatureTest::ChiSquare(it)) => format!("chi2 {}", decimal(it, out)),
                None => "-".to_owned(),
            };
            let cells = [
                optional(feature.importance),
                test,
                decimal(feature.adjusted_p_value, out),
                decimal(feature.psi, out),
                optional(feature.wasserstein),
                decimal(feature.missing_change, out),
                if feature.drifted { "yes" } else { "no" }.to_owned(),
            ];
            table.row(&feature.name, cells);
        }
        table.fmt(out)
    }
}
