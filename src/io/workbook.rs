//! Rows of an xlsx worksheet.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Cell, DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::TableReader;
use super::limits::check_limit;
use super::source::{Row, Source, fault};
use crate::{Error, Result};

/// Hands the chosen worksheet, or else the first visible one, to `read`.
pub(super) fn with_sheet<T>(
    bytes: &[u8],
    options: &TableReader,
    read: impl FnOnce(&mut dyn Source) -> Result<T>,
) -> Result<T> {
    check_expansion(bytes, options.limits.bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().iter();
    let sheet = sheets.find(|sheet| match &options.sheet {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    });
    let Some(name) = sheet.map(|sheet| sheet.name.clone()) else {
        let wanted = options.sheet.as_deref().unwrap_or("that is visible");
        let cause = format!("no worksheet {wanted} among {:?}", workbook.sheet_names());
        return Err(fault(None, None, cause));
    };
    // Cells are streamed, as a grid would take memory for the gaps between them too.
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
    let pending = cells.next_cell().map_err(damaged)?;
    read(&mut Sheet {
        next_cell: || cells.next_cell(),
        pending,
        column_limit: options.limits.columns,
    })
}

/// An archive states its sizes, but only unpacking it proves them.
fn check_expansion(bytes: &[u8], limit: u64) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let stated = archive.decompressed_size().unwrap_or(0);
    check_limit(stated.try_into().unwrap_or(u64::MAX), limit, "bytes")?;
    let mut total = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let mut part = part.take((limit - total).saturating_add(1));
        total += io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        check_limit(total, limit, "bytes")?;
    }
    Ok(())
}

fn damaged(cause: impl Display) -> Error {
    fault(None, None, format!("not a readable xlsx workbook: {cause}"))
}

struct Sheet<'a, Next> {
    next_cell: Next,
    pending: Option<Cell<DataRef<'a>>>,
    column_limit: u64,
}

impl<'a, Next> Source for Sheet<'a, Next>
where
    Next: FnMut() -> Result<Option<Cell<DataRef<'a>>>, XlsxError>,
{
    fn advance(&mut self, row: &mut Row) -> Result<bool> {
        let Some((index, _)) = self.pending.as_ref().map(Cell::get_position) else {
            return Ok(false);
        };
        row.line = u64::from(index) + 1;
        row.cells.clear();
        while let Some(cell) = self.pending.take_if(|cell| cell.get_position().0 == index) {
            self.pending = (self.next_cell)().map_err(damaged)?;
            let (column, text) = (cell.get_position().1 as usize, text_of(cell.get_value()));
            if text.is_empty() {
                continue;
            }
            check_limit(column as u64 + 1, self.column_limit, "columns")?;
            if column < row.cells.len() {
                return Err(damaged("its cells are out of order"));
            }
            row.cells.extend((row.cells.len()..column).map(|_| ""));
            row.cells.push_field(text.as_bytes());
        }
        Ok(true)
    }

    fn delimiter(&self) -> Option<u8> {
        None
    }
}

/// The cell as a CSV file would hold it. Numbers keep every digit.
fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() => time.as_f64().to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}
