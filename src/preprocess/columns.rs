//! Choosing columns by position or by name.

use super::mapped::{Mapped, RowMap};
use crate::data::{Block, Column, Features, Missing, TrainingSet};
use crate::{Error, Result};

/// Which columns to keep or drop. See [`ColumnSelection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSelectionParams {
    listed: Vec<Column>,
    keep: bool,
}

/// Keeps some of the columns.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let petals = ColumnSelection::keep(["petal width", "petal length"]).fit(&iris)?;
/// assert_eq!(petals.selected(), [3, 2]);
/// assert_eq!(petals.transform(iris)?.feature_names()[0], "petal width");
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ColumnSelection(Mapped<Selected<()>>);

impl ColumnSelection {
    /// Keeps these columns, in this order.
    pub fn keep(columns: impl IntoIterator<Item: Into<Column>>) -> ColumnSelectionParams {
        let listed = columns.into_iter().map(Into::into).collect();
        ColumnSelectionParams { listed, keep: true }
    }

    /// Keeps all but these columns.
    pub fn drop(columns: impl IntoIterator<Item: Into<Column>>) -> ColumnSelectionParams {
        ColumnSelectionParams {
            keep: false,
            ..Self::keep(columns)
        }
    }

    /// The positions of the columns that are kept.
    pub fn selected(&self) -> &[usize] {
        &self.0.map.columns
    }
}

impl ColumnSelectionParams {
    fn learn(&self, data: &TrainingSet<'_>) -> Result<ColumnSelection> {
        let features = data.features();
        let listed = self.listed.iter().map(|column| column.position(features));
        let mut columns: Vec<usize> = listed.collect::<Result<_>>()?;
        if !self.keep {
            columns = (0..features.count())
                .filter(|at| !columns.contains(at))
                .collect();
        }
        if columns.is_empty() {
            return Err(Error::Empty {
                what: "columns left to keep",
            });
        }
        Mapped::new(
            features,
            Selected {
                columns,
                evidence: (),
            },
        )
        .map(ColumnSelection)
    }
}

unsupervised_step!(ColumnSelectionParams => ColumnSelection);
mapped_step!(ColumnSelection);

/// Columns to keep, with the figures that they were chosen by.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Selected<E> {
    pub(super) columns: Vec<usize>,
    pub(super) evidence: E,
}

impl<E: Send + Sync> RowMap for Selected<E> {
    const MISSING: Missing = Missing::Allowed;

    fn width(&self) -> usize {
        self.columns.len()
    }

    fn names(&self, input: &Features) -> Vec<String> {
        names_of(&self.columns, input)
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        for (row, out) in block.rows().zip(out.chunks_exact_mut(self.width())) {
            for (out, &column) in out.iter_mut().zip(&self.columns) {
                *out = row[column];
            }
        }
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        self.columns
            .iter()
            .max()
            .is_some_and(|&last| last < n_features)
    }
}

pub(super) fn names_of(columns: &[usize], features: &Features) -> Vec<String> {
    columns
        .iter()
        .map(|&column| features.name(column).into_owned())
        .collect()
}

/// Refuses to take more `wanted` things than there are columns.
pub(super) fn check_enough(name: &'static str, wanted: usize, features: &Features) -> Result<()> {
    let most = format_args!("at most {}, the number of columns", features.count());
    crate::error::check_parameter(wanted <= features.count(), name, wanted, most)
}
