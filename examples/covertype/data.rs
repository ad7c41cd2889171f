//! The table of forest plots, real or generated.

use std::path::Path;

use linfa::prelude::*;
use linfa_classify::io::TableReader;
use ndarray::{Array1, Array2, Ix1, s};

use crate::common::{Noise, Outcome};

pub const MEASURES: [&str; 10] = [
    "Elevation",
    "Aspect",
    "Slope",
    "Horizontal_Distance_To_Hydrology",
    "Vertical_Distance_To_Hydrology",
    "Horizontal_Distance_To_Roadways",
    "Hillshade_9am",
    "Hillshade_Noon",
    "Hillshade_3pm",
    "Horizontal_Distance_To_Fire_Points",
];
pub const WILDERNESS: std::ops::Range<usize> = 10..14;
pub const SOIL: std::ops::Range<usize> = 14..54;
const COVERS: [&str; 7] = [
    "spruce/fir",
    "lodgepole pine",
    "ponderosa pine",
    "cottonwood/willow",
    "aspen",
    "Douglas fir",
    "krummholz",
];

pub type Plots = Dataset<f64, &'static str, Ix1>;

fn columns() -> Vec<String> {
    let numbered =
        |name: &'static str, count| (1..=count).map(move |number| format!("{name}{number}"));
    let indicators =
        numbered("Wilderness_Area", WILDERNESS.len()).chain(numbered("Soil_Type", SOIL.len()));
    MEASURES
        .map(String::from)
        .into_iter()
        .chain(indicators)
        .collect()
}

/// Columns are taken by name, which leaves out Kaggle's `Id`. UCI's file has no header to give any.
pub fn read(path: &Path) -> Outcome<Plots> {
    let reader = TableReader::new().names(columns().into_iter().chain(["Cover_Type".into()]));
    let plots = reader
        .features(columns())
        .target("Cover_Type")
        .read(path)?
        .into_dataset::<usize>()?;
    if let Some(code) = plots
        .targets
        .iter()
        .find(|&&code| !(1..=COVERS.len()).contains(&code))
    {
        return Err(format!(
            "{}: the cover type {code} is not from 1 to 7",
            path.display()
        )
        .into());
    }
    Ok(plots.map_targets(|code| COVERS[code - 1]))
}

/// Covers that lie in bands of height above the nearest water, shifted by soil and sunlight.
pub fn stand_in(seed: u64) -> Plots {
    const ROWS: usize = 6000;
    const BY_HEIGHT: [usize; 7] = [3, 2, 5, 4, 1, 0, 6];
    let mut noise = Noise::new(seed);
    let soil_effects: Vec<f64> = SOIL.map(|_| 120.0 * noise.normal()).collect();
    let (mut records, mut covers) = (Array2::zeros((ROWS, SOIL.end)), Vec::new());
    for mut row in records.outer_iter_mut() {
        let [elevation, aspect, slope] = [
            1900.0 + 1800.0 * noise.uniform(),
            360.0 * noise.uniform(),
            40.0 * noise.uniform(),
        ];
        let (above_water, area, soil) = (
            50.0 + 90.0 * noise.normal(),
            noise.below(WILDERNESS.len()),
            noise.below(SOIL.len()),
        );
        let [water, road, fire] =
            [600.0, 6000.0, 6000.0].map(|farthest| farthest * noise.uniform());
        let shade = |sun: f64| 190.0 + 1.5 * slope * (aspect - sun).to_radians().cos();
        let measures = [
            elevation,
            aspect,
            slope,
            water,
            above_water,
            road,
            shade(90.0),
            shade(180.0),
            shade(270.0),
            fire,
        ];
        row.slice_mut(s![..10])
            .assign(&Array1::from_iter(measures.map(f64::round)));
        (row[WILDERNESS.start + area], row[SOIL.start + soil]) = (1.0, 1.0);
        let height = elevation - above_water + soil_effects[soil] + 60.0 * area as f64
            - 2.0 * (shade(180.0) - 190.0)
            + 40.0 * noise.normal();
        covers.push(COVERS[BY_HEIGHT[(((height - 1900.0) / 260.0) as usize).min(6)]]);
    }
    Dataset::new(records, covers.into()).with_feature_names(columns())
}
