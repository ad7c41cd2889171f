//! Seeded damage never causes a panic, and never goes unnoticed.

use std::io::{Cursor, Read};

use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;

fn mutate(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.gen_range(1..4) {
        let at = random.gen_range(0..=bytes.len());
        let end = bytes.len().min(at + random.gen_range(1..12));
        let special = *b",;\t\"\r\n .-e019\0\xff\xc3".choose(random).unwrap();
        let (range, with) = match random.gen_range(0..9) {
            0 => (at..bytes.len(), vec![]),
            1 => (at..end, vec![]),
            2 => (at..at, bytes[at..end].to_vec()),
            3 => (at..end.min(at + 1), vec![random.r#gen()]),
            4..7 => (at..end.min(at + 1), vec![special]),
            _ => (at..at, vec![special]),
        };
        bytes.splice(range, with);
    }
    bytes
}

/// Whether the file was read. If so, its parts agree with one another.
fn is_read(reader: &TableReader, bytes: &[u8]) -> bool {
    let table = match read(reader, bytes) {
        Ok(table) => table,
        Err(error) => {
            assert!(error.to_string().contains("-field.csv"), "{error}");
            return false;
        }
    };
    assert_eq!(
        table.records().dim(),
        (table.lines().len(), table.feature_names().len())
    );
    for ((_, column), &value) in table.records().indexed_iter() {
        let levels = table.categories().levels(column).map(<[String]>::len);
        let is_code =
            |levels: usize| value.fract() == 0.0 && (0.0..=levels as f64).contains(&value);
        assert!(value.is_nan() || levels.map_or(value.is_finite(), is_code));
    }
    if table.has_target() {
        assert_eq!(
            table.targets::<String>().unwrap().len(),
            table.lines().len()
        );
    }
    true
}

#[test]
fn damaged_text_is_read_or_refused() {
    let mut random = Random::seed_from_u64(1);
    let like = TableReader::like(read(&crops(), CLEAN).unwrap().layout());
    let readers = [
        crops(),
        TableReader::new(),
        TableReader::new().has_header(true),
        like,
    ];
    let samples = [CLEAN, "T\n;a;b\n0;1,5;x\n1;2;y\n", "1,2\n3,4\n"];
    let accepted = (0..12_000)
        .filter(|n| {
            is_read(
                &readers[n % 4],
                &mutate(samples[n % 3].as_bytes(), &mut random),
            )
        })
        .count();
    assert!((1_000..11_000).contains(&accepted), "{accepted}");
}

/// A text column sends a table of numbers the general way, in place of the fast one.
#[test]
fn long_numeric_tables_read_the_same_both_ways() {
    let mut random = Random::seed_from_u64(4);
    let start = "a,b,crop\r\n".to_owned() + &"1,2,3\r\n".repeat(210);
    let rows = "7,-2.5e3,1\n,1234567890123456789,20\r\n.5,,0\n";
    let outcome = |reader: TableReader, bytes: &[u8]| {
        let table = read(&reader, bytes).ok()?;
        let bits = table.records().mapv(f64::to_bits);
        Some((bits, table.targets::<f64>().ok()?, table.lines().to_vec()))
    };
    let long = rows.repeat(15_000).into_bytes();
    let damaged: Vec<_> = (0..600)
        .map(|_| mutate(rows.as_bytes(), &mut random))
        .collect();
    for end in damaged.iter().chain([&long]) {
        let bytes = [start.as_bytes(), end].concat();
        let fast = outcome(crops(), &bytes);
        assert!(fast.is_some() || *end != long);
        assert_eq!(fast, outcome(crops().text(["crop"]), &bytes));
    }
}

#[test]
fn a_damaged_archive_is_refused_or_reads_the_same() {
    let mut random = Random::seed_from_u64(2);
    let expected = content(&read(&crops(), CLEAN).unwrap());
    for archive in [gzip(CLEAN.as_bytes()), workbook(&[CLEAN], (0, 0))] {
        for _ in 0..600 {
            if let Ok(table) = read(&crops(), mutate(&archive, &mut random)) {
                assert_eq!(content(&table), expected);
            }
        }
    }
}

#[test]
fn a_damaged_sheet_in_a_sound_archive_is_read_or_refused() {
    let mut random = Random::seed_from_u64(3);
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook(&[CLEAN], (0, 0)))).unwrap();
    let names = [
        "xl/worksheets/sheet1.xml",
        "xl/sharedStrings.xml",
        "xl/workbook.xml",
        "xl/styles.xml",
        "xl/_rels/workbook.xml.rels",
        "_rels/.rels",
    ];
    let parts = names.map(|name| {
        let mut bytes = Vec::new();
        archive
            .by_name(name)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        bytes
    });
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut accepted = 0;
    for round in 0..3_000 {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (index, (name, part)) in names.iter().zip(&parts).enumerate() {
            let is_damaged = index == (round % 10usize).saturating_sub(4);
            let part = if is_damaged {
                &mutate(part, &mut random)
            } else {
                part
            };
            writer.start_file(*name, stored).unwrap();
            writer.write_all(part).unwrap();
        }
        accepted += usize::from(is_read(&crops(), &writer.finish().unwrap().into_inner()));
    }
    assert!((100..2_900).contains(&accepted), "{accepted}");
}
