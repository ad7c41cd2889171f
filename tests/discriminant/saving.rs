//! Saved models.

use linfa::prelude::*;
use linfa_classify::discriminant::LdaProjection;
use linfa_classify::prelude::*;
use serde_json::{from_str, from_value, json, to_string, to_value};

use crate::clouds;

#[test]
fn a_zero_prior_survives_json() {
    let data = clouds(60, 3, 3);
    let priors = Priors::Given(vec![0.5, 0.0, 0.5]);
    let qda = Qda::params().priors(priors.clone()).fit(&data).unwrap();
    let loaded: Qda<usize> = from_str(&to_string(&qda).unwrap()).unwrap();
    assert_eq!(
        loaded.predict_proba(&data).unwrap(),
        qda.predict_proba(&data).unwrap()
    );
    assert!(loaded.predict(&data).iter().all(|&class| class != 1));

    let lda = Lda::params()
        .priors(priors)
        .shrinkage(Shrinkage::LedoitWolf)
        .fit(&data)
        .unwrap();
    let loaded: Lda<usize> = rmp_serde::from_slice(&rmp_serde::to_vec(&lda).unwrap()).unwrap();
    assert_eq!(loaded, lda);
    let projection = lda.projection().unwrap();
    assert_eq!(
        &from_str::<LdaProjection>(&to_string(projection).unwrap()).unwrap(),
        projection
    );
}

#[test]
fn altered_models_are_refused() {
    let saved = to_value(Qda::params().fit(&clouds(60, 2, 3)).unwrap()).unwrap();
    assert!(from_value::<Lda<usize>>(saved.clone()).is_err());
    for (path, value) in [
        ("/features/count", json!(3)),
        ("/scorer/shrinkages", json!([0.0])),
        ("/scorer/settings/priors", json!({"Given": [1.0]})),
        ("/scorer/moments/scatters", json!([])),
        ("/scorer/moments/scatters/1/size", json!(u64::MAX)),
        ("/scorer/moments/scatters/1/cells", json!([1.0, 5.0, 1.0])),
        ("/scorer/moments/classes/2/mean", json!([0.0])),
        ("/scorer/moments/classes/2/size/weight", json!(-1.0)),
    ] {
        let mut altered = saved.clone();
        *altered.pointer_mut(path).unwrap() = value;
        assert!(from_value::<Qda<usize>>(altered).is_err(), "{path}");
    }
}
