//! Which columns are categorical.

use std::collections::BTreeMap;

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
