//! Folding indicator columns into categorical ones.

use linfa::DatasetBase;
use linfa::dataset::Records;

use super::columns::names_of;
use super::mapped::{Mapped, RowMap};
use crate::data::{Block, Categories, Column, Features, Missing, TrainingSet};
use crate::error::check_parameter;
use crate::{Error, Result};

/// The groups of columns to fold. See [`IndicatorFolding`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndicatorFoldingParams(Vec<(String, Vec<Column>)>);

/// Replaces each group of 0/1 columns with one categorical column, the reverse of one-hot encoding.
///
/// The other columns come first, in their order, and then one for each group, which holds the
/// position within the group of the column that is set. A row with none or several set is an error
/// that names it. A row whose whole group is missing gets a missing value.
///
/// ```
/// use linfa::prelude::*;
/// use linfa_classify::prelude::*;
/// use ndarray::array;
///
/// let plots = DatasetBase::from(array![[0.0, 1.0, 350.0], [1.0, 0.0, 420.0]])
///     .with_feature_names(vec!["clay", "sand", "elevation"]);
/// let folding = IndicatorFolding::params().fold("soil", 0..2).fit(&plots)?;
/// assert_eq!(folding.categories(), Categories::new().with(1, ["clay", "sand"]));
/// assert_eq!(folding.transform(plots)?.records, array![[350.0, 1.0], [420.0, 0.0]]);
/// # Ok::<(), linfa_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct IndicatorFolding(Mapped<Layout>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Layout {
    kept: Vec<usize>,
    groups: Vec<Group>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Group {
    name: String,
    columns: Vec<usize>,
}

impl IndicatorFolding {
    /// No groups yet: add each with [`fold`](IndicatorFoldingParams::fold).
    pub fn params() -> IndicatorFoldingParams {
        IndicatorFoldingParams::default()
    }

    /// The new categorical columns, whose levels have the names of the indicator columns.
    pub fn categories(&self) -> Categories {
        let Layout { kept, groups } = &self.0.map;
        (kept.len()..)
            .zip(groups)
            .fold(Categories::new(), |all, (column, group)| {
                all.with(column, names_of(&group.columns, self.features()))
            })
    }
}

impl IndicatorFoldingParams {
    /// Folds `columns` into one that is called `name`.
    pub fn fold(
        mut self,
        name: impl Into<String>,
        columns: impl IntoIterator<Item: Into<Column>>,
    ) -> Self {
        self.0
            .push((name.into(), columns.into_iter().map(Into::into).collect()));
        self
    }

    /// The [`categories`](IndicatorFolding::categories) that folding `dataset` would give, for
    /// setting up the model that follows in a pipeline.
    pub fn categories<R: Records, T>(&self, dataset: &DatasetBase<R, T>) -> Result<Categories> {
        Ok(self.lay_out(&Features::of(dataset)?)?.categories())
    }

    fn learn(&self, data: &TrainingSet<'_>) -> Result<IndicatorFolding> {
        self.lay_out(data.features())
    }

    fn lay_out(&self, features: &Features) -> Result<IndicatorFolding> {
        let mut folded = vec![false; features.count()];
        let mut groups = Vec::new();
        for (name, listed) in &self.0 {
            check_parameter(
                !listed.is_empty(),
                "fold",
                format!("no columns for {name}"),
                "some",
            )?;
            let columns = listed.iter().map(|column| column.position(features));
            let columns: Vec<usize> = columns.collect::<Result<_>>()?;
            for &column in &columns {
                if std::mem::replace(&mut folded[column], true) {
                    return Err(Error::InvalidColumn {
                        column: features.name(column).into_owned(),
                        problem: "is listed twice among the indicators".to_owned(),
                    });
                }
            }
            groups.push(Group {
                name: name.clone(),
                columns,
            });
        }
        let kept = (0..features.count())
            .filter(|&column| !folded[column])
            .collect();
        Mapped::new(features, Layout { kept, groups }).map(IndicatorFolding)
    }
}

unsupervised_step!(IndicatorFoldingParams => IndicatorFolding);
mapped_step!(IndicatorFolding);

impl Group {
    fn level(&self, row: usize, cells: &[f64]) -> Result<f64> {
        let (mut set, mut level) = (0, 0);
        for (position, &column) in self.columns.iter().enumerate() {
            let value = cells[column];
            if value == 1.0 {
                (set, level) = (set + 1, position);
            } else if value != 0.0 {
                if self.columns.iter().all(|&column| cells[column].is_nan()) {
                    return Ok(f64::NAN);
                }
                let expected = "an indicator, 0 or 1";
                return Err(Error::InvalidValue {
                    row,
                    column,
                    value,
                    expected,
                });
            }
        }
        if set != 1 {
            let problem = format!("has {set} indicators of {} set, expected 1", self.name);
            return Err(Error::InvalidRow { row, problem });
        }
        Ok(level as f64)
    }
}

impl RowMap for Layout {
    const MISSING: Missing = Missing::Allowed;

    fn width(&self) -> usize {
        self.kept.len() + self.groups.len()
    }

    fn names(&self, input: &Features) -> Vec<String> {
        let groups = self.groups.iter().map(|group| group.name.clone());
        names_of(&self.kept, input)
            .into_iter()
            .chain(groups)
            .collect()
    }

    fn apply(&self, block: &Block<'_>, out: &mut [f64]) -> Result<()> {
        let rows = block.rows().zip(out.chunks_exact_mut(self.width()));
        for (row, (cells, out)) in rows.enumerate() {
            let (kept, levels) = out.split_at_mut(self.kept.len());
            for (out, &column) in kept.iter_mut().zip(&self.kept) {
                *out = cells[column];
            }
            for (out, group) in levels.iter_mut().zip(&self.groups) {
                *out = group.level(row, cells)?;
            }
        }
        Ok(())
    }

    fn is_sound(&self, n_features: usize) -> bool {
        let folded = self.groups.iter().flat_map(|group| &group.columns);
        let mut columns: Vec<usize> = self.kept.iter().chain(folded).copied().collect();
        columns.sort_unstable();
        columns.into_iter().eq(0..n_features)
    }
}
