//! The jobs of `benches/peers/jobs/drift.py`.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Axis, s};

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    let reference = DatasetBase::from(case.train.records.slice(s![0..;2, ..]));
    let mut new = case.train.records.slice(s![1..;2, ..]).to_owned();
    let shift = new.std_axis(Axis(0), F::zero())[0] * F::cast(0.5);
    new.column_mut(0).mapv_inplace(|cell| cell + shift);
    match case.task() {
        "drift" => {
            let report = case.time("score", || Drift::params().fit(&reference)?.score(&new))?;
            case.quality("area", report.auc());
        }
        "drift-rows" => {
            let flag = || Drift::params().fit(&reference)?.try_predict(&case.test);
            let flags = case.time("fit and flag", flag)?;
            let flagged = flags.iter().filter(|&&flag| flag).count();
            case.quality("flagged", flagged as f64 / flags.len() as f64);
        }
        _ => case.unknown()?,
    }
    Ok(())
}
