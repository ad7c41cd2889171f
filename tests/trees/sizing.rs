//! Choosing a tree's size by cross-validation.

use linfa::prelude::*;
use linfa_classify::prelude::*;

use crate::{accuracy, clouds};

#[test]
fn the_one_walk_gives_the_errors_of_pruning_each_fold() {
    let (data, folds) = (clouds(300, 3, 0), KFold::new(4).seed(1));
    for risk in [Risk::Impurity, Risk::Misclassification] {
        let path = PruningSearch::params(Tree::params())
            .risk(risk)
            .folds(folds.clone())
            .path(&data)
            .unwrap();
        let parts: Vec<_> = folds
            .split(&data)
            .unwrap()
            .iter()
            .map(|fold| fold.split(&data).unwrap())
            .collect();
        for (index, validated) in path.iter().enumerate() {
            let penalty = path.get(index + 1).map_or(f64::INFINITY, |next| {
                (next.step.penalty * validated.step.penalty).sqrt()
            });
            let params = Tree::params().pruning(Pruning::Penalty(risk, penalty));
            let errors = parts.iter().map(|(train, test)| {
                1.0 - accuracy(&params.fit(train).unwrap().predict(test), &test.targets)
            });
            let error = errors.sum::<f64>() / 4.0;
            assert!((validated.error - error).abs() < 1e-12);
            assert!(
                (validated.standard_error - (error * (1.0 - error) / 300.0).sqrt()).abs() < 1e-12
            );
        }
    }
}

#[test]
fn each_rule_picks_the_smallest_tree_that_it_allows() {
    let data = clouds(1000, 3, 1);
    let search = PruningSearch::params(Tree::params());
    let path = search.path(&data).unwrap();
    let least = SizeRule::LeastError.pick(&path).unwrap();
    assert!(path.iter().all(|other| other.error > least.error
        || (other.error == least.error && other.step.leaves >= least.step.leaves)));
    assert_eq!(search.fit(&data).unwrap().n_leaves(), least.step.leaves);
    let allowed = path
        .iter()
        .filter(|other| other.error <= least.error + least.standard_error);
    assert_eq!(
        Some(
            search
                .rule(SizeRule::OneStandardError)
                .fit(&data)
                .unwrap()
                .n_leaves()
        ),
        allowed.map(|other| other.step.leaves).min()
    );
}

#[test]
fn a_noisy_step_is_pruned_to_two_leaves() {
    let cells = clouds(400, 1, 2).records;
    let targets =
        cells.column(2).mapv(|cell| 5.0 * cell.signum()) + clouds(400, 1, 3).records.column(3);
    let search = PruningSearch::params(RegressionTree::params()).rule(SizeRule::OneStandardError);
    assert_eq!(
        search
            .fit(&Dataset::new(cells, targets))
            .unwrap()
            .n_leaves(),
        2
    );
}
