//! Which column of a file plays which part.

use std::collections::HashSet;

use super::Column;
use super::column::Directory;
use super::field::Field;
use super::header::Head;
use super::source::fault;
use super::{Layout, TableReader};
use crate::Result;

pub(super) struct Plan {
    pub(super) features: Vec<Field>,
    pub(super) target: Option<Field>,
    pub(super) weights: Option<Field>,
    /// The name and cell of each text column.
    pub(super) text: Vec<(String, usize)>,
    /// Cells under a gap in the header, which must be empty.
    pub(super) unnamed: Vec<usize>,
    /// The names given to the columns of a file with no header.
    pub(super) positions: Option<Vec<String>>,
}

impl Plan {
    pub(super) fn new(head: &Head, options: &TableReader) -> Result<Self> {
        let positions = match head.header {
            Some(_) => None,
            None => Some(names_by_position(head.names.len(), options)?),
        };
        let names = positions.as_ref().unwrap_or(&head.names);
        let directory = Directory::new(names, head.line())?;
        let declared = options.categorical.iter();
        let declared = declared.map(|column| directory.require(column, "categorical"));
        let mut planner = Planner {
            declared: declared.collect::<Result<_>>()?,
            directory,
            names,
            offset: head.offset,
            is_taken: vec![false; names.len()],
        };
        let mut plan = match &options.layout {
            Some(layout) => planner.follow(layout, options)?,
            None => planner.choose(options)?,
        };
        if plan.features.is_empty() {
            let cause = "no column is left to be a feature: is the `delimiter` an unusual one?";
            return Err(fault(head.line(), None, cause));
        }
        plan.positions = positions;
        Ok(plan)
    }
}

fn names_by_position(width: usize, options: &TableReader) -> Result<Vec<String>> {
    let mut names = match (&options.names, &options.layout) {
        (Some(names), _) => names.clone(),
        (None, None) => (1..=width).map(|number| format!("V{number}")).collect(),
        (None, Some(layout)) => layout.positions.clone().ok_or_else(|| {
            let cause = "the file has no header to match with the first file's: \
                         add one, or give `names`";
            fault(None, None, cause)
        })?,
    };
    if let Some(layout) = &options.layout
        && names.len() == width + 1
    {
        names.retain(|name| Some(name) != layout.target.as_ref());
    }
    if names.len() != width {
        let expected = names.len();
        let cause = format!("the file has no header and {width} columns, expected {expected}");
        return Err(fault(None, None, cause));
    }
    Ok(names)
}

struct Planner<'a> {
    directory: Directory<'a>,
    names: &'a [String],
    offset: usize,
    declared: HashSet<usize>,
    is_taken: Vec<bool>,
}

impl Planner<'_> {
    /// Gives a column its one part, so that a target can never be a feature too.
    fn take(&mut self, column: &Column, part: &str) -> Result<Field> {
        let position = self.directory.require(column, part)?;
        let name = column.name().unwrap_or(&self.names[position]);
        if std::mem::replace(&mut self.is_taken[position], true) {
            let cause = format!("it is chosen twice, the second time as a {part} column");
            return Err(fault(None, Some(name), cause));
        }
        let is_declared = self.declared.contains(&position);
        Ok(Field::new(name, self.offset + position, is_declared))
    }

    fn take_if_present(&mut self, name: Option<&String>, part: &str) -> Result<Option<Field>> {
        let column = name.map(Column::from);
        let column = column.filter(|column| self.directory.find(column).is_some());
        column.map(|column| self.take(&column, part)).transpose()
    }

    /// A text column may be a feature or the target as well, but only if it is chosen as one.
    fn text(&self, column: &Column) -> Result<(String, usize)> {
        let position = self.directory.require(column, "text")?;
        let name = column.name().unwrap_or(&self.names[position]);
        Ok((name.to_owned(), self.offset + position))
    }

    fn choose(&mut self, options: &TableReader) -> Result<Plan> {
        let target = options.target.as_ref().map(|c| self.take(c, "target"));
        let weights = options.weights.as_ref().map(|c| self.take(c, "weight"));
        let (target, weights) = (target.transpose()?, weights.transpose()?);
        let text = options.text.iter().map(|column| self.text(column));
        let text: Vec<_> = text.collect::<Result<_>>()?;
        let mut left_out = HashSet::new();
        for column in &options.ignored {
            left_out.insert(self.directory.require(column, "ignored")?);
        }
        let mut unnamed = Vec::new();
        let mut columns = options.features.clone().unwrap_or_else(|| {
            left_out.extend(text.iter().map(|(_, cell)| cell - self.offset));
            let free =
                (0..self.names.len()).filter(|p| !self.is_taken[*p] && !left_out.contains(p));
            let (gaps, named): (Vec<_>, _) = free.partition(|&p| self.names[p].is_empty());
            unnamed.extend(gaps.iter().map(|position| self.offset + position));
            named.into_iter().map(Column::Position).collect()
        });
        columns
            .retain(|column| (self.directory.find(column)).is_none_or(|p| !left_out.contains(&p)));
        let features = columns.iter().map(|column| self.take(column, "feature"));
        Ok(Plan {
            features: features.collect::<Result<_>>()?,
            target,
            weights: weights.map(|field| field.inherit(None)),
            text,
            unnamed,
            positions: None,
        })
    }

    fn follow(&mut self, layout: &Layout, options: &TableReader) -> Result<Plan> {
        let mut features = Vec::new();
        for (index, name) in layout.features.iter().enumerate() {
            let field = self.take(&name.into(), "feature")?;
            features.push(field.inherit(layout.categories.levels(index)));
        }
        let target = match &options.target {
            Some(column) => Some(self.take(column, "target")?),
            None => self.take_if_present(layout.target.as_ref(), "target")?,
        };
        let target = target.map(|field| match layout.target {
            Some(_) => field.inherit((!layout.target_is_numeric).then_some(&layout.classes)),
            None => field,
        });
        let weights = match &options.weights {
            Some(column) => Some(self.take(column, "weight")?),
            None => self.take_if_present(layout.weights.as_ref(), "weight")?,
        };
        let inherited = layout.text.iter().map(|name| self.text(&name.into()));
        let asked = options.text.iter().map(|column| self.text(column));
        Ok(Plan {
            features,
            target,
            weights: weights.map(|field| field.inherit(None)),
            text: (inherited.filter(Result::is_ok).chain(asked)).collect::<Result<_>>()?,
            unnamed: Vec::new(),
            positions: None,
        })
    }
}
