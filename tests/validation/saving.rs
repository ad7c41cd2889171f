//! Saved pipelines reload, and altered ones cannot panic.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use linfa_classify::preprocess::FittedStep;
use ndarray::{Array2, Axis, concatenate};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Labelled;

/// A few rows of iris, with two indicator columns after its four.
fn flowers() -> Labelled {
    let rows: Vec<usize> = (0..150).step_by(10).collect();
    let iris = linfa_classify::data::select_rows(&linfa_datasets::iris(), &rows).unwrap();
    let flags = Array2::from_shape_fn((15, 2), |(row, column)| ((row + column) % 2) as f64);
    Dataset::new(concatenate![Axis(1), iris.records, flags], iris.targets)
}

/// Every value that differs from `saved` in one number, or by the last item of one list.
fn alterations(saved: &Value) -> Vec<Value> {
    let within = |child: &Value, put: &dyn Fn(&mut Value, Value)| -> Vec<Value> {
        let altered = alterations(child).into_iter().map(|child| {
            let mut copy = saved.clone();
            put(&mut copy, child);
            copy
        });
        altered.collect()
    };
    match saved {
        Value::Number(_) => vec![json!(0), json!(99), json!(u64::MAX), json!(-1.5)],
        Value::Object(fields) => (fields.iter())
            .flat_map(|(name, field)| within(field, &|copy, field| copy[name] = field))
            .collect(),
        Value::Array(items) if !items.is_empty() => (items.iter().enumerate())
            .flat_map(|(at, item)| within(item, &|copy, item| copy[at] = item))
            .chain([json!(items[..items.len() - 1]), json!([])])
            .collect(),
        _ => Vec::new(),
    }
}

fn check_saving<S, M>(pipeline: &Pipeline<S, M>, data: &Labelled)
where
    S: FittedStep + Serialize + DeserializeOwned,
    M: Classifier<Target = usize> + Serialize + DeserializeOwned,
{
    let saved = serde_json::to_value(pipeline).unwrap();
    let from_json: Pipeline<S, M> = serde_json::from_str(&saved.to_string()).unwrap();
    let packed: Pipeline<S, M> =
        rmp_serde::from_slice(&rmp_serde::to_vec(pipeline).unwrap()).unwrap();
    for loaded in [from_json, packed] {
        assert_eq!(
            loaded.predict_proba(data).unwrap(),
            pipeline.predict_proba(data).unwrap()
        );
    }
    let mut refused = 0;
    for altered in alterations(&saved) {
        match serde_json::from_value::<Pipeline<S, M>>(altered) {
            Ok(loaded) => {
                let result = loaded.try_predict(data).map_err(crate::root);
                assert!(!matches!(
                    result,
                    Err(linfa_classify::Error::WidthMismatch { .. })
                ));
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_pipeline_of_our_steps_reloads() {
    let steps = (
        IndicatorFolding::params().fold("flag", 4..6),
        Imputer::median(),
        Scaler::standard(),
        LoadingSelection::params(4),
        AnovaSelection::params(3),
        ExactPca::params(2),
        ColumnSelection::keep([1, 0]),
    );
    let data = flowers();
    check_saving(
        &Pipeline::params(steps, Knn::params(3)).fit(&data).unwrap(),
        &data,
    );
}

#[cfg(feature = "interop")]
#[test]
fn a_pipeline_of_the_steps_of_linfa_reloads() {
    let steps = (
        linfa_preprocessing::linear_scaling::LinearScaler::max_abs(),
        linfa_preprocessing::norm_scaling::NormScaler::l2(),
        linfa_reduction::Pca::params(1),
        linfa_clustering::KMeans::params(3),
    );
    let data = flowers();
    check_saving(
        &Pipeline::params(steps, Knn::params(3)).fit(&data).unwrap(),
        &data,
    );
}

#[test]
fn a_search_reloads() {
    let data = flowers();
    let search = GridSearch::params([1, 3], |&k| Knn::params(k), Metric::accuracy())
        .fit(&data)
        .unwrap();
    let saved = serde_json::to_string(&search).unwrap();
    let loaded: GridSearch<usize, Knn<usize>> = serde_json::from_str(&saved).unwrap();
    assert_eq!(loaded.to_string(), search.to_string());
    assert_eq!(loaded.predict(&data), search.predict(&data));
}
