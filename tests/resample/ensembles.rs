use std::sync::Mutex;

use linfa::prelude::*;
use linfa_classify::data::TrainingSet;
use linfa_classify::model::{Learner, Sample};
use linfa_classify::prelude::*;
use linfa_classify::tree::TreeParams;
use linfa_classify::{Error, Result};
use ndarray::{Array1, Array2};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Table, far, two_classes};

/// Normal columns. One row in twenty is of class 1, and lies `shift` further along each.
fn rare(rows: usize, shift: f64, seed: u64) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let labels = Array1::from_shape_fn(rows, |row| usize::from(row % 20 == 0));
    let records = Array2::from_shape_fn((rows, 4), |(row, _)| {
        random.sample::<f64, _>(StandardNormal) + shift * labels[row] as f64
    });
    Dataset::new(records, labels)
}

fn balanced_accuracy(predicted: &Array1<usize>, truth: &Array1<usize>) -> f64 {
    let recall = |class| {
        let of_class = predicted.iter().zip(truth).filter(|pair| *pair.1 == class);
        of_class.clone().filter(|(a, b)| a == b).count() as f64 / of_class.count() as f64
    };
    recall(0).midpoint(recall(1))
}

/// A tree that notes how often it is prepared, and each sample's weight in each class.
#[derive(Default)]
struct Spy {
    prepared: Mutex<usize>,
    totals: Mutex<Vec<[f64; 2]>>,
}

impl Learner for &Spy {
    type Member = <TreeParams as Learner>::Member;
    type Prepared = <TreeParams as Learner>::Prepared;
    type Workspace = <TreeParams as Learner>::Workspace;

    fn prepare(&self, data: &TrainingSet<'_>) -> Result<Self::Prepared> {
        *self.prepared.lock().unwrap() += 1;
        Tree::params().prepare(data)
    }

    fn fit_member(
        &self,
        data: &TrainingSet<'_>,
        prepared: &Self::Prepared,
        workspace: &mut Self::Workspace,
        sample: Sample<'_>,
    ) -> Result<Self::Member> {
        let mut totals = [0.0; 2];
        for (&class, weight) in data.classes()?.0.iter().zip(sample.weights) {
            totals[class as usize] += weight;
        }
        self.totals.lock().unwrap().push(totals);
        Tree::params().fit_member(data, prepared, workspace, sample)
    }
}

#[test]
fn members_see_equal_classes_and_share_the_preparation() {
    let (train, under, over) = (rare(400, 1.0, 0), Spy::default(), Spy::default());
    BalancedBagging::params_with(&under)
        .n_estimators(8)
        .fit(&train)
        .unwrap();
    let base = Resampled::new(Smote::params(), &over);
    Bagging::params()
        .base(base)
        .n_estimators(8)
        .fit(&train)
        .unwrap();
    assert_eq!(*under.prepared.lock().unwrap(), 1);
    for (spy, sizes) in [(under, 5.0..40.0), (over, 360.0..400.0)] {
        let totals = spy.totals.into_inner().unwrap();
        assert_eq!(totals.len(), 8);
        assert!(
            totals.iter().all(|[a, b]| a == b && sizes.contains(a)),
            "{totals:?}"
        );
    }
}

#[test]
fn balancing_finds_the_rare_class() {
    let (train, test) = (rare(1000, 0.8, 1), rare(4000, 0.8, 2));
    let score = |labels: Array1<usize>| balanced_accuracy(&labels, &test.targets);
    let plain = score(RandomForest::params().fit(&train).unwrap().predict(&test));
    let smote = Resampled::new(Smote::params(), Tree::params().max_depth(Some(1)));
    let scores = [
        score(BalancedForest::params().fit(&train).unwrap().predict(&test)),
        score(
            BalancedBagging::params()
                .fit(&train)
                .unwrap()
                .predict(&test),
        ),
        score(RusBoost::params().fit(&train).unwrap().predict(&test)),
        score(
            AdaBoost::params()
                .base(smote)
                .fit(&train)
                .unwrap()
                .predict(&test),
        ),
    ];
    assert!(
        scores.iter().all(|&score| score > plain + 0.05),
        "{plain} {scores:?}"
    );
}

#[test]
fn out_of_bag_rows_are_original_and_unseen() {
    let train = rare(1000, 0.0, 3);
    let base = Resampled::new(Smote::params(), Knn::params(1));
    let bag = Bagging::params()
        .base(base)
        .n_estimators(30)
        .fit(&train)
        .unwrap();
    let held_out = bag
        .out_of_bag(&train)
        .unwrap()
        .predictions
        .mapv(Option::unwrap);
    assert_eq!(held_out.len(), 1000);
    assert!((balanced_accuracy(&held_out, &train.targets) - 0.5).abs() < 0.08);
    assert!(balanced_accuracy(&bag.predict(&train), &train.targets) > 0.9);
}

#[test]
fn a_short_sample_makes_do_but_a_short_class_is_an_error() {
    let train = two_classes(&[[0.0], [1.0], [2.0]], &far(30));
    let bag = |k| {
        let base = Resampled::new(Smote::params().k_neighbors(k), Tree::params());
        Bagging::params().base(base).fit(&train)
    };
    assert_eq!(bag(2).unwrap().predict(&train), train.targets);
    assert!(matches!(bag(3), Err(Error::ClassTooSmall { .. })));
}

#[test]
fn cross_validated_smote_learns_nothing_from_noise() {
    let train = rare(2000, 0.0, 4);
    let folds = KFold::new(5).stratified().split(&train).unwrap();
    let pipeline = Pipeline::params(Smote::params(), Knn::params(1));
    let held_out = cross_validate(&pipeline, &train, &folds).unwrap();
    let predicted = held_out.predictions().to_owned();
    assert_eq!(predicted.len(), 2000);
    let score = held_out
        .scores(&Metric::balanced_accuracy())
        .unwrap()
        .mean()
        .unwrap();
    assert!((score - 0.5).abs() < 0.06, "{score}");

    // Resampling before the folds are cut leaks, which shows that this test can fail.
    let grown = Smote::params().transform(&train).unwrap();
    let folds = KFold::new(5).stratified().split(&grown).unwrap();
    let leaky = cross_validate(&Knn::params(1), &grown, &folds).unwrap();
    assert!(leaky.scores(&Metric::balanced_accuracy()).unwrap().mean() > Some(0.8));
}
