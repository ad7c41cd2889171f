//! The jobs of `benches/peers/jobs/tables.py`.

use linfa::Float;
use linfa_classify::io::{Column, TableReader};

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    if case.task() != "read" {
        return case.unknown();
    }
    let path = case
        .source()
        .join(case.setting("file").as_str().ok_or("no file")?);
    let reader = TableReader::new().target(Column::Last);
    let dataset = case.time("read", || reader.read::<F>(&path)?.into_dataset::<f64>())?;
    let cells = dataset.records.iter().filter_map(|cell| cell.to_f64());
    case.quality("rows", dataset.targets.len() as f64);
    case.quality("sum", cells.filter(|cell| !cell.is_nan()).sum());
    Ok(())
}
