//! Rows of delimited text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use memchr::memchr;

use super::TableReader;
use super::limits::check_limit;
use super::source::{Row, Source, fault};
use crate::Result;

/// The comma comes last, as it may be a decimal mark in a file that any of the others splits.
const DELIMITERS: [u8; 4] = *b"\t;|,";
const SAMPLE_BYTES: usize = 1 << 21;
const SAMPLE_ROWS: usize = 50;

pub(super) struct Delimited<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    delimiter: u8,
    column_limit: u64,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(text: &'a mut [u8], options: &TableReader) -> Result<Self> {
        if text.iter().take(8).any(|&byte| byte == 0) || text.starts_with(b"\xd0\xcf\x11\xe0") {
            let cause = "this is not UTF-8 text, gzip or xlsx: save it as one of those";
            return Err(fault(None, None, cause));
        }
        replace_lone_returns(text);
        let lines = text
            .split_inclusive(|&byte| byte == b'\n')
            .take(options.skipped_lines as usize);
        let (skipped, table) = text.split_at_mut(lines.map(<[u8]>::len).sum());
        // A quote in a skipped line must not open a cell.
        skipped
            .iter_mut()
            .filter(|byte| **byte == b'"')
            .for_each(|quote| *quote = b' ');
        let delimiter = options.delimiter.unwrap_or_else(|| find_delimiter(table));
        if let Err(quote) = align_quotes(text, delimiter) {
            let line = 1 + line_feeds(&text[..quote]);
            let cause = "a quote opens a cell here, but none closes it at the end of a cell";
            return Err(fault(line, None, cause));
        }
        Ok(Self {
            text,
            reader: parser(text, delimiter),
            delimiter,
            column_limit: options.limits.columns,
        })
    }

    /// Refuses an overlong line before the parser spends 8 bytes on each of its cells.
    fn check_next_line(&self, start: usize) -> Result<()> {
        let rest = &self.text[start..];
        let length = memchr(b'\n', rest).unwrap_or(rest.len());
        let line = &rest[..length];
        if length as u64 > self.column_limit && !line.contains(&b'"') {
            let delimiters = line.iter().filter(|&&byte| byte == self.delimiter);
            check_limit(delimiters.count() as u64, self.column_limit, "columns")?;
        }
        Ok(())
    }
}

impl Source for Delimited<'_> {
    fn advance(&mut self, row: &mut Row) -> Result<bool> {
        // The parser's position is before the line ends that it is about to skip.
        let position = self.reader.position();
        let rest = &self.text[position.byte() as usize..];
        let skipped = rest.iter().take_while(|b| b"\r\n".contains(b)).count();
        row.line = position.line() + line_feeds(&rest[..skipped]);
        self.check_next_line(position.byte() as usize + skipped)?;
        let more = self.reader.read_byte_record(&mut row.cells);
        check_limit(row.cells.len() as u64, self.column_limit, "columns")?;
        more.map_err(|error| fault(row.line, None, error.to_string()))
    }

    fn rest(&self) -> Option<(&[u8], u64)> {
        let position = self.reader.position();
        let rest = &self.text[position.byte() as usize..];
        let start = rest.iter().position(|byte| !b"\r\n".contains(byte))?;
        let end = rest.iter().rposition(|byte| !b"\r\n".contains(byte))?;
        Some((
            &rest[start..=end],
            position.line() + line_feeds(&rest[..start]),
        ))
    }

    fn delimiter(&self) -> Option<u8> {
        Some(self.delimiter)
    }
}

fn parser(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text)
}

/// The delimiter that cuts the most of the first rows into the same number of cells.
fn find_delimiter(text: &[u8]) -> u8 {
    let lines = text[..text.len().min(SAMPLE_BYTES)].split_inclusive(|&byte| byte == b'\n');
    let sample = &text[..lines.take(SAMPLE_ROWS).map(<[u8]>::len).sum()];
    let agreeing_rows = |delimiter: u8| {
        let mut sample = sample.to_vec();
        // The sample may end inside a quoted cell, and the full pass reports any real fault.
        let _ = align_quotes(&mut sample, delimiter);
        let cuts_a_quote = |cell: &[u8]| cell.iter().filter(|&&b| b == b'"').count() % 2 == 1;
        let widths = parser(&sample, delimiter).into_byte_records().flatten();
        let widths = widths.filter(|row| row.len() > 1);
        let (whole, cut): (Vec<_>, Vec<_>) = widths.partition(|row| !row.iter().any(cuts_a_quote));
        let count = |rows: Vec<csv::ByteRecord>| commonest(rows.iter().map(|row| row.len())).1;
        2 * count(whole) + count(cut)
    };
    let best = DELIMITERS.map(|delimiter| (agreeing_rows(delimiter), delimiter));
    match best.into_iter().min_by_key(|&(rows, _)| Reverse(rows)) {
        Some((1.., delimiter)) => delimiter,
        _ => b',',
    }
}

/// The commonest value, the largest of them in a tie, and how often it occurs.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    let most = counts.into_iter().max_by_key(|&(_, count)| count);
    most.unwrap_or_default()
}

/// Moves each opening quote ahead of any spaces before it, as the parser honours a quote only at
/// the very start of a cell. Fails with the position of a quote that is not properly closed, which
/// the parser would let swallow the rows after it.
fn align_quotes(text: &mut [u8], delimiter: u8) -> Result<(), usize> {
    let is_padding = |byte: &&u8| b" \t".contains(byte) && **byte != delimiter;
    let ends_cell = |byte: &u8| [delimiter, b'\r', b'\n'].contains(byte);
    let mut next = 0;
    while let Some(offset) = memchr(b'"', &text[next..]) {
        let quote = next + offset;
        let start = quote - text[..quote].iter().rev().take_while(is_padding).count();
        next = quote + 1;
        if !text[..start].last().is_none_or(ends_cell) {
            continue;
        }
        text.swap(start, quote);
        loop {
            next += memchr(b'"', &text[next..]).ok_or(quote)? + 1;
            if text.get(next) != Some(&b'"') {
                break;
            }
            next += 1;
        }
        let after = text[next..].iter().find(|byte| !is_padding(byte));
        if !after.is_none_or(ends_cell) && text[quote..next].contains(&b'\n') {
            return Err(quote);
        }
    }
    Ok(())
}

/// The parser counts lines by line feeds alone.
fn replace_lone_returns(text: &mut [u8]) {
    let mut next = 0;
    while let Some(offset) = memchr(b'\r', &text[next..]) {
        next += offset + 1;
        if text.get(next) != Some(&b'\n') {
            text[next - 1] = b'\n';
        }
    }
}

fn line_feeds(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u64
}
