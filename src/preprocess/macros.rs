//! The trait impls that every step repeats. linfa's blanket impls rule out our own.

/// Implements `Step` and linfa's `Fit` for parameters that need no targets and have a method
/// `learn(&self, &TrainingSet) -> Result<$fitted>`.
macro_rules! unsupervised_step {
    ($params:ty => $fitted:ty) => {
        learned_step!($params => $fitted);

        impl<Cells: ndarray::Data<Elem: linfa::Float>, T>
            linfa::traits::Fit<ndarray::ArrayBase<Cells, ndarray::Ix2>, T, $crate::Error> for $params
        {
            type Object = $fitted;

            fn fit(
                &self,
                dataset: &linfa::DatasetBase<ndarray::ArrayBase<Cells, ndarray::Ix2>, T>,
            ) -> $crate::Result<$fitted> {
                self.learn(&$crate::data::TrainingSet::unlabelled(dataset)?)
            }
        }
    };
}

/// Implements `Step` for parameters with a method `learn(&self, &TrainingSet) -> Result<$fitted>`.
macro_rules! learned_step {
    ($params:ty => $fitted:ty) => {
        impl $crate::preprocess::Step for $params {
            type Fitted = $fitted;

            fn fit_step<'a>(
                &self,
                data: $crate::data::TrainingSet<'a>,
            ) -> $crate::Result<($fitted, $crate::data::TrainingSet<'a>)> {
                $crate::preprocess::step::apply(self.learn(&data)?, data)
            }
        }
    };
}

/// Implements `ParamGuard` and `Step` for a tuple struct around checked parameters that are a step.
macro_rules! guarded_step {
    ($params:ty => $checked:ty) => {
        param_guard!([] $params => $checked);

        impl $crate::preprocess::Step for $params {
            type Fitted = <$checked as $crate::preprocess::Step>::Fitted;

            fn fit_step<'a>(
                &self,
                data: $crate::data::TrainingSet<'a>,
            ) -> $crate::Result<(Self::Fitted, $crate::data::TrainingSet<'a>)> {
                linfa::ParamGuard::check_ref(self)?.fit_step(data)
            }
        }
    };
}

/// Implements `FittedStep` and linfa's `Transformer` for a tuple struct around a `Mapped`.
macro_rules! mapped_step {
    ($fitted:ty) => {
        impl $fitted {
            /// The columns that the step was fitted on.
            pub fn features(&self) -> &$crate::data::Features {
                &self.0.features
            }
        }

        impl $crate::preprocess::FittedStep for $fitted {
            fn transform_rows<'a>(
                &self,
                rows: $crate::data::Rows<'a>,
            ) -> $crate::Result<$crate::data::Rows<'a>> {
                Ok(self.0.transform::<f64>(&rows)?.into())
            }

            fn output_features(
                &self,
                input: &$crate::data::Features,
            ) -> $crate::Result<$crate::data::Features> {
                self.0.output_features(input)
            }

            // The default would first copy rows that the training set owns.
            fn transform_training<'a>(
                &self,
                data: $crate::data::TrainingSet<'a>,
            ) -> $crate::Result<$crate::data::TrainingSet<'a>> {
                let rows = self.0.transform::<f64>(data.rows())?.into();
                $crate::preprocess::step::with_rows(self, &data, rows)
            }
        }

        transformer!($fitted, |step, rows| step.0.transform(rows));
    };
}

/// Implements linfa's `Transformer` of arrays and datasets for a `FittedStep`, given how it makes
/// an `Array2` of either float type.
macro_rules! transformer {
    ($fitted:ty, |$step:ident, $rows:ident| $cells:expr) => {
        const _: () = {
            use linfa::traits::Transformer;
            use linfa::{DatasetBase, Float};
            use ndarray::{Array2, ArrayBase, Data, Ix2};
            use $crate::Result;
            use $crate::data::AsRows;
            use $crate::preprocess::standalone::transform_dataset;

            impl<F: Float, D: Data<Elem = F>> Transformer<&ArrayBase<D, Ix2>, Result<Array2<F>>>
                for $fitted
            {
                fn transform(&self, rows: &ArrayBase<D, Ix2>) -> Result<Array2<F>> {
                    let ($step, $rows) = (self, &rows.as_rows());
                    $cells
                }
            }

            impl<F: Float, D: Data<Elem = F>> Transformer<ArrayBase<D, Ix2>, Result<Array2<F>>>
                for $fitted
            {
                fn transform(&self, rows: ArrayBase<D, Ix2>) -> Result<Array2<F>> {
                    self.transform(&rows)
                }
            }

            impl<F: Float, D: Data<Elem = F>, T: linfa::dataset::AsTargets>
                Transformer<DatasetBase<ArrayBase<D, Ix2>, T>, Result<DatasetBase<Array2<F>, T>>>
                for $fitted
            {
                fn transform(
                    &self,
                    dataset: DatasetBase<ArrayBase<D, Ix2>, T>,
                ) -> Result<DatasetBase<Array2<F>, T>> {
                    transform_dataset(self, dataset, |rows| self.transform(rows))
                }
            }
        };
    };
}
