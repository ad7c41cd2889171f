//! Unlike models, side by side.

use std::fmt::{self, Display};

use super::{Folds, OutOfFold, Scores};
use crate::metrics::{Metric, TextTable};
use crate::{Error, Result};

/// A table of models' cross-validated scores, which refuses results from other folds.
///
/// It prints each metric's mean and standard deviation, with the models in the order given.
///
/// ```
/// use linfa_classify::prelude::*;
///
/// let data = linfa_datasets::diabetes();
/// let folds = KFold::new(5).split(&data)?;
/// let linear = External::params(linfa_linear::LinearRegression::new());
/// let lasso = External::params(linfa_elasticnet::ElasticNet::lasso().penalty(2.0));
/// let table = Comparison::new([Metric::mean_squared_error(), Metric::r_squared()])
///     .with("linear", &cross_validate(&linear, &data, &folds)?)?
///     .with("lasso", &cross_validate(&lasso, &data, &folds)?)?;
/// println!("{table:.2}");
/// assert_eq!(table.best(), Some("linear"));
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison<T> {
    metrics: Vec<Metric<T>>,
    folds: Option<Folds>,
    rows: Vec<(String, Vec<Scores>)>,
}

impl<T: Clone> Comparison<T> {
    /// A table with a column for each metric, and no models yet.
    pub fn new(metrics: impl IntoIterator<Item = Metric<T>>) -> Self {
        Self {
            metrics: metrics.into_iter().collect(),
            folds: None,
            rows: Vec::new(),
        }
    }

    /// Adds a model's results.
    pub fn with(mut self, name: impl Into<String>, results: &OutOfFold<T>) -> Result<Self> {
        self.add(name, results)?;
        Ok(self)
    }

    /// Adds a model's results in place. On an error the table stays as it was.
    pub fn add(&mut self, name: impl Into<String>, results: &OutOfFold<T>) -> Result<()> {
        let name = name.into();
        if self
            .folds
            .as_ref()
            .is_some_and(|folds| folds != results.folds())
        {
            return Err(Error::incompatible(format!(
                "{name} was cross-validated on other folds than {}: use one `Folds` for all",
                self.rows[0].0
            )));
        }
        let scores = self.metrics.iter().map(|metric| results.summary(metric));
        self.rows.push((name, scores.collect::<Result<_>>()?));
        self.folds = Some(results.folds().clone());
        Ok(())
    }

    /// Each model's name, and its scores in the order of the metrics.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&str, &[Scores])> {
        self.rows
            .iter()
            .map(|(name, scores)| (&name[..], &scores[..]))
    }

    /// The first model with the best mean of the first metric, if any mean is defined.
    pub fn best(&self) -> Option<&str> {
        let goal = self.metrics.first()?.goal();
        let best = super::scores::best(goal, self.rows.iter().map(|(_, scores)| &scores[0]))?;
        Some(&self.rows[best].0)
    }
}

impl<T> Display for Comparison<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::default();
        table.row(
            "model",
            self.metrics.iter().flat_map(|metric| [metric.name(), "sd"]),
        );
        for (name, scores) in &self.rows {
            table.row(name, scores.iter().flat_map(|scores| scores.cells(out)));
        }
        table.fmt(out)
    }
}
