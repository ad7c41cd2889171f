//! The boundary between linfa's generic datasets and the crate's core.
//!
//! Input is checked here, once. Past this point cells are `f64` and classes are indices, so the
//! core is compiled once, whatever the float and label types.

mod block;
mod categories;
mod classes;
mod column;
mod copies;
mod random;
mod ranks;
mod rows;
#[cfg(feature = "serde")]
pub(crate) mod saved_cells;
mod select;
mod small_numbers;
mod training;
mod weights;

pub use block::Block;
pub(crate) use block::all_finite;
pub use categories::Categories;
pub(crate) use classes::{class_index, class_name, encode_classes};
pub use column::Column;
pub(crate) use copies::{canonical, first_copies};
pub(crate) use random::{DEFAULT_SEED, Random, child_seed, random_below, seeded};
pub(crate) use ranks::{Rank, RankedColumn, Ranks, rank_columns, with_ranks};
pub use rows::{AsRows, Missing, Rows};
pub(crate) use rows::{convert, from_f64, to_f64};
pub use select::select_rows;
pub(crate) use training::MAX_ROWS;
pub use training::{Features, Targets, TrainingSet};
pub(crate) use weights::{checked_weights, scale_free, scale_to_bits};
