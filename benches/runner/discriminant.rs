//! The jobs of `benches/peers/jobs/discriminant.py`.

use linfa::Float;
use linfa::prelude::{Fit, Transformer};
use linfa_classify::prelude::*;

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    let train = &case.train;
    let is_linear = case.setting("linear") == true;
    match case.task() {
        "classify" if is_linear => {
            let model = case.classifier(|train| Lda::params().fit(train))?;
            case.time("project", || model.transform(&case.test.records))?;
        }
        "classify" => drop(case.classifier(|train| Qda::params().fit(train))?),
        "leave-one-out" => {
            let left_out = case.time("all rows", || match is_linear {
                true => Lda::params().leave_one_out(train),
                false => Qda::params().leave_one_out(train),
            })?;
            case.quality("error", left_out.error_rate());
        }
        "fit-and-predict" => {
            case.time("all rows", || match is_linear {
                true => Lda::params().fit(train)?.try_predict(train),
                false => Qda::params().fit(train)?.try_predict(train),
            })?;
        }
        _ => case.unknown()?,
    }
    Ok(())
}
