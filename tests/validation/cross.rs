//! Cross-validation and the comparison table.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use linfa_classify::validation::Scores;
use ndarray::{Array1, Array2, Axis, ShapeBuilder, array, s};

use crate::{assert_close, assert_refused, numbered, root, weighted_and_repeated};

#[test]
fn results_equal_a_loop_over_the_folds() {
    let (data, _) = weighted_and_repeated();
    let folds = KFold::new(7).repeats(2).split(&data).unwrap();
    let params = Knn::params(9);
    let results = cross_validate_proba(&params, &data, &folds).unwrap();
    let errors = results.scores(&Metric::error_rate()).unwrap();
    let losses = results.scores(&Metric::log_loss()).unwrap();
    let repeats: Vec<_> = results.repeats().collect();
    for (index, fold) in folds.iter().enumerate() {
        let (train, test) = fold.split(&data).unwrap();
        let model = params.fit(&train).unwrap();
        let (predicted, proba) = (model.predict(&test), model.predict_proba(&test).unwrap());
        let repeat = &repeats[index / 7];
        assert_eq!(
            repeat.predicted.select(Axis(0), fold.test_rows()),
            predicted
        );
        assert_eq!(
            repeat.proba.unwrap().1.select(Axis(0), fold.test_rows()),
            proba
        );
        let truth = Truth::of(&test).unwrap();
        assert_eq!(
            errors.each()[index],
            Some(truth.confusion(&predicted).unwrap().error_rate())
        );
        let loss = truth
            .probabilities(model.classes(), &proba)
            .unwrap()
            .log_loss();
        assert_eq!(losses.each()[index], Some(loss));
    }
    assert_eq!(results.predictions(), repeats[0].predicted);
    assert_eq!(results.probabilities(), Some(repeats[0].proba.unwrap().1));
    let pooled = results.pooled(&Metric::error_rate()).unwrap();
    assert_close(
        &array![errors.mean().unwrap()],
        &array![pooled.mean().unwrap()],
        1e-13,
    );
}

#[test]
fn the_mean_is_weighted_by_size_and_the_variance_is_not() {
    let scores: Scores = [(Some(0.0), 3.0), (Some(1.0), 1.0), (None, 0.0)]
        .into_iter()
        .collect();
    assert_eq!((scores.mean(), scores.variance()), (Some(0.25), Some(0.5)));
    assert_eq!(format!("{scores:.2}"), "0.25 ± 0.71");
    let undefined: Scores = [(Some(0.0), 1.0), (None, 1.0)].into_iter().collect();
    assert_eq!(undefined.to_string(), "undefined");
}

#[test]
fn a_class_that_a_fold_never_saw_keeps_its_column() {
    let data = numbered(&[4, 1, 4]);
    let folds = KFold::leave_one_out().split(&data).unwrap();
    let results = cross_validate_proba(&Knn::params(2), &data, &folds).unwrap();
    assert_eq!(results.classes(), [0, 1, 2]);
    assert_eq!(
        results.probabilities().unwrap().row(4),
        array![0.5, 0.0, 0.5]
    );
    assert_eq!(results.scores(&Metric::roc_area()).unwrap().mean(), None);
    assert!(
        results
            .pooled(&Metric::roc_area())
            .unwrap()
            .mean()
            .is_some()
    );
}

#[test]
fn results_do_not_depend_on_threads_or_layout() {
    let iris = linfa_datasets::iris();
    let folds = KFold::new(5).stratified().split(&iris).unwrap();
    let params = Pipeline::params((Scaler::standard(), ExactPca::params(2)), Knn::params(5));
    let expected = cross_validate_proba(&params, &iris, &folds).unwrap();
    let mut wide = Array2::zeros((300, 4).f());
    wide.slice_mut(s![..;2, ..]).assign(&iris.records);
    let strided = DatasetBase::new(wide.slice(s![..;2, ..]), iris.targets.view());
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let found = pool.install(|| cross_validate_proba(&params, &strided, &folds));
        assert_eq!(found.unwrap(), expected);
    }
}

#[test]
fn errors_name_the_row_of_the_whole_dataset() {
    let folds = Folds::from_numbers((0..12).map(|row| row % 2)).unwrap();
    let params = Pipeline::params((Scaler::standard(),), Knn::params(1));
    // The first fold meets row 8 when it predicts, and row 9 when it fits.
    for bad in [8, 9] {
        let mut data = numbered(&[6, 6]);
        data.records[[bad, 0]] = f64::NAN;
        let error = cross_validate(&params, &data, &folds).unwrap_err();
        assert!(error.to_string().starts_with("fold 0: "), "{error}");
        assert!(matches!(root(error), Error::InvalidValue { row, .. } if row == bad));
    }
    assert_refused(
        cross_validate(&params, &numbered(&[5, 5]), &folds),
        "expected 12 rows",
    );
    let short = numbered(&[6, 6]).with_weights(Array1::ones(3));
    assert_refused(
        cross_validate(&params, &short, &folds),
        "expected 12 weights",
    );
    let labels_only = cross_validate(&params, &numbered(&[6, 6]), &folds).unwrap();
    assert_refused(
        labels_only.scores(&Metric::log_loss()),
        "`cross_validate_proba`",
    );
}

#[test]
fn classifiers_and_regressors_share_a_table() {
    let iris = linfa_datasets::iris();
    let codes = iris.clone().map_targets(|&class| class as f64);
    let folds = KFold::new(3).stratified().repeats(2).split(&iris).unwrap();
    let linear = External::params(linfa_linear::LinearRegression::new());
    let lasso = External::params(linfa_elasticnet::ElasticNet::lasso());
    let svr = linfa_svm::Svm::<f64, f64>::params()
        .c_svr(1.0, Some(0.1))
        .gaussian_kernel(4.0);
    let svr = Pipeline::params(Scaler::standard(), External::params(svr));
    let knn = cross_validate(&Knn::params(5), &iris, &folds).unwrap();

    let mut table = Comparison::new([Metric::mean_squared_error(), Metric::mean_absolute_error()]);
    table
        .add("lasso", &cross_validate(&lasso, &codes, &folds).unwrap())
        .unwrap();
    table
        .add("linear", &cross_validate(&linear, &codes, &folds).unwrap())
        .unwrap();
    table
        .add("SVR", &cross_validate(&svr, &codes, &folds).unwrap())
        .unwrap();
    table.add("kNN", &knn.map(|&class| class as f64)).unwrap();
    let means: Vec<f64> = table
        .rows()
        .map(|(_, scores)| scores[0].mean().unwrap())
        .collect();
    assert!(
        means[0] > 0.3 && means[1..].iter().all(|&error| error < 0.07),
        "{table}"
    );
    let least = (0..4)
        .min_by(|&a, &b| means[a].total_cmp(&means[b]))
        .unwrap();
    assert_eq!(table.best(), Some(["lasso", "linear", "SVR", "kNN"][least]));
    let printed = table.to_string();
    assert!(
        printed.starts_with("model   squared error      sd  absolute error      sd\n"),
        "{printed}"
    );
    assert!(printed.lines().all(|line| line.len() == 53), "{printed}");

    let others = cross_validate(&linear, &codes, &KFold::new(3).split(&iris).unwrap()).unwrap();
    assert_refused(
        table.add("stray", &others),
        "stray was cross-validated on other folds",
    );
    assert_eq!(table.rows().len(), 4);
}

#[test]
fn our_regressors_are_cross_validated() {
    let data = linfa_datasets::diabetes();
    let tree = RegressionTree::params().max_depth(Some(2));
    let pipeline = Pipeline::params(ExactPca::params(6), tree);
    let results = cross_validate(&pipeline, &data, &KFold::new(5).split(&data).unwrap());
    assert!(
        results
            .unwrap()
            .scores(&Metric::r_squared())
            .unwrap()
            .mean()
            > Some(0.2)
    );
}

#[test]
fn a_mean_over_classes_is_pooled_when_a_fold_lacks_a_class() {
    let data = Dataset::new(
        Array2::<f64>::zeros((100, 1)),
        Array1::from_shape_fn(100, |row| row < 5),
    );
    let held_out = cross_validate(
        &Tree::params(),
        &data,
        &KFold::new(10).stratified().split(&data).unwrap(),
    )
    .unwrap();
    assert_eq!(
        held_out
            .scores(&Metric::balanced_accuracy())
            .unwrap()
            .mean(),
        None
    );
    assert_eq!(
        held_out
            .summary(&Metric::balanced_accuracy())
            .unwrap()
            .mean(),
        Some(0.5)
    );
}
