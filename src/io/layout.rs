//! What a later file must match.

use std::path::Path;

use linfa::Float;

use super::{Table, TableReader};
use crate::Result;
use crate::data::Categories;

/// The columns and levels of a table, by which later files are read the same way.
///
/// With the `serde` feature it can be saved beside the model that was fitted on the table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Layout {
    pub(super) features: Vec<String>,
    pub(super) categories: Categories,
    pub(super) target: Option<String>,
    pub(super) target_is_numeric: bool,
    pub(super) classes: Vec<String>,
    pub(super) weights: Option<String>,
    pub(super) text: Vec<String>,
    pub(super) missing: Vec<String>,
    /// Every column of a file that had no header, and so is matched by position.
    pub(super) positions: Option<Vec<String>>,
}

impl Layout {
    /// Reads another file into the same columns and level codes. Its target may be absent.
    ///
    /// [`TableReader::like`] does the same with further options, and gives the rules.
    pub fn read<F: Float>(&self, path: impl AsRef<Path>) -> Result<Table<F>> {
        TableReader::like(self).read(path)
    }

    /// The features, in the order of the records' columns.
    pub fn feature_names(&self) -> &[String] {
        &self.features
    }

    /// The categorical features and their levels.
    pub fn categories(&self) -> &Categories {
        &self.categories
    }

    /// The target column.
    pub fn target_name(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// The distinct targets: numbers by value, then words. Empty if any target has a fraction.
    pub fn class_names(&self) -> &[String] {
        &self.classes
    }
}
