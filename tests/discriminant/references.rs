//! Answers from R's MASS and scikit-learn.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis, array};

use crate::{Data, assert_close, clouds};

fn table(name: &str, width: usize) -> Array2<f64> {
    let tables: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/discriminant.json")).unwrap();
    let cells: Vec<f64> = serde_json::from_value(tables[name].clone()).unwrap();
    Array2::from_shape_vec((cells.len() / width, width), cells).unwrap()
}

fn fixture() -> Data {
    Dataset::new(
        table("x", 3),
        table("y", 1).column(0).mapv(|class| class as usize),
    )
}

#[test]
fn posteriors_match_mass() {
    let data = fixture();
    let given = Priors::Given(vec![5.0, 2.0, 3.0]);
    for (name, params) in [
        ("qda", Qda::params()),
        ("qda_given_priors", Qda::params().priors(given.clone())),
        ("qda_mle", Qda::params().divisor(Divisor::MaximumLikelihood)),
        ("lda", Qda::params().pooling(1.0)),
    ] {
        let model = params.fit(&data).unwrap();
        assert_close(&model.predict_proba(&data).unwrap(), &table(name, 3));
        assert_close(
            &model.predict_log_proba(&data).unwrap().exp(),
            &table(name, 3),
        );
    }
    for (name, params) in [
        ("lda", Lda::params()),
        ("lda_given_priors", Lda::params().priors(given)),
    ] {
        assert_close(
            &params.fit(&data).unwrap().predict_proba(&data).unwrap(),
            &table(name, 3),
        );
    }
}

/// The errors and posteriors of QDA, then LDA, when the whole data's priors are kept.
fn left_out_as_mass(data: &Data) -> [(usize, Array2<f64>); 2] {
    let priors = Priors::Given(Lda::params().fit(data).unwrap().priors());
    [
        Qda::params()
            .priors(priors.clone())
            .leave_one_out(data)
            .unwrap(),
        Lda::params().priors(priors).leave_one_out(data).unwrap(),
    ]
    .map(|left_out| (left_out.errors(), left_out.probabilities().clone()))
}

#[test]
fn leave_one_out_matches_mass() {
    let [quadratic, linear] = left_out_as_mass(&fixture());
    assert_close(&quadratic.1, &table("qda_left_out", 3));
    assert_close(&linear.1, &table("lda_left_out", 3));
}

#[test]
fn the_projection_matches_mass_up_to_signs() {
    let data = fixture();
    let model = Lda::params().fit(&data).unwrap();
    let (found, expected) = (
        model.transform(&data.records).unwrap(),
        table("lda_projected", 2),
    );
    let signs = (&found * &expected).sum_axis(Axis(0)).signum();
    assert_close(&(found * signs), &expected);
    let explained = model.projection().unwrap().explained_variance_ratio();
    assert_close(
        &explained.clone().insert_axis(Axis(0)),
        &table("lda_explained", 2),
    );
}

#[test]
fn ledoit_wolf_matches_scikit_learn() {
    let model = Lda::params()
        .shrinkage(Shrinkage::LedoitWolf)
        .fit(&fixture())
        .unwrap();
    // Printed by fixtures/ledoit_wolf.py.
    approx::assert_relative_eq!(model.shrinkage(), 0.3837366020620184, max_relative = 1e-10);
}

#[test]
fn means_and_covariances_are_those_of_a_direct_sum() {
    // Enough rows for several tasks.
    let data = clouds(5000, 11, 2);
    let mut scatters = Vec::new();
    let model = Qda::params()
        .pooling(0.25)
        .shrinkage(Shrinkage::Fixed(0.1))
        .fit(&data)
        .unwrap();
    let mut means = Array2::zeros((2, 11));
    for class in 0..2 {
        let rows = data.records.slice(ndarray::s![class..;2, ..]);
        means
            .row_mut(class)
            .assign(&rows.mean_axis(Axis(0)).unwrap());
        let centred = &rows - &means.row(class);
        scatters.push(centred.t().dot(&centred));
    }
    assert_close(&model.means(), &means);
    let total = &scatters[0] + &scatters[1];
    assert_close(
        &Lda::params().fit(&data).unwrap().covariance(),
        &(&total / 4998.0),
    );
    let blend = (0.75 * &scatters[1] + 0.25 * &total) / (0.75 * 2499.0 + 0.25 * 4998.0);
    let target = Array2::from_diag(&total.diag()) / 4998.0;
    assert_close(&model.covariances()[1], &(0.9 * blend + 0.1 * target));
}

#[test]
fn wide_rows_give_the_covariances_of_a_direct_sum() {
    let data = clouds(2400, 131, 2);
    let direct = |class: usize| {
        let rows = data.records.slice(ndarray::s![class..;2, ..]);
        let centred = &rows - &rows.mean_axis(Axis(0)).unwrap();
        centred.t().dot(&centred) / 1199.0
    };
    assert_close(
        &Qda::params().fit(&data).unwrap().covariances()[1],
        &direct(1),
    );
    assert_close(
        &Lda::params().fit(&data).unwrap().covariance(),
        &((direct(0) + direct(1)) / 2.0),
    );
}

#[test]
fn three_unit_gaussians_give_the_known_posterior_and_far_rows_stay_finite() {
    let records = array![-3., -2., -1., -1., 0., 1., 1., 2., 3.].insert_axis(Axis(1));
    let data: Data = Dataset::new(records, array![0, 0, 0, 1, 1, 1, 2, 2, 2]);
    let queries = array![[0.0], [1e6], [-1e6]];
    let side = 1.0 / (2.0 + 2f64.exp());
    let expected = array![[side, 1.0 - 2.0 * side, side], [0., 0., 1.], [1., 0., 0.]];
    let (qda, lda) = (
        Qda::params().fit(&data).unwrap(),
        Lda::params().fit(&data).unwrap(),
    );
    assert_close(&qda.predict_proba(&queries).unwrap(), &expected);
    assert_close(&lda.predict_proba(&queries).unwrap(), &expected);
    assert!(
        qda.predict_log_proba(&queries)
            .unwrap()
            .iter()
            .all(|log| log.is_finite())
    );
    let farthest = array![[f64::MAX]];
    assert_close(
        &lda.predict_proba(&farthest).unwrap(),
        &array![[0., 0., 1.]],
    );
    approx::assert_relative_eq!(qda.predict_proba(&farthest).unwrap().sum(), 1.0);
}

#[test]
#[cfg(feature = "io")]
#[ignore = "needs the real data"]
fn leave_one_out_on_the_lakes_makes_the_errors_of_mass() {
    let folder = std::env::var("LINFA_CLASSIFY_DATA").unwrap();
    let mut reader = csv::Reader::from_path(format!("{folder}/lakes/lakes.csv")).unwrap();
    let header = reader.headers().unwrap().clone();
    let lakes: Vec<_> = reader
        .byte_records()
        .map(|lake| csv::StringRecord::from_byte_record_lossy(lake.unwrap()))
        .collect();
    let cell = |row: usize, name: &str| -> f64 {
        lakes[row][header.iter().position(|column| column == name).unwrap()]
            .parse()
            .unwrap()
    };
    let six = [
        "Latitude",
        "Longitude",
        "Elevation",
        "LakeSize",
        "OverallAvg",
        "OverallMeanAmp",
    ];
    for (names, errors) in [(&["PC1", "PC2"][..], [32, 36]), (&six, [71, 58])] {
        let records = Array2::from_shape_fn((lakes.len(), names.len()), |(row, column)| {
            cell(row, names[column])
        });
        let groups = (0..lakes.len())
            .map(|row| cell(row, "Group") as usize)
            .collect();
        let data: Data = Dataset::new(records, groups);
        assert_eq!(left_out_as_mass(&data).map(|(errors, _)| errors), errors);
    }
}
