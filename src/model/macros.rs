//! The trait impls that every estimator repeats. linfa's blanket impls rule out our own.

/// Implements `ParamGuard` for `$params`, a tuple struct around `$checked`, which has a method
/// `validate(&self) -> Result<()>`.
macro_rules! param_guard {
    ([$($generics:tt)*] $params:ty => $checked:ty) => {
        impl<$($generics)*> linfa::ParamGuard for $params {
            type Checked = $checked;
            type Error = $crate::Error;

            fn check_ref(&self) -> $crate::Result<&$checked> {
                self.0.validate()?;
                Ok(&self.0)
            }

            fn check(self) -> $crate::Result<$checked> {
                self.0.validate()?;
                Ok(self.0)
            }
        }
    };
}

/// Implements linfa's `PredictInplace` for a `Predictor` of `$target`.
macro_rules! predict_inplace {
    ([$($generics:tt)*] $model:ty => $target:ty) => {
        impl<Cells: ndarray::Data<Elem: linfa::Float>, $($generics)*>
            linfa::traits::PredictInplace<
                ndarray::ArrayBase<Cells, ndarray::Ix2>,
                ndarray::Array1<$target>,
            > for $model
        {
            fn predict_inplace(
                &self,
                rows: &ndarray::ArrayBase<Cells, ndarray::Ix2>,
                targets: &mut ndarray::Array1<$target>,
            ) {
                $crate::model::overwrite(targets, $crate::model::Predictor::try_predict(self, rows));
            }

            fn default_target(
                &self,
                rows: &ndarray::ArrayBase<Cells, ndarray::Ix2>,
            ) -> ndarray::Array1<$target> {
                ndarray::Array1::default(rows.nrows())
            }
        }
    };
}

/// Implements prediction of `$target` for a type whose field `model` is a `Regression` or a
/// `Classification`.
macro_rules! predictor {
    ([$($generics:tt)*] $model:ty => $target:ty) => {
        impl<$($generics)*> $model {
            /// The columns that the model was fitted on.
            pub fn features(&self) -> &$crate::data::Features {
                &self.model.features
            }
        }

        impl<$($generics)*> $crate::model::Predictor for $model {
            type Target = $target;

            fn predict_rows(
                &self,
                rows: &$crate::data::Rows<'_>,
            ) -> $crate::Result<ndarray::Array1<$target>> {
                self.model.predict(rows)
            }
        }

        predict_inplace!([$($generics)*] $model => $target);
    };
}

/// Implements labels and probabilities for a type whose field `model` is a `Classification`.
macro_rules! classifier {
    ([$($generics:tt)*] $model:ty => $label:ty) => {
        predictor!([$($generics)*] $model => $label);

        impl<$($generics)*> $crate::model::Classifier for $model {
            fn classes(&self) -> &[$label] {
                &self.model.classes
            }

            fn proba_rows(
                &self,
                rows: &$crate::data::Rows<'_>,
            ) -> $crate::Result<ndarray::Array2<f64>> {
                self.model.probabilities(rows)
            }
        }
    };
}
