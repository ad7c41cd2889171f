//! The fitted core that both discriminants share.

use linfa::Label;
use ndarray::Array2;

use super::covariance::{Covariances, ledoit_wolf};
use super::moments::Moments;
use super::rule::{Flaw, Rule};
use super::settings::Settings;
use crate::algebra::add_scaled;
use crate::data::{Block, Features, Missing, Rows, TrainingSet, class_index, class_name};
use crate::error::{check_model, check_parameter};
use crate::model::{Classification, Sample, Scorer, Weighting, arg_max, for_each_block, softmax};
use crate::parallel::Threads;
use crate::{Error, Result};

/// A fitted [`Qda`](super::Qda) or [`Lda`](super::Lda) without its labels, as an ensemble holds it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(try_from = "Estimate")
)]
pub struct Discriminant {
    pub(super) estimate: Estimate,
    /// Only a model that is fitted in batches is kept with a flaw, which more rows may mend.
    rule: Result<Rule, Flaw>,
}

/// All that is saved of a model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Estimate {
    pub settings: Settings,
    pub moments: Moments,
    /// The shrinkage of each covariance.
    pub shrinkages: Vec<f64>,
    pub in_batches: bool,
}

#[cfg(feature = "serde")]
impl serde::Serialize for Discriminant {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.estimate.serialize(serializer)
    }
}

impl TryFrom<Estimate> for Discriminant {
    type Error = Error;

    fn try_from(estimate: Estimate) -> Result<Self> {
        let Estimate {
            settings,
            moments,
            shrinkages,
            ..
        } = &estimate;
        settings.validate()?;
        moments.validate(settings.is_linear())?;
        check_model(
            shrinkages.len() == moments.scatters.len()
                && shrinkages.iter().all(|amount| (0.0..=1.0).contains(amount)),
            "its shrinkages are malformed",
        )?;
        let model = Self::compile(estimate, Threads::One);
        let is_usable = model.rule.is_ok() || model.estimate.in_batches;
        check_model(is_usable, "its priors or covariances are degenerate")?;
        Ok(model)
    }
}

fn threads_to_fit(data: &TrainingSet<'_>) -> Threads {
    let width = data.features().count();
    Threads::for_nanoseconds(data.nrows().saturating_mul(10 + width + width * width / 32))
}

impl Discriminant {
    fn compile(estimate: Estimate, threads: Threads) -> Self {
        let rule = Rule::new(
            &estimate.moments,
            &estimate.settings,
            &estimate.shrinkages,
            threads,
        );
        Self { estimate, rule }
    }

    /// The checks that hold for every sample of `data`.
    pub(super) fn check(settings: &Settings, data: &TrainingSet<'_>) -> Result<()> {
        settings.validate()?;
        let found = data.classes()?.1.len();
        if found < 2 {
            return Err(Error::TooFewClasses { needed: 2, found });
        }
        if let Some(count) = settings.n_components() {
            let most = data.features().count().min(found - 1);
            let expected = format_args!("at most {most}, for {found} classes and these columns");
            check_parameter(count <= most, "n_components", count, expected)?;
        }
        data.rows().check(Missing::Refused)
    }

    /// Fits a sample of `data`, which has been checked.
    pub(super) fn fit(
        settings: &Settings,
        data: &TrainingSet<'_>,
        sample: Sample<'_>,
    ) -> Result<Self> {
        let threads = if sample.concurrent {
            Threads::One
        } else {
            threads_to_fit(data)
        };
        let scaled: Vec<f64>;
        let weights = if sample.weighting == Weighting::Relative {
            // The scale of weights up to 1 has no effect on the model.
            let largest = sample.weights[arg_max(sample.weights)];
            scaled = sample
                .weights
                .iter()
                .map(|weight| weight / largest)
                .collect();
            &scaled
        } else {
            sample.weights
        };
        let moments = Moments::of(data, weights, settings.is_linear(), threads)?;
        moments.check_range(data)?;
        let shrinkages = match settings.fixed_shrinkage() {
            Some(amount) => vec![amount; moments.scatters.len()],
            None => ledoit_wolf(data, weights, &moments, settings.pooling(), threads)?,
        };
        let estimate = Estimate {
            settings: settings.clone(),
            moments,
            shrinkages,
            in_batches: false,
        };
        let model = Self::compile(estimate, threads);
        model.rule_for(data)?;
        Ok(model)
    }

    /// Fits `data` together with the rows behind `former`, whose classes have the first
    /// `positions` among the `count` classes. The classes of `data` have the second.
    fn fit_batch(
        settings: &Settings,
        former: Option<&Self>,
        data: &TrainingSet<'_>,
        positions: [&[usize]; 2],
        count: usize,
    ) -> Result<Self> {
        let shrinkage = settings
            .fixed_shrinkage()
            .ok_or_else(|| needs_all_rows("fit_with"))?;
        data.rows().check(Missing::Refused)?;
        let (pooled, threads) = (settings.is_linear(), threads_to_fit(data));
        let mut moments = Moments::empty(count, data.features().count(), pooled);
        if let Some(former) = former {
            moments.merge(&former.estimate.moments, positions[0]);
        }
        moments.merge(
            &Moments::of(data, data.weights(), pooled, threads)?,
            positions[1],
        );
        moments.check_range(data)?;
        let shrinkages = vec![shrinkage; moments.scatters.len()];
        let estimate = Estimate {
            settings: settings.clone(),
            moments,
            shrinkages,
            in_batches: true,
        };
        Ok(Self::compile(estimate, threads))
    }

    fn rule(&self, features: &Features, name: impl Fn(usize) -> String) -> Result<&Rule> {
        let rule = self.rule.as_ref();
        rule.map_err(|flaw| flaw.to_error(&self.estimate.moments, features, name))
    }

    pub(super) fn rule_for(&self, data: &TrainingSet<'_>) -> Result<&Rule> {
        let (_, names) = data.classes()?;
        self.rule(data.features(), |class| names[class].clone())
    }

    pub(super) fn means(&self) -> Array2<f64> {
        let moments = &self.estimate.moments;
        Array2::from_shape_fn(
            (moments.classes.len(), moments.width()),
            |(class, column)| {
                let class = &moments.classes[class];
                if class.size.is_present() {
                    class.mean[column]
                } else {
                    f64::NAN
                }
            },
        )
    }

    pub(super) fn covariances(&self) -> Vec<Array2<f64>> {
        let Estimate {
            settings,
            moments,
            shrinkages,
            ..
        } = &self.estimate;
        let covariances = Covariances::new(moments, settings);
        let matrix = |(slot, &shrinkage)| covariances.matrix(slot, shrinkage).to_symmetric();
        shrinkages.iter().enumerate().map(matrix).collect()
    }

    fn scores(&self, block: &Block<'_>) -> Vec<f64> {
        let mut scores = vec![0.0; block.nrows() * self.width()];
        if let Ok(rule) = &self.rule {
            rule.scores(&self.estimate.moments, block.cells(), &mut scores);
        }
        scores
    }

    fn log_probabilities(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        let width = self.width();
        let mut out = vec![0.0; rows.nrows() * width];
        for_each_block(self, rows, &mut out, width, &|block, out| {
            out.copy_from_slice(&self.scores(block));
            for row in out.chunks_exact_mut(width) {
                let best = arg_max(row);
                let largest = row[best];
                let others = row.iter().enumerate().filter(|(class, _)| *class != best);
                let rest: f64 = others.map(|(_, score)| (score - largest).exp()).sum();
                let log_total = rest.ln_1p();
                row.iter_mut()
                    .for_each(|score| *score = *score - largest - log_total);
            }
        })?;
        Ok(
            Array2::from_shape_vec((rows.nrows(), width), out)
                .expect("the output was sized to fit"),
        )
    }
}

pub(super) fn needs_all_rows(method: &str) -> Error {
    Error::incompatible(format!(
        "`{method}` cannot estimate the Ledoit-Wolf shrinkage, which needs a pass over all rows \
         of each fit: set `shrinkage` to Shrinkage::Fixed"
    ))
}

impl Scorer for Discriminant {
    fn width(&self) -> usize {
        self.estimate.moments.classes.len()
    }

    fn missing(&self) -> Missing {
        Missing::Refused
    }

    fn row_cost(&self) -> usize {
        let columns = self.estimate.moments.width();
        let steps = if self.estimate.settings.is_linear() {
            1
        } else {
            1 + columns / 2
        };
        self.width() * (4 + columns * steps / 16)
    }

    fn block_rows(&self) -> usize {
        (8192 / self.estimate.moments.width()).clamp(32, 1024)
    }

    fn add_outputs(&self, block: &Block<'_>, totals: &mut [f64]) {
        let mut scores = self.scores(block);
        softmax(&mut scores, self.width());
        add_scaled(totals, 1.0, &scores);
    }

    fn vote(&self, block: &Block<'_>, votes: &mut [u32]) {
        let mut scores = self.scores(block);
        for (vote, row) in votes.iter_mut().zip(scores.chunks_exact_mut(self.width())) {
            let mut best = arg_max(row);
            // Scores this close may round to equal probabilities, of which the first wins.
            let close = row[best] - 4.0 * f64::EPSILON;
            if row.iter().filter(|&&score| score >= close).count() > 1 {
                softmax(row, row.len());
                best = arg_max(row);
            }
            *vote = best as u32;
        }
    }

    fn validate(&self, n_features: usize) -> Result<()> {
        let holds = self.estimate.moments.width() == n_features;
        check_model(holds, "its means have the wrong number of columns")
    }
}

impl<L: Label> Classification<L, Discriminant> {
    /// The rule, or the reason why the batches so far give none.
    pub(super) fn rule(&self) -> Result<&Rule> {
        self.scorer
            .rule(&self.features, |class| class_name(&self.classes[class]))
    }

    pub(super) fn log_probabilities(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
        self.rule()?;
        self.features.check_width(rows)?;
        self.scorer.log_probabilities(rows)
    }

    /// Adds a batch with these sorted `labels` to a model, which may gain classes.
    pub(super) fn with_batch(
        former: Option<&Self>,
        settings: &Settings,
        data: &TrainingSet<'_>,
        labels: &[L],
    ) -> Result<Self> {
        let features = match former {
            Some(former) => common_features(&former.features, data)?,
            None => data.features(),
        };
        let known = former.map_or(&[][..], |former| &former.classes);
        let mut classes = [known, labels].concat();
        classes.sort();
        classes.dedup();
        let place = |labels: &[L]| -> Result<Vec<usize>> {
            labels
                .iter()
                .map(|label| class_index(&classes, label))
                .collect()
        };
        let positions = [&place(known)?[..], &place(labels)?];
        let former = former.map(|former| &former.scorer);
        let scorer = Discriminant::fit_batch(settings, former, data, positions, classes.len())?;
        Ok(Self {
            features: features.clone(),
            classes,
            scorer,
        })
    }
}

fn common_features<'a>(former: &'a Features, batch: &'a TrainingSet<'_>) -> Result<&'a Features> {
    former.check_width(batch.rows())?;
    let mut pairs = former.names().iter().zip(batch.features().names());
    if let Some((before, now)) = pairs.find(|(before, now)| before != now) {
        return Err(Error::InvalidColumn {
            column: now.clone(),
            problem: format!("stands where earlier batches had column {before}"),
        });
    }
    Ok(if former.names().is_empty() {
        batch.features()
    } else {
        former
    })
}
