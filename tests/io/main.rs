//! Reading tables.
#![cfg(feature = "io")]

mod columns;
mod faults;
mod forms;
mod later_files;
mod limits;
mod long_files;
mod mutation;
mod real_data;

use std::io::Write;

use linfa_classify::Result;
use linfa_classify::io::{Table, TableReader};

const CLEAN: &str = "\
depth,soil,rain,crop
1.5,sand,310,rye
2.25,\"clay, wet\",,wheat
-0.5,sand,1200,rye
4,loam,87,oats
";

fn crops() -> TableReader {
    TableReader::new().target("crop")
}

fn read(reader: &TableReader, content: impl AsRef<[u8]>) -> Result<Table<f64>> {
    let mut file = tempfile::Builder::new()
        .suffix("-field.csv")
        .tempfile()
        .unwrap();
    file.write_all(content.as_ref()).unwrap();
    reader.read(file.path())
}

/// Everything that a model could learn from, in a form in which NaN equals NaN.
fn content(table: &Table<f64>) -> String {
    let names = table.feature_names().join("|").to_lowercase();
    let (records, targets) = (table.records(), table.targets::<String>().ok());
    format!("{names} {records} {:?} {targets:?}", table.categories())
}

#[track_caller]
fn assert_refused(reader: &TableReader, content: impl AsRef<[u8]>, parts: &[&str]) {
    let message = read(reader, content).expect_err("it was read").to_string();
    assert!(!message.contains('\n'), "{message}");
    for part in ["-field.csv"].iter().chain(parts) {
        assert!(message.contains(part), "no {part:?} in {message:?}");
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A workbook of one sheet for each text, whose table starts at `corner`.
fn workbook(sheets: &[&str], corner: (u32, u16)) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for text in sheets {
        let sheet = book.add_worksheet();
        let mut rows = csv::ReaderBuilder::new();
        let rows = rows
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        for (cells, row) in rows.into_records().zip(corner.0..) {
            for (cell, column) in cells.unwrap().iter().zip(corner.1..) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    book.save_to_buffer().unwrap()
}
