//! The decision rule: moments compiled to the form that scores rows.

use ndarray::aview1;

use super::covariance::Covariances;
use super::moments::Moments;
use super::settings::{Priors, Settings};
use crate::algebra::{Batches, Degenerate, LinearMap, Metric, Triangle, difference};

use crate::Error;
use crate::data::{Features, all_finite};
use crate::parallel::Threads;

/// Why some moments give no rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flaw {
    PriorCount {
        given: usize,
    },
    NoPossibleClass,
    Singular {
        class: Option<usize>,
        cause: Degenerate,
    },
}

impl Flaw {
    pub fn to_error(
        self,
        moments: &Moments,
        features: &Features,
        name: impl Fn(usize) -> String,
    ) -> Error {
        let (class, cause) = match self {
            Self::PriorCount { given } => {
                let expected = format!("one for each of the {} classes", moments.classes.len());
                return Error::parameter("priors", format!("{given} numbers"), expected);
            }
            Self::NoPossibleClass => {
                let value = "zero for every class that has rows";
                return Error::parameter("priors", value, "more than zero for one of them");
            }
            Self::Singular { class, cause } => (class, cause),
        };
        let few_rows = class
            .map(|class| moments.classes[class].size.rows)
            .filter(|&rows| rows <= features.count() as u64);
        let place = if class.is_some() {
            "the class"
        } else {
            "every class"
        };
        let cause = match (few_rows, cause) {
            (Some(rows), _) => {
                format!(
                    "the class has too few rows ({rows}) for its columns ({})",
                    features.count()
                )
            }
            (_, Degenerate::Constant(column)) => {
                format!(
                    "column {} is constant within {place}",
                    features.name(column)
                )
            }
            (_, Degenerate::Dependent(column)) => format!(
                "column {} is a linear function of the columns before it within {place}",
                features.name(column)
            ),
        };
        Error::SingularCovariance {
            class: class.map(name),
            advice: format!(
                "{cause}; set or raise `shrinkage`, for example to Shrinkage::Fixed(0.1)"
            ),
        }
    }
}

/// Each class's prior. A class without rows has none.
pub(super) fn priors(moments: &Moments, priors: &Priors) -> Result<Vec<f64>, Flaw> {
    if let Priors::Given(given) = priors
        && given.len() != moments.classes.len()
    {
        return Err(Flaw::PriorCount { given: given.len() });
    }
    let mut shares: Vec<f64> = (moments.classes.iter().enumerate())
        .map(|(index, class)| match priors {
            _ if !class.size.is_present() => 0.0,
            Priors::Observed => class.size.weight,
            Priors::Equal => 1.0,
            Priors::Given(given) => given[index],
        })
        .collect();
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    (total > 0.0 && total.is_finite())
        .then_some(shares)
        .ok_or(Flaw::NoPossibleClass)
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    /// A metric for each class that has rows.
    Quadratic(Vec<Option<Metric>>),
    /// With one metric, the squared distances differ between classes only by a linear function.
    Linear {
        whitening: Triangle,
        distances: LinearMap,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rule {
    pub shape: Shape,
    pub priors: Vec<f64>,
    /// ln prior − ½ ln |Σ| for each class.
    pub offsets: Vec<f64>,
}

impl Rule {
    pub fn new(
        moments: &Moments,
        settings: &Settings,
        shrinkages: &[f64],
        threads: Threads,
    ) -> Result<Self, Flaw> {
        let priors = priors(moments, &settings.priors)?;
        let mut offsets: Vec<f64> = priors.iter().map(|prior| prior.ln()).collect();
        let covariances = Covariances::new(moments, settings);
        let whitening = |class: Option<usize>| {
            let slot = class.unwrap_or(0);
            let whitening = covariances.whitening(slot, shrinkages[slot]);
            whitening.map_err(|cause| Flaw::Singular { class, cause })
        };
        let shape = if settings.is_linear() {
            Shape::linear(moments, whitening(None)?.0, moments.centre(&priors))
        } else {
            let metrics = threads.map(offsets.iter_mut().enumerate(), |(class, offset)| {
                if !moments.classes[class].size.is_present() {
                    return Ok(None);
                }
                let (whitening, log_determinant) = whitening(Some(class))?;
                *offset += log_determinant;
                Ok(Some(Metric::new(&whitening)))
            });
            Shape::Quadratic(metrics.into_iter().collect::<Result<_, _>>()?)
        };
        Ok(Self {
            shape,
            priors,
            offsets,
        })
    }

    /// Writes each row's squared distance from each class mean. A linear rule leaves out a term
    /// that is the same for all classes.
    pub fn distances(&self, moments: &Moments, cells: &[f64], out: &mut [f64]) {
        let count = moments.classes.len();
        match &self.shape {
            Shape::Quadratic(metrics) => {
                let rows = &Batches::new(cells, moments.width());
                for (index, (metric, class)) in metrics.iter().zip(&moments.classes).enumerate() {
                    match metric {
                        Some(metric) => metric.distances(rows, &class.mean, out, index, count),
                        None => out.chunks_exact_mut(count).for_each(|row| row[index] = 0.0),
                    }
                }
            }
            Shape::Linear { distances, .. } => distances.apply(cells, out),
        }
    }

    /// Writes each row's log-probabilities, up to a constant. None is NaN, and one is finite.
    pub fn scores(&self, moments: &Moments, cells: &[f64], out: &mut [f64]) {
        let (width, count) = (moments.width(), self.offsets.len());
        self.distances(moments, cells, out);
        if !all_finite(out) {
            for (row, out) in cells.chunks_exact(width).zip(out.chunks_exact_mut(count)) {
                self.draw_in(moments, row, out);
            }
        }
        for row in out.chunks_exact_mut(count) {
            for (score, offset) in row.iter_mut().zip(&self.offsets) {
                *score = offset - 0.5 * *score;
            }
        }
    }

    /// Replaces distances that overflow by those of a nearer row in the same direction, which is
    /// still so far out that the same class wins.
    #[cold]
    fn draw_in(&self, moments: &Moments, row: &[f64], distances: &mut [f64]) {
        let mut row = row.to_vec();
        while !all_finite(distances) {
            if row.iter().all(|&cell| cell == 0.0) {
                return distances.fill(0.0);
            }
            row.iter_mut().for_each(|cell| *cell *= 1e-30);
            self.distances(moments, &row, distances);
        }
    }
}

impl Shape {
    fn linear(moments: &Moments, whitening: Triangle, centre: Vec<f64>) -> Self {
        let (slopes, intercepts): (Vec<Vec<f64>>, Vec<f64>) = (moments.classes.iter())
            .map(|class| {
                let mean = if class.size.is_present() {
                    &class.mean
                } else {
                    &centre
                };
                let whitened = whitening.times(&difference(mean, &centre));
                let mut slope = whitening.transposed_times(&whitened);
                slope.iter_mut().for_each(|cell| *cell *= -2.0);
                (slope, aview1(&whitened).dot(&aview1(&whitened)))
            })
            .unzip();
        Self::Linear {
            distances: LinearMap::new(&slopes.concat(), &centre).plus(&intercepts),
            whitening,
        }
    }
}
