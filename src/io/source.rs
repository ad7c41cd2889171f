//! Opening a file as rows of cells, and errors that point into it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::TableReader;
use super::cell::trim;
use super::delimited::Delimited;
use super::limits::check_limit;
use super::workbook::with_sheet;
use crate::memory::zeros;
use crate::{Error, Result};

/// A line of a text file, or a row of a worksheet.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub(super) line: u64,
    pub(super) cells: ByteRecord,
}

impl Row {
    pub(super) fn trimmed(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        self.cells.iter().map(trim)
    }

    /// The trimmed cell, which is empty past the row's end.
    pub(super) fn cell(&self, position: usize) -> &[u8] {
        self.cells.get(position).map_or(&[], trim)
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        let last = self.trimmed().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }
}

pub(super) trait Source {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn advance(&mut self, row: &mut Row) -> Result<bool>;

    /// What separates cells. A worksheet has nothing, and its rows end at their last value.
    fn delimiter(&self) -> Option<u8>;

    /// The text that has not been read, from its first row to its last, and that row's line.
    fn rest(&self) -> Option<(&[u8], u64)> {
        None
    }

    /// [`advance`](Self::advance), past any empty rows.
    fn next_filled(&mut self, row: &mut Row) -> Result<bool> {
        while self.advance(row)? {
            if row.trimmed().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Hands the rows of a file to `read`. The first bytes tell the format, whatever the extension.
pub(super) fn with_source<T>(
    path: &Path,
    options: &TableReader,
    read: impl FnOnce(&mut dyn Source) -> Result<T>,
) -> Result<T> {
    let limit = options.limits.bytes;
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_limit(size, limit, "bytes")?;
    let mut file = BufReader::new(file);
    let start = file.fill_buf().map_err(unreadable)?;
    if start.starts_with(b"PK\x03\x04") {
        return with_sheet(&read_all(file, size, limit)?, options, read);
    }
    let bytes: Box<dyn Read> = if start.starts_with(b"\x1f\x8b") {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    let mut text = read_all(decoded, size, limit)?;
    read(&mut Delimited::new(&mut text, options)?)
}

fn read_all(reader: impl Read, expected: u64, limit: u64) -> Result<Vec<u8>> {
    // Only the room is wanted, in huge pages.
    let mut bytes = zeros(expected as usize);
    bytes.clear();
    let mut reader = reader.take(limit.saturating_add(1));
    reader.read_to_end(&mut bytes).map_err(unreadable)?;
    check_limit(bytes.len() as u64, limit, "bytes")?;
    Ok(bytes)
}

fn unreadable(cause: std::io::Error) -> Error {
    let path = PathBuf::new();
    Error::Io { path, cause }
}

/// An error in a table, whose path [`in_file`] fills in.
pub(super) fn fault(
    line: impl Into<Option<u64>>,
    column: Option<&str>,
    cause: impl Into<String>,
) -> Error {
    Error::InvalidTable {
        path: PathBuf::new(),
        line: line.into(),
        column: column.map(|name| quoted(name.as_bytes())),
        cause: cause.into(),
    }
}

pub(super) fn in_file(mut error: Error, file: &Path) -> Error {
    match &mut error {
        Error::InvalidTable { path, .. } | Error::Io { path, .. } => {
            file.clone_into(path);
            error
        }
        _ => Error::Within {
            part: file.display().to_string(),
            cause: Box::new(error),
        },
    }
}

/// A cell as messages show it: short, and on one line.
pub(super) fn quoted(cell: &[u8]) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(&cell[..cell.len().min(SHOWN)]);
    let rest = if cell.len() > SHOWN { "..." } else { "" };
    format!("{text:?}{rest}")
}
