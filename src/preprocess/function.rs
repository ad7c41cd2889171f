//! A user's function as a step.

use std::fmt;
use std::sync::Arc;

use super::mapped::{Mapped, RowMap};
use crate::data::{Block, Column, Features, Missing, TrainingSet};
use crate::{Error, Result};

/// A step that computes new cells from each row, by a function of yours.
///
/// The function sees one row at a time, so it cannot leak between rows. It may be given, and may
/// give, NaN for a missing value. A function cannot be saved, and so neither can its pipeline.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
///
/// let iris = linfa_datasets::iris();
/// let area = RowFunction::append("petal area", |row| row[2] * row[3]).fit(&iris)?;
/// assert_eq!(area.transform(iris)?.records[[0, 4]], 1.4 * 0.2);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RowFunction {
    place: Place,
    formula: Formula,
}

#[derive(Clone, Debug)]
enum Place {
    After(String),
    Over(Column),
    Instead(Vec<String>),
}

type Fill = dyn Fn(&[f64], &mut [f64]) + Send + Sync;

#[derive(Clone)]
struct Formula(Arc<Fill>);

impl fmt::Debug for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("<function>")
    }
}

impl RowFunction {
    /// Adds a last column called `name`.
    pub fn append(
        name: impl Into<String>,
        value: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self::at(Place::After(name.into()), move |row, out| {
            out[0] = value(row)
        })
    }

    /// Gives one column new values.
    pub fn replace(
        column: impl Into<Column>,
        value: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self::at(Place::Over(column.into()), move |row, out| {
            out[0] = value(row)
        })
    }

    /// Replaces the whole row: `fill(row, new_row)` writes one cell for each of `names`.
    pub fn new(
        names: impl IntoIterator<Item: Into<String>>,
        fill: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self::at(
            Place::Instead(names.into_iter().map(Into::into).collect()),
            fill,
        )
    }

    fn at(place: Place, fill: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static) -> Self {
        Self {
            place,
            formula: Formula(Arc::new(fill)),
        }
    }

    fn learn(&self, data: &TrainingSet<'_>) -> Result<FittedFunction> {
        let (features, count) = (data.features(), data.features().count());
        let (copied, start, new_names) = match &self.place {
            Place::After(name) => (count, count, vec![name.clone()]),
            Place::Over(column) => (count, column.position(features)?, Vec::new()),
            Place::Instead(names) if names.is_empty() => {
                return Err(Error::parameter("names", "none", "1 or more"));
            }
            Place::Instead(names) => (0, 0, names.clone()),
        };
        let formula = self.formula.clone();
        Mapped::new(
            features,
            Call {
                copied,
                start,
                new_names,
                formula,
            },
        )
        .map(FittedFunction)
    }
}

/// A [`RowFunction`] that knows its columns.
#[derive(Clone, Debug)]
pub struct FittedFunction(Mapped<Call>);

#[derive(Clone, Debug)]
struct Call {
    /// How many cells are copied before the formula runs: all or none.
    copied: usize,
    /// The first cell that the formula writes.
    start: usize,
    new_names: Vec<String>,
    formula: Formula,
}

unsupervised_step!(RowFunction => FittedFunction);
mapped_step!(FittedFunction);

impl RowMap for Call {
    const MISSING: Missing = Missing::Allowed;

    fn width(&self) -> usize {
        self.copied + self.new_names.len()
    }

    fn names(&self, input: &Features) -> Vec<String> {
        let copied = (0..self.copied).map(|column| input.name(column).into_owned());
        copied.chain(self.new_names.iter().cloned()).collect()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        for (row, out) in block.rows().zip(out.chunks_exact_mut(self.width())) {
            out[..self.copied].copy_from_slice(&row[..self.copied]);
            (self.formula.0)(row, &mut out[self.start..]);
        }
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        self.copied <= n_features && self.start < self.width()
    }
}
