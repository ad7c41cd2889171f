//! Grid search and permutation importance.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array1, array};

use crate::{Labelled, assert_refused, noise};

/// The class is the sign of the second of three columns, with one label in five wrong.
fn noisy(seed: u64) -> Labelled {
    let records = noise(300, 3, seed);
    let label = |row: usize| usize::from((records[[row, 1]] > 0.0) != row.is_multiple_of(5));
    let labels = Array1::from_shape_fn(300, label);
    Dataset::new(records, labels).with_feature_names(vec!["a", "signal", "c"])
}

#[test]
fn the_best_candidate_is_refitted_on_all_rows() {
    let data = noisy(0);
    let splitter = KFold::new(4).seed(3);
    let folds = splitter.split(&data).unwrap();
    for metric in [Metric::accuracy(), Metric::error_rate(), Metric::log_loss()] {
        let params = GridSearch::params([1, 25, 2], |&k| Knn::params(k), metric.clone());
        let search = params
            .folds(splitter.clone())
            .with_probabilities()
            .fit(&data)
            .unwrap();
        assert_eq!(*search.best(), 25);
        assert!(search.to_string().ends_with("best: 25\n"));
        for (k, scores) in search.scores() {
            let results = cross_validate_proba(&Knn::params(*k), &data, &folds).unwrap();
            assert_eq!(*scores, results.scores(&metric).unwrap());
        }
        let refitted = Knn::params(25).fit(&data).unwrap();
        assert_eq!(
            search.predict_proba(&data).unwrap(),
            refitted.predict_proba(&data).unwrap()
        );
    }
}

#[test]
fn a_search_can_be_cross_validated_and_a_tie_goes_to_the_first() {
    let data = noisy(1);
    let params = GridSearch::params(["first", "twin"], |_| Knn::params(15), Metric::kappa());
    assert_eq!(*params.fit(&data).unwrap().best(), "first");
    let folds = KFold::new(3).split(&data).unwrap();
    let nested = cross_validate(&params, &data, &folds).unwrap();
    assert_eq!(
        nested,
        cross_validate(&Knn::params(15), &data, &folds).unwrap()
    );
}

#[test]
fn a_search_says_why_it_cannot_choose() {
    let data = noisy(2);
    let search = |ks: Vec<usize>, metric| GridSearch::params(ks, |&k| Knn::params(k), metric);
    assert_refused(search(vec![], Metric::kappa()).fit(&data), "`candidates`");
    assert_refused(
        search(vec![1, 0], Metric::kappa()).fit(&data),
        "candidate 0: fold 0: invalid",
    );
    assert_refused(
        search(vec![1], Metric::log_loss()).fit(&data),
        "`with_probabilities`",
    );
    let tiny_folds = search(vec![1], Metric::kappa()).folds(KFold::leave_one_out());
    assert_eq!(tiny_folds.fit(&data).unwrap().best_scores().each().len(), 1);
    let one_class = data.map_targets(|_| Default::default());
    assert_refused(tiny_folds.fit(&one_class), "kappa is undefined");
}

#[test]
fn shuffling_harms_only_the_columns_that_the_model_uses() {
    let (train, test) = (noisy(3), noisy(4));
    let params = Pipeline::params(ColumnSelection::drop(["c"]), Knn::params(25));
    let model = params.fit(&train).unwrap();
    for metric in [
        Metric::accuracy(),
        Metric::error_rate(),
        Metric::brier_score(),
    ] {
        let params = PermutationImportance::params(metric).repeats(4);
        let importance = params.measure_proba(&model, &test).unwrap();
        assert_eq!(importance.ranking()[0], 1);
        assert!(importance.scores()[1].mean() > Some(0.1));
        assert_eq!(importance.scores()[2].each(), [Some(0.0); 4]);
        assert!(
            importance
                .to_string()
                .lines()
                .nth(1)
                .unwrap()
                .starts_with("signal ")
        );

        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap();
        assert_eq!(
            pool.install(|| params.measure_proba(&model, &test))
                .unwrap(),
            importance
        );
        assert_ne!(
            params.seed(1).measure_proba(&model, &test).unwrap(),
            importance
        );
    }
}

#[test]
fn rows_of_no_weight_lend_no_cells() {
    let data = Dataset::new(array![[0.0], [0.0], [9.0], [9.0]], array![0usize, 0, 1, 1]);
    let model = Knn::params(1).fit(&data).unwrap();
    let data = data.with_weights(array![1.0, 2.0, 0.0, 0.0]);
    let importance = PermutationImportance::params(Metric::accuracy()).measure(&model, &data);
    assert_eq!(importance.unwrap().scores()[0].each(), [Some(0.0); 5]);
}
