//! Fisher's discriminant axes.

use linfa::traits::Transformer;
use linfa::{DatasetBase, Float};
use ndarray::{Array1, Array2, ArrayBase, Axis, Data, Ix2, Zip, aview1, s};

use super::moments::Moments;
use super::rule::{Rule, Shape};
use super::scorer::Estimate;
use crate::algebra::{LinearMap, difference};

use crate::data::{AsRows, Features, Missing, Rows};
use crate::error::check_model;

use crate::preprocess::{FittedStep, map_blocks};
use crate::{Error, Result};

/// The projection of an [`Lda`](super::Lda) on the axes that best separate its class means.
///
/// A row x maps to (x − [`centre`](Self::centre)) · [`scalings`](Self::scalings). The pooled
/// covariance of the result is the identity, and the first class that lies well off the centre of
/// an axis is on its negative side. An axis along which the means do not differ is all zeros.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Axes", into = "Axes")
)]
pub struct LdaProjection {
    axes: Axes,
    map: LinearMap,
}

/// All that is saved of a projection.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
struct Axes {
    features: Features,
    centre: Array1<f64>,
    scalings: Array2<f64>,
    explained: Array1<f64>,
}

impl From<LdaProjection> for Axes {
    fn from(projection: LdaProjection) -> Self {
        projection.axes
    }
}

impl TryFrom<Axes> for LdaProjection {
    type Error = Error;

    fn try_from(axes: Axes) -> Result<Self> {
        let width = axes.features.count();
        check_model(
            !axes.scalings.is_empty()
                && axes.scalings.dim() == (width, axes.explained.len())
                && axes.centre.len() == width
                && axes
                    .scalings
                    .iter()
                    .chain(&axes.centre)
                    .all(|cell| cell.is_finite()),
            "its discriminant axes are malformed",
        )?;
        Ok(Self::compile(axes))
    }
}

impl LdaProjection {
    fn compile(axes: Axes) -> Self {
        let rows: Vec<_> = axes
            .scalings
            .columns()
            .into_iter()
            .map(|axis| axis.to_vec())
            .collect();
        Self {
            map: LinearMap::new(&rows.concat(), &axes.centre.to_vec()),
            axes,
        }
    }

    /// The number of axes to keep.
    pub(super) fn count(estimate: &Estimate) -> Result<usize> {
        let (width, found) = (estimate.moments.width(), estimate.moments.classes.len());
        let count = estimate
            .settings
            .n_components()
            .unwrap_or(found - 1)
            .clamp(1, width);
        if count < found {
            Ok(count)
        } else {
            Err(Error::TooFewClasses {
                needed: count + 1,
                found,
            })
        }
    }

    pub(super) fn new(features: &Features, moments: &Moments, rule: &Rule, count: usize) -> Self {
        let Rule {
            shape: Shape::Linear { whitening, .. },
            priors,
            ..
        } = rule
        else {
            unreachable!("fitting and loading give an Lda a linear rule");
        };
        let (width, centre) = (moments.width(), moments.centre(priors));
        let mut means = Array2::zeros((priors.len(), width));
        for ((mut to, class), prior) in means.outer_iter_mut().zip(&moments.classes).zip(priors) {
            to.scaled_add(
                prior.sqrt(),
                &aview1(&whitening.times(&difference(&class.mean, &centre))),
            );
        }
        // Both matrices have the wanted axes as right singular vectors; the shorter is quicker.
        let mut axes = if means.nrows() > width {
            means.t().dot(&means)
        } else {
            means.clone()
        };
        let negligible = axes.pow2().sum() * (width as f64 * 16.0 * f64::EPSILON).powi(2);
        orthogonalise(&mut axes, negligible);

        let mut found: Vec<(f64, Vec<f64>)> = (axes.outer_iter())
            .map(|axis| {
                let square = axis.dot(&axis);
                if square <= negligible {
                    return (0.0, vec![0.0; width]);
                }
                let places = means.dot(&axis) / square.sqrt();
                let variance = places.dot(&places);
                let typical = 0.25 * variance / places.len() as f64;
                let first = places.iter().find(|place| place.powi(2) >= typical);
                let axis = &axis / square.sqrt().copysign(first.map_or(1.0, |place| -place));
                (variance, whitening.transposed_times(&axis.to_vec()))
            })
            .collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let total = found
            .iter()
            .map(|axis| axis.0)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let (variances, scalings): (Vec<f64>, Vec<_>) = found.into_iter().take(count).unzip();
        Self::compile(Axes {
            features: features.clone(),
            centre: centre.into(),
            scalings: Array2::from_shape_fn((width, count), |(column, axis)| {
                scalings[axis][column]
            }),
            explained: Array1::from(variances) / total,
        })
    }

    /// The mean of the class means, weighted by the priors. It maps to the origin.
    pub fn centre(&self) -> &Array1<f64> {
        &self.axes.centre
    }

    /// The coefficients: a row for each feature and a column for each axis, the best first.
    pub fn scalings(&self) -> &Array2<f64> {
        &self.axes.scalings
    }

    /// Each axis's share of the variance between the class means.
    pub fn explained_variance_ratio(&self) -> &Array1<f64> {
        &self.axes.explained
    }

    /// The names of the axes: `LD1`, `LD2` and so on.
    pub fn names(&self) -> Vec<String> {
        (1..=self.axes.explained.len())
            .map(|axis| format!("LD{axis}"))
            .collect()
    }

    fn project<F: Float>(&self, rows: &Rows<'_>) -> Result<Array2<F>> {
        self.axes.features.check_width(rows)?;
        map_blocks(
            rows,
            Missing::Refused,
            self.axes.explained.len(),
            &|block, out| {
                self.map.apply(block.cells(), out);
                Ok(())
            },
        )
    }
}

/// Rotates pairs of rows until all are orthogonal (one-sided Jacobi), which stays accurate on the
/// rank-deficient matrices that centred means always form.
fn orthogonalise(rows: &mut Array2<f64>, negligible: f64) {
    const MOST_SWEEPS: usize = 60;
    let precision = (rows.len_of(Axis(1)) as f64).sqrt() * f64::EPSILON;
    for _ in 0..MOST_SWEEPS {
        let mut is_done = true;
        for second in 1..rows.nrows() {
            for first in 0..second {
                let (a, b) = rows.multi_slice_mut((s![first, ..], s![second, ..]));
                let (aa, bb, ab) = (a.dot(&a), b.dot(&b), a.dot(&b));
                if aa.min(bb) > negligible && ab.abs() > precision * aa.sqrt() * bb.sqrt() {
                    let (sine, cosine) = (0.5 * (2.0 * ab / (aa - bb)).atan()).sin_cos();
                    Zip::from(a).and(b).for_each(|a, b| {
                        (*a, *b) = (cosine * *a + sine * *b, cosine * *b - sine * *a);
                    });
                    is_done = false;
                }
            }
        }
        if is_done {
            break;
        }
    }
}

impl FittedStep for LdaProjection {
    fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
        self.project::<f64>(&rows).map(Rows::from)
    }

    fn output_features(&self, input: &Features) -> Result<Features> {
        self.axes
            .features
            .check_columns(input.count(), input.names())?;
        Features::new(self.axes.explained.len(), self.names())
    }
}

impl<F: Float, D: Data<Elem = F>> Transformer<&ArrayBase<D, Ix2>, Result<Array2<F>>>
    for LdaProjection
{
    fn transform(&self, rows: &ArrayBase<D, Ix2>) -> Result<Array2<F>> {
        self.project(&rows.as_rows())
    }
}

/// Keeps the dataset's targets, weights and target names.
impl<F: Float, D: Data<Elem = F>, T: linfa::dataset::AsTargets>
    Transformer<DatasetBase<ArrayBase<D, Ix2>, T>, Result<DatasetBase<Array2<F>, T>>>
    for LdaProjection
{
    fn transform(
        &self,
        dataset: DatasetBase<ArrayBase<D, Ix2>, T>,
    ) -> Result<DatasetBase<Array2<F>, T>> {
        self.output_features(&Features::of(&dataset)?)?;
        let records = self.transform(&dataset.records)?;
        let target_names = dataset.target_names().to_vec();
        Ok(DatasetBase::new(records, dataset.targets)
            .with_weights(dataset.weights)
            .with_feature_names(self.names())
            .with_target_names(target_names))
    }
}
