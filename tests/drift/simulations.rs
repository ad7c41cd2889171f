//! Error rates and weights under default settings. `--nocapture` prints what was measured.

use ndarray::{Array1, Axis, concatenate, s};
use rand_distr::WeightedIndex;

use super::*;

/// The mean of `measure` over seeded trials.
fn mean_of<const N: usize>(
    name: &str,
    trials: u64,
    measure: impl Fn(&mut Random) -> [f64; N],
) -> [f64; N] {
    let results: Vec<_> = (0..trials).map(|it| measure(&mut seeded(it))).collect();
    let mean = |index: usize| results.iter().map(|it| it[index]).sum::<f64>() / trials as f64;
    let means = std::array::from_fn(mean);
    println!("{name}, {trials} trials: {means:.4?}");
    means
}

fn false_alarms(name: &str, draw: impl Fn(&mut Random, usize) -> Array2<f64>) {
    for (old, new) in [(50, 50), (1000, 100), (200, 2)] {
        let name = format!("{name} {old}/{new}: alarms, feature alarms, area");
        let [alarms, feature_alarms, area] = mean_of(&name, 400, |random| {
            let report = compare(&draw(random, old), &draw(random, new));
            let any_feature = report.features().iter().any(|feature| feature.drifted);
            [report.drifted().into(), any_feature.into(), report.auc()]
        });
        assert!(alarms <= 0.075 && feature_alarms <= 0.075);
        assert!((0.45..=0.55).contains(&area));
    }
}

#[test]
#[ignore = "slow"]
fn false_alarms_are_rare_on_continuous_data() {
    false_alarms("continuous", |random, rows| gaussian(random, rows, 5));
}

#[test]
#[ignore = "slow"]
fn false_alarms_are_rare_on_few_distinct_rows() {
    false_alarms("4 distinct rows", |random, rows| discrete(random, rows, 2));
    false_alarms("16 distinct rows", |random, rows| discrete(random, rows, 4));
}

#[test]
fn a_sample_does_not_differ_from_itself() {
    let random = &mut seeded(1);
    let samples = [
        gaussian(random, 214, 9),
        gaussian(random, 5, 2),
        discrete(random, 300, 2),
        discrete(random, 100, 5),
        Array2::ones((40, 3)),
    ];
    for rows in samples {
        let report = compare(&rows, &rows);
        assert!(!report.drifted());
        assert_eq!(report.auc(), 0.5);
        assert!(report.weights().iter().all(|it| (it - 1.0).abs() < 1e-6));
        assert!(
            report
                .features()
                .iter()
                .all(|it| it.psi == 0.0 && !it.drifted)
        );
    }
}

#[test]
fn shared_rows_do_not_hide_the_drift_of_the_others() {
    let random = &mut seeded(2);
    let old = gaussian(random, 400, 3);
    let new = concatenate![
        Axis(0),
        old.slice(s![..250, ..]),
        shifted(random, 150, 3, 2.0)
    ];
    assert!(compare(&old, &new).drifted());
}

fn a_small_shift(trials: u64) {
    let name = "shift of 0.5: found, ranked first, most important, gap closed, correlation";
    let [found, first, important, closed, correlation] = mean_of(name, trials, |random| {
        let (old, new) = (gaussian(random, 500, 10), shifted(random, 500, 10, 0.5));
        let report = compare(&old, &new);
        let features = report.features();
        [
            report.drifted().into(),
            (report.ranked_features()[0].column == 0).into(),
            (features
                .iter()
                .all(|it| it.importance <= features[0].importance))
            .into(),
            gap_closed(&old, &new, &report),
            correlation_with_true_ratio(&old, &report),
        ]
    });
    assert!(found >= 0.9 && first >= 0.9 && important >= 0.9);
    assert!(closed > 0.5 && correlation > 0.5);
}

#[test]
fn a_small_shift_is_found() {
    a_small_shift(10);
}

#[test]
#[ignore = "slow"]
fn a_small_shift_is_found_in_many_trials() {
    a_small_shift(200);
}

#[test]
fn a_change_in_frequencies_is_found() {
    let draw = |random: &mut Random, shares: [u8; 4]| {
        let values = WeightedIndex::new(shares).unwrap();
        Array2::from_shape_simple_fn((500, 1), || random.sample(&values) as f64)
    };
    let [found, closed] = mean_of("frequencies: found, gap closed", 40, |random| {
        let (old, new) = (draw(random, [1, 1, 1, 1]), draw(random, [4, 3, 2, 1]));
        let report = compare(&old, &new);
        [report.drifted().into(), gap_closed(&old, &new, &report)]
    });
    assert!(found >= 0.9 && closed > 0.8);
}

#[test]
fn a_change_in_correlation_alone_is_found() {
    let [found] = mean_of("correlation of 0.8 in 2 of 10: found", 20, |random| {
        let (old, mut new) = (gaussian(random, 500, 10), gaussian(random, 500, 10));
        for mut row in new.rows_mut() {
            row[1] = 0.8 * row[0] + 0.6 * row[1];
        }
        [compare(&old, &new).drifted().into()]
    });
    assert!(found >= 0.9);
}

#[test]
fn weights_follow_the_density_ratio_at_any_sizes() {
    let models = [
        WeightModel::Classifier,
        #[cfg(feature = "interop")]
        WeightModel::Logistic,
    ];
    for model in models {
        for (n_old, n_new) in [(600, 600), (1500, 150), (200, 1000)] {
            let name = format!("shift of 1, {model:?}, {n_old}/{n_new}: gap closed, correlation");
            let [closed, correlation] = mean_of(&name, 3, |random| {
                let (old, new) = (gaussian(random, n_old, 4), shifted(random, n_new, 4, 1.0));
                let detector = fit(Drift::params().weight_model(model), &old);
                let report = detector.score(&new).unwrap();
                assert!((report.weights().mean().unwrap() - 1.0).abs() < 1e-12);
                assert!(report.effective_sample_size() < 0.8 * n_old as f64);
                let closed = gap_closed(&old, &new, &report);
                [closed, correlation_with_true_ratio(&old, &report)]
            });
            assert!((0.6..1.3).contains(&closed) && correlation > 0.7);
        }
    }
}

/// How far the weights move the first column's mean toward that of the new rows.
fn gap_closed(old: &Array2<f64>, new: &Array2<f64>, report: &DriftReport) -> f64 {
    let [from, to] = [old, new].map(|rows| rows.column(0).mean().unwrap());
    (old.column(0).dot(report.weights()) / old.nrows() as f64 - from) / (to - from)
}

/// Under a Gaussian shift, the logarithm of the true ratio is linear in the first column.
fn correlation_with_true_ratio(old: &Array2<f64>, report: &DriftReport) -> f64 {
    let standard = |values: Array1<f64>| (&values - values.mean().unwrap()) / values.std(0.0);
    let logarithms = standard(report.weights().mapv(f64::ln));
    standard(old.column(0).to_owned()).dot(&logarithms) / old.nrows() as f64
}
