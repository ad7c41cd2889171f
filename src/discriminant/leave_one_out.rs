//! Leave-one-out predictions from a single fit.
//!
//! Taking a row x of weight w out of a class of weight W and mean μ takes κ u uᵀ out of the class's
//! scatter matrix, where u = x − μ and κ = w W / (W − w). The Sherman–Morrison formula and the
//! determinant lemma then give the new distances from the old ones.

use std::ops::Range;

use linfa::Label;
use ndarray::{Array1, Array2};

use super::covariance::Covariances;
use super::moments::{LEAST_REMAINDER, Moments};
use super::rule::{Rule, Shape};
use super::scorer::{Discriminant, Estimate, needs_all_rows};
use super::settings::{Priors, Settings};
use crate::algebra::{Batches, Metric};
use crate::data::{Block, Missing, TrainingSet, all_finite};
use crate::memory::zeros;
use crate::model::{Sample, Scorer, arg_max, softmax};
use crate::parallel::Threads;
use crate::{Error, Result};

/// For each training row, the prediction of the model that was fitted on all the others.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut<L> {
    classes: Vec<L>,
    labels: Array1<L>,
    probabilities: Array2<f64>,
    errors: usize,
    error_rate: f64,
}

impl<L: Label> LeftOut<L> {
    pub(super) fn new(
        settings: &Settings,
        data: &TrainingSet<'_>,
        classes: Vec<L>,
    ) -> Result<Self> {
        let (probabilities, votes) = predict(settings, data)?;
        let (mut errors, mut wrong, mut total) = (0, 0.0, 0.0);
        for ((vote, truth), &weight) in votes.iter().zip(data.classes()?.0).zip(data.weights()) {
            errors += usize::from(vote != truth && weight > 0.0);
            wrong += f64::from(vote != truth) * weight;
            total += weight;
        }
        Ok(Self {
            labels: votes
                .iter()
                .map(|&vote| classes[vote as usize].clone())
                .collect(),
            classes,
            probabilities,
            errors,
            error_rate: wrong / total,
        })
    }

    /// The classes, sorted.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// Each row's predicted label.
    pub fn labels(&self) -> &Array1<L> {
        &self.labels
    }

    /// Each row's probabilities, with one column for each of [`classes`](Self::classes).
    pub fn probabilities(&self) -> &Array2<f64> {
        &self.probabilities
    }

    /// The number of rows that were predicted wrongly, not counting those of zero weight.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Those rows' share of the sample weight.
    pub fn error_rate(&self) -> f64 {
        self.error_rate
    }
}

fn predict(settings: &Settings, data: &TrainingSet<'_>) -> Result<(Array2<f64>, Vec<u32>)> {
    let shrinkage = settings
        .fixed_shrinkage()
        .ok_or_else(|| needs_all_rows("leave_one_out"))?;
    Discriminant::check(settings, data)?;
    let model = Discriminant::fit(settings, data, Sample::whole(data))?;
    let (height, count, step) = (data.nrows(), model.width(), model.block_rows());
    // The target of shrinkage moves with the row as well, so that update is not of rank one.
    let update = (shrinkage == 0.0)
        .then(|| Update::new(&model, data))
        .transpose()?;
    let indices = data.classes()?.0;

    let (mut probabilities, mut votes) = (zeros(height * count), vec![0; height]);
    let blocks = probabilities
        .chunks_mut(step * count)
        .zip(votes.chunks_mut(step));
    let threads = Threads::for_nanoseconds(height.saturating_mul(50 + 2 * model.row_cost()));
    let run = |buffer: &mut Vec<f64>, (index, (out, votes)): (usize, (&mut [f64], &mut [u32]))| {
        let rows = index * step..index * step + votes.len();
        let block = data.rows().block(rows.clone(), Missing::Refused, buffer)?;
        let undone = match &update {
            Some(update) => update.scores(&block, &indices[rows.clone()], rows.clone(), out),
            None => (0..votes.len()).collect(),
        };
        for place in undone {
            let cells = &block.cells()[place * block.ncols()..][..block.ncols()];
            let row = rows.start + place;
            refit(&model, data, row, cells, &mut out[place * count..][..count]).map_err(
                |cause| Error::Within {
                    part: format!("without row {row}"),
                    cause: Box::new(cause),
                },
            )?;
        }
        softmax(out, count);
        for (scores, vote) in out.chunks_exact(count).zip(votes) {
            *vote = arg_max(scores) as u32;
        }
        Ok(())
    };
    let outcomes = threads.map_with(blocks.enumerate(), Vec::new, run);
    outcomes.into_iter().collect::<Result<()>>()?;
    let probabilities = Array2::from_shape_vec((height, count), probabilities);
    Ok((probabilities.expect("the output was sized to fit"), votes))
}

/// Scores a row by factoring the covariances anew.
fn refit(
    model: &Discriminant,
    data: &TrainingSet<'_>,
    row: usize,
    cells: &[f64],
    out: &mut [f64],
) -> Result<()> {
    let Estimate {
        settings,
        moments,
        shrinkages,
        ..
    } = &model.estimate;
    let ((indices, names), weight) = (data.classes()?, data.weights()[row]);
    if weight == 0.0 {
        model.rule_for(data)?.scores(moments, cells, out);
        return Ok(());
    }
    let rest = match moments.without(indices[row] as usize, cells, weight) {
        Some(rest) => rest,
        None => {
            let mut weights = data.weights().to_vec();
            weights[row] = 0.0;
            Moments::of(data, &weights, settings.is_linear(), Threads::One)?
        }
    };
    Rule::new(&rest, settings, shrinkages, Threads::One)
        .map_err(|flaw| flaw.to_error(&rest, data.features(), |class| names[class].clone()))?
        .scores(&rest, cells, out);
    Ok(())
}

/// What the closed form needs of the full fit.
struct Update<'a> {
    settings: &'a Settings,
    moments: &'a Moments,
    rule: &'a Rule,
    weights: &'a [f64],
    /// The one metric of a linear rule.
    shared: Option<Metric>,
    /// The divisor of each class's covariance.
    divisors: Vec<f64>,
    /// In row c and column k, the squared distance of mean c from mean k. Empty without pooling.
    gaps: Vec<f64>,
}

impl<'a> Update<'a> {
    fn new(model: &'a Discriminant, data: &'a TrainingSet<'_>) -> Result<Self> {
        let Estimate {
            settings, moments, ..
        } = &model.estimate;
        let (rule, count) = (model.rule_for(data)?, model.width());
        let covariances = Covariances::new(moments, settings);
        let mut gaps = Vec::new();
        if settings.pooling() > 0.0 {
            let means: Vec<f64> = moments
                .classes
                .iter()
                .flat_map(|class| &class.mean)
                .copied()
                .collect();
            gaps.resize(count * count, 0.0);
            rule.distances(moments, &means, &mut gaps);
            for (class, row) in gaps.chunks_exact_mut(count).enumerate() {
                restore_common_term(row, class, 0.0);
            }
        }
        Ok(Self {
            settings,
            moments,
            rule,
            weights: data.weights(),
            shared: match &rule.shape {
                Shape::Linear { whitening, .. } => Some(Metric::new(whitening)),
                Shape::Quadratic(_) => None,
            },
            divisors: (0..count).map(|class| covariances.divisor(class)).collect(),
            gaps,
        })
    }

    /// Writes the rows' left-out scores, and lists those for which the formula is unreliable.
    fn scores(
        &self,
        block: &Block<'_>,
        classes: &[u32],
        rows: Range<usize>,
        out: &mut [f64],
    ) -> Vec<usize> {
        let count = self.divisors.len();
        self.rule.distances(self.moments, block.cells(), out);
        let lengths = self.residual_lengths(block, classes);
        let rows = out
            .chunks_exact_mut(count)
            .zip(lengths.chunks_exact(lengths.len() / rows.len()))
            .zip(&self.weights[rows]);
        let mut undone = Vec::new();
        for (place, ((scores, lengths), &weight)) in rows.enumerate() {
            let class = classes[place] as usize;
            if weight == 0.0 || self.update(class, weight, lengths, scores).is_none() {
                undone.push(place);
            }
        }
        undone
    }

    /// Each row's squared distance from its own class's mean, under every metric that it adds to.
    /// Without pooling that is known already, and a placeholder comes back.
    fn residual_lengths(&self, block: &Block<'_>, classes: &[u32]) -> Vec<f64> {
        let metrics: Vec<Option<&Metric>> = match &self.rule.shape {
            Shape::Quadratic(_) if self.gaps.is_empty() => return vec![0.0; classes.len()],
            Shape::Quadratic(metrics) => metrics.iter().map(Option::as_ref).collect(),
            Shape::Linear { .. } => vec![self.shared.as_ref()],
        };
        let mut residuals = Vec::with_capacity(block.cells().len());
        for (row, &class) in block.rows().zip(classes) {
            let mean = &self.moments.classes[class as usize].mean;
            residuals.extend(row.iter().zip(mean).map(|(cell, mean)| cell - mean));
        }
        let (residuals, origin) = (
            Batches::new(&residuals, block.ncols()),
            vec![0.0; block.ncols()],
        );
        let mut lengths = vec![0.0; classes.len() * metrics.len()];
        for (column, metric) in metrics.iter().enumerate() {
            if let Some(metric) = metric {
                metric.distances(&residuals, &origin, &mut lengths, column, metrics.len());
            }
        }
        lengths
    }

    /// Turns a row's squared distances under the full fit into its scores without it.
    fn update(&self, own: usize, weight: f64, lengths: &[f64], scores: &mut [f64]) -> Option<()> {
        let (count, pooling) = (scores.len(), self.settings.pooling());
        let size = self.moments.classes[own].size;
        let rest = size.without(weight).filter(|_| all_finite(scores))?;
        let stretch = size.weight / rest.weight;
        let lost = size.divisor(self.settings.divisor) - rest.divisor(self.settings.divisor);
        let is_shared = self.shared.is_some();
        if is_shared {
            restore_common_term(scores, own, lengths[0]);
        }
        // What is left of a covariance along the row, the pull on other distances, and the divisor's change.
        let downdate = |class: usize, share: f64, length: f64| {
            let part = share / self.divisors[class];
            let removed = part * weight * stretch;
            let (remainder, ratio) = (1.0 - removed * length, 1.0 - part * lost);
            (remainder.min(ratio) >= LEAST_REMAINDER)
                .then(|| (remainder, removed / remainder, ratio))
        };
        let (own_length, own_downdate) = (scores[own], downdate(own, 1.0, scores[own])?);
        for (class, score) in scores.iter_mut().enumerate() {
            if class == own || pooling > 0.0 {
                let (length, (remainder, pull, ratio)) = match class == own || is_shared {
                    true => (own_length, own_downdate),
                    false => (lengths[class], downdate(class, pooling, lengths[class])?),
                };
                *score = ratio
                    * if class == own {
                        stretch * stretch * length / remainder
                    } else {
                        let product = 0.5 * (*score + length - self.gaps[own * count + class]);
                        *score + pull * product * product
                    };
                if !is_shared {
                    *score += remainder.ln() - self.moments.width() as f64 * ratio.ln();
                }
            }
            *score = self.rule.offsets[class] - 0.5 * *score;
        }
        if matches!(self.settings.priors, Priors::Observed) {
            scores[own] -= stretch.ln();
        }
        Some(())
    }
}

/// Shifts squared distances that are known up to a constant, so that the one at `class` is `known`.
fn restore_common_term(distances: &mut [f64], class: usize, known: f64) {
    let given = distances[class];
    distances
        .iter_mut()
        .for_each(|distance| *distance = *distance - given + known);
}
