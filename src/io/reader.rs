//! The options of reading.

use std::path::Path;

use linfa::Float;

use super::cell::Markers;
use super::collect::collect;
use super::source::{in_file, with_source};
use super::{Column, Decimal, Layout, Limits, Table};
use crate::error::check_parameter;
use crate::{Error, Result};

/// Codes up to here are exact in an `f32`.
const MOST_LEVELS: u64 = 1 << 24;

/// Reads delimited text, gzipped or not, and xlsx workbooks.
///
/// The format, delimiter, decimal mark and header are found from the content; the setters for
/// them settle a file that is ambiguous. Every column that has no other part is a feature:
/// numeric if it holds numbers, categorical if it holds words, and an error if it holds both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableReader {
    pub(super) target: Option<Column>,
    pub(super) weights: Option<Column>,
    pub(super) features: Option<Vec<Column>>,
    pub(super) ignored: Vec<Column>,
    pub(super) text: Vec<Column>,
    pub(super) categorical: Vec<Column>,
    pub(super) names: Option<Vec<String>>,
    pub(super) layout: Option<Layout>,
    pub(super) has_header: Option<bool>,
    pub(super) skipped_lines: u64,
    pub(super) delimiter: Option<u8>,
    pub(super) decimal: Option<Decimal>,
    pub(super) missing: Markers,
    pub(super) lossy_text: bool,
    pub(super) sheet: Option<String>,
    pub(super) limits: Limits,
}

impl TableReader {
    /// A reader that takes every column as a feature.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader that gives the features, level codes and classes of an earlier table.
    ///
    /// Columns are matched by name, so their order does not matter and others are ignored. Every
    /// feature must be there; the target, weights and text are read if they are. Only if neither
    /// file has a header are columns matched by position. For new levels, see
    /// [`Table::unseen_levels`].
    pub fn like(layout: &Layout) -> Self {
        Self {
            layout: Some(layout.clone()),
            missing: Markers::new(layout.missing.clone()),
            ..Self::default()
        }
    }

    /// The column to predict. Every row must have a value in it.
    pub fn target(mut self, column: impl Into<Column>) -> Self {
        self.target = Some(column.into());
        self
    }

    /// The column of sample weights.
    pub fn weights(mut self, column: impl Into<Column>) -> Self {
        self.weights = Some(column.into());
        self
    }

    /// The features, in this order. Columns with no part are then not looked at.
    pub fn features(mut self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        self.features = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Adds columns to leave out, such as a row number.
    pub fn ignore(mut self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        self.ignored.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Adds columns to keep for [`Table::text`] instead of making them features.
    pub fn text(mut self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        self.text.extend(columns.into_iter().map(Into::into));
        self
    }

    /// Adds features, or the target, in which every spelling is a level, numbers included.
    pub fn categorical(mut self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        self.categorical.extend(columns.into_iter().map(Into::into));
        self
    }

    /// What to call the columns if the file has no header. The default is `V1`, `V2` and so on.
    pub fn names(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.names = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Whether the table starts with a row of names.
    pub fn has_header(mut self, has_header: bool) -> Self {
        self.has_header = Some(has_header);
        self
    }

    /// How many lines at the top are no part of the table. A title above a header needs no count.
    pub fn skip_lines(mut self, lines: u64) -> Self {
        self.skipped_lines = lines;
        self
    }

    /// What separates cells. By default it is found among comma, semicolon, tab and `|`.
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// The decimal mark.
    pub fn decimal(mut self, mark: Decimal) -> Self {
        self.decimal = Some(mark);
        self
    }

    /// The words or numbers that mean a missing value, in place of `NA`, `NaN`, `nan` and `?`.
    /// An empty cell is always missing.
    pub fn missing(mut self, markers: impl IntoIterator<Item: Into<String>>) -> Self {
        self.missing = Markers::new(markers.into_iter().map(Into::into).collect());
        self
    }

    /// Whether bytes that are not UTF-8 become U+FFFD in [`text`](Self::text) columns, instead of
    /// an error. In names, levels and classes they are always an error.
    pub fn lossy_text(mut self, lossy: bool) -> Self {
        self.lossy_text = lossy;
        self
    }

    /// The worksheet of a workbook. The default is the first visible one.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.sheet = Some(name.into());
        self
    }

    /// The most to accept.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Reads a file, with features of `f32` or `f64`.
    ///
    /// # Errors
    /// [`Error::InvalidTable`] names the line, column and cause of anything wrong or ambiguous.
    /// A limit gives [`Error::LimitExceeded`], [`Error::Within`] the file's name.
    pub fn read<F: Float>(&self, path: impl AsRef<Path>) -> Result<Table<F>> {
        let path = path.as_ref();
        self.validate()?;
        let table = with_source(path, self, |source| collect(source, self));
        let mut table = table.map_err(|error| in_file(error, path))?;
        table.path = path.to_owned();
        Ok(table)
    }

    fn validate(&self) -> Result<()> {
        if let Some(delimiter) = self.delimiter {
            let is_usable = delimiter.is_ascii() && !b"\"\r\n".contains(&delimiter);
            let expected = "an ASCII character other than a quote or a line end";
            check_parameter(is_usable, "delimiter", delimiter.escape_ascii(), expected)?;
        }
        if self.layout.is_some() && (self.features.is_some() || !self.ignored.is_empty()) {
            let reason = "a layout fixes the features, so `features` and `ignore` cannot be set";
            return Err(Error::incompatible(reason));
        }
        let levels = self.limits.levels;
        let expected = format_args!("at most {MOST_LEVELS} levels");
        check_parameter(levels <= MOST_LEVELS, "limits", levels, expected)
    }

    /// The column names that the caller expects, which tell a header from data.
    pub(super) fn names_in_use(&self) -> impl Iterator<Item = &str> {
        let lists = [&self.ignored, &self.text, &self.categorical];
        let columns = lists.into_iter().chain(&self.features).flatten();
        let columns = columns.chain(&self.target).chain(&self.weights);
        let known = self.layout.iter();
        let known = known.flat_map(|layout| layout.features.iter().chain(&layout.target));
        let known = known.chain(self.names.iter().flatten());
        (columns.filter_map(Column::name)).chain(known.map(String::as_str))
    }
}
