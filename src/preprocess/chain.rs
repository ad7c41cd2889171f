//! A tuple of steps is a step, and an error says which of them failed.

use super::{FittedStep, Step};
use crate::data::{Features, Rows, TrainingSet};
use crate::{Error, Result};

/// Ends the name of a part whose rows are no longer those that the user gave.
const RESAMPLED: &str = ", on the resampled rows";

/// Says which `part` of a pipeline an error comes from.
pub(crate) fn blame(part: &str, resampled: bool, cause: Error) -> Error {
    Error::Within {
        part: format!("{part}{}", if resampled { RESAMPLED } else { "" }),
        cause: Box::new(cause),
    }
}

/// Turns the row that an error names, within a part of the data, into the row of the whole.
pub(crate) fn renumber_rows(mut error: Error, whole: impl Fn(usize) -> Option<usize>) -> Error {
    let mut inner = &mut error;
    loop {
        match inner {
            Error::Within { part, cause } => {
                if part.ends_with(RESAMPLED) {
                    break;
                }
                inner = cause;
            }
            Error::InvalidValue { row, .. }
            | Error::InvalidRow { row, .. }
            | Error::InvalidTarget { row, .. }
            | Error::InvalidWeight { row, .. } => {
                *row = whole(*row).unwrap_or(*row);
                break;
            }
            _ => break,
        }
    }
    error
}

macro_rules! chain {
    ($($step:ident $index:tt $name:literal),+) => {
        impl<$($step: Step),+> Step for ($($step,)+) {
            type Fitted = ($($step::Fitted,)+);

            fn fit_step<'a>(
                &self,
                mut data: TrainingSet<'a>,
            ) -> Result<(Self::Fitted, TrainingSet<'a>)> {
                let given = data.nrows();
                let fitted = ($({
                    let resampled = data.nrows() != given;
                    let (fitted, next) = self.$index
                        .fit_step(data)
                        .map_err(|cause| blame($name, resampled, cause))?;
                    data = next;
                    fitted
                },)+);
                Ok((fitted, data))
            }
        }

        impl<$($step: FittedStep),+> FittedStep for ($($step,)+) {
            fn transform_rows<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
                $(let rows = self.$index
                    .transform_rows(rows)
                    .map_err(|cause| blame($name, false, cause))?;)+
                Ok(rows)
            }

            fn output_features(&self, input: &Features) -> Result<Features> {
                let features = input.clone();
                $(let features = self.$index.output_features(&features)?;)+
                Ok(features)
            }
        }
    };
}

/// Calls `chain!` on every prefix of a list.
macro_rules! chains {
    ([$($done:tt)*]) => {};
    ([$($step:ident $index:tt $name:literal),*] $next:ident $at:tt $label:literal $($rest:tt)*) => {
        chain!($($step $index $name,)* $next $at $label);
        chains!([$($step $index $name,)* $next $at $label] $($rest)*);
    };
}

chains!([]
    A 0 "first step" B 1 "second step" C 2 "third step" D 3 "fourth step"
    E 4 "fifth step" F 5 "sixth step" G 6 "seventh step" H 7 "eighth step"
);
