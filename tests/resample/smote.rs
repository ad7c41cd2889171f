use approx::assert_relative_eq;
use linfa::prelude::*;
use linfa_classify::Error;
use linfa_classify::prelude::*;
use ndarray::s;

use crate::{Table, blends, far, listed, overlapping, seeded, two_classes};

/// The `k` rows nearest to `seed` among the others that are `allowed`.
fn nearest(train: &Table, seed: usize, k: usize, allowed: impl Fn(usize) -> bool) -> Vec<usize> {
    let distance = |row| {
        (&train.records.row(row) - &train.records.row(seed))
            .pow2()
            .sum()
    };
    let mut rows: Vec<_> = (0..train.nsamples())
        .filter(|&row| row != seed && allowed(row))
        .collect();
    rows.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    rows[..k].to_vec()
}

#[test]
fn new_rows_lie_between_a_row_and_a_near_one_of_its_class() {
    let train = overlapping();
    let sampler = Smote::params().fit(&train).unwrap();
    let more = sampler.resample().unwrap();
    assert_eq!(sampler.class_counts(), [70, 70, 70]);
    assert_eq!(more.records.slice(s![..130, ..]), train.records);
    let mut ranks = [0; 5];
    for ((seed, neighbor, step), row) in blends(&sampler).into_iter().zip(130..) {
        let alike = nearest(&train, seed, 5, |row| {
            train.targets[row] == train.targets[seed]
        });
        ranks[alike.iter().position(|&row| row == neighbor).unwrap()] += 1;
        let (from, toward) = (train.records.row(seed), train.records.row(neighbor));
        let expected = &from + (&toward - &from) * step;
        assert_relative_eq!(more.records.row(row), expected, epsilon = 1e-14);
        assert_eq!(more.targets[row], train.targets[seed]);
    }
    assert!(ranks.iter().all(|&count| count >= 8), "{ranks:?}");
}

#[test]
fn too_small_a_class_is_named_with_the_largest_usable_k() {
    let error = Smote::params()
        .fit(&two_classes(&far::<1>(9), &far(3)))
        .unwrap_err();
    assert!(matches!(&error, Error::ClassTooSmall { class, rows: 3, .. } if class == "1"));
    assert!(error.to_string().ends_with("can be at most 2"), "{error}");
}

#[test]
fn no_row_is_its_own_neighbour() {
    let train = two_classes(&[[0.0, 0.0], [0.0, 0.0], [0.0, 0.0], [1.0, 1.0]], &far(104));
    let blends = blends(&Smote::params().k_neighbors(2).fit(&train).unwrap());
    assert_eq!(blends.len(), 100);
    assert!(
        blends
            .iter()
            .all(|&(seed, neighbor, _)| seed != neighbor && neighbor < 3)
    );
}

#[test]
fn rows_seed_evenly() {
    let train = two_classes(&far::<2>(4), &far(16));
    assert_eq!(
        seeded(&Smote::params().k_neighbors(3).fit(&train).unwrap(), 4),
        [3; 4]
    );
}

#[test]
fn new_rows_stay_within_their_class() {
    for (low, high) in [(0.0, 2.0), (-f64::MAX, f64::MAX), (0.1, 0.1)] {
        let train = two_classes(&[[low], [low.midpoint(high)], [high]], &far(500));
        let more = Smote::params().k_neighbors(2).transform(train).unwrap();
        assert_eq!(more.nsamples(), 1000);
        let new = more.records.slice(s![503.., 0]);
        assert!(new.iter().all(|cell| (low..=high).contains(cell)));
    }
}

#[test]
fn adasyn_seeds_in_proportion_to_strangers() {
    let (train, strangers) = (overlapping(), listed("strangers"));
    let in_class = |row: &usize| train.targets[*row] == 2;
    let total: usize = (0..130).filter(in_class).map(|row| strangers[row]).sum();
    let sampler = Adasyn::params()
        .counts([(2, 40 + 2 * total)])
        .fit(&train)
        .unwrap();
    let expected = (0..130).map(|row| 2 * strangers[row] * usize::from(in_class(&row)));
    assert_eq!(seeded(&sampler, 130), expected.collect::<Vec<_>>());
}

#[test]
fn adasyn_falls_back_to_even_seeding_and_meets_its_target() {
    let near: Vec<_> = (0..10).map(|row| [f64::from(row)]).collect();
    let seeds = |others| {
        seeded(
            &Adasyn::params()
                .fit(&two_classes(&near, &far(others)))
                .unwrap(),
            10,
        )
    };
    assert_eq!(seeds(30), [2; 10]);
    let mut few = seeds(12);
    few.sort();
    assert_eq!(few, [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
}

#[test]
fn borderline_seeds_are_imbalanced_learns() {
    let train = overlapping();
    for kind in [Borderline::One, Borderline::Two] {
        let params = BorderlineSmote::params().kind(kind).m_neighbors(6);
        let sampler = params.counts([(1, 200), (2, 200)]).fit(&train).unwrap();
        let counts = seeded(&sampler, 130);
        let seeds: Vec<_> = (0..130).filter(|&row| counts[row] > 0).collect();
        assert_eq!(seeds, listed("border"));
        let mut crossings = 0;
        for (seed, neighbor, step) in blends(&sampler) {
            let alike = |row| train.targets[row] == train.targets[seed];
            let allowed = |row| kind == Borderline::Two || alike(row);
            assert!(nearest(&train, seed, 5, allowed).contains(&neighbor));
            assert!(alike(neighbor) || step < 0.5);
            crossings += usize::from(!alike(neighbor));
        }
        assert_eq!(crossings > 0, kind == Borderline::Two);
    }
}

#[test]
fn a_border_row_has_three_to_five_strangers_in_six() {
    // Seven islands of seven rows. On island `i`, each row of class 0 has `i` strangers.
    let rows = |class: bool| -> Vec<[f64; 1]> {
        let places = (0..49).filter(|row| (row % 7 < row / 7) == class);
        places
            .map(|row| [f64::from(row / 7 * 100 + row % 7)])
            .collect()
    };
    let train = two_classes(&rows(false), &rows(true));
    let params = BorderlineSmote::params().m_neighbors(6).counts([(0, 100)]);
    for (row, count) in seeded(&params.fit(&train).unwrap(), 28)
        .into_iter()
        .enumerate()
    {
        let strangers = train.records[[row, 0]] as usize / 100;
        assert_eq!(count > 0, (3..=5).contains(&strangers));
    }
}

#[test]
fn smote_nc_keeps_the_only_category_when_numbers_are_constant() {
    let train = two_classes(&[[1.5, 3.0]; 6], &far(20));
    let more = SmoteNc::params([1]).transform(&train).unwrap();
    assert_eq!(
        more.records.slice(s![26.., ..]),
        ndarray::Array2::from(vec![[1.5, 3.0]; 14])
    );
    let outside = SmoteNc::params([2]).fit(&train);
    assert!(matches!(
        outside,
        Err(Error::InvalidParameter {
            name: "categorical",
            ..
        })
    ));
}

#[test]
fn smote_nc_follows_the_mixed_distance_with_few_levels_or_many() {
    for levels in [3, 590] {
        let row = |row: usize| [(row as f64 * 12.9898).sin(), (row % levels) as f64];
        let rows: Vec<_> = (0..600).map(row).collect();
        let train = two_classes(&rows, &far(700));
        let penalty = train.records.slice(s![..600, 0]).var(0.0);
        let sampler = SmoteNc::params([1]).k_neighbors(3).fit(&train).unwrap();
        let more = sampler.resample().unwrap();
        for ((seed, neighbor, _), new) in blends(&sampler).into_iter().zip(1300..) {
            let distance = |row: usize| {
                let differs = f64::from(rows[row][1] != rows[seed][1]);
                (rows[row][0] - rows[seed][0]).powi(2) + differs * penalty
            };
            let mut others: Vec<_> = (0..600).filter(|&row| row != seed).collect();
            others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            assert!(others[..3].contains(&neighbor));
            let [first, second, third] = [0, 1, 2].map(|rank| rows[others[rank]][1]);
            assert_eq!(
                more.records[[new, 1]],
                if second == third { second } else { first }
            );
        }
    }
}

#[cfg(feature = "interop")]
#[test]
fn kmeans_smote_fills_sparse_clusters_and_skips_noise() {
    let clump = |center: f64, gap: f64| (0..10).map(move |row| [center + gap * f64::from(row)]);
    let rare: Vec<_> = clump(-2e3, 1.0)
        .chain(clump(-1e3, 3.0))
        .chain([[1010.5]])
        .collect();
    for unit in [1.0, 1e-9] {
        let mut train = two_classes(&rare, &far(61));
        train.records *= unit;
        let params = KMeansSmote::params().n_clusters(3).density_exponent(1.0);
        let counts = seeded(&params.fit(&train).unwrap(), 21);
        assert_eq!(counts, [vec![1; 10], vec![3; 10], vec![0]].concat());
        let hopeless = params.n_clusters(1).fit(&train);
        assert!(matches!(hopeless, Err(Error::ClassTooSmall { .. })));
    }
}
