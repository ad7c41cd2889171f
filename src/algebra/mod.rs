//! The dense linear algebra that discriminants and principal components share.

mod kernel;
mod linear;
mod triangle;

pub(crate) use kernel::{Batches, Lanes, Metric, PANEL_ROWS, Panel, accumulate};
pub(crate) use linear::LinearMap;
pub(crate) use triangle::{Degenerate, Triangle, add_scaled, difference};
