//! The jobs of `benches/peers/jobs/tables.py`.

use linfa::Float;
use linfa_classify::io::{Column, TableReader};

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    if case.task() != "read" {
        return case.unknown();
    }
    let path = case
        .folder(case.setting("in").as_str().ok_or("no folder")?)
        .join(case.setting("file").as_str().ok_or("no file")?);
    let reader = TableReader::new().target(Column::Last);
    let dataset = case.time("read", || reader.read::<F>(&path)?.into_dataset::<f64>())?;
    let names = dataset.feature_names().iter();
    let columns = dataset.records.columns().into_iter().zip(names);
    let numeric = columns.filter(|(_, name)| !name.starts_with("word"));
    let cells = numeric
        .flat_map(|(column, _)| column)
        .filter_map(|cell| cell.to_f64());
    case.quality("rows", dataset.targets.len() as f64);
    case.quality("sum", cells.filter(|cell| !cell.is_nan()).sum());
    Ok(())
}
