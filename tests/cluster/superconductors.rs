//! The families of superconductors, by the share of each element in their formulas.

use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array2, Axis};

use crate::Data;

#[test]
#[ignore = "needs the real data"]
fn four_families_three_outliers_and_the_silhouettes() {
    let folder = std::env::var("LINFA_CLASSIFY_DATA").unwrap();
    let mut reader =
        csv::Reader::from_path(format!("{folder}/superconductivity/unique_m.csv")).unwrap();
    let elements = reader.headers().unwrap().clone();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let cell = |(row, column): (usize, usize)| rows[row][column].parse::<f64>().unwrap();
    let amounts = Array2::from_shape_fn((rows.len(), 86), cell);
    let data = Data::from(&amounts / &amounts.sum_axis(Axis(1)).insert_axis(Axis(1)));

    let ward = Ward::params().fit(&data).unwrap();
    let labels = ward.cut(4).unwrap();
    let mut families: Vec<_> = (0..4)
        .map(|family| {
            let members: Vec<usize> = (0..rows.len())
                .filter(|&row| labels[row] == family)
                .collect();
            let shares = data.records.select(Axis(0), &members).sum_axis(Axis(0));
            let mut order: Vec<usize> = (0..86).collect();
            order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
            ([0, 1, 2].map(|place| &elements[order[place]]), members)
        })
        .collect();
    families.sort();
    let cuts: Vec<_> = (3..=10).map(|count| ward.cut(count).unwrap()).collect();
    let silhouettes = Silhouette::of_each(&data, &cuts).unwrap();
    let top = ward.merges().last().unwrap().height;

    // The references are SciPy's. Tied distances move them a little, between any two programs.
    assert!((top - 54.88).abs() < 0.1);
    let expected = [
        (&["Cu", "O", "Sr"][..], 2111),
        (&["Fe"], 9017),
        (&["Nb"], 906),
        (&["O", "Cu"], 9229),
    ];
    for ((leaders, members), (expected, size)) in families.iter().zip(expected) {
        assert!(leaders.starts_with(expected) && members.len().abs_diff(size) < 200);
    }
    let warm = families[1].1.iter().filter(|&&row| cell((row, 86)) > 70.0);
    let mut outliers: Vec<&str> = warm.map(|&row| &rows[row][87]).collect();
    outliers.sort_unstable();
    assert_eq!(outliers, ["H1Br3C61", "H1Cl3C61", "H2S1"]);
    let expected = [0.289, 0.253, 0.282, 0.298, 0.309, 0.319, 0.328, 0.337];
    for (found, expected) in silhouettes.iter().zip(expected) {
        assert!((found.mean() - expected).abs() < 0.01);
    }
}
