use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::resample::{Agreement, Origin, Sampler, SamplerParams};

use crate::{Table, listed, overlapping, two_classes};

fn kept(params: SamplerParams<impl Sampler>, train: &Table) -> Vec<usize> {
    let origins = params.fit(train).unwrap().origins();
    origins.into_iter().map(Origin::row).collect()
}

#[test]
fn cleaning_keeps_the_rows_that_imbalanced_learn_keeps() {
    let (train, tomek, enn) = (
        overlapping(),
        TomekLinks::params,
        EditedNearestNeighbors::params,
    );
    assert_eq!(kept(tomek(), &train), listed("tomek"));
    assert_eq!(kept(tomek().all_classes(true), &train), listed("tomek_all"));
    assert_eq!(kept(enn(), &train), listed("enn"));
    // imbalanced-learn drops class 1 altogether.
    let mut expected = listed("enn_all");
    assert!(expected.iter().all(|&row| train.targets[row] != 1));
    expected.extend((0..130).filter(|&row| train.targets[row] == 1));
    expected.sort();
    assert_eq!(kept(enn().all_classes(true), &train), expected);
}

#[test]
fn by_mode_only_outvoted_rows_go() {
    let train = two_classes(
        &[[0.0], [1.0], [2.0], [3.0], [9.4]],
        &[[3.5], [9.0], [10.0]],
    );
    let params = EditedNearestNeighbors::params();
    assert_eq!(kept(params.clone(), &train), [0, 1, 5, 6, 7]);
    assert_eq!(
        kept(params.agreement(Agreement::Mode), &train),
        [0, 1, 2, 3, 5, 6, 7]
    );
}

#[test]
fn the_combinations_equal_their_two_steps() {
    let train = overlapping();
    let grown = Smote::params().seed(3).transform(&train).unwrap();
    let same = |both: Table, steps: Table| {
        assert!(both.nsamples() < grown.nsamples());
        assert_eq!((both.records, both.targets), (steps.records, steps.targets));
    };
    same(
        SmoteTomek::params().seed(3).transform(&train).unwrap(),
        TomekLinks::params()
            .all_classes(true)
            .transform(&grown)
            .unwrap(),
    );
    same(
        SmoteEnn::params().seed(3).transform(&train).unwrap(),
        EditedNearestNeighbors::params()
            .all_classes(true)
            .transform(&grown)
            .unwrap(),
    );
}
