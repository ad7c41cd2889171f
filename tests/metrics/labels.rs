//! The confusion matrix, its report and its statistics.

use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::{Array1, array, s};

use crate::assert_close;

#[test]
fn precision_and_recall_keep_their_places() {
    let truth = Truth::new(&[0usize, 0, 0, 0, 1, 2]);
    let confusion = truth.confusion(&[0, 0, 1, 1, 1, 2]).unwrap();
    let first = confusion.class(&0).unwrap();
    assert_eq!((first.precision(), first.recall()), (Some(1.0), Some(0.5)));
    assert_close(confusion.f1(Average::Macro), 13.0 / 18.0, 1e-15);
    assert_eq!(confusion.cells()[[0, 1]], 2.0);
    assert!(matches!(
        confusion.class(&9),
        Err(Error::UnknownClass { .. })
    ));
}

#[test]
fn statistics_are_those_of_caret() {
    let cells = array![[1632.0, 121.0], [234.0, 2266.0]];
    let confusion = Confusion::from_counts(vec![true, false], cells).unwrap();
    let statistics = confusion.statistics_for(&true).unwrap();
    let (lower, upper) = statistics.accuracy_interval.unwrap();
    assert_close(statistics.accuracy, 0.9165295, 1e-7);
    assert_close(lower, 0.9078102, 1e-7);
    assert_close(upper, 0.9246715, 1e-7);
    assert_close(statistics.no_information_rate, 0.5878204, 1e-7);
    assert_close(statistics.kappa, 0.8293881, 1e-7);
    assert_close(statistics.mcnemar_p_value, 2.775682e-9, 1e-6);
    let printed = statistics.to_string();
    let (_, rates) = printed.split_once("\n\n").unwrap();
    let expected = "\
positive class                  true
sensitivity (recall)          0.9310
specificity                   0.9064
positive predictive value     0.8746
negative predictive value     0.9493
F1                            0.9019
prevalence                    0.4122
detection rate                0.3837
detection prevalence          0.4387
balanced accuracy             0.9187
";
    assert_eq!(rates, expected);
}

/// The expected values are from R's `binom.test` and `mcnemar.test`.
#[test]
fn tests_agree_with_r_from_few_rows_to_millions() {
    let cells = array![[9.0, 3.0, 1.0], [1.0, 5.0, 4.0], [2.0, 0.0, 4.0]];
    let few = Confusion::from_counts(vec![0usize, 1, 2], cells)
        .unwrap()
        .statistics();
    assert_close(few.accuracy_p_value, 0.046747937608, 1e-9);
    assert_close(few.mcnemar_p_value, 0.14895400671, 1e-9);

    let cells = array![[2_000_000.0, 1_000_000.0], [1_000_500.0, 999_500.0]];
    let many = Confusion::from_counts(vec![0usize, 1], cells)
        .unwrap()
        .statistics();
    assert_close(many.accuracy_p_value, 0.67613427789, 1e-6);
    assert_close(many.accuracy_interval.unwrap().0, 0.59947041778, 1e-9);

    let perfect = Truth::new(&[true, false])
        .confusion(&[true, false])
        .unwrap()
        .statistics();
    assert_eq!(perfect.accuracy_interval.unwrap().1, 1.0);
    assert_close(perfect.accuracy_interval.unwrap().0, 0.025f64.sqrt(), 1e-12);
    assert_eq!(perfect.mcnemar_p_value, None);
}

#[test]
fn tables_line_up_and_show_what_is_undefined() {
    let truth = Truth::new(&["ash", "ash", "épicéa"]);
    let confusion = truth.confusion(&["ash", "ash", "ash"]).unwrap();
    let matrix = "\
truth \\ predicted  ash  épicéa
ash                  2       0
épicéa               1       0
";
    assert_eq!(confusion.to_string(), matrix);
    let report = "\
class          precision  recall    F1  support
ash                 0.67    1.00  0.80        2
épicéa         undefined    0.00  0.00        1

accuracy                          0.67        3
macro mean     undefined    0.50  0.40        3
weighted mean  undefined    0.67  0.53        3
";
    assert_eq!(format!("{:.2}", confusion.report()), report);
    assert_eq!(confusion.matthews_correlation(), None);
    assert_eq!(confusion.geometric_mean(), 0.0);
}

#[test]
fn one_class_has_no_kappa_whatever_the_weights() {
    let truth = Truth::new(&[true; 3]).weighted(&[0.1, 0.2, 0.7]).unwrap();
    assert_eq!(truth.confusion(&[true; 3]).unwrap().kappa(), None);
    let statistics = truth.confusion(&[true, false, true]).unwrap().statistics();
    assert_eq!(statistics.accuracy_interval, None);
    assert_eq!(statistics.classes[1].1.specificity(), None);
}

#[test]
fn weights_count_as_repeated_rows() {
    let weighted = Truth::new(&["a", "b", "c"])
        .weighted(&[2.0, 1.0, 0.0])
        .unwrap();
    let repeated = Truth::new(&["a", "a", "b"]);
    assert_eq!(
        weighted.confusion(&["b", "b", "d"]).unwrap(),
        repeated.confusion(&["b", "b", "b"]).unwrap()
    );
}

#[test]
fn a_rare_class_is_counted_in_any_layout() {
    let mut labels = Array1::from_shape_fn(20_000, |row| row % 3);
    labels[2] = 7;
    let strided = labels.slice(s![..;2]);
    let confusion = Truth::new(strided).confusion(&strided.to_vec()).unwrap();
    assert_eq!(confusion.classes(), [0, 1, 2, 7]);
    assert_eq!(
        confusion.cells().diag().to_vec(),
        [3334.0, 3333.0, 3332.0, 1.0]
    );
}

#[test]
fn bad_input_is_refused() {
    let truth = || Truth::new(&[true, false]);
    assert!(matches!(
        truth().confusion(&[true]),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        truth().weighted(&[1.0]),
        Err(Error::LengthMismatch { .. })
    ));
    assert!(matches!(
        truth().weighted(&[0.0; 2]),
        Err(Error::ZeroWeights)
    ));
    assert!(matches!(
        truth().weighted(&[1.0, -1.0]),
        Err(Error::InvalidWeight { row: 1, .. })
    ));
    let none: [bool; 0] = [];
    assert!(matches!(
        Truth::new(&none).confusion(&none),
        Err(Error::Empty { .. })
    ));
    let ids: Vec<usize> = (0..100_000).collect();
    assert!(matches!(
        Truth::new(&ids).confusion(&ids),
        Err(Error::LimitExceeded { .. })
    ));
    let twice = Confusion::from_counts(vec![true, true], array![[1.0, 0.0], [0.0, 1.0]]);
    assert!(matches!(
        twice,
        Err(Error::InvalidParameter {
            name: "classes",
            ..
        })
    ));
}
