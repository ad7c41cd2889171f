//! Regressors and classifiers under the same folds.

use linfa_classify::plot::{BoxPlot, TextTable};
use linfa_classify::prelude::*;
use linfa_elasticnet::ElasticNet;
use linfa_linear::LinearRegression;
use linfa_svm::Svm;

use crate::common::{Outcome, Study};
use crate::data::FEATURES;
use crate::splits::{Split, spread};

pub fn models(study: &mut Study, Split { train, seed, .. }: &Split) -> Outcome {
    let folds = KFold::new(7)
        .stratified()
        .repeats(3)
        .seed(*seed)
        .split(train)?;
    let amounts = train.clone().map_targets(|&code| code as f64);

    // Each model has its own type, so this is a macro. Scaling is learnt inside each fold.
    macro_rules! held_out {
        ($model:expr, $data:expr) => {
            cross_validate(&Pipeline::params(Scaler::standard(), $model), $data, &folds)?
        };
    }
    let support_vectors = Svm::<f64, f64>::params()
        .c_svr(1.0, Some(0.1))
        .gaussian_kernel(FEATURES.len() as f64);
    let regressors = [
        (
            "linear regression",
            held_out!(External::params(LinearRegression::new()), &amounts),
        ),
        (
            "lasso",
            held_out!(External::params(ElasticNet::<f64>::lasso()), &amounts),
        ),
        (
            "elastic net",
            held_out!(External::params(ElasticNet::<f64>::params()), &amounts),
        ),
        (
            "SVR",
            held_out!(External::params(support_vectors), &amounts),
        ),
        (
            "kNN regressor",
            held_out!(KnnRegressor::params(5), &amounts),
        ),
        (
            "regression tree",
            held_out!(RegressionTree::params(), &amounts),
        ),
    ];
    let forest = RandomForest::params().seed(*seed);
    let on_best_five = Pipeline::params(AnovaSelection::params(5), forest.clone());
    let classifiers = [
        ("kNN classifier", held_out!(Knn::params(5), train)),
        ("forest", cross_validate(&forest, train, &folds)?),
        (
            "forest, best 5 by F",
            cross_validate(&on_best_five, train, &folds)?,
        ),
    ];

    let mut table = TextTable::new(["Model", "Squared error", "Kappa"]);
    let mut boxes = BoxPlot::new("Squared error on the type code, by fold")
        .value_label("Squared error")
        .horizontal();
    let mut results =
        Vec::from(regressors.map(|(name, held_out)| (name, held_out, "-".to_owned())));
    for (name, held_out) in classifiers {
        let kappa = spread(&held_out.scores(&Metric::kappa())?.defined());
        results.push((name, held_out.map(|&code| code as f64), kappa));
    }
    for (name, held_out, kappa) in results {
        let errors = held_out.scores(&Metric::mean_squared_error())?.defined();
        table.row([name, &spread(&errors), &kappa]);
        boxes = boxes.group(name, errors);
    }
    study
        .section("Models compared")
        .text(
            "Means and standard deviations over 3 x 7 stratified folds of one training set. The \
             published score is the squared error on the type code. But the codes are names, not \
             amounts: a container (5) is not halfway between a vehicle window (3) and a headlamp \
             (7). Kappa is the score to choose a classifier by.",
        )
        .table(&table)
        .figure(&boxes)?;
    Ok(())
}
