//! The accuracies that the studies' data must give, with every fifth row held out.

use std::path::PathBuf;

use linfa::prelude::*;
use linfa_classify::io::{Column, TableReader};
use linfa_classify::prelude::*;

use crate::{Table, accuracy};

fn file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("LINFA_CLASSIFY_DATA").expect("LINFA_CLASSIFY_DATA is not set"))
        .join(name)
}

fn split(data: &Table) -> (Table, Table) {
    let folds = Folds::from_numbers((0..data.nsamples()).map(|row| row % 5)).unwrap();
    folds.iter().last().unwrap().split(data).unwrap()
}

fn score(model: &impl Predictor<Target = usize>, test: &Table) -> f64 {
    accuracy(&model.try_predict(test).unwrap(), &test.targets)
}

#[test]
#[ignore = "needs the real data"]
fn superconductors_are_boosted_and_bagged() {
    let table = TableReader::new()
        .target(Column::Last)
        .read(file("superconductivity/train.csv"))
        .unwrap();
    let data = table
        .into_dataset::<f64>()
        .unwrap()
        .map_targets(|&kelvin| usize::from(kelvin >= 30.0));
    let (train, test) = split(
        &LoadingSelection::params(20)
            .fit(&data)
            .unwrap()
            .transform(data)
            .unwrap(),
    );
    let boosting = AdaBoost::params()
        .base(Tree::params().max_depth(Some(3)))
        .n_estimators(2000);
    assert!(score(&boosting.fit(&train).unwrap(), &test) >= 0.92);
    assert!(
        score(
            &Bagging::params().n_estimators(20).fit(&train).unwrap(),
            &test
        ) >= 0.935
    );
}

#[test]
#[ignore = "needs the real data"]
fn gain_ratio_trees_do_as_well_as_c50_on_covertype() {
    let table = TableReader::new()
        .target(Column::Last)
        .read(file("covertype/covtype.data"))
        .unwrap();
    let all: Table = table.into_dataset().unwrap();
    let folding = IndicatorFolding::params()
        .fold("wilderness", 10..14)
        .fold("soil", 14..54)
        .fit(&all)
        .unwrap();
    let (all, tree) = (
        folding.transform(all).unwrap(),
        Tree::c45().categorical(folding.categories()),
    );
    let first = linfa_classify::data::select_rows(&all, &Vec::from_iter(0..15_120)).unwrap();
    let boosting = AdaBoost::params()
        .base(tree.clone())
        .algorithm(Algorithm::Damped)
        .voting(Voting::Probability);
    for (data, alone, c50_leaves, boosted) in [
        (first, 0.79, 772, &[(10, 0.845), (100, 0.86)][..]),
        (all, 0.94, 12_454, &[(10, 0.965)]),
    ] {
        let (train, test) = split(&data);
        let one = tree.fit(&train).unwrap();
        assert!(score(&one, &test) >= alone && 4 * one.n_leaves() <= 5 * c50_leaves);
        for &(trees, least) in boosted {
            assert!(
                score(
                    &boosting.clone().n_estimators(trees).fit(&train).unwrap(),
                    &test
                ) >= least,
                "{trees} trees"
            );
        }
    }
}
