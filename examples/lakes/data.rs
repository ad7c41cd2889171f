//! The table of lakes, real or generated.

use std::path::Path;

use linfa::Dataset;
use linfa_classify::io::TableReader;
use ndarray::{Array1, Array2, Ix1};

use crate::common::{Noise, Outcome};

pub const SCORES: [&str; 2] = ["PC1", "PC2"];
pub const VARIABLES: [&str; 6] = [
    "Latitude",
    "Longitude",
    "Elevation",
    "LakeSize",
    "OverallAvg",
    "OverallMeanAmp",
];

pub type Lakes = Dataset<f64, usize, Ix1>;

fn columns() -> impl Iterator<Item = &'static str> {
    SCORES.into_iter().chain(VARIABLES)
}

pub fn read(path: &Path) -> Outcome<Lakes> {
    Ok(TableReader::new()
        .target("Group")
        .features(columns())
        .read(path)?
        .into_dataset()?)
}

/// Nine bands of latitude, whose lakes are colder and more seasonal toward the poles.
pub fn stand_in(seed: u64) -> Lakes {
    let sizes = [20, 40, 60, 240, 120, 90, 70, 50, 30];
    let latitudes = [-45.0, -25.0, -2.0, 56.0, 66.0, 46.0, 36.0, 25.0, 12.0];
    let groups: Array1<usize> = (1..)
        .zip(sizes)
        .flat_map(|(group, size)| vec![group; size])
        .collect();
    let (mut noise, mut records) = (Noise::new(seed), Array2::zeros((groups.len(), 8)));
    for (mut row, group) in records.outer_iter_mut().zip(&groups) {
        let latitude: f64 = latitudes[group - 1] + 3.0 * noise.normal();
        let elevation = (5.5 + noise.normal()).exp();
        let mean = 29.0 - 0.006 * latitude * latitude - 0.002 * elevation + noise.normal();
        let amplitude = 2.0 + 16.0 * (latitude.to_radians() * 1.8).sin().abs() + noise.normal();
        let scores = [
            4.0 * (mean - 12.0) + noise.normal(),
            1.5 * amplitude * latitude.signum() + noise.normal(),
        ];
        let variables = [
            latitude,
            360.0 * noise.uniform() - 180.0,
            elevation,
            (3.0 + noise.normal()).exp(),
            mean,
            amplitude,
        ];
        row.assign(&scores.into_iter().chain(variables).collect::<Array1<f64>>());
    }
    Dataset::new(records, groups).with_feature_names(columns().collect())
}
