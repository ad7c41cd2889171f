//! The two tables.

use std::path::Path;

use linfa::Dataset;
use linfa_classify::io::TableReader;
use ndarray::Ix1;

use crate::common::Outcome;

/// Features of each material, and its critical temperature in kelvin.
pub type Materials = Dataset<f64, f64, Ix1>;

/// The amount of each element in each material, and the material's name.
pub struct Formulas {
    pub amounts: Materials,
    pub names: Vec<String>,
}

/// `path` is the folder, or train.csv itself. unique_m.csv may be absent unless it is `needed`.
pub fn read(path: &Path, formulas_needed: bool) -> Outcome<(Materials, Option<Formulas>)> {
    let train = if path.is_dir() {
        path.join("train.csv")
    } else {
        path.to_owned()
    };
    let reader = TableReader::new().target("critical_temp");
    let materials = reader.read(&train)?.into_dataset()?;
    let formulas = train.with_file_name("unique_m.csv");
    if !formulas_needed && !formulas.exists() {
        return Ok((materials, None));
    }
    let table = reader.text(["material"]).read(formulas)?;
    let names = table.text("material")?.to_vec();
    Ok((
        materials,
        Some(Formulas {
            amounts: table.into_dataset()?,
            names,
        }),
    ))
}
