//! Data that arrives a batch at a time.

use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;

use crate::{assert_close, clouds, select};

#[test]
fn batches_of_any_size_and_class_order_equal_one_fit() {
    let data = clouds(60, 3, 3);
    let mut order: Vec<usize> = (0..60).collect();
    order.sort_by_key(|&row| [1, 2, 0][data.targets[row]]);
    for size in [1, 25] {
        let (mut qda, mut lda) = (None, None);
        for rows in order.chunks(size) {
            let batch = select(&data, rows);
            qda = Some(Qda::params().fit_with(qda.as_ref(), &batch).unwrap());
            lda = Some(Lda::params().fit_with(lda.as_ref(), &batch).unwrap());
        }
        let whole = Qda::params()
            .fit(&data)
            .unwrap()
            .predict_proba(&data)
            .unwrap();
        assert_close(&qda.unwrap().predict_proba(&data).unwrap(), &whole);
        let whole = Lda::params()
            .fit(&data)
            .unwrap()
            .transform(&data.records)
            .unwrap();
        assert_close(&lda.unwrap().transform(&data.records).unwrap(), &whole);
    }
}

#[test]
fn a_model_that_lacks_rows_says_so_and_unlike_batches_are_refused() {
    let data = clouds(4, 2, 2).with_feature_names(vec!["a", "b"]);
    let early = Qda::params().fit_with(None, &data).unwrap();
    assert!(matches!(
        early.try_predict(&data),
        Err(Error::SingularCovariance { .. })
    ));
    let swapped = data.with_feature_names(vec!["b", "a"]);
    assert!(matches!(
        Qda::params().fit_with(Some(&early), &swapped),
        Err(Error::InvalidColumn { .. })
    ));
    let wider = clouds(4, 3, 2);
    assert!(matches!(
        Qda::params().fit_with(Some(&early), &wider),
        Err(Error::WidthMismatch { .. })
    ));
}
