//! The search against its naive twin.

use rand::Rng;

use super::super::{Index, Neighbor};
use crate::data::{Random, seeded};
use crate::simd::on_every_level;

/// Every row with its distance, in order. `unit` keeps the squares within range.
fn ranked(cells: &[f64], query: &[f64], unit: f64) -> Vec<Neighbor> {
    let squared = |row: &[f64]| -> f64 {
        let gaps = row.iter().zip(query).map(|(a, b)| (a - b) / unit);
        gaps.map(|gap| gap * gap).sum()
    };
    let mut all: Vec<_> = cells.chunks(query.len()).map(squared).zip(0..).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let neighbor = |(squared, row): (f64, u32)| Neighbor {
        distance: squared.sqrt() * unit,
        row,
    };
    all.into_iter().map(neighbor).collect()
}

fn assert_same(found: &[Neighbor], expected: &[Neighbor]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(found.row, expected.row);
        assert!((found.distance - expected.distance).abs() <= 1e-13 * expected.distance);
    }
}

fn agrees(shapes: &[(usize, usize, usize)], unit: f64, cell: impl Fn(&mut Random, usize) -> f64) {
    for &(height, width, k) in shapes {
        let mut random = seeded(height as u64);
        let mut draw = |rows: usize| -> Vec<f64> {
            let cells = (0..rows * width).map(|at| cell(&mut random, at / width) * unit);
            cells.collect()
        };
        let (cells, queries) = (draw(height), draw(45));
        let expected: Vec<_> = queries
            .chunks(width)
            .flat_map(|query| ranked(&cells, query, unit).into_iter().take(k))
            .collect();
        on_every_level(|| {
            let index = Index::euclidean(&cells, width);
            assert_same(&index.nearest(&queries, k), &expected);
            assert_same(&index.nearest(&queries[..width], k), &expected[..k]);
        });
    }
}

const SHAPES: [(usize, usize, usize); 7] = [
    (1, 1, 1),
    (33, 2, 33),
    (513, 1, 4),
    (700, 5, 100),
    (1100, 19, 5),
    (300, 130, 2),
    (9000, 3, 7),
];

#[test]
fn continuous_rows_at_any_scale() {
    agrees(&SHAPES, 1.0, |random, _| random.r#gen());
    for exponent in [-900, 900] {
        agrees(&SHAPES[..5], 2f64.powi(exponent), |random, _| {
            random.r#gen()
        });
    }
}

#[test]
fn ties_go_to_the_first_row() {
    agrees(&SHAPES, 1.0, |random, _| random.gen_range(0..3).into());
    agrees(&SHAPES, 1.0, |random, _| random.gen_bool(0.05).into());
}

#[test]
fn gaps_that_single_precision_cannot_see() {
    for offset in [1e2, 1e4, 1e7, 1e10] {
        agrees(&SHAPES[..6], 1.0, |random, row| {
            (row % 3) as f64 * offset + random.r#gen::<f64>()
        });
    }
}

#[test]
fn rows_beyond_the_range_of_single_precision() {
    agrees(&SHAPES[..6], 1.0, |random, row| {
        random.gen_range(-1.0..1.0) * [1.0, 1e60, 1.0, 1e-60, 1.0, 1e-22, 1.0][row % 7]
    });
}

#[test]
fn no_row_is_its_own_neighbour() {
    let mut random = seeded(0);
    let cells: Vec<f64> = (0..400).map(|_| random.gen_range(0..7).into()).collect();
    let others = |row: u32| {
        let all = ranked(&cells, &cells[row as usize * 2..][..2], 1.0).into_iter();
        all.filter(move |neighbor| neighbor.row != row).take(3)
    };
    let index = Index::euclidean(&cells, 2);
    let expected: Vec<_> = (0..200).flat_map(others).collect();
    assert_same(&index.nearest_others(3), &expected);
    let some = [199, 4, 4, 0];
    let expected: Vec<_> = some.into_iter().flat_map(others).collect();
    assert_same(&index.nearest_others_of(&some, 3), &expected);
}

#[test]
fn rows_too_many_for_the_cache() {
    let mut random = seeded(0);
    let cells: Vec<f64> = (0..1_100_000).map(|_| random.r#gen()).collect();
    let index = Index::euclidean(&cells, 11);
    for query in cells[5..].chunks(11).take(3) {
        assert_same(&index.nearest(query, 16), &ranked(&cells, query, 1.0)[..16]);
    }
}

#[test]
fn distances_closer_than_the_quantising_error() {
    agrees(
        &[(600, 2, 3), (600, 9, 16), (600, 40, 17)],
        1.0,
        |random, _| f64::from(random.gen_range(0..2)) + 1e-6 * random.r#gen::<f64>(),
    );
}
