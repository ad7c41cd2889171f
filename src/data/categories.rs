//! Which columns are categorical.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::Rows;
use crate::error::check_parameter;
use crate::{Error, Result};

/// The categorical columns of a table, with the names of their levels where those are known.
///
/// A categorical cell holds its level's code, a whole number from 0, or NaN if it is missing.
///
/// ```
/// use linfa_classify::data::Categories;
///
/// let unnamed = Categories::from([0, 3]);
/// assert!(unnamed.contains(3));
///
/// let named = Categories::new().with(1, ["clay", "sand"]);
/// assert_eq!(named.levels(1).unwrap()[1], "sand");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Categories(BTreeMap<usize, Vec<String>>);

impl Categories {
    /// No categorical columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Marks `column` as categorical, with its levels' names in the order of their codes.
    pub fn with(mut self, column: usize, levels: impl IntoIterator<Item: Into<String>>) -> Self {
        self.0
            .insert(column, levels.into_iter().map(Into::into).collect());
        self
    }

    /// Whether no column is categorical.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `column` is categorical.
    pub fn contains(&self, column: usize) -> bool {
        self.0.contains_key(&column)
    }

    /// The categorical columns, in rising order.
    pub fn columns(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.keys().copied()
    }

    /// The level names of a categorical column; empty if it was given none.
    pub fn levels(&self, column: usize) -> Option<&[String]> {
        self.0.get(&column).map(Vec::as_slice)
    }

    /// Refuses a column that `rows` lack, and names the first cell that is neither a code nor NaN.
    pub(crate) fn check_codes(&self, rows: &Rows<'_>) -> Result<()> {
        let is_code = |value: f64| value.is_nan() || f64::from(value as u32) == value;
        self.columns().try_for_each(|column| {
            let width = rows.ncols();
            check_parameter(
                column < width,
                "categorical",
                column,
                format_args!("a column under {width}"),
            )?;
            let mut cells = Array2::zeros((rows.nrows(), 1));
            rows.copy_to(0, column, cells.view_mut());
            let expected =
                "a level code, which is a whole number from 0, as the column is categorical";
            let wrong = cells
                .into_iter()
                .enumerate()
                .find(|&(_, value)| !is_code(value));
            wrong.map_or(Ok(()), |(row, value)| {
                Err(Error::InvalidValue {
                    row,
                    column,
                    value,
                    expected,
                })
            })
        })
    }
}

impl FromIterator<usize> for Categories {
    fn from_iter<I: IntoIterator<Item = usize>>(columns: I) -> Self {
        Self(
            columns
                .into_iter()
                .map(|column| (column, Vec::new()))
                .collect(),
        )
    }
}

impl<const N: usize> From<[usize; N]> for Categories {
    fn from(columns: [usize; N]) -> Self {
        columns.into_iter().collect()
    }
}

impl From<&Categories> for Categories {
    fn from(categories: &Categories) -> Self {
        categories.clone()
    }
}
