//! linfa's steps before our models, and our validation around linfa's models.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::{Step, Unweighted};
use linfa_clustering::KMeans;
use linfa_preprocessing::linear_scaling::LinearScaler;
use linfa_preprocessing::norm_scaling::NormScaler;
use linfa_reduction::Pca;
use ndarray::{Array1, Array2, array};

use crate::{Labelled, assert_close, assert_refused, noise, weighted_and_repeated};

/// The rows of `data` as a pipeline's final model would see them.
fn after(step: impl Step, data: &Labelled) -> linfa_classify::Result<Array2<f64>> {
    let (data, _) = linfa_classify::data::TrainingSet::classification(data)?;
    Ok(step.fit_step(data)?.1.rows().to_standard().into_owned())
}

fn accuracy<P>(params: P, data: &Labelled) -> f64
where
    P: Fit<Array2<f64>, Array1<usize>, linfa_classify::Error, Object: Predictor<Target = usize>>
        + Sync,
{
    let folds = KFold::new(5).stratified().split(data).unwrap();
    cross_validate(&params, data, &folds)
        .unwrap()
        .confusion()
        .unwrap()
        .accuracy()
}

#[test]
fn scalers_give_the_results_of_linfa() {
    let iris = linfa_datasets::iris();
    let data = Dataset::new(&iris.records - 5.0, iris.targets);
    for params in [
        LinearScaler::standard(),
        LinearScaler::standard_no_mean(),
        LinearScaler::standard_no_std(),
        LinearScaler::min_max_range(-2.0, 3.0),
        LinearScaler::max_abs(),
    ] {
        let expected = params.fit(&data).unwrap().transform(data.records.clone());
        assert_close(&after(params, &data).unwrap(), &expected, 1e-13);
    }
    assert_refused(
        after(LinearScaler::min_max_range(1.0, 0.0), &data),
        "`min_max_range`",
    );
}

#[test]
fn rows_of_zeros_and_of_any_size_are_normalised() {
    let rows = array![[3.0, -4.0], [0.0, 0.0], [3e200, 4e200], [3e-200, 4e-200]];
    let expected = array![[0.6, -0.8], [0.0, 0.0], [0.6, 0.8], [0.6, 0.8]];
    let data = Dataset::new(rows, Array1::zeros(4));
    assert_close(&after(NormScaler::l2(), &data).unwrap(), &expected, 1e-15);
    let shares = Normalizer::l1().transform(data).unwrap().records;
    assert_eq!(shares.row(0), array![3.0 / 7.0, -4.0 / 7.0]);
    assert_refused(
        Normalizer::max().transform(array![[1.0, f64::NAN]]),
        "row 0, column 1",
    );
}

#[test]
fn the_pca_of_linfa_is_right_or_refused() {
    let scales = Array1::from_shape_fn(40, |column| 0.8f64.powi(column as i32));
    let data = Dataset::new(
        (noise(300, 40, 0) * scales).dot(&noise(40, 40, 1)),
        Array1::zeros(300),
    );
    let mut refused = Vec::new();
    for count in [1, 2, 4, 15, 25, 35] {
        match after(Pca::params(count), &data) {
            Ok(scores) => {
                let exact = after(ExactPca::params(count), &data).unwrap();
                assert_close(&scores.abs(), &exact.abs(), 1e-2);
            }
            Err(error) => {
                assert!(error.to_string().contains("`ExactPca`"), "{error}");
                refused.push(count);
            }
        }
    }
    assert!(
        refused.first().is_some_and(|&count| count > 4),
        "{refused:?}"
    );
}

#[test]
fn k_means_gives_the_distance_to_each_centroid() {
    let data = Dataset::new(
        array![[0.0, 1.0], [0.0, -1.0], [30.0, 1.0], [30.0, -1.0]],
        Array1::zeros(4),
    );
    let mut distances = after(KMeans::params(2), &data).unwrap().row(0).to_vec();
    distances.sort_by(f64::total_cmp);
    assert_close(&Array1::from(distances), &array![1.0, 901f64.sqrt()], 1e-4);
    assert_refused(
        after(KMeans::params(5), &data),
        "k-means needs at least 5 rows",
    );
}

#[test]
fn weights_are_never_ignored_silently() {
    let (weighted, _) = weighted_and_repeated();
    assert_refused(after(Pca::params(1), &weighted), "use `ExactPca`");
    assert_refused(after(KMeans::params(2), &weighted), "`Unweighted`");
    let bayes = External::params(linfa_bayes::GaussianNb::params());
    assert_refused(bayes.fit(&weighted), "`pass_weights`");

    let masked = weighted
        .clone()
        .with_weights(weighted.weights.mapv(|weight| weight.min(1.0)));
    let (pca, k_means) = (Pca::params(1), KMeans::params(2));
    assert_eq!(
        after(Unweighted(pca.clone()), &weighted).unwrap(),
        after(pca, &masked).unwrap()
    );
    let distances = after(Unweighted(k_means.clone()), &weighted).unwrap();
    assert_close(&distances, &after(k_means, &masked).unwrap(), 1e-12);

    let ties = Dataset::new(Array2::<f64>::zeros((3, 1)), array![0usize, 0, 1]);
    let tree = External::params(linfa_trees::DecisionTree::params());
    let passed = tree
        .clone()
        .pass_weights()
        .fit(&ties.clone().with_weights(array![1.0, 1.0, 5.0]));
    assert_eq!(passed.unwrap().predict(&ties), array![1, 1, 1]);
    let left_out = tree.fit(&ties.clone().with_weights(array![0.0, 0.0, 1.0]));
    assert_eq!(left_out.unwrap().predict(&ties), array![1, 1, 1]);
}

#[test]
fn the_classifiers_of_linfa_are_cross_validated() {
    let mut iris = linfa_datasets::iris();
    let tree = External::params(linfa_trees::DecisionTree::params());
    assert!(accuracy(tree.clone(), &iris) > 0.9);
    assert!(accuracy(External::params(linfa_bayes::GaussianNb::params()), &iris) > 0.9);
    let logistic = External::params(linfa_logistic::MultiLogisticRegression::default());
    assert!(accuracy(Pipeline::params(LinearScaler::standard(), logistic), &iris) > 0.9);

    let model = tree.fit(&iris).unwrap();
    assert_refused(model.try_predict(&array![[1.0]]), "fitted on 4");
    iris.records[[70, 2]] = f64::NAN;
    assert_refused(model.try_predict(&iris), "row 70, column 2");
    assert_refused(tree.fit(&iris), "row 70, column 2");
}

#[test]
fn our_models_follow_the_steps_of_linfa() {
    let iris = linfa_datasets::iris();
    assert!(accuracy(Pipeline::params(Pca::params(1), Knn::params(5)), &iris) > 0.88);
    assert!(accuracy(Pipeline::params(KMeans::params(6), Knn::params(5)), &iris) > 0.9);
    assert!(accuracy(Pipeline::params(Pca::params(1), Qda::params()), &iris) > 0.88);
    assert!(
        accuracy(
            Pipeline::params(KMeans::params(6), RandomForest::params()),
            &iris
        ) > 0.88
    );
    assert!(
        accuracy(
            Pipeline::params(LinearScaler::min_max(), AdaBoost::params()),
            &iris
        ) > 0.88
    );

    let wine = linfa_datasets::winequality().map_targets(|&grade| usize::from(grade > 5));
    let scaled = accuracy(
        Pipeline::params(LinearScaler::standard(), Knn::params(15)),
        &wine,
    );
    assert!(scaled > accuracy(Knn::params(15), &wine) + 0.04);
}
