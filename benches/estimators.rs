//! Criterion benchmarks, for telling whether a change made us faster. `benches/peers` compares us
//! with others.

use std::hint::black_box;

use criterion::{Criterion as Bench, criterion_group, criterion_main};
use linfa::prelude::*;
use linfa_classify::prelude::*;
use ndarray::{Array1, Array2, Ix1, s};
use rand::{Rng, SeedableRng};

type Table = Dataset<f64, usize, Ix1>;

/// Twenty Gaussian features, the first five of which decide the class, with noise.
fn table(rows: usize, classes: usize, seed: u64) -> Table {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    let records = Array2::from_shape_simple_fn((rows, 20), || {
        random.sample::<f64, _>(rand_distr::StandardNormal)
    });
    let class = |row: ndarray::ArrayView1<'_, f64>| {
        let score = row[0] + row[1] * row[2] + row[3].abs() + row[4] + random.r#gen::<f64>();
        (score.max(0.0) as usize).min(classes - 1)
    };
    let labels: Array1<usize> = records.outer_iter().map(class).collect();
    Dataset::new(records, labels)
}

fn classifier<P>(bench: &mut Bench, name: &str, params: P)
where
    P: Fit<Array2<f64>, Array1<usize>, linfa_classify::Error, Object: Classifier>,
{
    for classes in [2, 5] {
        let (train, test) = (table(16_000, classes, 0), table(4000, classes, 1));
        let (model, row) = (params.fit(&train).unwrap(), test.records.slice(s![..1, ..]));
        let mut group = bench.benchmark_group(format!("{name}, {classes} classes"));
        group.sample_size(10);
        group.bench_function("fit", |timer| timer.iter(|| params.fit(black_box(&train))));
        group.bench_function("predict", |timer| {
            timer.iter(|| model.try_predict(black_box(&test)))
        });
        group.bench_function("proba", |timer| {
            timer.iter(|| model.predict_proba(black_box(&test)))
        });
        group.bench_function("one row", |timer| {
            timer.iter(|| model.try_predict(black_box(&row)))
        });
    }
}

fn classifiers(bench: &mut Bench) {
    let boosting = AdaBoost::params().n_estimators(200);
    classifier(bench, "tree", Tree::params());
    classifier(bench, "gain-ratio tree", Tree::c45());
    classifier(bench, "200 stumps", boosting.clone());
    classifier(
        bench,
        "200 depth-3 rounds",
        boosting.base(Tree::params().max_depth(Some(3))),
    );
    classifier(bench, "20 bagged trees", Bagging::params().n_estimators(20));
    classifier(bench, "forest", RandomForest::params());
    classifier(bench, "QDA", Qda::params());
    classifier(bench, "5 neighbours", Knn::params(5));
}

fn others(bench: &mut Bench) {
    let data = table(8000, 5, 0);
    let mut group = bench.benchmark_group("others");
    group.sample_size(10);
    group.bench_function("SMOTE", |timer| {
        timer.iter(|| Smote::params().fit(black_box(&data))?.resample())
    });
    group.bench_function("Ward", |timer| {
        timer.iter(|| Ward::params().fit(black_box(&data)))
    });
}

criterion_group!(benches, classifiers, others);
criterion_main!(benches);
