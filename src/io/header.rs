//! Finding where a table starts, and what its columns are called.

use std::collections::HashSet;

use super::TableReader;
use super::cell::number;
use super::delimited::commonest;
use super::source::{Row, Source, fault, quoted};
use crate::Result;

/// Enough rows for the data to outnumber any title.
const SAMPLE_ROWS: usize = 200;

/// The shape of a table's rows.
pub(super) struct Head {
    /// The header, if there is one.
    pub(super) header: Option<Row>,
    /// The cells at the start of each row that are an index, not a column.
    pub(super) offset: usize,
    /// One for each column: empty if the header has a gap there, or there is no header.
    pub(super) names: Vec<String>,
    /// Whether rows end with a separator.
    pub(super) has_trailing_separator: bool,
    is_sheet: bool,
}

impl Head {
    /// Reads the start of a table. Also returns the data rows that it took from `source`.
    pub(super) fn read(source: &mut dyn Source, options: &TableReader) -> Result<(Self, Vec<Row>)> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while rows.len() < SAMPLE_ROWS && source.next_filled(&mut row)? {
            if row.line > options.skipped_lines {
                rows.push(row.clone());
            }
        }
        if rows.is_empty() {
            return Err(fault(None, None, "the file holds no table"));
        }
        let is_sheet = source.delimiter().is_none();
        let header = match find_header(&rows, is_sheet, options)? {
            Some(header) => rows.drain(..=header).next_back(),
            None => None,
        };
        let length = commonest(rows.iter().map(|row| row.cells.len())).0;
        let widest = rows.iter().map(Row::extent).max().unwrap_or(0);
        let (offset, names) = match &header {
            Some(header) => {
                let names = names_in(header)?;
                let unnamed = names.iter().take_while(|name| is_index(name)).count();
                let has_row_names = !is_sheet && unnamed == 0 && lacks_row_names(header, &rows);
                (
                    unnamed + usize::from(has_row_names),
                    names[unnamed..].into(),
                )
            }
            None if is_sheet => (0, vec![String::new(); widest]),
            None => (0, vec![String::new(); length.min(widest)]),
        };
        let head = Self {
            has_trailing_separator: length > offset + names.len(),
            header,
            offset,
            names,
            is_sheet,
        };
        Ok((head, rows))
    }

    pub(super) fn line(&self) -> Option<u64> {
        self.header.as_ref().map(|header| header.line)
    }

    /// Refuses a ragged row, and the header come again.
    pub(super) fn check(&self, row: &Row) -> Result<()> {
        let (width, length) = (self.offset + self.names.len(), row.cells.len());
        let found = if length > width {
            row.extent().max(width)
        } else if self.is_sheet {
            width
        } else {
            length - usize::from(self.has_trailing_separator && row.extent() < length)
        };
        if found != width {
            let cause = format!("this row has {found} cells, but the table has {width} columns");
            return Err(fault(row.line, None, cause));
        }
        let is_like = |header: &Row| {
            let same = header.trimmed().zip(row.trimmed()).all(|(a, b)| a == b);
            same && header
                .trimmed()
                .any(|name| number(name).is_none() && !name.is_empty())
        };
        if self.names.len() > 1 && self.header.as_ref().is_some_and(is_like) {
            return Err(fault(row.line, None, "the header is repeated here"));
        }
        Ok(())
    }
}

fn names_in(header: &Row) -> Result<Vec<String>> {
    let name = |cell: &[u8]| match str::from_utf8(cell) {
        Ok(name) => Ok(name.to_owned()),
        Err(_) => {
            let cause = format!("{} is not UTF-8: save the file as UTF-8", quoted(cell));
            Err(fault(header.line, None, cause))
        }
    };
    header.trimmed().take(header.extent()).map(name).collect()
}

/// Whether this is the name of an index as R or pandas write it, or write it again after reading.
fn is_index(name: &str) -> bool {
    name.is_empty() || name == "...1" || name.starts_with("Unnamed: 0")
}

/// R's `write.table` puts no cell in the header above the row names, which are all different.
fn lacks_row_names(header: &Row, rows: &[Row]) -> bool {
    let mut seen = HashSet::new();
    let is_name = |cell: &[u8]| number(cell).is_none_or(|(_, mark)| mark.is_none());
    let width = header.extent() + 1;
    rows.iter().any(|row| row.extent() == width)
        && rows
            .iter()
            .all(|row| row.cells.len() == width && is_name(row.cell(0)) && seen.insert(row.cell(0)))
}

/// The position of the header. The rows above it are titles and notes.
fn find_header(rows: &[Row], is_sheet: bool, options: &TableReader) -> Result<Option<usize>> {
    if options.has_header == Some(false) {
        return Ok(None);
    }
    let filled = |row: &Row| row.trimmed().filter(|cell| !cell.is_empty()).count();
    let usual_filled = commonest(rows.iter().map(filled)).0;
    let usual_length = commonest(rows.iter().map(|row| row.cells.len())).0;
    let could_be_note = |row: &&Row| {
        let first = row.trimmed().find(|cell| !cell.is_empty());
        let is_odd = !is_sheet && row.cells.len() != usual_length;
        first.and_then(number).is_none() && (is_odd || 2 * filled(row) <= usual_filled)
    };
    let notes = rows.iter().take_while(could_be_note).count();
    // A header can pass for a note, so the last of those gets its turn too.
    let candidates = [notes, notes.saturating_sub(1), 0];
    let mut doubt = None;
    let is_wide = |&at: &usize| {
        rows.get(at)
            .is_some_and(|row| 2 * row.extent() > usual_filled)
    };
    for position in candidates.into_iter().filter(is_wide) {
        match is_header(&rows[position], &rows[position + 1..], options) {
            Some(true) => return Ok(Some(position)),
            Some(false) => {}
            None => doubt = doubt.or(Some(position)),
        }
    }
    match (options.has_header, doubt) {
        (Some(_), doubt) => Ok(Some(doubt.unwrap_or(0))),
        (None, None) => Ok(None),
        (None, Some(position)) => {
            let cause = "this row may be a header, or data with a stray word: \
                         mend it, or set `has_header`";
            Err(fault(rows[position].line, None, cause))
        }
    }
}

/// Whether `row` names the columns of the rows `below`, if that can be told.
fn is_header(row: &Row, below: &[Row], options: &TableReader) -> Option<bool> {
    let is_word = |cell: &[u8]| !options.missing.contains(cell) && number(cell).is_none();
    let words: Vec<_> = row.trimmed().enumerate().filter(|c| is_word(c.1)).collect();
    let wanted: HashSet<_> = options.names_in_use().map(str::to_lowercase).collect();
    let is_wanted = |cell| wanted.contains(&String::from_utf8_lossy(cell).to_lowercase());
    let recurs = |&&(position, word): &&(usize, &[u8])| {
        let mut others = below.iter().filter(|other| other.cells != row.cells);
        others.any(|other| other.cell(position) == word)
    };
    let tops_numbers = words.iter().any(|&(position, _)| {
        let cells = || below.iter().map(|other| other.cell(position));
        cells().filter_map(number).count() > cells().filter(|cell| is_word(cell)).count()
    });
    if !tops_numbers && 2 * words.iter().filter(recurs).count() > words.len() {
        return Some(false);
    }
    let numbers: Vec<_> = row.trimmed().filter(|&c| number(c).is_some()).collect();
    if words.iter().any(|&(_, word)| is_wanted(word)) {
        return Some(true);
    }
    if numbers.is_empty() {
        let is_marker = |cell: &[u8]| !cell.is_empty() && options.missing.contains(cell);
        return Some(tops_numbers || !(words.is_empty() || row.trimmed().any(is_marker)));
    }
    // pandas numbers the columns of a frame that has no names.
    let counts_up = (numbers.iter().zip(0..)).all(|(cell, n)| *cell == n.to_string().as_bytes());
    if counts_up && numbers.len() > 1 && (tops_numbers || row.cell(0).is_empty()) {
        return Some(true);
    }
    // As in `400,410,label`: a word that occurs nowhere among the few that fill its column.
    let tops_levels = words.iter().any(|word| {
        let levels: HashSet<_> = below.iter().map(|other| other.cell(word.0)).collect();
        !recurs(&word) && 4 * levels.len() <= below.len()
    });
    let is_doubtful = tops_numbers || tops_levels || (counts_up && numbers.len() > 2);
    (!is_doubtful).then_some(false)
}
