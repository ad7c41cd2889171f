//! A table in memory, and the datasets that it gives.

use std::collections::BTreeSet;
use std::path::PathBuf;

use linfa::{Dataset, Float};
use ndarray::{Array1, Array2, ArrayView1, Ix1};

use super::Layout;
use super::collect::recoding;
use super::column::Directory;
use super::field::sorted_levels;
use super::source::{fault, in_file, quoted};
use crate::data::Categories;
use crate::{Error, Result};

/// Whole numbers up to here are exact in an `f64`.
const EXACT: f64 = (1u64 << 53) as f64;

/// A file that has been read: features of `f32` or `f64`, and any target, weights and text.
///
/// A missing value is NaN. A categorical cell holds its level's code.
#[derive(Clone, Debug)]
pub struct Table<F> {
    pub(super) path: PathBuf,
    pub(super) layout: Layout,
    pub(super) records: Array2<F>,
    pub(super) target: Option<TargetColumn>,
    pub(super) weights: Vec<f32>,
    pub(super) text: Vec<(String, Vec<String>)>,
    pub(super) unseen: Categories,
    pub(super) lines: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct TargetColumn {
    pub(super) name: String,
    /// Numbers, or positions in `levels`.
    pub(super) values: Vec<f64>,
    pub(super) levels: Option<Vec<String>>,
    /// The line and the cause, if two spellings of a number may be two classes.
    pub(super) clash: Option<(u64, String)>,
}

impl TargetColumn {
    pub(super) fn classes(&self, limit: u64) -> Vec<String> {
        if let Some(levels) = &self.levels {
            return sorted_levels(levels);
        }
        let mut distinct = BTreeSet::new();
        for &value in &self.values {
            distinct.insert(value as i64);
            if value.fract() != 0.0 || value.abs() > EXACT || distinct.len() as u64 > limit {
                return Vec::new();
            }
        }
        distinct.iter().map(i64::to_string).collect()
    }
}

/// What targets can be read as: `String`, `usize` or `bool` labels, or `f32` or `f64` amounts.
pub trait TargetType: Sized + Clone {
    /// What a cell must hold, for messages: "a number".
    const EXPECTED: &'static str;

    /// Whether targets are classes, of which `007` and `7` may be two.
    const IS_LABEL: bool = true;

    /// The target that a number stands for.
    fn from_number(number: f64) -> Option<Self>;

    /// The target that a level stands for.
    fn from_level(level: &str) -> Option<Self> {
        Self::from_number(super::cell::number(level.as_bytes())?.0)
    }
}

impl TargetType for String {
    const EXPECTED: &'static str = "text, or a number short enough to be exact";

    fn from_number(number: f64) -> Option<Self> {
        // Adding zero turns -0 into 0.
        (number.abs() < EXACT).then(|| (number + 0.0).to_string())
    }

    fn from_level(level: &str) -> Option<Self> {
        Some(level.to_owned())
    }
}

impl TargetType for usize {
    const EXPECTED: &'static str = "a whole number of 0 or more";

    fn from_number(number: f64) -> Option<Self> {
        (number as usize as f64 == number && number <= EXACT).then_some(number as usize)
    }
}

impl TargetType for bool {
    const EXPECTED: &'static str = "0, 1, true or false";

    fn from_number(number: f64) -> Option<Self> {
        (number == 0.0 || number == 1.0).then_some(number == 1.0)
    }

    fn from_level(level: &str) -> Option<Self> {
        let word = level.to_lowercase().parse().ok();
        word.or_else(|| Self::from_number(level.parse().ok()?))
    }
}

impl TargetType for f64 {
    const EXPECTED: &'static str = "a number";
    const IS_LABEL: bool = false;

    fn from_number(number: f64) -> Option<Self> {
        Some(number)
    }
}

impl TargetType for f32 {
    const EXPECTED: &'static str = "a number that fits f32";
    const IS_LABEL: bool = false;

    fn from_number(number: f64) -> Option<Self> {
        Some(number as f32).filter(|number| number.is_finite())
    }
}

impl<F: Float> Table<F> {
    /// The dataset, with feature names, the target's name and any weights.
    ///
    /// `T` is `String` for any class labels, `usize` for classes that are whole numbers in the
    /// file, and `f32` or `f64` for amounts.
    pub fn into_dataset<T: TargetType>(self) -> Result<Dataset<F, T, Ix1>> {
        let targets = self.targets()?;
        Ok(self.with_targets(targets))
    }

    /// [`into_dataset`](Self::into_dataset), on a copy of the records.
    pub fn to_dataset<T: TargetType>(&self) -> Result<Dataset<F, T, Ix1>> {
        let targets = self.targets()?;
        Ok(self.named(Dataset::new(self.records.clone(), targets)))
    }

    /// The dataset whose labels are positions in [`class_names`](Self::class_names).
    pub fn into_indexed_dataset(self) -> Result<Dataset<F, usize, Ix1>> {
        let labels = self.targets::<String>()?.to_vec();
        let indices = recoding(&labels, self.class_names());
        let classes = self.class_names().len();
        if let Some(row) = indices.iter().position(|&index| index == classes) {
            let expected = match classes {
                0 => "a class: the targets are amounts",
                _ => "a class of the first file",
            };
            return Err(self.bad_target(row, &labels[row], expected));
        }
        Ok(self.with_targets(indices.into()))
    }

    fn with_targets<T>(mut self, targets: Array1<T>) -> Dataset<F, T, Ix1> {
        let records = std::mem::take(&mut self.records);
        self.named(Dataset::new(records, targets))
    }

    fn named<T>(&self, dataset: Dataset<F, T, Ix1>) -> Dataset<F, T, Ix1> {
        dataset
            .with_feature_names(self.feature_names().to_vec())
            .with_target_names(self.target.iter().map(|target| &target.name).collect())
            .with_weights(self.weights.clone().into())
    }

    /// The target of each row.
    pub fn targets<T: TargetType>(&self) -> Result<Array1<T>> {
        let Some(target) = &self.target else {
            let cause = match self.layout.target_name() {
                Some(name) => format!("no target column {}", quoted(name.as_bytes())),
                None => "no `target` column was chosen".to_owned(),
            };
            return Err(in_file(fault(None, None, cause), &self.path));
        };
        if let Some((line, cause)) = target.clash.as_ref().filter(|_| T::IS_LABEL) {
            return Err(in_file(fault(*line, Some(&target.name), cause), &self.path));
        }
        let convert = |(row, &value): (usize, &f64)| match &target.levels {
            None => T::from_number(value)
                .ok_or_else(|| self.bad_target(row, &value.to_string(), T::EXPECTED)),
            Some(levels) => T::from_level(&levels[value as usize])
                .ok_or_else(|| self.bad_target(row, &levels[value as usize], T::EXPECTED)),
        };
        target.values.iter().enumerate().map(convert).collect()
    }

    fn bad_target(&self, row: usize, cell: &str, expected: &str) -> Error {
        let name = self.target.as_ref().map(|target| target.name.as_str());
        let cause = format!("{} is not {expected}", quoted(cell.as_bytes()));
        in_file(fault(self.lines[row], name, cause), &self.path)
    }

    /// Whether the file had a target column.
    pub fn has_target(&self) -> bool {
        self.target.is_some()
    }

    /// The features, one row for each row of the file.
    pub fn records(&self) -> &Array2<F> {
        &self.records
    }

    /// The features, without a copy.
    pub fn into_records(self) -> Array2<F> {
        self.records
    }

    /// One feature, by name.
    pub fn feature(&self, name: &str) -> Result<ArrayView1<'_, F>> {
        let position = Directory::new(self.feature_names(), None)?.find(&name.into());
        let position = position.ok_or_else(|| not_read(name, "a feature"))?;
        Ok(self.records.column(position))
    }

    /// The cells of a column that was read as [`text`](super::TableReader::text).
    pub fn text(&self, name: &str) -> Result<&[String]> {
        let names: Vec<_> = self.text.iter().map(|(name, _)| name).collect();
        let exact = names.iter().position(|own| *own == name);
        let alike = || (names.iter()).position(|own| own.to_lowercase() == name.to_lowercase());
        let position = exact.or_else(alike).ok_or_else(|| not_read(name, "text"))?;
        Ok(&self.text[position].1)
    }

    /// The names of the records' columns.
    pub fn feature_names(&self) -> &[String] {
        self.layout.feature_names()
    }

    /// The categorical features and their levels, to be passed to a model's parameters.
    pub fn categories(&self) -> &Categories {
        self.layout.categories()
    }

    /// The classes, as [`Layout::class_names`] gives them. A later file has the first file's.
    pub fn class_names(&self) -> &[String] {
        self.layout.class_names()
    }

    /// The levels of a later file that the first did not have. In each column they share one
    /// code, the number of known levels.
    pub fn unseen_levels(&self) -> &Categories {
        &self.unseen
    }

    /// The line of the file that each row came from, counted from 1.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// The columns and levels, by which later files are read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}

fn not_read(name: &str, part: &str) -> Error {
    Error::InvalidColumn {
        column: quoted(name.as_bytes()),
        problem: format!("was not read as {part}"),
    }
}
