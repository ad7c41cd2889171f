//! Gathering rows into a table.

use std::collections::HashMap;

use linfa::Float;
use ndarray::Array2;

use super::bulk::{Bulk, Piece, translate};
use super::cell::Numbers;
use super::field::{Field, sorted_levels};
use super::header::Head;
use super::limits::check_limit;

use super::plan::Plan;
use super::source::{Row, Source, fault, quoted};
use super::spelling::Spellings;
use super::table::TargetColumn;
use super::{Layout, Table, TableReader};
use crate::Result;
use crate::data::{Categories, from_f64, to_f64};
use crate::parallel::Threads;

pub(super) fn collect<F: Float>(
    source: &mut dyn Source,
    options: &TableReader,
) -> Result<Table<F>> {
    let (head, first_rows) = Head::read(source, options)?;
    let mut collector = Collector::new(head, source.delimiter(), options)?;
    let mut cells: Vec<F> = Vec::new();
    for row in &first_rows {
        collector.add(row, &mut cells)?;
    }
    if !collector.add_in_bulk(source, &mut cells)? {
        let mut row = Row::default();
        while source.next_filled(&mut row)? {
            collector.add(&row, &mut cells)?;
        }
    }
    cells.shrink_to_fit();
    collector.finish(cells)
}

struct Collector<'a> {
    options: &'a TableReader,
    head: Head,
    plan: Plan,
    numbers: Numbers<'a>,
    /// The features of the current row.
    values: Vec<f64>,
    lines: Vec<u64>,
    targets: Vec<f64>,
    spellings: Spellings,
    weights: Vec<f32>,
    text: Vec<Vec<String>>,
    first_total: Option<u64>,
    first_unlabelled: Option<u64>,
}

impl<'a> Collector<'a> {
    fn new(head: Head, delimiter: Option<u8>, options: &'a TableReader) -> Result<Self> {
        let plan = Plan::new(&head, options)?;
        Ok(Self {
            options,
            head,
            numbers: Numbers::new(&options.missing, options.decimal, delimiter),
            values: vec![0.0; plan.features.len()],
            lines: Vec::new(),
            targets: Vec::new(),
            spellings: Spellings::default(),
            weights: Vec::new(),
            text: vec![Vec::new(); plan.text.len()],
            first_total: None,
            first_unlabelled: None,
            plan,
        })
    }

    fn add<F: Float>(&mut self, row: &Row, cells: &mut Vec<F>) -> Result<()> {
        let values = self.read::<F>(row)?;
        cells.extend(values.iter().map(|&value| from_f64::<F>(value)));
        Ok(())
    }

    /// Adds all the remaining rows if they are regular. Else it changes nothing, and returns false.
    fn add_in_bulk<F: Float>(&mut self, source: &dyn Source, cells: &mut Vec<F>) -> Result<bool> {
        let read = || {
            let (text, line) = source.rest().filter(|_| self.first_unlabelled.is_none())?;
            let marks = (self.numbers.plain_mark()?, source.delimiter()?);
            let bulk = Bulk::new(&self.plan, &self.head, self.numbers.missing, marks)?;
            Some((
                line,
                bulk.read(text, self.lines.len(), self.options.limits.cells)?,
            ))
        };
        let Some((mut line, (mut all, pieces))) = read() else {
            return Ok(false);
        };
        let (width, cost) = (self.values.len(), all.len());
        let (head, mut rest) = all.split_at_mut(cells.len());
        head.copy_from_slice(cells);
        let mut jobs = Vec::new();
        for piece in pieces {
            let rows = piece.rows;
            let own = rest
                .split_off_mut(..rows * width)
                .expect("each row has its cells");
            jobs.push((own, self.add_piece(piece, line)?));
            line += rows as u64;
        }
        let has_levels = |&column: &usize| self.plan.features[column].is_numeric() == Some(false);
        let columns: Vec<_> = (0..width).filter(has_levels).collect();
        Threads::for_nanoseconds(cost).map(jobs, |(rows, codes)| {
            translate(rows, width, &columns, &codes)
        });
        *cells = all;
        Ok(true)
    }

    /// Keeps all but the features of a piece that starts at `line`, and gives what its words mean.
    fn add_piece(&mut self, mut piece: Piece<'_>, line: u64) -> Result<Vec<f64>> {
        let (limit, mut meanings) = (self.options.limits.levels, Vec::new());
        for word in piece.words {
            let field = match word.feature {
                Some(feature) => &mut self.plan.features[feature],
                None => self.plan.target.as_mut().expect("a word has a column"),
            };
            let line = line + word.row as u64;
            let meaning = field.read(word.cell, line, &mut self.numbers, limit)?;
            field.count_repeats(word.uses - 1);
            if field.is_numeric() == Some(true) {
                self.spellings.note(meaning, word.cell, line);
            }
            meanings.push(meaning);
        }
        translate(&mut piece.targets, 1, &[0], &meanings);
        self.targets.append(&mut piece.targets);
        self.weights.append(&mut piece.weights);
        self.lines.extend((line..).take(piece.rows));
        for (column, more) in self.text.iter_mut().zip(piece.text) {
            column.extend(more);
        }
        Ok(meanings)
    }

    /// Keeps the row's target, weight and text, and returns its features.
    fn read<F: Float>(&mut self, row: &Row) -> Result<&[f64]> {
        let (line, limits) = (row.line, &self.options.limits);
        self.head.check(row)?;
        self.lines.push(line);
        let cells = self.lines.len() as u64 * (self.values.len() + self.text.len()) as u64;
        check_limit(cells, limits.cells, "cells")?;
        if is_total(row) {
            self.first_total.get_or_insert(line);
        }
        let mut read = |field: &mut Field| {
            let cell = row.cells.get(field.position).unwrap_or_default();
            field.read(cell, line, &mut self.numbers, limits.levels)
        };
        let refuse = |field: &Field, problem: &str| {
            let cause = format!("{} {problem}", quoted(row.cell(field.position)));
            Err(fault(line, Some(&field.name), cause))
        };
        for (field, value) in self.plan.features.iter_mut().zip(&mut self.values) {
            *value = read(field)?;
            if from_f64::<F>(*value).is_infinite() {
                return refuse(field, "is too large for f32: read the table as f64");
            }
        }
        if let Some(field) = &mut self.plan.target {
            let target = read(field)?;
            if target.is_nan() {
                self.first_unlabelled.get_or_insert(line);
            } else {
                self.targets.push(target);
                if field.is_numeric() == Some(true) {
                    self.spellings.note(target, row.cell(field.position), line);
                }
            }
            // Rows that are to be predicted often come with a target column that is all blank.
            let is_required = self.options.target.is_some() || !self.targets.is_empty();
            if let Some(line) = self.first_unlabelled.filter(|_| is_required) {
                let cause = "the value is missing, but every row needs a target";
                return Err(fault(line, Some(&field.name), cause));
            }
        }
        if let Some(field) = &mut self.plan.weights {
            let weight = read(field)? as f32;
            if !(weight.is_finite() && weight >= 0.0) {
                return refuse(field, "is no weight: expected a finite number of 0 or more");
            }
            self.weights.push(weight);
        }
        self.read_text(row)?;
        Ok(&self.values)
    }

    fn read_text(&mut self, row: &Row) -> Result<()> {
        for ((name, position), column) in self.plan.text.iter().zip(&mut self.text) {
            let cell = row.cell(*position);
            if !self.options.lossy_text && str::from_utf8(cell).is_err() {
                let advice = "save the file as UTF-8, or set `lossy_text`";
                let cause = format!("{} is not UTF-8: {advice}", quoted(cell));
                return Err(fault(row.line, Some(name), cause));
            }
            column.push(String::from_utf8_lossy(cell).into_owned());
        }
        match (self.plan.unnamed.iter()).find(|&&position| !row.cell(position).is_empty()) {
            None => Ok(()),
            Some(&position) => {
                let cause = format!(
                    "{} is in a column with no name, at position {}: name it, or `ignore` it",
                    quoted(row.cell(position)),
                    position - self.head.offset
                );
                Err(fault(row.line, None, cause))
            }
        }
    }

    fn finish<F: Float>(self, cells: Vec<F>) -> Result<Table<F>> {
        let Self { options, plan, .. } = self;
        let Some(&last_line) = self.lines.last() else {
            let cause = "there are no rows below the header";
            return Err(fault(self.head.line(), None, cause));
        };
        if self.first_total == Some(last_line) {
            let cause = "the last row looks like totals, not data: remove it";
            return Err(fault(last_line, None, cause));
        }
        self.numbers.finish()?;
        let shape = (self.lines.len(), plan.features.len());
        let mut records = Array2::from_shape_vec(shape, cells).expect("rows are equally long");
        let features = plan.features.iter().map(|f| f.name.clone()).collect();
        let (mut categories, mut unseen) = (Categories::new(), Categories::new());
        for (index, field) in plan.features.into_iter().enumerate() {
            field.check_not_identifier()?;
            let Some(arrived) = field.into_levels() else {
                continue;
            };
            let layout = options.layout.as_ref();
            let levels = match layout.and_then(|layout| layout.categories.levels(index)) {
                Some(known) => known.to_vec(),
                None => sorted_levels(&arrived),
            };
            let codes = recoding(&arrived, &levels);
            for cell in records
                .column_mut(index)
                .into_iter()
                .filter(|c| !c.is_nan())
            {
                *cell = F::cast(codes[to_f64(*cell) as usize]);
            }
            if arrived.len() > levels.len() {
                unseen = unseen.with(index, sorted_levels(&arrived[levels.len()..]));
            }
            categories = categories.with(index, levels);
        }
        let target = plan.target.filter(|_| self.first_unlabelled.is_none());
        let target = target.map(|field| TargetColumn {
            name: field.name.clone(),
            values: self.targets,
            clash: self.spellings.clash,
            levels: field.into_levels(),
        });
        let names = plan.text.into_iter().map(|(name, _)| name);
        let text: Vec<_> = names.zip(self.text).collect();
        let layout = options.layout.clone().unwrap_or_else(|| Layout {
            features,
            categories,
            target: target.as_ref().map(|target| target.name.clone()),
            target_is_numeric: target.as_ref().is_some_and(|t| t.levels.is_none()),
            classes: (target.as_ref()).map_or(Vec::new(), |t| t.classes(options.limits.levels)),
            weights: plan.weights.map(|field| field.name),
            text: text.iter().map(|(name, _)| name.clone()).collect(),
            missing: options.missing.words().to_vec(),
            positions: plan.positions,
        });
        Ok(Table {
            path: Default::default(),
            layout,
            records,
            target,
            weights: self.weights,
            text,
            unseen,
            lines: self.lines,
        })
    }
}

/// The position of each of `names` among `levels`, or the number of levels if it is not there.
pub(super) fn recoding(names: &[String], levels: &[String]) -> Vec<usize> {
    let codes: HashMap<_, _> = levels.iter().zip(0..).collect();
    let code = |name| codes.get(name).copied().unwrap_or(levels.len());
    names.iter().map(code).collect()
}

fn is_total(row: &Row) -> bool {
    let first = row.trimmed().find(|cell| !cell.is_empty());
    let first = first.map(|cell| cell.strip_suffix(b":").unwrap_or(cell));
    let is = |word: &str| first.is_some_and(|cell| cell.eq_ignore_ascii_case(word.as_bytes()));
    is("total") || is("totals") || is("grand total")
}
