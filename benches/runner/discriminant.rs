//! The jobs of `benches/peers/jobs/discriminant.py`.

use linfa::Float;

use crate::case::{Case, Outcome};

pub fn run<F: Float>(case: &Case<F>) -> Outcome<()> {
    case.unknown()
}
