//! Steps on their own.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, ShapeBuilder, array, s};

use crate::{assert_close, assert_refused, weighted_and_repeated};

const NAN: f64 = f64::NAN;

#[test]
fn weights_count_as_repeated_rows() {
    let (weighted, repeated) = weighted_and_repeated();
    for params in [Scaler::standard(), Scaler::min_max(), Scaler::max_abs()] {
        let scale = |data| {
            params
                .fit(data)
                .unwrap()
                .transform(&weighted.records)
                .unwrap()
        };
        assert_close(&scale(&weighted), &scale(&repeated), 1e-13);
    }
    for params in [Imputer::mean(), Imputer::median(), Imputer::most_frequent()] {
        let fills = |data| Array1::from(params.fit(data).unwrap().fills().to_vec());
        assert_close(&fills(&weighted), &fills(&repeated), 1e-13);
    }
    let scores = |data| -> Array1<f64> {
        let fitted = AnovaSelection::params(4).fit(data).unwrap();
        fitted
            .scores()
            .iter()
            .map(|score| score.f_statistic().unwrap())
            .collect()
    };
    assert_close(&scores(&weighted), &scores(&repeated), 1e-12);
}

#[test]
fn a_transformed_dataset_keeps_its_weights_targets_and_names() {
    let (data, _) = weighted_and_repeated();
    let data = data.with_target_names(vec!["species"]);
    let step = ColumnSelection::drop(["sepal width"]).fit(&data).unwrap();
    let fewer = step.transform(data.clone()).unwrap();
    assert_eq!(
        fewer.feature_names(),
        ["sepal length", "petal length", "petal width"]
    );
    assert_eq!(fewer.target_names(), ["species"]);
    assert_eq!(
        (&fewer.weights, &fewer.targets),
        (&data.weights, &data.targets)
    );
    assert_eq!(fewer.records.column(1), data.records.column(2));

    assert_refused(
        step.transform(&fewer.records),
        "3 columns, but the model was fitted on 4",
    );
    let renamed = data.with_feature_names(vec!["a", "b", "c", "d"]);
    assert_refused(step.transform(renamed), "column a is in the place");
}

#[test]
fn layouts_and_float_types_give_equal_results() {
    let single = linfa_datasets::iris().records.mapv(|cell| cell as f32);
    let double = single.mapv(f64::from);
    let mut wide = Array2::zeros((300, 4).f());
    wide.slice_mut(s![..;2, ..]).assign(&double);
    let strided = wide.slice(s![..;2, ..]);
    let params = ExactPca::params(3).matrix(PcaMatrix::Correlation);
    let pca = params.fit(&DatasetBase::from(double.view())).unwrap();
    assert_eq!(pca, params.fit(&DatasetBase::from(strided)).unwrap());
    assert_eq!(pca, params.fit(&DatasetBase::from(single.view())).unwrap());
    let scores = pca.transform(&double).unwrap();
    assert_eq!(pca.transform(strided).unwrap(), scores);
    assert_eq!(
        pca.transform(&single).unwrap(),
        scores.mapv(|cell| cell as f32)
    );
    assert_eq!(
        pca.transform(double.slice(s![7..8, ..])).unwrap(),
        scores.slice(s![7..8, ..])
    );
}

#[test]
fn scaling_takes_tiny_constant_and_missing_cells() {
    let data = DatasetBase::from(array![
        [1e-30, 0.1, 1.0],
        [3e-30, 0.1, NAN],
        [NAN, 0.1, 5.0]
    ]);
    let scaled = Scaler::standard()
        .fit(&data)
        .unwrap()
        .transform(&data.records)
        .unwrap();
    let expected = array![[-1.0, 0.0, -1.0], [1.0, 0.0, 9.0], [9.0, 0.0, 1.0]];
    assert_close(
        &scaled.mapv(|cell| if cell.is_nan() { 9.0 } else { cell }),
        &expected,
        1e-15,
    );

    assert_refused(
        Scaler::min_max_range(1.0, 1.0).fit(&data),
        "`min_max_range`",
    );
    let infinite = DatasetBase::from(array![[0.0], [f64::INFINITY]]);
    assert_refused(Scaler::standard().fit(&infinite), "row 1, column 0");
    let huge = DatasetBase::from(array![[1e300], [-1e300]]);
    assert_refused(Scaler::standard().fit(&huge), "too large");
    let minute = DatasetBase::from(array![[1e-300], [-1e-300]]);
    assert_refused(Scaler::standard().fit(&minute), "too small");
}

#[test]
fn imputers_learn_from_the_cells_that_are_present() {
    let data = DatasetBase::from(array![
        [1.0, 4.0],
        [2.0, 4.0],
        [4.0, NAN],
        [9.0, 7.0],
        [NAN, NAN]
    ]);
    for (params, fills) in [
        (Imputer::mean(), [4.0, 5.0]),
        (Imputer::median(), [3.0, 4.0]),
        (Imputer::most_frequent(), [1.0, 4.0]),
        (Imputer::constant(-1.0), [-1.0, -1.0]),
    ] {
        let filled = params.fit(&data).unwrap().transform(&data.records).unwrap();
        assert_eq!(filled.row(4).to_vec(), fills);
        assert_eq!(filled.row(0), data.records.row(0));
    }
    let empty = DatasetBase::from(array![[1.0, NAN]]).with_feature_names(vec!["age", "dose"]);
    assert_refused(Imputer::median().fit(&empty), "column dose has no values");
}

#[test]
fn unknown_columns_are_named() {
    let iris = linfa_datasets::iris();
    assert_refused(
        ColumnSelection::keep(["stem"]).fit(&iris),
        "column stem is not among",
    );
    assert_refused(
        ColumnSelection::keep([4]).fit(&iris),
        "column 4 is past the end",
    );
    assert_refused(ColumnSelection::drop(0..4).fit(&iris), "no columns left");
    assert_refused(AnovaSelection::params(5).fit(&iris), "at most 4");
    assert_refused(AnovaSelection::params(0).fit(&iris), "`n_features`");
}

#[test]
fn functions_append_replace_and_rebuild() {
    let data = DatasetBase::from(array![[1.0, 2.0]]).with_feature_names(vec!["a", "b"]);
    let run = |step: RowFunction| {
        let out = step.fit(&data).unwrap().transform(data.clone()).unwrap();
        (out.records.row(0).to_vec(), out.feature_names().join(" "))
    };
    let sum = |row: &[f64]| row[0] + row[1];
    assert_eq!(
        run(RowFunction::append("c", sum)),
        (vec![1.0, 2.0, 3.0], "a b c".into())
    );
    assert_eq!(
        run(RowFunction::replace("a", sum)),
        (vec![3.0, 2.0], "a b".into())
    );
    let negated = RowFunction::new(["d"], |row, out| out[0] = -row[1]);
    assert_eq!(run(negated), (vec![-2.0], "d".into()));
}

#[test]
fn indicators_fold_into_named_levels() {
    let records = array![[0.0, 1.0, 7.0, 1.0, 0.0], [NAN, NAN, NAN, 0.0, 1.0]];
    let data =
        DatasetBase::from(records).with_feature_names(vec!["n", "s", "height", "wet", "dry"]);
    let params = IndicatorFolding::params()
        .fold("side", 0..2)
        .fold("soil", ["dry", "wet"]);
    let categories = Categories::new()
        .with(1, ["n", "s"])
        .with(2, ["dry", "wet"]);
    assert_eq!(params.categories(&data).unwrap(), categories);
    let folding = params.fit(&data).unwrap();
    let folded = folding.transform(data.clone()).unwrap();
    assert_eq!(folded.feature_names(), ["height", "side", "soil"]);
    assert_eq!(folded.records.row(0), array![7.0, 1.0, 1.0]);
    assert!(folded.records[[1, 1]].is_nan());

    let with_soil = |wet: f64, dry: f64| {
        let mut rows = data.records.select(ndarray::Axis(0), &[0; 700]);
        rows.slice_mut(s![600, 3..]).assign(&array![wet, dry]);
        folding.transform(rows)
    };
    assert_refused(with_soil(0.0, 0.0), "row 600 has 0 indicators of soil set");
    assert_refused(with_soil(1.0, 1.0), "row 600 has 2 indicators of soil set");
    assert_refused(with_soil(0.5, 0.0), "row 600, column 3 is 0.5");
    assert_refused(
        params.fold("again", [1]).fit(&data),
        "column s is listed twice",
    );
}

/// The expected values are from scikit-learn's `f_classif`.
#[test]
fn anova_ranks_perfect_columns_first_and_constant_ones_last() {
    let records = array![
        [0.1, 1.0, 0.3],
        [0.1, 2.0, 0.3],
        [0.1, 3.0, 0.3],
        [0.1, 4.0, 0.7],
        [0.1, 6.0, 0.7]
    ];
    let data = Dataset::new(records, array!["a", "a", "a", "b", "b"]);
    let anova = AnovaSelection::params(3).fit(&data).unwrap();
    assert_eq!(anova.selected(), [2, 1, 0]);
    let [constant, mixed, perfect] = anova.scores() else {
        panic!("three scores")
    };
    assert_eq!((constant.f_statistic(), constant.p_value()), (None, None));
    assert_eq!(
        (perfect.f_statistic(), perfect.p_value()),
        (Some(f64::INFINITY), Some(0.0))
    );
    let found = array![mixed.f_statistic().unwrap(), mixed.p_value().unwrap()];
    assert_close(&found, &array![8.1, 0.06532071006198], 1e-12);
}

#[test]
fn a_function_finds_zeros_in_every_new_row() {
    let rows = Array2::from_shape_fn((100_000, 1), |(row, _)| (row % 3) as f64);
    let one_hot = RowFunction::new(["a", "b", "c"], |row, new| new[row[0] as usize] = 1.0);
    let fitted = one_hot.fit(&DatasetBase::from(rows.view())).unwrap();
    assert_eq!(fitted.transform(&rows).unwrap().sum(), 100_000.0);
}
