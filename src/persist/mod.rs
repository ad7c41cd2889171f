//! Saving and loading models, as JSON or MessagePack.
//!
//! A file holds the format's version, the name of the model's type and a checksum, so that a
//! damaged file, a newer one or one of another model gives an error.
//!
//! ```
//! use linfa_classify::{data::Categories, persist};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("soils.json");
//! let soils = Categories::new().with(0, ["clay", "sand"]);
//! persist::save(&soils, &path)?;
//! assert_eq!(persist::load::<Categories>(&path)?, soils);
//! assert!(persist::load::<Vec<f64>>(&path).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod envelope;
mod file;
mod finite;
mod type_name;

pub use envelope::{FORMAT_VERSION, Format, from_bytes, to_bytes};
pub use file::{load, save, save_as};

#[cfg(all(doctest, feature = "io"))]
#[doc = include_str!("../../docs/saving.md")]
struct Guide;
