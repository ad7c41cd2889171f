//! Train/test splits and folds.

use std::collections::BTreeSet;

use linfa::Dataset;
use linfa_classify::prelude::*;
use ndarray::{Array1, ShapeBuilder, array, s};
use proptest::prelude::*;

use crate::{Labelled, assert_refused, noise, numbered};

fn sizes(folds: &Folds) -> Vec<usize> {
    folds.iter().map(|fold| fold.test_rows().len()).collect()
}

fn count(data: &Labelled, rows: &[usize], class: usize) -> usize {
    rows.iter()
        .filter(|&&row| data.targets[row] == class)
        .count()
}

fn spread(counts: impl Iterator<Item = usize>) -> usize {
    let counts: BTreeSet<usize> = counts.collect();
    counts.last().unwrap() - counts.first().unwrap()
}

#[test]
fn three_classes_of_seven_make_even_folds() {
    let folds = KFold::new(5)
        .stratified()
        .split(&numbered(&[7, 7, 7]))
        .unwrap();
    assert_eq!(sizes(&folds), [5, 4, 4, 4, 4]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stratified_folds_are_an_even_partition(
        classes in prop::collection::vec(1..30usize, 2..8),
        wanted in 2..40usize,
        seed: u64,
    ) {
        let data = numbered(&classes);
        let (nrows, n_folds) = (data.targets.len(), wanted.min(data.targets.len()));
        let folds = KFold::new(n_folds).stratified().seed(seed).split(&data).unwrap();
        let mut held_out: Vec<usize> = folds.iter().flat_map(|it| it.test_rows()).copied().collect();
        held_out.sort_unstable();
        prop_assert!(held_out.into_iter().eq(0..nrows));
        prop_assert!(spread(sizes(&folds).into_iter()) <= 1);
        for class in 0..classes.len() {
            prop_assert!(spread(folds.iter().map(|it| count(&data, it.test_rows(), class))) <= 1);
        }
        for fold in folds.iter() {
            let mut rows = [&fold.train_rows(), fold.test_rows()].concat();
            rows.sort_unstable();
            prop_assert!(rows.into_iter().eq(0..nrows));
        }
    }

    #[test]
    fn groups_stay_whole_and_no_part_is_empty(
        groups in prop::collection::vec(0..12usize, 40),
        stratified: bool,
        seed: u64,
    ) {
        let data = numbered(&[25, 12, 3]);
        let n_folds = groups.iter().collect::<BTreeSet<_>>().len().min(8);
        let mut k_fold = KFold::new(n_folds).grouped(Groups::new(&groups)).seed(seed);
        let mut halves = TrainTest::new(0.1).grouped(Groups::new(&groups)).seed(seed);
        if stratified {
            (k_fold, halves) = (k_fold.stratified(), halves.stratified());
        }
        let folds = k_fold.split(&data).unwrap();
        let splits = folds.iter().map(|fold| (fold.train_rows(), fold.test_rows().to_vec()));
        for (train, test) in splits.chain([halves.rows(&data).unwrap()]) {
            prop_assert!(!train.is_empty() && !test.is_empty());
            prop_assert!(test.iter().all(|&a| train.iter().all(|&b| groups[a] != groups[b])));
        }
    }
}

#[test]
fn grouped_and_stratified_splits_keep_the_class_shares() {
    let data = numbered(&[900, 100]);
    let groups = Groups::new((0..1000).map(|row| row / 4));
    let folds = KFold::new(5)
        .stratified()
        .grouped(groups.clone())
        .split(&data)
        .unwrap();
    assert!(
        folds
            .iter()
            .all(|fold| count(&data, fold.test_rows(), 1) == 20)
    );
    assert_eq!(sizes(&folds), [200; 5]);
    let (_, test) = TrainTest::new(0.2)
        .stratified()
        .grouped(groups)
        .rows(&data)
        .unwrap();
    assert_eq!((test.len(), count(&data, &test, 1)), (200, 20));
}

#[test]
fn a_stratified_test_set_rounds_to_the_nearest_shares() {
    let data = numbered(&[70, 76, 17, 13, 9, 29]);
    let (train, _) = TrainTest::new(0.2).stratified().rows(&data).unwrap();
    let counts = [0, 1, 2, 3, 4, 5].map(|class| count(&data, &train, class));
    assert_eq!(counts, [56, 61, 14, 10, 7, 23]);
}

#[test]
fn splits_are_shuffled_by_their_seed() {
    let data = numbered(&[20, 20]);
    let folds = |splitter: KFold| splitter.split(&data).unwrap();
    assert_eq!(folds(KFold::new(4)), folds(KFold::new(4)));
    assert_ne!(folds(KFold::new(4)), folds(KFold::new(4).seed(1)));
    let in_order = Folds::from_numbers((0..40).map(|row| row / 10)).unwrap();
    assert_ne!(folds(KFold::new(4)), in_order);
    assert_eq!(folds(KFold::new(4).shuffle(false)), in_order);

    let repeated = folds(KFold::new(4).stratified().repeats(3));
    let distinct: BTreeSet<_> = repeated.iter().map(|fold| fold.test_rows()).collect();
    assert_eq!((repeated.repeats(), distinct.len()), (3, 12));

    let test = |splitter: TrainTest| splitter.rows(&data).unwrap().1;
    assert_ne!(test(TrainTest::new(0.1)), test(TrainTest::new(0.1).seed(1)));
    assert_eq!(test(TrainTest::new(0.1).shuffle(false)), [36, 37, 38, 39]);
}

#[test]
fn a_numeric_target_is_spread_over_the_folds() {
    let data = Dataset::new(noise(40, 1, 0), Array1::linspace(0.0, 1.0, 40));
    let folds = KFold::new(4).stratified().split(&data).unwrap();
    assert!(
        folds
            .iter()
            .all(|fold| fold.test_rows().iter().map(|row| row / 4).eq(0..10))
    );
    assert_ne!(
        folds,
        KFold::new(4).stratified().seed(1).split(&data).unwrap()
    );
}

#[test]
fn weights_and_names_survive_in_any_layout() {
    let data = numbered(&[6, 6]);
    let mut wide = ndarray::Array2::zeros((24, 2).f());
    wide.slice_mut(s![..;2, ..]).assign(&data.records);
    let strided = linfa::DatasetBase::new(wide.slice(s![..;2, ..]), data.targets.view())
        .with_weights((0..12).map(|row| row as f32).collect())
        .with_feature_names(vec!["a", "b"])
        .with_target_names(vec!["kind"]);
    let folds = KFold::new(3).split(&strided).unwrap();
    let by_fold = folds.iter().next().unwrap().split(&strided).unwrap();
    let by_share = TrainTest::new(0.25).split(&strided).unwrap();
    for part in [by_fold.0, by_fold.1, by_share.0, by_share.1] {
        assert_eq!(part.weights.mapv(f64::from), part.records.column(1));
        assert_eq!(part.feature_names(), ["a", "b"]);
        assert_eq!(part.target_names(), ["kind"]);
    }
}

#[test]
fn identical_rows_are_left_out_together() {
    let records = array![[0.0, f64::NAN], [1.0, 2.0], [-0.0, -f64::NAN], [1.0, 3.0]];
    let data = Dataset::new(records, array![0usize, 0, 1, 1]);
    let folds = |groups| KFold::leave_one_out().grouped(groups).split(&data).unwrap();
    assert_eq!(
        folds(Groups::identical_rows()),
        Folds::from_numbers([0, 1, 0, 2]).unwrap()
    );
    let by_first = Groups::identical_in(&data.records.slice(s![.., ..1]));
    assert_eq!(folds(by_first), Folds::from_numbers([0, 1, 0, 1]).unwrap());
    assert_eq!(sizes(&KFold::leave_one_out().split(&data).unwrap()), [1; 4]);
}

#[test]
fn impossible_splits_are_refused() {
    let data = numbered(&[2, 2]);
    assert_refused(KFold::new(1).split(&data), "`n_folds`");
    assert_refused(KFold::new(5).split(&data), "at least 5 rows, but got 4");
    assert_refused(KFold::new(2).repeats(0).split(&data), "`repeats`");
    assert_refused(KFold::leave_one_out().repeats(2).split(&data), "`repeats`");
    let grouped = |ids: &[u8]| KFold::new(3).grouped(Groups::new(ids)).split(&data);
    assert_refused(grouped(&[0, 0, 1, 1]), "at least 3 groups, but got 2");
    assert_refused(grouped(&[0, 1, 2]), "4 group identifiers");
    assert_refused(TrainTest::new(f64::NAN).split(&data), "`test_share`");
    assert_refused(
        TrainTest::new(0.5).split(&numbered(&[1])),
        "at least 2 rows",
    );
}

#[test]
fn a_grouped_test_set_comes_close_to_its_share() {
    let test_rows = |splitter: TrainTest, sizes: &[usize]| {
        splitter.split(&numbered(sizes)).unwrap().1.targets.len()
    };
    let two_large = Groups::new((0..1000).map(|row| if row < 900 { row / 450 } else { row }));
    assert_eq!(
        test_rows(TrainTest::new(0.1).grouped(two_large), &[1000]),
        100
    );
    let only_large = Groups::new((0..900).map(|row| row / 450));
    assert_eq!(
        test_rows(TrainTest::new(0.1).grouped(only_large), &[900]),
        450
    );
    let small_classes = TrainTest::new(0.1)
        .stratified()
        .grouped(Groups::identical_rows());
    assert!((57..=63).contains(&test_rows(small_classes, &[3; 200])));
}
