use linfa::prelude::*;
use linfa_classify::prelude::*;

use crate::grid;

#[test]
fn a_bag_of_one_whole_sample_is_the_model_itself() {
    let (train, test) = (grid((200, 3), 9, 0), grid((50, 3), 9, 1));
    let bag = Bagging::params()
        .base(Knn::params(5))
        .n_estimators(1)
        .replacement(false);
    assert_eq!(
        bag.fit(&train).unwrap().predict_proba(&test).unwrap(),
        Knn::params(5)
            .fit(&train)
            .unwrap()
            .predict_proba(&test)
            .unwrap()
    );
}

#[test]
fn a_bagged_row_is_its_own_nearest_only_when_drawn() {
    let train = grid((300, 3), 1000, 2);
    let bag = Bagging::params().base(Knn::params(1)).fit(&train).unwrap();
    assert_eq!(bag.predict(&train), train.targets);
    assert!(bag.out_of_bag(&train).unwrap().score < Some(0.45));
}

#[test]
fn boosting_weights_are_not_copies() {
    let iris = linfa_datasets::iris();
    let boost = AdaBoost::params().base(Knn::params(25)).n_estimators(1);
    let plain = Knn::params(25).fit(&iris).unwrap().predict(&iris);
    assert_ne!(plain, iris.targets);
    assert_eq!(boost.fit(&iris).unwrap().predict(&iris), plain);
}
