//! The jobs of `benches/peers/jobs/resample.py`.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::resample::{Sampler, SamplerParams};

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    match case.task() {
        "smote" => resample(case, Smote::params()),
        "adasyn" => resample(case, Adasyn::params()),
        "borderline" => resample(case, BorderlineSmote::params()),
        "smote-nc" => {
            let width = case.train.nfeatures();
            resample(case, SmoteNc::params([width - 2, width - 1]))
        }
        #[cfg(feature = "interop")]
        "kmeans-smote" => resample(case, KMeansSmote::params().min_share(0.1)),
        "random-over" => resample(case, RandomOverSampler::params()),
        "random-under" => resample(case, RandomUnderSampler::params()),
        "tomek" => resample(case, TomekLinks::params()),
        "enn" => resample(case, EditedNearestNeighbors::params()),
        "smote-tomek" => resample(case, SmoteTomek::params()),
        "smote-enn" => resample(case, SmoteEnn::params()),
        _ => case.unknown(),
    }
}

fn resample<F: Float>(case: &Case<F>, params: SamplerParams<impl Sampler>) -> Outcome<()> {
    let output = case.time("resample", || params.fit(&case.train)?.resample())?;
    case.time("transform", || params.transform(&case.train))?;
    case.quality("rows", output.nsamples() as f64);
    Ok(())
}
