//! The part of the public interface that is the same for both discriminants.

/// Implements it for `$model`, which has a field `model` and is made from one by `Self::new`, and
/// for `$params($checked(Settings))`.
macro_rules! discriminant {
    ($model:ident, $params:ident, $checked:ident) => {
        const _: () = {
            use linfa::dataset::AsSingleTargets;
            use linfa::traits::{Fit, FitWith};
            use linfa::{DatasetBase, Float, Label};
            use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

            use super::{Discriminant, Divisor, LeftOut, Priors, Shrinkage};
            use crate::data::{AsRows, Features, Rows, TrainingSet, from_f64};
            use crate::model::{Classification, Classifier, Learner, Predictor, Sample};
            use crate::{Error, Result};

            impl $params {
                /// Sets the class priors. The default is [`Priors::Observed`].
                pub fn priors(mut self, priors: Priors) -> Self {
                    self.0.0.priors = priors;
                    self
                }

                /// Draws covariances toward a diagonal matrix, which makes singular ones usable.
                /// The default is [`Shrinkage::None`].
                pub fn shrinkage(mut self, shrinkage: Shrinkage) -> Self {
                    self.0.0.shrinkage = shrinkage;
                    self
                }

                /// Sets the divisor of the covariances. The default is [`Divisor::Unbiased`].
                pub fn divisor(mut self, divisor: Divisor) -> Self {
                    self.0.0.divisor = divisor;
                    self
                }

                /// Predicts each row as a model fitted on all the other rows would.
                ///
                /// A row is left out with all its weight, and observed priors are estimated without
                /// it. To keep those of the whole data, as R's MASS does, pass them as
                /// [`Priors::Given`].
                ///
                /// Without shrinkage this costs about one fit and one prediction of every row. Fixed
                /// shrinkage factors the covariances again for each row, and
                /// [`Shrinkage::LedoitWolf`] is refused.
                pub fn leave_one_out<F: Float, L: Label>(
                    &self,
                    dataset: &DatasetBase<
                        ArrayBase<impl Data<Elem = F>, Ix2>,
                        impl AsSingleTargets<Elem = L>,
                    >,
                ) -> Result<LeftOut<L>> {
                    let (data, classes) = TrainingSet::classification(dataset)?;
                    LeftOut::new(&self.0.0, &data, classes)
                }
            }

            impl $checked {
                fn validate(&self) -> Result<()> {
                    self.0.validate()
                }
            }

    param_guard!([] $params => $checked);

            impl Learner for $params {
                type Member = Discriminant;
                type Prepared = ();
                type Workspace = ();

                fn prepare(&self, data: &TrainingSet<'_>) -> Result<()> {
                    Discriminant::check(&self.0.0, data)
                }

                fn fit_member(
                    &self,
                    data: &TrainingSet<'_>,
                    (): &(),
                    (): &mut (),
                    sample: Sample<'_>,
                ) -> Result<Discriminant> {
                    Discriminant::fit(&self.0.0, data, sample)
                }
            }

            impl<F: Float, L: Label, D: Data<Elem = F>, T: AsSingleTargets<Elem = L>>
                Fit<ArrayBase<D, Ix2>, T, Error> for $checked
            {
                type Object = $model<L>;

                fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<$model<L>> {
                    let (data, classes) = TrainingSet::classification(dataset)?;
                    let scorer = $params(self.clone()).fit_whole(&data)?;
                    Ok($model::new(Classification::new(&data, classes, scorer)))
                }
            }

            /// Adds a batch of rows, which may bring new classes. The result is that of one fit on
            /// all batches. The former model is only borrowed, so a refused batch loses nothing.
            ///
            /// While the rows so far leave a covariance singular, the model can take more batches,
            /// but gives that error in place of predictions. [`Shrinkage::LedoitWolf`] is refused.
            impl<'a, F: Float, L: Label + 'a, D: Data<Elem = F>, T: AsSingleTargets<Elem = L>>
                FitWith<'a, ArrayBase<D, Ix2>, T, Error> for $checked
            {
                type ObjectIn = Option<&'a $model<L>>;
                type ObjectOut = $model<L>;

                fn fit_with(
                    &self,
                    former: Option<&'a $model<L>>,
                    batch: &'a DatasetBase<ArrayBase<D, Ix2>, T>,
                ) -> Result<$model<L>> {
                    let (data, classes) = TrainingSet::classification(batch)?;
                    let former = former.map(|former| &former.model);
                    Classification::with_batch(former, &self.0, &data, &classes).map($model::new)
                }
            }

            impl<L: Label> $model<L> {
                /// The columns that the model was fitted on.
                pub fn features(&self) -> &Features {
                    &self.model.features
                }

                /// Each class's prior. A class without weight has 0, as have all while
                /// [`Priors::Given`] does not suit the batches so far.
                pub fn priors(&self) -> Vec<f64> {
                    let estimate = &self.model.scorer.estimate;
                    super::rule::priors(&estimate.moments, &estimate.settings.priors)
                        .unwrap_or_else(|_| vec![0.0; self.model.classes.len()])
                }

                /// The class means, one to a row. A class without weight has NaN.
                pub fn means(&self) -> Array2<f64> {
                    self.model.scorer.means()
                }

                /// The natural logarithms of the probabilities, which stay exact where those
                /// round to 0 or 1.
                pub fn predict_log_proba<R: AsRows>(&self, rows: &R) -> Result<Array2<R::Float>> {
                    Ok(self
                        .model
                        .log_probabilities(&rows.as_rows())?
                        .mapv_into_any(from_f64))
                }
            }

            impl<L: Label> Predictor for $model<L> {
                type Target = L;

                fn predict_rows(&self, rows: &Rows<'_>) -> Result<Array1<L>> {
                    self.model.rule()?;
                    self.model.predict(rows)
                }
            }

            impl<L: Label> Classifier for $model<L> {
                fn classes(&self) -> &[L] {
                    &self.model.classes
                }

                fn proba_rows(&self, rows: &Rows<'_>) -> Result<Array2<f64>> {
                    self.model.rule()?;
                    self.model.probabilities(rows)
                }
            }

    predict_inplace!([L: Label] $model<L> => L);

            #[cfg(feature = "serde")]
            impl<L: serde::Serialize> serde::Serialize for $model<L> {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    self.model.serialize(to)
                }
            }

            #[cfg(feature = "serde")]
            impl<'de, L: Label + serde::Deserialize<'de>> serde::Deserialize<'de> for $model<L> {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    let model = Classification::<L, Discriminant>::deserialize(from)?;
                    let is_linear = model.scorer.estimate.settings.is_linear();
                    let holds = is_linear == $model::params().0.0.is_linear();
                    crate::error::check_model(holds, "it is the other kind of discriminant")
                        .map_err(serde::de::Error::custom)?;
                    Ok(Self::new(model))
                }
            }
        };
    };
}
