//! Our side of the comparison with peers. `benches/peers/compare.py` runs it once for each case.

mod case;
mod cluster;
mod discriminant;
mod drift;
mod metrics;
mod neighbors;
mod resample;
mod tables;
mod trees;

use linfa::Float;

use case::{Case, Outcome};

fn main() -> Outcome<()> {
    let Some(request) = std::env::args().nth(1).filter(|word| word.starts_with('{')) else {
        println!("Run this benchmark through benches/peers/compare.py.");
        return Ok(());
    };
    let request: serde_json::Value = serde_json::from_str(&request)?;
    match request["float"].as_str() {
        Some("f32") => run::<f32>(request),
        _ => run::<f64>(request),
    }
}

fn run<F: Float>(request: serde_json::Value) -> Outcome<()> {
    let case = Case::<F>::load(request)?;
    match case.area().as_str() {
        "cluster" => cluster::run(&case),
        "discriminant" => discriminant::run(&case),
        "drift" => drift::run(&case),
        "metrics" => metrics::run(&case),
        "neighbors" => neighbors::run(&case),
        "resample" => resample::run(&case),
        "tables" => tables::run(&case),
        "trees" => trees::run(&case),
        _ => case.unknown(),
    }?;
    println!("{}", case.results());
    Ok(())
}
