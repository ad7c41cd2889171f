//! Reading CSV, TSV, gzip and xlsx files into linfa datasets.
//!
//! A [`TableReader`] says which columns play which part, and gives a [`Table`]. A table's
//! [`Layout`] reads later files the same way.
//!
//! ```
//! use linfa_classify::io::TableReader;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("soil.csv");
//! std::fs::write(&path, "depth;soil;crop\n1,5;sand;rye\n2,5;clay;wheat\n")?;
//!
//! let table = TableReader::new().target("crop").read::<f64>(&path)?;
//! assert_eq!(table.categories().levels(1).unwrap(), ["clay", "sand"]);
//!
//! let dataset = table.into_dataset::<String>()?;
//! assert_eq!(dataset.records, ndarray::array![[1.5, 1.0], [2.5, 0.0]]);
//! assert_eq!(dataset.targets.to_vec(), ["rye", "wheat"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bulk;
mod cell;
mod collect;
mod column;
mod delimited;
mod field;
mod header;
mod layout;
mod limits;

mod plan;
mod reader;
mod source;
mod spelling;
mod table;
mod workbook;

pub use crate::data::Column;
pub use cell::Decimal;
pub use layout::Layout;
pub use limits::Limits;
pub use reader::TableReader;
pub use table::{Table, TargetType};

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../../docs/tables.md")]
struct Guide;
