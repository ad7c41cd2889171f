//! The jobs of `benches/peers/jobs/trees.py`.

use linfa::Float;
use linfa::prelude::*;
use linfa_classify::ensemble::pairwise_kappa;
use linfa_classify::prelude::*;
use linfa_ensemble::{AdaBoostParams, EnsembleLearnerParams};
use linfa_trees::DecisionTree;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    let (trees, depth) = (case.count("trees").unwrap_or(1), case.count("depth"));
    let c45 = Tree::c45().categorical(
        (10..case.train.nfeatures())
            .filter(|_| case.data().contains("folded"))
            .collect::<Categories>(),
    );
    match case.task() {
        "tree" => {
            let tree = case.classifier(|train| Tree::params().fit(train))?;
            case.quality("leaves", tree.n_leaves() as f64);
        }
        "adaboost" => {
            let params = AdaBoost::params()
                .base(Tree::params().max_depth(depth))
                .n_estimators(trees);
            let model = case.classifier(|train| params.fit(train))?;
            case.quality("trees", model.n_members() as f64);
        }
        "forest" => {
            drop(case.classifier(|train| RandomForest::params().n_estimators(trees).fit(train))?)
        }
        "bagging" => {
            drop(case.classifier(|train| Bagging::params().n_estimators(trees).fit(train))?)
        }
        "regression forest" => regression_forest(case, trees)?,
        "gain ratio" if trees == 1 => {
            let tree = case.classifier(|train| c45.fit(train))?;
            case.quality("leaves", tree.n_leaves() as f64);
        }
        "gain ratio" => {
            let params = AdaBoost::params()
                .base(c45)
                .n_estimators(trees)
                .algorithm(Algorithm::Damped)
                .voting(Voting::Probability);
            case.classifier(|train| params.fit(train))?;
        }
        "kappa" => {
            let votes = case
                .train
                .records
                .t()
                .as_standard_layout()
                .mapv(|cell| cell.abs().as_() as u8 % 7);
            let kappas = case.time("kappa", || pairwise_kappa(votes.view(), &[]))?;
            case.quality("mean kappa", kappas.mean().unwrap_or(f64::NAN));
        }
        "smartcore forest" | "smartcore bagging" => smartcore(case, trees)?,
        "linfa adaboost" | "linfa bagging" | "linfa forest" => upstream(case, trees, depth)?,
        _ => case.unknown()?,
    }
    Ok(())
}

/// Predicts the class code as a number.
fn regression_forest<F: Float>(case: &Case<F>, trees: usize) -> Outcome<()> {
    let train = DatasetBase::new(case.train.records.view(), case.train.targets.mapv(F::cast));
    let forest = case.time("fit", || {
        RegressionForest::params().n_estimators(trees).fit(&train)
    })?;
    let predicted = case.time("predict", || forest.predict(&case.test));
    let r2 = predicted.r2(&case.test.targets.mapv(F::cast))?;
    case.quality("r2", r2.to_f64().unwrap_or(f64::NAN));
    Ok(())
}

fn smartcore<F: Float>(case: &Case<F>, trees: usize) -> Outcome<()> {
    use smartcore::ensemble::random_forest_classifier::{
        RandomForestClassifier, RandomForestClassifierParameters,
    };
    use smartcore::linalg::basic::matrix::DenseMatrix;

    let matrix = |cells: &ndarray::Array2<F>| {
        let by_column = cells.t().iter().filter_map(F::to_f64).collect();
        DenseMatrix::new(cells.nrows(), cells.ncols(), by_column, true)
    };
    let (train, test, labels) = (
        matrix(&case.train.records)?,
        matrix(&case.test.records)?,
        case.train.targets.to_vec(),
    );
    let mut params = RandomForestClassifierParameters::default().with_n_trees(trees.try_into()?);
    if case.task() == "smartcore bagging" {
        params = params.with_m(case.train.nfeatures());
    }
    let model = case.time("fit", || {
        RandomForestClassifier::fit(&train, &labels, params.clone())
    })?;
    case.accuracy(&case.time("predict", || model.predict(&test))?.into());
    Ok(())
}

fn upstream<F: Float>(case: &Case<F>, trees: usize, depth: Option<usize>) -> Outcome<()> {
    let tree = DecisionTree::params().max_depth(depth);
    let random = Xoshiro256PlusPlus::seed_from_u64(0);
    let predicted = if case.task() == "linfa adaboost" {
        let params = AdaBoostParams::new_fixed_rng(tree, random).n_estimators(trees);
        let model = case.time("fit", || params.fit(&case.train))?;
        case.time("predict", || model.predict(&case.test.records))
    } else {
        // Upstream draws features once for each tree, and the square root costs it too much accuracy.
        let share = if case.task() == "linfa forest" {
            0.5
        } else {
            1.0
        };
        let params = EnsembleLearnerParams::new_fixed_rng(tree, random)
            .ensemble_size(trees)
            .bootstrap_proportion(1.0)
            .feature_proportion(share);
        let model = case.time("fit", || params.fit(&case.train))?;
        case.time("predict", || model.predict(&case.test.records))
    };
    case.accuracy(&predicted);
    Ok(())
}
