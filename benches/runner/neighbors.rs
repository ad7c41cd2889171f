//! The jobs of `benches/peers/jobs/neighbors.py`.

use linfa::prelude::*;
use linfa_classify::prelude::*;

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    let params = Knn::params(case.count("k").ok_or("no k")?);
    match case.task() {
        "knn" => {
            let both = || params.fit(&case.train)?.try_predict(&case.test);
            case.accuracy(&case.time("fit and query", both)?);
            Ok(())
        }
        "knn-steps" => case.classifier(|train| params.fit(train)).map(drop),
        _ => case.unknown(),
    }
}
