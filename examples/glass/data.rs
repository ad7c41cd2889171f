//! The samples and the two jars.

use std::collections::BTreeMap;
use std::path::Path;

use linfa::Dataset;
use linfa_classify::io::TableReader;
use ndarray::{Array2, Ix1, array};

use crate::common::Outcome;

/// Samples, labelled by their type's code.
pub type Glass = Dataset<f64, usize, Ix1>;

pub const FEATURES: [&str; 9] = ["RI", "Na", "Mg", "Al", "Si", "K", "Ca", "Ba", "Fe"];
pub const JAR_NAMES: [&str; 2] = ["artifact", "facsimile"];
/// The true type of both jars.
pub const CONTAINER: usize = 5;

const INCLUDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/glass/glass.csv");

pub fn jars() -> Array2<f64> {
    array![
        [1.52369, 13.1, 4.3, 0.74, 72.37, 0.24, 8.5, 0.74, 0.02],
        [1.51316, 11.7, 2.4, 0.85, 72.37, 0.12, 3.6, 0.37, 0.01],
    ]
}

pub fn read(path: Option<&Path>) -> Outcome<Glass> {
    let path = path.unwrap_or(Path::new(INCLUDED));
    let table = TableReader::new()
        .names(["Id"].into_iter().chain(FEATURES).chain(["Type"]))
        .features(FEATURES)
        .target("Type")
        .read::<f64>(path)?;
    let is_amount = |column, cell: &f64| !(cell.is_nan() || table.categories().contains(column));
    let mut cells = table.records().indexed_iter();
    if let Some(((row, column), _)) = cells.find(|&((_, column), cell)| !is_amount(column, cell)) {
        let (path, line, name) = (path.display(), table.lines()[row], FEATURES[column]);
        return Err(format!("{path}, line {line}, column {name}: expected a number").into());
    }
    Ok(table.into_dataset()?)
}

pub fn source(path: Option<&Path>) -> String {
    match path {
        Some(path) => format!("Data: {}", path.display()),
        None => {
            "Data: Glass Identification, by B. German (UCI Machine Learning Repository, CC BY 4.0)"
                .to_owned()
        }
    }
}

pub fn column(name: &str) -> usize {
    let position = FEATURES.iter().position(|&feature| feature == name);
    position.expect("the name is one of the features")
}

pub fn type_name(code: usize) -> String {
    let name = match code {
        1 => "float window",
        2 => "non-float window",
        3 | 4 => "vehicle window",
        CONTAINER => "container",
        6 => "tableware",
        7 => "headlamp",
        _ => "unknown",
    };
    format!("{code} {name}")
}

/// The rows of each type.
pub fn rows_by_type(glass: &Glass) -> BTreeMap<usize, Vec<usize>> {
    let mut types = BTreeMap::<_, Vec<_>>::new();
    for (row, &code) in glass.targets.iter().enumerate() {
        types.entry(code).or_default().push(row);
    }
    types
}
