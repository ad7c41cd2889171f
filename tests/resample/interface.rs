use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::data::TrainingSet;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::Step;
use linfa_classify::resample::Origin;
use ndarray::{Array1, Array2, ShapeBuilder};

use crate::{blends, far, overlapping, two_classes};

#[test]
fn targets_by_ratio_and_by_count() {
    let train = overlapping();
    let over = |params: linfa_classify::resample::SamplerParams<RandomOverSampler>| {
        params.fit(&train).map(|sampler| sampler.class_counts())
    };
    let (grow, shrink) = (RandomOverSampler::params, RandomUnderSampler::params);
    assert_eq!(over(grow().ratio(0.5)).unwrap(), [70, 35, 40]);
    assert_eq!(over(grow().counts([(0, 99)])).unwrap(), [99, 20, 40]);
    assert_eq!(shrink().fit(&train).unwrap().class_counts(), [20, 20, 20]);
    assert_eq!(
        shrink().ratio(0.4).fit(&train).unwrap().class_counts(),
        [50, 20, 40]
    );
    assert_eq!(
        shrink()
            .counts([(2, 5)])
            .fit(&train)
            .unwrap()
            .class_counts(),
        [70, 20, 5]
    );

    for ratio in [0.0, 1.5, f64::NAN] {
        assert!(matches!(
            over(grow().ratio(ratio)),
            Err(Error::InvalidParameter { name: "ratio", .. })
        ));
    }
    assert!(matches!(
        over(grow().counts([(1, 19)])),
        Err(Error::InvalidParameter { name: "counts", .. })
    ));
    assert!(matches!(
        over(grow().counts([(3, 9)])),
        Err(Error::UnknownClass { .. })
    ));
    assert!(matches!(
        over(grow().counts([(1, usize::MAX)])),
        Err(Error::LimitExceeded { .. })
    ));
    assert!(shrink().counts([(1, 21)]).fit(&train).is_err());
}

#[test]
fn types_names_and_weights_survive() {
    let source = overlapping();
    let mut records = Array2::<f32>::zeros((130, 3).f());
    records.zip_mut_with(&source.records, |to, &from| *to = from as f32);
    let train = Dataset::new(
        records,
        source.targets.mapv(|class| format!("class {class}")),
    )
    .with_weights(Array1::range(1.0, 131.0, 1.0))
    .with_feature_names(vec!["x,y", "<b>", ""])
    .with_target_names(vec!["kind"]);
    let sampler = Smote::params()
        .counts([("class 1", 33)])
        .fit(&train.view())
        .unwrap();
    let more: Dataset<f32, String, _> = sampler.resample().unwrap();
    assert_eq!(more.nsamples(), 143);
    assert_eq!(more.feature_names(), train.feature_names());
    assert_eq!(more.target_names(), train.target_names());
    for (row, origin) in sampler.origins().into_iter().enumerate() {
        assert_eq!(more.weights[row], train.weights[origin.row()]);
        assert_eq!(more.targets[row], train.targets[origin.row()]);
        if row < 130 {
            assert_eq!(origin, Origin::Original(row));
            assert_eq!(more.records.row(row), train.records.row(row));
        }
    }
    assert!(
        Smote::params()
            .transform(source)
            .unwrap()
            .weights()
            .is_none()
    );
}

#[test]
fn rows_of_weight_zero_take_no_part() {
    let weights = Array1::from_shape_fn(30, |row| f32::from(row % 2 == 0));
    let train = two_classes(&far::<1>(8), &far(22)).with_weights(weights);
    let sampler = Smote::params().k_neighbors(3).fit(&train).unwrap();
    assert_eq!(sampler.class_counts(), [8 + 7, 22]);
    assert!(
        blends(&sampler)
            .iter()
            .all(|(seed, neighbor, _)| seed % 2 + neighbor % 2 == 0)
    );
}

#[test]
fn only_the_random_samplers_take_missing_values() {
    let train = two_classes(&[[f64::NAN], [1.0]], &far(6));
    let sampler = RandomOverSampler::params().fit(&train).unwrap();
    assert_eq!(sampler.origins()[8..], [0, 0, 1, 1].map(Origin::Copy));
    assert!(sampler.resample().unwrap().records[[8, 0]].is_nan());
    let refused = Smote::params().k_neighbors(1).fit(&train);
    assert!(matches!(
        refused,
        Err(Error::InvalidValue {
            row: 0,
            column: 0,
            ..
        })
    ));
    let one_class = Smote::params().fit(&two_classes(&far::<1>(9), &[]));
    assert!(matches!(one_class, Err(Error::TooFewClasses { .. })));
}

#[test]
fn the_seed_alone_decides_the_output() {
    let train = linfa_datasets::winequality();
    let run = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            Adasyn::params()
                .seed(seed)
                .transform(&train)
                .unwrap()
                .records
        })
    };
    assert_eq!(run(1, 1), run(1, 3));
    assert_ne!(run(1, 1), run(2, 1));
}

#[test]
fn as_a_step_it_gives_the_same_rows() {
    let train = overlapping().with_weights(Array1::range(0.0, 130.0, 1.0));
    let expected = Smote::params().transform(&train).unwrap();
    let data = TrainingSet::classification(&train).unwrap().0;
    let (_, grown) = Smote::params().fit_step(data).unwrap();
    let expected = TrainingSet::classification(&expected).unwrap().0;
    assert_eq!(grown.rows().to_standard(), expected.rows().to_standard());
    assert_eq!(
        (grown.targets(), grown.weights()),
        (expected.targets(), expected.weights())
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_sampler_reloads_unless_it_was_altered() {
    use serde_json::json;
    type Saved = linfa_classify::resample::Resampler<f64, usize>;
    let sampler = RandomOverSampler::params()
        .fit(&two_classes(&[[f64::NAN]], &far(3)))
        .unwrap();
    let saved = serde_json::to_value(&sampler).unwrap();
    let loaded: Saved = serde_json::from_value(saved.clone()).unwrap();
    let bits = |sampler: &Saved| sampler.resample().unwrap().records.mapv(f64::to_bits);
    assert_eq!(bits(&loaded), bits(&sampler));
    for (path, value) in [
        ("/cells", json!([1.0])),
        ("/indices/0", json!(2)),
        ("/weights", json!([1.0])),
        ("/plan/kept/0", json!(4)),
        ("/plan/new/0/neighbor", json!(4)),
        ("/plan/categorical", json!([0])),
    ] {
        let mut altered = saved.clone();
        *altered.pointer_mut(path).unwrap() = value;
        assert!(serde_json::from_value::<Saved>(altered).is_err(), "{path}");
    }
}
