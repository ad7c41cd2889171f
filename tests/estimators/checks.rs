//! What every estimator must do.

use approx::assert_abs_diff_eq;
use linfa::prelude::*;
use linfa_classify::{Error, Result};
use ndarray::{Array1, Array2, ArrayView2, Axis, Ix1, ShapeBuilder, s};
use rand::{Rng, SeedableRng};

use crate::subject::{Fitter, FromClass, Subject, Trait};

/// Three overlapping classes of unequal size. Every cell is exact in `f32`, and the last column
/// holds small whole numbers.
pub fn table<T: FromClass>(rows: usize, seed: u64) -> Dataset<f64, T, Ix1> {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    let class = |row: usize| [0, 0, 1, 0, 2, 1, 0][row % 7];
    let records = Array2::from_shape_fn((rows, 4), |(row, column)| match column {
        3 => random.gen_range(0..3).into(),
        _ => f64::from(random.gen_range(0..4096) + 2300 * u16::from(class(row) == column)) / 1024.0,
    });
    let targets = (0..rows).map(|row| T::from_class(class(row))).collect();
    Dataset::new(records, targets).with_feature_names(vec!["a", "b", "c", "level"])
}

pub fn probes() -> Array2<f64> {
    table::<usize>(40, 99).records
}

/// Fits on a view of `data`, and asks about `rows`.
fn answers<F: Float, T: Clone>(
    fit: Fitter<F, T>,
    data: &Dataset<F, T, Ix1>,
    rows: ArrayView2<'_, F>,
) -> Result<Array2<f64>> {
    let view = DatasetBase::new(data.records.view(), data.targets.view())
        .with_weights(data.weights.clone());
    fit(&view.with_feature_names(data.feature_names().to_vec()))?(rows)
}

/// The error itself, without the step or the member that it arose in.
fn cause<T>(result: Result<T>) -> Error {
    let mut error = result.err().expect("bad input is refused");
    while let Error::Within { cause, .. } = error {
        error = *cause;
    }
    error
}

pub fn run<T: FromClass, U: FromClass>(subject: Subject<T, U>) {
    let (data, rows) = (table::<T>(140, 0), probes());
    let expected = answers(subject.double, &data, rows.view()).unwrap();
    assert!(
        expected.outer_iter().any(|row| row != expected.row(0)),
        "it learned nothing"
    );

    let narrow = Dataset::new(
        data.records.mapv(|cell| cell as f32),
        table::<U>(140, 0).targets,
    );
    let single = answers(
        subject.single,
        &narrow,
        rows.mapv(|cell| cell as f32).view(),
    )
    .unwrap();
    assert_abs_diff_eq!(single, expected, epsilon = 1e-5);

    layouts_and_batches_do_not_matter(subject.double, &data, &expected);
    threads_do_not_matter(subject.double);
    weights_count(&subject, &data, &expected);
    bad_training_sets_are_refused(&subject, &data);
    bad_cells_are_named(&subject, &data);
}

fn layouts_and_batches_do_not_matter<T: Clone>(
    fit: Fitter<f64, T>,
    data: &Dataset<f64, T, Ix1>,
    expected: &Array2<f64>,
) {
    type Layout = fn(&Array2<f64>) -> Array2<f64>;
    let layouts: [Layout; 3] = [
        |cells| Array2::from_shape_fn(cells.dim().f(), |at| cells[at]),
        |cells| {
            Array2::from_shape_fn((2 * cells.nrows(), 12), |(row, column)| {
                cells[(row / 2, column / 3)]
            })
            .slice_move(s![..;2, ..;3])
        },
        |cells| {
            Array2::from_shape_fn(cells.dim(), |(row, column)| {
                cells[(cells.nrows() - 1 - row, 3 - column)]
            })
            .slice_move(s![..;-1, ..;-1])
        },
    ];
    for layout in layouts {
        let data = Dataset::new(layout(&data.records), data.targets.clone());
        assert_eq!(
            answers(fit, &data, layout(&probes()).view()).unwrap(),
            expected
        );
    }
    let model = fit(&data.view()).unwrap();
    for (row, expected) in probes().outer_iter().zip(expected.outer_iter()) {
        assert_abs_diff_eq!(
            model(row.insert_axis(Axis(0))).unwrap().row(0),
            expected,
            epsilon = 1e-12
        );
    }
    assert_eq!(model(Array2::zeros((0, 4)).view()).unwrap().nrows(), 0);
}

fn threads_do_not_matter<T: FromClass>(fit: Fitter<f64, T>) {
    let (data, rows) = (table::<T>(16_000, 1), table::<usize>(3000, 2).records);
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| answers(fit, &data, rows.view()).unwrap())
    });
    assert!(one == two && one == eight, "the threads changed the model");
}

fn weights_count<T: FromClass, U>(
    subject: &Subject<T, U>,
    data: &Dataset<f64, T, Ix1>,
    unweighted: &Array2<f64>,
) {
    let weight = |row: usize| [1, 3, 0, 2, 1][row % 5];
    let strided = Array1::from_shape_fn(280, |place| weight(place / 2) as f32).slice_move(s![..;2]);
    let weighted = answers(
        subject.double,
        &data.clone().with_weights(strided),
        probes().view(),
    );
    if subject.is(Trait::RefusesWeights) {
        return assert!(matches!(cause(weighted), Error::Incompatible { .. }));
    }
    let weighted = weighted.unwrap();
    assert_ne!(weighted, unweighted, "the weights were dropped");
    if !subject.is(Trait::CountsRows) {
        let rows: Vec<usize> = (0..140).flat_map(|row| vec![row; weight(row)]).collect();
        let repeated = linfa_classify::data::select_rows(data, &rows).unwrap();
        assert_abs_diff_eq!(
            weighted,
            answers(subject.double, &repeated, probes().view()).unwrap(),
            epsilon = 1e-8
        );
    }
}

fn bad_training_sets_are_refused<T: Clone, U>(
    subject: &Subject<T, U>,
    data: &Dataset<f64, T, Ix1>,
) {
    let error = |data: Dataset<f64, T, Ix1>| cause(answers(subject.double, &data, probes().view()));
    let part = |rows: usize, columns: usize, targets: usize| {
        Dataset::new(
            data.records.slice(s![..rows, ..columns]).to_owned(),
            data.targets.slice(s![..targets]).to_owned(),
        )
    };
    assert!(matches!(error(part(0, 4, 0)), Error::Empty { .. }));
    assert!(matches!(error(part(140, 0, 140)), Error::Empty { .. }));
    if !subject.is(Trait::IgnoresTargets) {
        assert!(matches!(
            error(part(140, 4, 139)),
            Error::LengthMismatch { .. }
        ));
    }
    assert!(matches!(
        error(data.clone().with_weights(Array1::ones(141))),
        Error::LengthMismatch { .. }
    ));
    assert!(matches!(
        error(data.clone().with_weights(Array1::zeros(140))),
        Error::ZeroWeights
    ));
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        let weights = Array1::from_shape_fn(140, |row| if row == 17 { bad } else { 1.0 });
        assert!(matches!(
            error(data.clone().with_weights(weights)),
            Error::InvalidWeight { row: 17, .. }
        ));
    }
}

fn bad_cells_are_named<T: Clone, U>(subject: &Subject<T, U>, data: &Dataset<f64, T, Ix1>) {
    let model = (subject.double)(&data.view()).unwrap();
    let narrow = cause(model(probes().slice(s![.., ..3])));
    assert!(
        matches!(
            narrow,
            Error::WidthMismatch {
                expected: 4,
                found: 3
            }
        ),
        "{narrow}"
    );
    for bad in [f64::NEG_INFINITY, f64::NAN] {
        let (mut train, mut rows) = (data.clone(), probes());
        (train.records[(21, 2)], rows[(21, 2)]) = (bad, bad);
        let fitted = answers(subject.double, &train, rows.view());
        if bad.is_nan() && subject.is(Trait::TakesMissing) {
            assert!(
                fitted
                    .unwrap()
                    .iter()
                    .chain(&model(rows.view()).unwrap())
                    .all(|answer| answer.is_finite())
            );
            continue;
        }
        let error = cause(fitted);
        assert!(
            matches!(
                error,
                Error::InvalidValue {
                    row: 21,
                    column: 2,
                    ..
                }
            ),
            "{error}"
        );
        if bad.is_infinite() {
            let error = cause(model(rows.view()));
            assert!(
                matches!(
                    error,
                    Error::InvalidValue {
                        row: 21,
                        column: 2,
                        ..
                    }
                ),
                "{error}"
            );
        }
    }
}
