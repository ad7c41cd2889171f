//! The one suite that every estimator passes. Steps and samplers take it inside a pipeline.
#![cfg(all(feature = "interop", feature = "serde"))]

mod checks;
mod saving;
mod subject;

use linfa::DatasetView;
use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::Step;
use linfa_classify::resample::Resampler;
use linfa_classify::tree::TreeParams;
use linfa_classify::validation::{Classes, PipelineParams};
use ndarray::{Array2, Axis, Ix1, s};

use checks::{probes, table};
use subject::Trait::{CountsRows, IgnoresTargets, RefusesWeights, TakesMissing};
use subject::{Answerer, Subject, classifier, regressor};

/// The checks of [`checks::run`], on `f64` cells with `$double` targets and `f32` with `$single`.
macro_rules! check {
    ($params:expr, $answers:ident, $double:ty, $single:ty, $traits:expr) => {
        checks::run(Subject::<$double, $single> {
            traits: &$traits,
            double: |data| Ok($answers($params.fit(data)?)),
            single: |data| Ok($answers($params.fit(data)?)),
        })
    };
}

/// The checks of [`saving::run`]. `$use` calls whatever else an altered model must not panic in.
macro_rules! save {
    ($name:ident, $params:expr, $answers:ident, $target:ty, |$model:ident| $use:expr) => {
        saving::run(
            stringify!($name),
            $params.fit(&table::<$target>(49, 3)).unwrap(),
            |model| $answers(model)(probes().view()),
            |$model| {
                let _ = (
                    $model.try_predict(&probes()),
                    $model.try_predict(&Array2::<f64>::zeros((1, 4))),
                    $use,
                );
            },
        )
    };
}

macro_rules! classifiers {
    ($($name:ident: $params:expr, $traits:expr $(, |$model:ident| $use:expr)?;)*) => {$(
        #[test]
        fn $name() {
            check!($params, classifier, usize, String, $traits);
            save!($name, $params, classifier, usize, |model| (model.predict_proba(&probes()), $({ let $model = &model; $use })?));
        }
    )*};
}

macro_rules! regressors {
    ($($name:ident: $params:expr, $traits:expr, |$model:ident| $use:expr;)*) => {$(
        #[test]
        fn $name() {
            check!($params, regressor, f64, f32, $traits);
            save!($name, $params, regressor, f64, |$model| $use);
        }
    )*};
}

/// Two classes as `bool`, through linfa's own `predict` and `cross_validate_single`.
macro_rules! cross_validated {
    ($($params:expr),* $(,)?) => {$(
        let scores = table::<bool>(210, 4)
            .cross_validate_single::<_, linfa_classify::Error, _, _, _>(3, &[$params], |predicted, truth| {
                Ok(predicted.confusion_matrix(truth)?.accuracy())
            })
            .unwrap();
        assert!(scores[0] > 0.65, "{}", stringify!($params));
    )*};
}

fn small_tree() -> TreeParams {
    Tree::params().max_depth(Some(3))
}

fn boosting() -> linfa_classify::ensemble::AdaBoostParams {
    AdaBoost::params().base(small_tree()).n_estimators(4)
}

fn forest() -> linfa_classify::ensemble::BaggingParams {
    RandomForest::params().n_estimators(3)
}

fn after<S: Step>(step: S) -> PipelineParams<S, TreeParams, Classes> {
    Pipeline::params(step, small_tree())
}

classifiers! {
    tree: Tree::params().categorical([3]), [TakesMissing],
        |tree| (tree.to_string(), tree.feature_importances(), tree.pruned(Pruning::Leaves(Risk::Misclassification, 3)).is_ok());
    gain_ratio_tree: Tree::c45(), [TakesMissing, CountsRows],
        |tree| tree.pruned(Pruning::Pessimistic { confidence: 0.1 }).is_ok();
    cross_validated_tree: PruningSearch::params(small_tree()), [TakesMissing, CountsRows];
    rule_set: RuleSet::params().min_samples_leaf(2).max_depth(Some(6)), [TakesMissing, CountsRows], |rules| rules.to_string();
    stumps: AdaBoost::params().n_estimators(6), [TakesMissing], |model| model.error_curve(&table::<usize>(9, 0)).is_ok();
    damped_boosting: boosting().algorithm(Algorithm::Damped).voting(Voting::Probability), [TakesMissing];
    bagging: Bagging::params().n_estimators(3).voting(Voting::Vote), [TakesMissing, CountsRows];
    random_forest: forest(), [TakesMissing, CountsRows],
        |model| (model.out_of_bag(&table::<usize>(49, 3)).is_ok(), model.feature_importances());
    kappa_pruning: KappaPruning::params(boosting(), 3), [TakesMissing], |model| model.prune_by_kappa(&table::<usize>(9, 0), 2).is_ok();
    reduce_error_pruning: ReduceErrorPruning::params(boosting(), 2), [TakesMissing, CountsRows];
    first_members: FirstMembers::params(boosting(), 2), [TakesMissing];
    qda: Qda::params(), [];
    lda: Lda::params().shrinkage(Shrinkage::Fixed(0.1)), [];
    knn: Knn::params(4), [];
    bagged_qda: Bagging::params().n_estimators(2).base(Qda::params().shrinkage(Shrinkage::Fixed(0.2))), [CountsRows];
    balanced_forest: forest().base(Resampled::new(RandomUnderSampler::params(), small_tree())), [TakesMissing, CountsRows];
    rus_boost: RusBoost::params().n_estimators(4), [TakesMissing, CountsRows];
    grid_search: GridSearch::params([1, 3], |&depth: &usize| Tree::params().max_depth(Some(depth)), Metric::accuracy()), [TakesMissing, CountsRows];

    scaling_and_imputing: after((Scaler::standard(), Imputer::median(), ColumnSelection::drop([3]))), [TakesMissing];
    projecting: after((Normalizer::l2(), ExactPca::params(3), Lda::params())), [];
    selecting: after((LoadingSelection::params(4), AnovaSelection::params(3))), [];
    linfas_steps: after((linfa_preprocessing::linear_scaling::LinearScaler::max_abs(), linfa_clustering::KMeans::params(4).n_runs(1))), [RefusesWeights];
    smote: after(Smote::params()), [CountsRows];
    borderline_smote: after(BorderlineSmote::params()), [CountsRows];
    adasyn: after(Adasyn::params()), [CountsRows];
    smote_nc: after(SmoteNc::params([3])), [CountsRows];
    k_means_smote: after(KMeansSmote::params().min_share(0.1)), [CountsRows];
    smote_and_cleaning: after((SmoteTomek::params(), SmoteEnn::params())), [CountsRows];
    cleaning: after((TomekLinks::params(), EditedNearestNeighbors::params())), [CountsRows];
    random_sampling: after((RandomOverSampler::params().ratio(0.8), RandomUnderSampler::params())), [TakesMissing, CountsRows];
}

regressors! {
    regression_tree: RegressionTree::params().max_depth(Some(5)), [TakesMissing], |tree| tree.to_string();
    regression_forest: RegressionForest::params().n_estimators(3), [TakesMissing, CountsRows], |forest| forest.feature_importances();
    knn_regressor: KnnRegressor::params(4).weights(NeighborWeights::Distance), [], |_model| ();
}

#[test]
fn linfas_classifiers_through_the_adapter() {
    check!(
        Linfa::new(linfa_bayes::GaussianNb::params()),
        classifier,
        usize,
        String,
        []
    );
}

#[test]
fn ward() {
    /// Ward's clusters, with new rows sent to that of their nearest training row.
    fn fit<F: Float, T>(data: &DatasetView<'_, F, T, Ix1>) -> linfa_classify::Result<Answerer<F>> {
        let clusters = Ward::params().fit(data)?.cut(3)?;
        let clustered = DatasetBase::new(data.records, clusters).with_weights(data.weights.clone());
        Ok(classifier(Knn::params(1).fit(&clustered)?))
    }
    checks::run(Subject::<usize, String> {
        traits: &[IgnoresTargets],
        double: fit,
        single: fit,
    });
    saving::run(
        "ward",
        Ward::params().fit(&table::<usize>(20, 3)).unwrap(),
        |ward| Ok(ward.linkage()),
        |ward| {
            drop((
                ward.cut(2),
                ward.cut_at_height(1.0),
                ward.linkage(),
                ward.leaf_order(),
            ));
        },
    );
}

#[test]
fn drift() {
    fn answerer<F: Float>(detector: Drift) -> Answerer<F> {
        Box::new(move |rows| Ok(detector.row_p_values(&rows)?.insert_axis(Axis(1))))
    }
    check!(
        Drift::params(),
        answerer,
        usize,
        String,
        [TakesMissing, IgnoresTargets, RefusesWeights]
    );
    let detector = Drift::params()
        .categorical([3])
        .fit(&table::<usize>(49, 3))
        .unwrap();
    saving::run(
        "drift",
        detector,
        |detector| answerer(detector)(probes().view()),
        |detector| drop(detector.try_predict(&probes())),
    );
}

#[test]
fn a_fitted_sampler_is_saved() {
    let smote = Smote::params().fit(&table::<usize>(49, 3)).unwrap();
    let new_rows_first =
        |smote: Resampler<f64, usize>| Ok(smote.resample()?.records.slice_move(s![..;-1, ..]));
    saving::run("resampler", smote, new_rows_first, |smote| {
        drop((smote.resample(), smote.origins(), smote.class_counts()))
    });
}

#[test]
fn indicator_folding_is_saved() {
    let folding = IndicatorFolding::params()
        .fold("kind", 1..4)
        .fit(&DatasetBase::from(
            Array2::<f64>::eye(4).slice_move(s![1.., ..]),
        ))
        .unwrap();
    let fold =
        |folding: IndicatorFolding| folding.transform(&ndarray::array![[5.0, 0.0, 1.0, 0.0]]);
    saving::run("indicator_folding", folding, fold, |folding| {
        drop((folding.categories(), folding.transform(probes())))
    });
}

#[test]
#[cfg(feature = "io")]
fn a_tables_layout_is_saved() {
    use linfa_classify::io::{Layout, Table, TableReader};

    fn read(reader: TableReader, text: &str) -> linfa_classify::Result<Table<f64>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        reader.read(&file)
    }
    fn later(layout: Layout) -> linfa_classify::Result<Array2<f64>> {
        read(TableReader::like(&layout), "soil,depth\nsand,4\n").map(Table::into_records)
    }
    let first = read(
        TableReader::new().target("crop"),
        "depth,soil,crop\n1,sand,rye\n2,clay,oat\n",
    )
    .unwrap();
    saving::run("layout", first.layout().clone(), later, |layout| {
        drop(later(layout))
    });
}

#[test]
fn every_kind_of_classifier_works_in_linfas_cross_validation() {
    cross_validated!(
        Tree::params(),
        RuleSet::params(),
        PruningSearch::params(small_tree()),
        boosting(),
        forest(),
        KappaPruning::params(boosting(), 3),
        Qda::params(),
        Lda::params(),
        Knn::params(5),
        after((Scaler::standard(), Smote::params())),
    );
}

#[test]
#[should_panic(expected = "the rows have 2 columns, but the model was fitted on 4")]
fn linfas_predict_panics_with_the_errors_message() {
    forest()
        .fit(&table::<usize>(49, 0))
        .unwrap()
        .predict(&Array2::<f64>::zeros((1, 2)));
}
