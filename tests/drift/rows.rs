//! Flags for single rows.

use linfa_classify::Error;
use ndarray::{array, s};

use super::*;

#[test]
fn ordinary_rows_are_flagged_at_the_significance_level() {
    for (rows, columns) in [(200, 3), (40, 60)] {
        let flagged = (0..100).map(|seed| {
            let random = &mut seeded(seed);
            let detector = fit(Drift::params(), &gaussian(random, rows, columns));
            let flags = detector.predict(&gaussian(random, 50, columns));
            flags.iter().filter(|&&flag| flag).count()
        });
        let rate = flagged.sum::<usize>() as f64 / 5000.0;
        assert!((0.03..0.065).contains(&rate), "{rate}");
    }
}

#[test]
fn each_kind_of_strange_row_is_flagged_on_any_scale() {
    for scale in [1.0, 1e-200, 1e200] {
        let random = &mut seeded(1);
        let mut old = gaussian(random, 300, 3) * scale;
        old.column_mut(1)
            .map_inplace(|it| *it = random.gen_range(0..3).into());
        old.column_mut(2).fill(7.0);
        let detector = fit(Drift::params().categorical([1]), &old);
        let new = array![
            [0.0, 1.0, 7.0],
            [6.0 * scale, 1.0, 7.0],
            [f64::MAX, 1.0, 7.0],
            [f64::NAN, 1.0, 7.0],
            [0.0, 3.0, 7.0],
            [0.0, 1.0, 7.001],
        ];
        assert_eq!(
            detector.predict(&new).to_vec(),
            [false, true, true, true, true, true]
        );
        let alone = detector.row_p_values(&new.slice(s![..1, ..])).unwrap();
        assert_eq!(alone[0], detector.row_p_values(&new).unwrap()[0]);
        assert!(detector.predict(&new.slice(s![..0, ..])).is_empty());
    }
}

#[test]
fn a_reference_that_could_never_flag_a_row_is_refused() {
    let flag = |rows| {
        let detector = fit(Drift::params(), &gaussian(&mut seeded(1), rows, 1));
        detector.try_predict(&array![[100.0]])
    };
    assert!(matches!(
        flag(23),
        Err(Error::TooFewRows { needed: 24, .. })
    ));
    assert!(flag(24).unwrap()[0]);
}
